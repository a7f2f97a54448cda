"""A workspace as one manifest describes it. A window reads only its own days."""

from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from urmove.arrays import Ints
from urmove.clock import DAY_US
from urmove.errors import UrmoveError
from urmove.store.manifest import read_manifest
from urmove.store.places import LEVELS, Places
from urmove.store.tables import Tables
from urmove.store.visits import Visits

_DAYS_IN_MEMORY = 32


def day_name(utc_day: int) -> str:
    return str(np.datetime64(int(utc_day), "D"))


def pair_key(origin: Ints, destination: Ints) -> Ints:
    return (origin.astype(np.int64) << 32) | destination


def split_pair_key(key: Ints) -> tuple[Ints, Ints]:
    return key >> 32, key & 0xFFFFFFFF


class Level:
    """The visits, by access point or by zone."""

    def __init__(self, tables: Tables, name: str) -> None:
        self._tables = tables
        self.places = Places(tables["places"], name)
        self._days = np.array(list(tables.under("visits/")), "datetime64[D]").astype(int).tolist()
        self._day = lru_cache(_DAYS_IN_MEMORY)(self._read_day)

    def visits(self, from_us: int, to_us: int) -> Visits:
        """Those that overlap [from, to), in start order."""
        first_day, last_day = from_us // DAY_US, (to_us - 1) // DAY_US
        days = self._days[bisect_left(self._days, first_day) : bisect_right(self._days, last_day)]
        parts = []
        for day in days if from_us < to_us else ():
            visits = self._day(day)
            begun = visits[: np.searchsorted(visits.start_us, to_us)]
            if day == first_day:
                parts.append(begun[np.flatnonzero(begun.end_us > from_us)])
            else:  # a visit is stored in each day that it overlaps; count it once
                parts.append(begun[np.searchsorted(begun.start_us, day * DAY_US) :])
        return Visits.join(parts)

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

    def _read_day(self, day: int) -> Visits:
        return Visits.from_table(self._tables[f"visits/{day_name(day)}"], self.places.ids)


class Snapshot:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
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
            self._levels[by] = Level(self.tables.under(f"{by}/"), by)
        return self._levels[by]
