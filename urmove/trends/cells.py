"""The cells of a series: those on disk, and those of the days that live rows have changed."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.common.tasks import in_parallel
from urmove.store.series import Cells, Unit, block_days, block_name, read_block
from urmove.store.snapshot import Level, Snapshot
from urmove.store.tables import Tables
from urmove.trends.counting import CountedDay, count_day, day_sources

INDEX = "index"


class DayEntry(NamedTuple):
    source: int  # as `day_sources` gives it
    totals: list[float]  # the distinct people in each slot, over all places


def read_index(tables: Tables) -> dict[int, DayEntry]:
    if INDEX not in tables:
        return {}
    columns = tables[INDEX].to_pydict()
    entries = map(DayEntry, columns["source"], columns["totals"], strict=True)
    return dict(zip(columns["day"], entries, strict=True))


def index_table(index: dict[int, DayEntry]) -> pa.Table:
    return pa.Table.from_pylist([{"day": day, **index[day]._asdict()} for day in sorted(index)])


class StoredCells:
    """What is on disk, which is all there is for counters."""

    def __init__(self, snapshot: Snapshot, level: Level) -> None:
        self._snapshot = snapshot
        self._level = level
        self._tables = level.tables.under("series/")

    def read(self, unit: Unit, days: Ints) -> list[Cells]:
        """Give the cells of these days in parts, which may also hold other days'."""
        places = len(self._level.places)
        names = {
            block_name(unit, places, int(day))
            for day in np.unique(days - days % block_days(unit, places))
        }
        return in_parallel(self._block, sorted(name for name in names if name in self._tables))

    def _block(self, name: str) -> Cells:
        key = self._tables.file(name), self._level.tables.file("places")
        ids = self._level.places.ids
        return self._snapshot.cells.get(key, lambda: read_block(self._tables, name, ids))


class LogCells(StoredCells):
    def __init__(self, snapshot: Snapshot, by: str) -> None:
        super().__init__(snapshot, snapshot.level(by))
        self._sources = day_sources(snapshot, by)
        self._index = read_index(self._tables)
        stored = {day: entry.source for day, entry in self._index.items()}
        self._changed = sorted({day for day, _ in stored.items() ^ self._sources.items()})

    @cached_property
    def totals_by_day(self) -> dict[int, list[float]]:
        """The totals in each slot, for each day on which anyone was counted."""
        totals = {day: entry.totals for day, entry in self._index.items()}
        counted = in_parallel(lambda day: self._counted(day).people, self._changed)
        totals |= dict(zip(self._changed, counted, strict=True))
        return {day: totals[day] for day in sorted(totals) if any(totals[day])}

    def read(self, unit: Unit, days: Ints) -> list[Cells]:
        changed = np.intersect1d(days, self._changed).astype(int)
        parts = super().read(unit, np.setdiff1d(days, changed))
        if not len(changed):
            return parts
        kept = [part.pick(~np.isin(part.days(unit), changed)) for part in parts]
        return [*kept, *(self._counted(day).cells[unit] for day in changed.tolist())]

    def _counted(self, day: int) -> CountedDay:
        if day not in self._sources:
            return CountedDay({"hours": Cells.join([]), "days": Cells.join([])}, [])
        key = day, self._sources[day], self._level.tables.file("places")
        counted: CountedDay = self._snapshot.counted_days.get(
            key, lambda: count_day(self._snapshot, self._level, day)
        )
        return counted
