"""Some users' rows as visits at both levels. A whole import and a live batch both come here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import (
    UNKNOWN,
    Flags,
    Ints,
    expand,
    factorize,
    group_order,
    pair_key,
)
from urmove.common.clock import DAY_US, NO_TIME, SECOND_US, local_years
from urmove.pipeline.cleaning import distinct_stays, find_moves, merge
from urmove.pipeline.events_to_sessions import session_extents
from urmove.pipeline.placing import Lottery
from urmove.pipeline.stays import Rows, Stays, pick
from urmove.pipeline.trip_visits import trip_ends
from urmove.sources import places as access_points
from urmove.sources.intervals import stored_intervals_us
from urmove.sources.profiles import age_in
from urmove.store.layout import LIVE, rows_group
from urmove.store.manifest import Manifest, Totals
from urmove.store.places import LEVELS, Places
from urmove.store.rows import OPTIONAL_COLUMNS, Event, optional_columns, place_columns
from urmove.store.snapshot import day_name
from urmove.store.transaction import Transaction
from urmove.store.visits import GENDERS, LANGUAGES, Visits, from_nullable, to_codes

PROFILES = ["age", "gender", "language"]
TABLE_OPTIONS: dict[str, Any] = {
    "use_dictionary": [
        *("ap", "destination", "place", "origin", "age", "birth_year", "gender", "language"),
        *("event", "lot", "signal", "assumed_s"),
    ],
    "write_batch_size": 1 << 16,
    "write_statistics": False,
    "compression": "none",  # times as differences are as small, and quicker to read
    "column_encoding": dict.fromkeys(["start", "end"], "DELTA_BINARY_PACKED"),
}
_BIRTH_YEARS_FROM = 1000  # ages and birth years share one field, as either may be the latest

Profiles = dict[str, Ints]


def store_rows(change: Transaction, rows: pa.Table) -> None:
    """Store live rows, which belong to no import."""
    change.append(rows_group(LIVE), rows, **TABLE_OPTIONS)


def replace_rows(change: Transaction, name: str, rows: pa.Table) -> None:
    """Replace a table of rows with others, or with none. They keep its owner."""
    change.drop(name)
    if len(rows):
        change.append(name.rpartition("/")[0], rows, **TABLE_OPTIONS)


def decode(
    table: pa.Table, zone: ZoneInfo, times_us: tuple[Ints, Ints] | None = None
) -> tuple[dict[str, Ints], pa.Array]:
    """Stored rows as arrays by name, and the ids that their `place` codes stand for.

    `times_us` are the rows' starts and ends, if they are at hand.
    """
    start_us, end_us = times_us or stored_intervals_us(table, zone)
    parts = [part for name in place_columns(table) for part in table[name].chunks]
    aps = pa.concat_arrays([pc.unique(part).dictionary_decode() for part in parts]).unique()
    # A change of time zone can put a row's end before its start.
    if not (valid := (end_us == NO_TIME) | (end_us >= start_us)).all():
        table, start_us, end_us = table.filter(valid), start_us[valid], end_us[valid]
    age = from_nullable(table["age"])
    columns = {
        "user": table["user"].to_numpy(),
        "start_us": start_us,
        "end_us": end_us,
        "place": to_codes(table["ap"], aps),
        "age": np.where(age == UNKNOWN, from_nullable(table["birth_year"]), age),
        "language": to_codes(table["language"], LANGUAGES).astype(np.int16),
        "gender": to_codes(table["gender"], GENDERS).astype(np.int8),
    }
    if "destination" in table.column_names:
        columns["destination"] = to_codes(table["destination"], aps)
    return columns | optional_columns(table), aps


def as_rows(columns: Mapping[str, Ints]) -> Rows:
    """With zeros in the optional columns that are absent."""
    count = len(columns["user"])
    absent: dict[str, np.ndarray] = {
        name: np.zeros(count, kind) for name, kind in OPTIONAL_COLUMNS.items()
    }
    absent["destination"] = np.zeros(count, np.int8)
    return Rows._make({**absent, **columns}[name] for name in Rows._fields)


@dataclass
class Derived:
    visits: dict[str, Visits]  # by level; each user's together, in start order
    totals: Totals


class Rules:
    """A workspace's settings, and its places: those listed, and those `seen` in its rows."""

    def __init__(self, manifest: Manifest, listed: pa.Table | None, seen: set[str]) -> None:
        self.zone = manifest.zone
        self.has_trips = manifest.has_trips
        self.timeout_us = manifest.timeout_us
        self.bounce_us = manifest.bounce_us
        self.seen = pa.array(sorted(seen), pa.string())
        listed = access_points.SCHEMA.empty_table() if listed is None else listed
        aps, place_of_seen = access_points.find_places(listed, self.seen)
        zones, zone_of_place = access_points.find_zones(aps)
        self.place_of_seen = place_of_seen.astype(np.int32)
        self._zone_of_place = zone_of_place.astype(np.int32)
        self.places = {"ap": Places(aps, "ap"), "zone": Places(zones, "zone")}
        self._lottery = Lottery(self.places["ap"])

    def session_extents(self, rows: Rows) -> list[Stays]:
        """Of the sessions that these rows' events make, if they have any."""
        events = pick(rows, rows.event != Event.NONE)
        if not len(events.user):
            return []
        events = events._replace(place=self.place_of_seen[events.place])
        return [session_extents(events, self.timeout_us, self._lottery)]

    def apply(self, rows: Rows, pseudonyms: Ints, profiles: Profiles) -> Derived:
        """`rows` have their places in `seen`, and `profiles` are by user."""
        if self.has_trips:
            ends = trip_ends(rows, self.place_of_seen)
            by_ap, distinct_rows = ends.stays, len(ends.origin) // 2
            levels = [
                (stays, (origin, np.zeros(len(origin), bool)))
                for stays, origin in (ends, ends.grouped(self._zone_of_place))
            ]
        else:
            placed = rows._replace(place=self.place_of_seen[rows.place])
            distinct = distinct_stays(placed, self.timeout_us, self._lottery)
            by_ap, distinct_rows = merge(distinct), len(distinct.user)
            by_zone = merge(by_ap._replace(place=self._zone_of_place[by_ap.place]))
            levels = [(stays, find_moves(stays, self.bounce_us)) for stays in (by_ap, by_zone)]
        visits = {
            level: self._describe(stays, moves, pseudonyms, profiles)
            for level, (stays, moves) in zip(LEVELS, levels, strict=True)
        }
        counts = np.bincount(by_ap.start_us // DAY_US)
        days = np.flatnonzero(counts)
        totals = Totals(
            rows=len(rows.user),
            repeated_rows=len(rows.user) - distinct_rows,
            people=len(pseudonyms),
            visits=len(by_ap.user),
            moves=int(np.count_nonzero(visits["ap"].ends_move)),
            zone_moves=int(np.count_nonzero(visits["zone"].ends_move)),
            first_us=int(by_ap.start_us.min()) if len(days) else 0,
            last_us=int(by_ap.end_us.max()) if len(days) else 0,
            visits_by_utc_day=dict(
                zip(map(day_name, days.tolist()), counts[days].tolist(), strict=True)
            ),
            profiles=[name for name, values in profiles.items() if (values != UNKNOWN).any()],
        )
        return Derived(visits, totals)

    def _describe(
        self, stays: Stays, moves: tuple[Ints, Flags], pseudonyms: Ints, profiles: Profiles
    ) -> Visits:
        age = profiles["age"][stays.user]
        born = np.flatnonzero(age >= _BIRTH_YEARS_FROM)
        age[born] = age_in(local_years(stays.start_us[born], self.zone), age[born])
        return Visits(
            pseudonyms[stays.user],
            stays.place,
            stays.start_us,
            stays.end_us,
            *moves,
            age,
            profiles["gender"][stays.user],
            profiles["language"][stays.user],
            self._assumed_s(stays),
        )

    def _assumed_s(self, visits: Stays) -> Ints:
        """How much of each visit is the timeout running out.

        It is 0 for a visit of over a day, whose earlier days need then not be written again.
        """
        assumed_s = np.zeros(len(visits.user), np.uint16)
        opened = np.flatnonzero(visits.is_open)
        opened = opened[visits.end_us[opened] - visits.start_us[opened] <= DAY_US]
        assumed_s[opened] = min(self.timeout_us // SECOND_US, np.iinfo(np.uint16).max)
        return assumed_s


def days_overlapped(visits: Visits) -> tuple[Ints, Ints]:
    """A visit goes into each UTC day that it overlaps, so a window never reads earlier days."""
    first_day = visits.start_us // DAY_US
    later_days = (visits.end_us - 1) // DAY_US - first_day
    long = np.flatnonzero(later_days)
    row, day = expand(first_day[long] + 1, later_days[long])
    return np.append(long[row], np.arange(len(visits))), np.append(day, first_day)


def by_day(visits: Visits, from_us: Ints | int = 0) -> dict[int, Visits]:
    """In each day, a user's visits keep their order. No visit is in a day before its `from_us`."""
    row, day = days_overlapped(replace(visits, start_us=np.maximum(visits.start_us, from_us)))
    order = group_order(day)
    day, ordered = day[order], visits[row[order]]
    edges = [*np.flatnonzero(np.diff(day, prepend=-1)).tolist(), len(day)]
    return {int(day[a]): ordered[a:b] for a, b in pairwise(edges)}


def pairs_moved(visits: Visits) -> Ints:
    moved = visits.ends_move
    return factorize(pair_key(visits.origin[moved], visits.place[moved]))[1]
