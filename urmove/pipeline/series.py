"""Keeping a log's stored series in step with its visits."""

from itertools import groupby

import numpy as np

from urmove.common.caches import Memory
from urmove.common.tasks import in_parallel
from urmove.store.places import LEVELS
from urmove.store.series import Cells, Unit, block_name, put_cells, read_block
from urmove.store.snapshot import Level, Snapshot
from urmove.store.transaction import Transaction
from urmove.trends.cells import INDEX, DayEntry, index_table, read_index
from urmove.trends.counting import count_day, day_sources

_DAYS_IN_MEMORY = 4


def store_series(change: Transaction) -> None:
    """Count again the days whose visits have changed, and rewrite the blocks that hold them."""
    if change.manifest.has_log:
        snapshot = Snapshot(change.folder, manifest=change.manifest)
        for by in LEVELS:
            _store_level(change, snapshot, by)


def _store_level(change: Transaction, snapshot: Snapshot, by: str) -> None:
    prefix = f"{by}/series/"
    places = snapshot.level(by).places
    # Each day is read once or twice, so keeping them all would only take memory.
    level = Level(change.tables.under(f"{by}/"), places, Memory(_DAYS_IN_MEMORY))
    sources, index = day_sources(snapshot, by), read_index(change.tables.under(prefix))
    stored = {day: entry.source for day, entry in index.items()}
    changed = sorted({day for day, _ in stored.items() ^ sources.items()})
    if not changed:
        return
    if not stored.keys() - changed:  # The blocks may then be of another length.
        change.drop(prefix)

    def rewrite(unit: Unit, days: list[int], cells: list[Cells]) -> None:
        name = prefix + block_name(unit, len(places), days[0])
        old = read_block(change.tables, name, places.ids)
        change.manifest.tables.pop(name, None)
        kept = old.pick(~np.isin(old.days(unit), days))
        put_cells(change, prefix, unit, places.ids, Cells.join([kept, *cells]))

    for days in _by_block("days", len(places), changed):
        day_cells = []
        for some in _by_block("hours", len(places), days):
            logged = [day for day in some if day in sources]
            counted = in_parallel(lambda day: count_day(snapshot, level, day), logged)
            for day, each in zip(logged, counted, strict=True):
                index[day] = DayEntry(sources[day], each.people)
            rewrite("hours", some, [each.cells["hours"] for each in counted])
            day_cells += [each.cells["days"] for each in counted]
        rewrite("days", days, day_cells)
    change.put(prefix + INDEX, index_table({day: index[day] for day in sources}))


def _by_block(unit: Unit, places: int, days: list[int]) -> list[list[int]]:
    return [list(some) for _, some in groupby(days, lambda day: block_name(unit, places, day))]
