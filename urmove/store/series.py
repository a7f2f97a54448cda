"""The series on disk: a count for each place and step, in blocks of days.

Days are those of the workspace's clock, counted from 1970. A day has a slot for each hour on the
clock, and one more for the second pass of the hour that repeats when the clocks go back.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Flags, Floats, Ints, group_order, run_starts
from urmove.store.tables import Tables
from urmove.store.transaction import Transaction
from urmove.store.visits import to_codes, to_labels

SLOTS = 25
REPEATED_SLOT = 24
Unit = Literal["hours", "days"]

_STEPS_IN_DAY = {"hours": SLOTS, "days": 1}
# Adding a day rewrites its block, and reading a year opens all of that year's.
_CELLS_IN_BLOCK = 250_000
_LONGEST_BLOCK_DAYS = 512
_OPTIONS = {
    "use_dictionary": ["place", "total", "people", "coverage"],
    "column_encoding": {"step": "DELTA_BINARY_PACKED"},
    "write_statistics": False,
    "compression": "none",
}


class Cells(NamedTuple):
    """A log has a cell where someone was counted. A counter has one wherever it has data."""

    place: Ints
    step: Ints  # the day, or for hours the day times SLOTS plus the slot
    total: Floats
    people: Ints  # the distinct users behind the total; 0 for a counter
    who: Ints  # a checksum of those users, for published figures; 0 for a counter
    coverage: Floats  # the share of the step with data; 1 for a log, which is judged on reading

    def pick(self, rows: Ints | Flags | slice) -> Cells:
        return Cells(*(column[rows] for column in self))

    def days(self, unit: Unit) -> Ints:
        return days_of_steps(self.step, unit)

    def between(self, unit: Unit, first_day: int, after_day: int) -> Cells:
        """Keep these days' cells. They must be in order of day, as a block's are."""
        limits = np.array([first_day, after_day]) * _STEPS_IN_DAY[unit]
        return self.pick(slice(*np.searchsorted(self.step, limits.astype(self.step.dtype))))

    @staticmethod
    def join(parts: Sequence[Cells]) -> Cells:
        if not parts:
            return Cells(*(np.zeros(0, kind) for kind in _KINDS))
        return (
            parts[0] if len(parts) == 1 else Cells(*map(np.concatenate, zip(*parts, strict=True)))
        )


_KINDS: tuple[Any, ...] = np.int32, np.int32, np.float32, np.int32, np.uint32, np.float32


def days_of_steps(steps: Ints, unit: Unit) -> Ints:
    return steps // _STEPS_IN_DAY[unit]


def block_days(unit: Unit, places: int) -> int:
    """Give the length of a block. It is a power of two, so that a new place seldom changes it."""
    days = _CELLS_IN_BLOCK // (max(places, 1) * _STEPS_IN_DAY[unit])
    return min(2 ** int(np.log2(max(days, 1))), _LONGEST_BLOCK_DAYS)


def block_name(unit: Unit, places: int, day: int) -> str:
    length = block_days(unit, places)
    return f"{unit}/{length}-{np.datetime64(int(day - day % length), 'D')}"


def put_cells(change: Transaction, prefix: str, unit: Unit, ids: pa.Array, cells: Cells) -> None:
    """Store these cells as the whole of their blocks. `ids` are those of all the places."""
    cells = cells.pick(group_order(cells.step.astype(np.int64) * len(ids) + cells.place))
    day = cells.days(unit)
    edges = [*np.flatnonzero(run_starts(day // block_days(unit, len(ids)))), len(day)]
    for first, after in pairwise(edges):
        table = cells_table(cells.pick(slice(first, after)), ids)
        change.put(prefix + block_name(unit, len(ids), day[first]), table, **_OPTIONS)


def cells_table(cells: Cells, ids: pa.Array) -> pa.Table:
    columns = {n: of.astype(k) for n, of, k in zip(Cells._fields, cells, _KINDS, strict=True)}
    return pa.table(columns | {"place": to_labels(cells.place, ids)})


def read_block(tables: Tables, name: str, ids: pa.Array) -> Cells:
    """A block that was never stored has no cells."""
    if name not in tables:
        return Cells.join([])
    table = tables[name]
    others = (table[column].to_numpy() for column in Cells._fields[1:])
    return Cells(to_codes(table["place"], ids), *others)
