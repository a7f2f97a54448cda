"""A workspace as one manifest describes it. A window reads only its own days."""

import pickle
import time
from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import Ints, pair_key
from urmove.common.caches import Memory
from urmove.common.clock import DAY_US, MINUTE_US
from urmove.common.tasks import in_parallel
from urmove.errors import UrmoveError
from urmove.store.kept import KEPT
from urmove.store.manifest import Manifest, key_check, read_key, read_manifest
from urmove.store.places import LEVELS, Places, zone_ids
from urmove.store.series import Cells
from urmove.store.tables import Tables
from urmove.store.visits import Visits
from urmove.store.words import words_for

# In a day's table, a visit's end may be out of date if it is this many days after the day's start.
SURE_DAYS = 2
DayMemory = Memory[Visits]
_CLOCK_ERROR_US = 5 * MINUTE_US
_DAYS_IN_MEMORY = 10_000  # The shared budget of memory is what limits them.
_CELLS_IN_MEMORY = 4_000_000  # about 100 MB


def day_name(utc_day: int) -> str:
    return str(np.datetime64(int(utc_day), "D"))


class Level:
    """The visits, by access point or by zone."""

    def __init__(self, tables: Tables, places: Places, memory: DayMemory) -> None:
        self.tables = tables
        self.places = places
        self._memory = memory
        # Live rows soon delete the newest days' files, and a forecast may stay on this state.
        self._newest_days: dict[int, Visits] = {}
        self.utc_days = (
            np.array(list(tables.under("visits/")), "datetime64[D]").astype(int).tolist()
        )

    def visits(self, from_us: int, to_us: int) -> Visits:
        """Read the visits that overlap [from, to), in order of start."""
        return Visits.join(self.parts(from_us, to_us))

    def parts(self, from_us: int, to_us: int) -> list[Visits]:
        """Read the same visits a day at a time, so that they can be filtered before joining."""
        first_day, last_day = from_us // DAY_US, (to_us - 1) // DAY_US
        days = self.utc_days[
            bisect_left(self.utc_days, first_day) : bisect_right(self.utc_days, last_day)
        ]
        if from_us >= to_us:
            days = []
        parts = []
        stored = in_parallel(self._day, days) if len(days) > 2 else map(self._day, days)
        for day, visits in zip(days, stored, strict=True):
            begun = self._with_true_ends(
                visits[: np.searchsorted(visits.start_us, to_us)], day, to_us
            )
            if day == first_day:
                earlier = begun.end_us[: np.searchsorted(begun.start_us, from_us)]
                parts += [begun[np.flatnonzero(earlier > from_us)], begun[len(earlier) :]]
            else:  # a visit is stored in each day that it overlaps; count it once
                parts.append(begun.begun_from(day * DAY_US))
        return parts

    def all_flows(self) -> pd.DataFrame | None:
        """Read the whole log's flows as the last import counted them; None after live rows."""
        return self.tables["flows"].to_pandas() if "flows" in self.tables else None

    def paths(self, origin: Ints, destination: Ints) -> pa.Array:
        """The street path of each pair; null where there is none."""
        keys, paths = self._paths
        wanted = pair_key(origin, destination)
        row = np.searchsorted(keys, wanted)
        return paths.take(pa.array(row, mask=np.append(keys, -1)[row] != wanted))

    @cached_property
    def _paths(self) -> tuple[Ints, pa.Array]:
        table = self.tables["paths"]
        keys = pair_key(table["origin"].to_numpy(), table["destination"].to_numpy())
        return keys, table["path"].combine_chunks()

    def _with_true_ends(self, visits: Visits, day: int, to_us: int) -> Visits:
        """Correct the ends of very long visits, which only later days' tables keep up to date."""
        if to_us <= (day + SURE_DAYS) * DAY_US:
            return visits
        rows = np.arange(len(visits))
        while (sure_us := (day + SURE_DAYS) * DAY_US) < to_us:
            rows = rows[visits.end_us[rows] >= sure_us]
            if not len(rows):
                break
            day += 1
            later = self._day(day)
            carried = later[: np.searchsorted(later.start_us, day * DAY_US)]
            end_us = visits.end_us.copy()
            end_us[rows] = carried.end_us[pd.Index(carried.user).get_indexer(visits.user[rows])]
            visits = replace(visits, end_us=end_us)
        return visits

    def _day(self, day: int) -> Visits:
        if day in self._newest_days:
            return self._newest_days[day]
        name = f"visits/{day_name(day)}"
        tables = self.tables
        files = tables.file(name), tables.file("places")
        visits = self._memory.get(files, lambda: Visits.from_table(tables[name], self.places.ids))
        if day in self.utc_days[-2:]:
            self._newest_days[day] = visits
        return visits


class Snapshot:
    def __init__(
        self, folder: Path, earlier: Snapshot | None = None, manifest: Manifest | None = None
    ) -> None:
        """What an `earlier` one has read is not read again, if it is unchanged."""
        self.folder = folder
        self._memory: DayMemory = earlier._memory if earlier else Memory(_DAYS_IN_MEMORY)
        self._places: Memory[Places] = earlier._places if earlier else Memory(2 * len(LEVELS))
        self.cells: Memory[Cells] = earlier.cells if earlier else Memory(_CELLS_IN_MEMORY, _size)
        self.counted_days: Memory[Any] = (
            earlier.counted_days
            if earlier
            else Memory(_CELLS_IN_MEMORY, lambda day: _size(day.cells["hours"]))
        )
        self.manifest = manifest or read_manifest(folder)
        self.tables = Tables(folder, self.manifest)
        if earlier:
            stored = set(self.manifest.tables.values())
            self._memory.forget(lambda files: not stored.issuperset(files))
        self.opened_ns = time.monotonic_ns()
        self.zone = self.manifest.zone
        self._levels: dict[str, Level] = {}
        # Small facts that the analytics have worked out from this very state.
        self.facts: Memory[Any] = Memory(64)

    def __reduce__(self) -> tuple[object, ...]:
        return _opened, (self.folder, pickle.dumps(self.manifest))

    @cached_property
    def secret(self) -> bytes:
        """What fixes the noise in published figures. A copy without the key has the same one."""
        return (self.manifest.key_check or key_check(read_key(self.folder))).encode()

    def require_data(self) -> None:
        if not (self.manifest.has_log_series or self.manifest.counters):
            held = "only cell logs" if self.manifest.cell_logs else "no rows"
            raise UrmoveError(f"{self.folder} holds {held}. Import a Wi-Fi log, trips or counts.")

    def level(self, by: str) -> Level:
        """Give the log's places and visits, or with no log the counters, which have no visits."""
        self.require_data()
        is_of_counts = self.manifest.counters and not self.manifest.has_log
        return self.counter_level(by) if is_of_counts else self.log_level(by)

    def log_level(self, by: str) -> Level:
        """Once retention has forgotten every row, it has the log's places and no visits."""
        return self._level(by, "log")

    def counter_level(self, by: str) -> Level:
        return self._level(by, "counts")

    def _level(self, by: str, of: str) -> Level:
        if by not in LEVELS:
            raise UrmoveError(f"Results come by 'ap' or by 'zone', not by {by!r}.")
        prefix = f"counters/{by}/" if of == "counts" else f"{by}/"
        if of == "log" and not self.manifest.has_log:
            prefix = KEPT + prefix
        if prefix not in self._levels:
            tables, noun = self.tables.under(prefix), words_for(self.manifest, of).place
            places = self._places.get(
                (tables.file("places"), noun), lambda: Places(tables["places"], by, noun)
            )
            self._levels[prefix] = Level(tables, places, self._memory)
        return self._levels[prefix]

    @cached_property
    def newest_us(self) -> int:
        """The start of the latest visit.

        A start in the future comes from a wrong clock, and counts only if all starts are in the
        future.
        """
        if not self.manifest.has_log and self.manifest.counters:
            return self.manifest.counters.last_us - 1
        days = np.array(self.manifest.totals.utc_days)
        for until_us in (time.time_ns() // 1000 + _CLOCK_ERROR_US, self.manifest.totals.last_us):
            for day in days[days * DAY_US < until_us][::-1].tolist():
                parts = self.level("ap").parts(day * DAY_US, min((day + 1) * DAY_US, until_us))
                if len(parts[-1]):
                    return int(parts[-1].start_us[-1])
        return self.manifest.totals.first_us

    def place_of_ap(self, by: str) -> Ints:
        """For each access point, its own code or its zone's."""
        aps = self.level("ap").places
        ids = aps.labels if by == "ap" else zone_ids(aps.frame)
        return np.asarray(self.level(by).places.labels.get_indexer(ids))

    @staticmethod
    def zone_of_place(level: Level) -> Ints:
        """Give each of a level's places the code of its zone."""
        if level.places.level == "zone":
            return np.arange(len(level.places))
        return np.asarray(pd.factorize(zone_ids(level.places.frame), sort=True)[0])


def _size(cells: Cells) -> int:
    return len(cells.place) + 1


@lru_cache(maxsize=1)
def _opened(folder: Path, manifest: bytes) -> Snapshot:
    """Open one snapshot for all of a worker's tasks, so they share its days and fitted models."""
    return Snapshot(folder, manifest=pickle.loads(manifest))
