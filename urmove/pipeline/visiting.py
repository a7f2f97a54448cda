"""Some users' rows as visits at both levels. A whole import and a live batch both come here."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import (
    UNKNOWN,
    Ints,
    expand,
    group_order,
    number,
    pair_key,
    split_pair_key,
)
from urmove.common.clock import DAY_US, NO_TIME, local_years
from urmove.pipeline.cleaning import Stays, find_moves, merge, one_row_for_each_start
from urmove.sources import places as access_points
from urmove.sources.profiles import age_in
from urmove.sources.rows import stored_intervals_us
from urmove.store.manifest import Manifest, Totals
from urmove.store.places import LEVELS, Places
from urmove.store.snapshot import day_name
from urmove.store.visits import GENDERS, LANGUAGES, Visits, from_nullable, to_codes
from urmove.streets import Streets

PROFILES = ["age", "gender", "language"]
TABLE_OPTIONS: dict[str, Any] = {
    "use_dictionary": ["ap", "place", "origin", "age", "birth_year", "gender", "language"],
    "write_batch_size": 1 << 16,
    "write_statistics": False,
    "compression": "none",  # times as differences are as small, and quicker to read
    "column_encoding": dict.fromkeys(["start", "end"], "DELTA_BINARY_PACKED"),
}
_BIRTH_YEARS_FROM = 1000  # ages and birth years share one field, as either may be the latest

Profiles = dict[str, Ints]


class Rows(NamedTuple):
    """Stored rows as arrays."""

    stays: Stays  # with pseudonyms for users
    aps: pa.Array  # what the places stand for
    stated: Profiles  # by row


def decode(table: pa.Table, zone: ZoneInfo, times_us: tuple[Ints, Ints] | None = None) -> Rows:
    """`times_us` are its starts and ends, if they are at hand."""
    start_us, end_us = times_us or stored_intervals_us(table, zone)
    aps = pa.concat_arrays([pc.unique(part).dictionary_decode() for part in table["ap"].chunks])
    aps = aps.unique()
    # A change of time zone can put a row's end before its start.
    if not (valid := (end_us == NO_TIME) | (end_us >= start_us)).all():
        table, start_us, end_us = table.filter(valid), start_us[valid], end_us[valid]
    age = from_nullable(table["age"])
    stated = {
        "age": np.where(age == UNKNOWN, from_nullable(table["birth_year"]), age),
        "gender": to_codes(table["gender"], GENDERS),
        "language": to_codes(table["language"], LANGUAGES),
    }
    stays = Stays(table["user"].to_numpy(), to_codes(table["ap"], aps), start_us, end_us)
    return Rows(stays, aps, stated)


@dataclass
class Derived:
    visits: dict[str, Visits]  # by level; each user's together, in start order
    totals: Totals


class Rules:
    """A workspace's settings, and its places: those listed, and those `seen` in its rows."""

    def __init__(self, manifest: Manifest, listed: pa.Table | None, seen: set[str]) -> None:
        self.zone, self.timeout_us, self.bounce_us = (
            manifest.zone,
            manifest.timeout_us,
            manifest.bounce_us,
        )
        self.seen = pa.array(sorted(seen), pa.string())
        listed = access_points.SCHEMA.empty_table() if listed is None else listed
        aps, place_of_seen = access_points.find_places(listed, self.seen)
        zones, zone_of_place = access_points.find_zones(aps)
        self._place_of_seen = place_of_seen.astype(np.int32)
        self._zone_of_place = zone_of_place.astype(np.int32)
        self.places = {"ap": Places(aps, "ap"), "zone": Places(zones, "zone")}

    def apply(self, rows: Stays, pseudonyms: Ints, profiles: Profiles) -> Derived:
        """`rows` have their places in `seen`, and `profiles` are by user."""
        placed = rows._replace(place=self._place_of_seen[rows.place])
        distinct = one_row_for_each_start(placed, self.timeout_us)
        by_ap = merge(distinct)
        by_zone = merge(by_ap._replace(place=self._zone_of_place[by_ap.place]))
        visits = {
            level: self._describe(stays, pseudonyms, profiles)
            for level, stays in zip(LEVELS, (by_ap, by_zone), strict=True)
        }
        counts = np.bincount(by_ap.start_us // DAY_US)
        days = np.flatnonzero(counts)
        totals = Totals(
            rows=len(rows.user),
            repeated_rows=len(rows.user) - len(distinct.user),
            people=len(pseudonyms),
            visits=len(by_ap.user),
            moves=int(np.count_nonzero(visits["ap"].origin != UNKNOWN)),
            zone_moves=int(np.count_nonzero(visits["zone"].origin != UNKNOWN)),
            first_us=int(by_ap.start_us.min()) if len(days) else 0,
            last_us=int(by_ap.end_us.max()) if len(days) else 0,
            visits_by_utc_day=dict(
                zip(map(day_name, days.tolist()), counts[days].tolist(), strict=True)
            ),
            profiles=[name for name, values in profiles.items() if (values != UNKNOWN).any()],
        )
        return Derived(visits, totals)

    def _describe(self, stays: Stays, pseudonyms: Ints, profiles: Profiles) -> Visits:
        age = profiles["age"][stays.user]
        born = np.flatnonzero(age >= _BIRTH_YEARS_FROM)
        age[born] = age_in(local_years(stays.start_us[born], self.zone), age[born])
        return Visits(
            pseudonyms[stays.user],
            *stays[1:],
            *find_moves(stays, self.bounce_us),
            age,
            profiles["gender"][stays.user],
            profiles["language"][stays.user],
        )


def days_overlapped(visits: Visits) -> tuple[Ints, Ints]:
    """A visit goes into each UTC day that it overlaps, so a window never reads earlier days."""
    first_day = visits.start_us // DAY_US
    later_days = (visits.end_us - 1) // DAY_US - first_day
    long = np.flatnonzero(later_days)
    row, day = expand(first_day[long] + 1, later_days[long])
    return np.append(long[row], np.arange(len(visits))), np.append(day, first_day)


def by_day(visits: Visits) -> dict[int, Visits]:
    """In each day, a user's visits keep their order."""
    row, day = days_overlapped(visits)
    order = group_order(day)
    day, ordered = day[order], visits[row[order]]
    edges = [*np.flatnonzero(np.diff(day, prepend=-1)).tolist(), len(day)]
    return {int(day[a]): ordered[a:b] for a, b in pairwise(edges)}


def pairs_moved(visits: Visits) -> Ints:
    moved = visits.origin != UNKNOWN
    return number(pair_key(visits.origin[moved], visits.place[moved]))[1]


def paths_table(streets: Streets, places: Places, pairs: Ints) -> pa.Table:
    """The walk for each pair that has a move, so that no query has to search the streets."""
    origin, destination = split_pair_key(pairs)
    paths = streets.find_paths(places.lon_lat[origin], places.lon_lat[destination])
    return pa.table({"origin": origin, "destination": destination, "path": paths})
