"""A workspace as one manifest describes it. A window reads only its own days."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from urmove.arrays import Ints, pair_key
from urmove.clock import DAY_US
from urmove.errors import UrmoveError
from urmove.memory import Memory
from urmove.parallel import in_parallel
from urmove.store.manifest import read_manifest
from urmove.store.places import LEVELS, Places, zone_ids
from urmove.store.tables import Tables
from urmove.store.visits import Visits

DayMemory = Memory[Visits]
_VISITS_IN_MEMORY = 16_000_000  # about 600 MB


def day_name(utc_day: int) -> str:
    return str(np.datetime64(int(utc_day), "D"))


class Level:
    """The visits, by access point or by zone."""

    def __init__(self, tables: Tables, name: str, memory: DayMemory) -> None:
        self._tables, self._memory = tables, memory
        self.places = Places(tables["places"], name)
        self._days = np.array(list(tables.under("visits/")), "datetime64[D]").astype(int).tolist()

    def visits(self, from_us: int, to_us: int) -> Visits:
        """Those that overlap [from, to), in start order."""
        return Visits.join(self.parts(from_us, to_us))

    def parts(self, from_us: int, to_us: int) -> list[Visits]:
        """The same a day at a time, to thin out before they are joined."""
        first_day, last_day = from_us // DAY_US, (to_us - 1) // DAY_US
        days = self._days[bisect_left(self._days, first_day) : bisect_right(self._days, last_day)]
        days, parts = days if from_us < to_us else [], []
        stored = in_parallel(self._day, days) if len(days) > 2 else map(self._day, days)
        for day, visits in zip(days, stored, strict=True):
            begun = visits[: np.searchsorted(visits.start_us, to_us)]
            if day == first_day:
                earlier = begun.end_us[: np.searchsorted(begun.start_us, from_us)]
                parts += [begun[np.flatnonzero(earlier > from_us)], begun[len(earlier) :]]
            else:  # a visit is stored in each day that it overlaps; count it once
                parts.append(begun.begun_from(day * DAY_US))
        return parts

    def paths(self, origin: Ints, destination: Ints) -> pa.Array:
        """The street path of each pair; null where there is none."""
        keys, paths = self._paths
        wanted = pair_key(origin, destination)
        row = np.searchsorted(keys, wanted)
        return paths.take(pa.array(row, mask=np.append(keys, -1)[row] != wanted))

    @cached_property
    def _paths(self) -> tuple[Ints, pa.Array]:
        table = self._tables["paths"]
        keys = pair_key(table["origin"].to_numpy(), table["destination"].to_numpy())
        return keys, table["path"].combine_chunks()

    def _day(self, day: int) -> Visits:
        name, tables = f"visits/{day_name(day)}", self._tables
        files = tables.file(name), tables.file("places")
        return self._memory.get(files, lambda: Visits.from_table(tables[name], self.places.ids))


class Snapshot:
    def __init__(self, folder: Path, earlier: "Snapshot | None" = None) -> None:
        """The days that an `earlier` one has read are not read again, if they are unchanged."""
        self.folder = folder
        self._memory: DayMemory = earlier._memory if earlier else Memory(_VISITS_IN_MEMORY, len)
        self.manifest = read_manifest(folder)
        self.tables = Tables(folder, self.manifest)
        self.zone = ZoneInfo(self.manifest.timezone)
        self._levels: dict[str, Level] = {}

    def require_wifi(self) -> None:
        if not self.manifest.has_wifi:
            held = "only cell logs" if self.manifest.cell_logs else "no rows"
            raise UrmoveError(
                f"{self.folder} holds {held}. `urmove import` adds a Wi-Fi log to it."
            )

    def level(self, by: str) -> Level:
        self.require_wifi()
        if by not in LEVELS:
            raise UrmoveError(f"Results come by 'ap' or by 'zone', not by {by!r}.")
        if by not in self._levels:
            self._levels[by] = Level(self.tables.under(f"{by}/"), by, self._memory)
        return self._levels[by]

    def place_of_ap(self, by: str) -> Ints:
        """For each access point, its own code or its zone's."""
        aps = self.level("ap").places
        ids = aps.labels if by == "ap" else zone_ids(aps.frame)
        return np.asarray(self.level(by).places.labels.get_indexer(ids))
