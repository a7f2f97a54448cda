"""One phone's cell changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.common.clock import SECOND_US, local_index

NO_SERVICE = ""
# A phone reports an unknown cell as 0, as -1, or as the largest number that the field can hold in
# GSM, LTE, NR or Android's integers.
_UNKNOWN_CELLS = {"0", "-1", *(str(2**bits - 1) for bits in (16, 28, 31, 32, 36, 63))}
LONGEST_STAY_S = 24 * 3600  # a longer silence may as well be a phone that was off


def cell_id(cell: object) -> str:
    """Turn a cell into its id as text. A blank, or a number that means unknown, is NO_SERVICE."""
    if isinstance(cell, float) and cell.is_integer():  # as pandas holds a column with blanks
        cell = int(cell)
    text = "" if pd.isna(cell) else str(cell).strip()
    return NO_SERVICE if text in _UNKNOWN_CELLS else text


@dataclass(frozen=True, eq=False)
class CellLog:
    """One phone's cell changes, in the order in which they happened. No cell follows itself.

    Get one from `read_log`, or from `Workspace.cell_logs`.

    Attributes:
        name: What the log is called.
        rows: Each change's number among the source's data rows, from 1.
        times_us: Each change's time, in microseconds since 1970.
        cells: Each change's cell id, or "" where there was no service.
        end_us: The time of the last row, which may only repeat the last change.
        zone: The time zone of the phone's clock.
        positions: The (lat, lon) of each cell that has a position.
        bases: The cells that were listed as bases, or None if bases are to be learnt.
        base_names: The names given to bases, by id.
        simulated: Whether the log is labelled as simulated.
        notes: What reading it assumed or left out.

    Example:
        >>> urmove.cells.read_log("cells.csv").graph
    """

    name: str
    rows: Ints
    times_us: Ints
    cells: list[str]
    end_us: int
    zone: ZoneInfo
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    bases: tuple[str, ...] | None = None
    base_names: Mapping[str, str] = field(default_factory=dict)
    simulated: bool = False
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"<CellLog {self.name!r} of {len(self):,} cell changes>"

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        """The time of each change, on the phone's clock."""
        return local_index(self.times_us, self.zone)

    @cached_property
    def stays_s(self) -> Floats:
        """The seconds from each change to the next: 0 if the clock steps back, a day at most."""
        return np.clip(np.diff(self.times_us, append=self.end_us) / SECOND_US, 0, LONGEST_STAY_S)

    @cached_property
    def graph(self) -> pd.DataFrame:
        """The cell transition graph, as a table of `source`, `target` and `transitions`."""
        pairs = pd.DataFrame({"source": self.cells[:-1], "target": self.cells[1:]}, dtype="str")
        pairs = pairs[(pairs != NO_SERVICE).all(axis=1)]
        return pairs.value_counts().rename("transitions").reset_index()
