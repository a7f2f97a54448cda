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
# Beside 0 and -1, the largest number in a field: GSM's, LTE's, NR's, and those of Android's
# integers.
_UNKNOWN_CELLS = {"0", "-1", *(str(2**bits - 1) for bits in (16, 28, 31, 32, 36, 63))}
LONGEST_STAY_S = 24 * 3600  # a longer silence may as well be a phone that was off


def cell_id(cell: object) -> str:
    """A blank, or a number by which a phone says that it does not know, is no service."""
    if isinstance(cell, float) and cell.is_integer():  # as pandas holds a column with blanks
        cell = int(cell)
    text = "" if pd.isna(cell) else str(cell).strip()
    return NO_SERVICE if text in _UNKNOWN_CELLS else text


@dataclass(frozen=True, eq=False)
class CellLog:
    """The changes in the order they happened; no cell follows itself."""

    name: str
    rows: Ints  # of each change among the source's data rows, from 1
    times_us: Ints
    cells: list[str]  # NO_SERVICE where logging stopped
    end_us: int  # of the last row, which may only repeat the last change
    zone: ZoneInfo
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # lat, lon
    bases: tuple[str, ...] | None = None  # None: to be learnt
    base_names: Mapping[str, str] = field(default_factory=dict)
    simulated: bool = False
    notes: tuple[str, ...] = ()  # what reading assumed or left out

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"<CellLog {self.name!r} of {len(self):,} cell changes>"

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        return local_index(self.times_us, self.zone)

    @cached_property
    def stays_s(self) -> Floats:
        """From each change to the next: nothing where the clock steps back, and a day at most."""
        return np.clip(np.diff(self.times_us, append=self.end_us) / SECOND_US, 0, LONGEST_STAY_S)

    @cached_property
    def graph(self) -> pd.DataFrame:
        """The cell transition graph: `source`, `target` and `transitions`."""
        pairs = pd.DataFrame({"source": self.cells[:-1], "target": self.cells[1:]}, dtype="str")
        pairs = pairs[(pairs != NO_SERVICE).all(axis=1)]
        return pairs.value_counts().rename("transitions").reset_index()
