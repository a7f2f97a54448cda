"""From a workspace's stored rows to its visits, places and street paths.

Cleaning is independent for each user, so users are taken a bucket at a time, which bounds the
memory. Each bucket's visits wait on disk until they are gathered into one table for each day.
"""

import math
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.arrays import UNKNOWN, Ints, expand, group_order, number, pair_key, split_pair_key
from urmove.clock import DAY_US, NO_TIME, SECOND_US, local_years
from urmove.errors import UrmoveError
from urmove.ingest import access_points
from urmove.ingest.cleaning import Stays, find_moves, latest_stated, merge, one_row_for_each_start
from urmove.ingest.notices import Watch
from urmove.ingest.rows import stored_intervals_us
from urmove.ingest.values import age_in
from urmove.store.manifest import Totals
from urmove.store.places import LEVELS, Places
from urmove.store.snapshot import day_name
from urmove.store.transaction import Transaction
from urmove.store.visits import GENDERS, LANGUAGES, Visits, from_nullable, to_codes
from urmove.streets import Streets

_BUCKET_ROWS = 1_000_000
_ROW_GROUP_ROWS = 32_768
_THREADS = 2
_LABEL_COLUMNS = ["ap", "place", "origin", "age", "birth_year", "gender", "language"]
_BIRTH_YEARS_FROM = 1000  # ages and birth years share one field, as either may be the latest


@dataclass
class _Spilled:
    """One bucket's visits at one level, in an Arrow file with a record batch for each day."""

    path: Path
    batch_of_day: dict[int, int]
    pairs: Ints
    moves: int


def store_rows(change: Transaction, rows: pa.Table) -> None:
    # Roughly in user order, so that a bucket can skip the row groups that are not its own.
    order = group_order(rows["user"].to_numpy() >> 56)
    change.append(
        "rows",
        rows.take(order),
        row_group_size=_ROW_GROUP_ROWS,
        use_dictionary=_LABEL_COLUMNS,
        write_statistics=["user"],
    )


def derive(
    change: Transaction,
    streets: Streets | None,
    progress: Callable[[float], None],
    watch: Watch | None = None,
) -> int:
    """Replace everything that follows from the rows and the settings; count the rows left out."""
    derivation = _Derivation(change, watch)
    for level, places in derivation.places.items():
        change.drop(f"{level}/")
        change.put(f"{level}/places", places.table)
    buckets, totals, spills = derivation.buckets, [], []
    with ThreadPoolExecutor(_THREADS) as pool:
        for bucket_totals, bucket_spills in pool.map(derivation.clean, range(buckets)):
            totals.append(bucket_totals)
            spills.append(bucket_spills)
            progress(0.6 * len(totals) / buckets)
        days = sorted({day for spill in spills for day in spill["ap"].batch_of_day})
        for done, _ in enumerate(pool.map(lambda day: derivation.gather(day, spills), days), 1):
            progress(0.6 + 0.35 * done / len(days))
    if streets:
        for level, places in derivation.places.items():
            pairs = np.unique(np.concatenate([spill[level].pairs for spill in spills]))
            change.put(f"{level}/paths", _paths(streets, places, pairs))
    if not days:
        raise UrmoveError(f"In {change.manifest.timezone}, every row would end before it starts.")
    change.manifest.totals = _add_up(totals)
    return derivation.rows - change.manifest.totals.rows


def _paths(streets: Streets, places: Places, pairs: Ints) -> pa.Table:
    """The walk for every pair that has a move, so that no query has to search the streets."""
    origin, destination = split_pair_key(pairs)
    paths = streets.find_paths(places.lon_lat[origin], places.lon_lat[destination])
    return pa.table({"origin": origin, "destination": destination, "path": paths})


class _Derivation:
    def __init__(self, change: Transaction, watch: Watch | None) -> None:
        self._watch = watch
        self._change, self._rows = change, change.tables.under("rows/")
        self._zone = ZoneInfo(change.manifest.timezone)
        self._timeout_us = round(change.manifest.timeout_s * SECOND_US)
        self._bounce_us = round(change.manifest.bounce_s * SECOND_US)

        rows, seen = 0, set()
        for name in self._rows:
            aps = self._rows.read(name, columns=["ap"])["ap"]
            rows += len(aps)
            seen.update(pc.unique(aps).to_pylist())
        self.rows = rows
        self.buckets = max(
            _THREADS if rows > _ROW_GROUP_ROWS else 1, math.ceil(rows / _BUCKET_ROWS)
        )
        self._seen = pa.array(sorted(seen), pa.string())
        listed = change.tables.get("access_points", access_points.SCHEMA.empty_table())
        aps, self._place_of_seen = access_points.find_places(listed, self._seen)
        zones, self._zone_of_place = access_points.find_zones(aps)
        self.places = {"ap": Places(aps, "ap"), "zone": Places(zones, "zone")}

    def clean(self, bucket: int) -> tuple[Totals, dict[str, _Spilled]]:
        table = self._read(bucket)
        start_us, end_us = stored_intervals_us(table, self._zone)
        # A change of time zone can put a row's end before its start.
        if not (valid := (end_us == NO_TIME) | (end_us >= start_us)).all():
            table, start_us, end_us = table.filter(valid), start_us[valid], end_us[valid]
        user, pseudonyms = number(table["user"].to_numpy())
        place = self._place_of_seen[to_codes(table["ap"], self._seen)].astype(np.int32)
        rows = Stays(user.astype(np.int32), place, start_us, end_us)
        age = from_nullable(table["age"])
        stated = {
            "age": np.where(age == UNKNOWN, from_nullable(table["birth_year"]), age),
            "gender": to_codes(table["gender"], GENDERS),
            "language": to_codes(table["language"], LANGUAGES),
        }
        profiles = {name: latest_stated(rows, stated[name], len(pseudonyms)) for name in stated}
        distinct = one_row_for_each_start(rows, self._timeout_us)
        by_ap = merge(distinct)
        by_zone = merge(by_ap._replace(place=self._zone_of_place[by_ap.place]))
        spills = {
            level: self._spill(self._describe(stays, pseudonyms, profiles), level, bucket)
            for level, stays in zip(LEVELS, (by_ap, by_zone), strict=True)
        }
        day, days = number(by_ap.start_us // DAY_US)
        totals = Totals(
            rows=len(rows.user),
            repeated_rows=len(rows.user) - len(distinct.user),
            people=len(pseudonyms),
            visits=len(by_ap.user),
            moves=spills["ap"].moves,
            zone_moves=spills["zone"].moves,
            first_us=int(by_ap.start_us.min()) if len(day) else 0,
            last_us=int(by_ap.end_us.max()) if len(day) else 0,
            visits_by_utc_day=dict(
                zip(map(day_name, days), np.bincount(day).tolist(), strict=True)
            ),
            profiles=[name for name, values in profiles.items() if (values != UNKNOWN).any()],
        )
        return totals, spills

    def gather(self, day: int, spills: list[dict[str, _Spilled]]) -> None:
        for level in LEVELS:
            batches = []
            for spill in (bucket[level] for bucket in spills):
                if day in spill.batch_of_day:
                    with pa.OSFile(str(spill.path)) as file:
                        batches.append(pa.ipc.open_file(file).get_batch(spill.batch_of_day[day]))
            table = pa.Table.from_batches(batches).combine_chunks()
            order = np.argsort(table["start"].to_numpy().view(np.int64))
            self._change.put(
                f"{level}/visits/{day_name(day)}",
                table.take(order),
                use_dictionary=_LABEL_COLUMNS,
                write_statistics=False,
                compression="none",  # times as differences are as small, and quicker to read
                column_encoding=dict.fromkeys(["start", "end"], "DELTA_BINARY_PACKED"),
            )

    def _read(self, bucket: int) -> pa.Table:
        low = pa.scalar(2**64 * bucket // self.buckets, pa.uint64())
        high = pa.scalar(2**64 * (bucket + 1) // self.buckets - 1, pa.uint64())
        ours = (pc.field("user") >= low) & (pc.field("user") <= high)
        return pa.concat_tables(self._rows.read(name, filters=ours) for name in self._rows)

    def _describe(self, stays: Stays, pseudonyms: Ints, profiles: dict[str, Ints]) -> Visits:
        age = profiles["age"][stays.user]
        born = age >= _BIRTH_YEARS_FROM
        age[born] = age_in(local_years(stays.start_us[born], self._zone), age[born])
        return Visits(
            pseudonyms[stays.user],
            *stays[1:],
            *find_moves(stays, self._bounce_us),
            age,
            profiles["gender"][stays.user],
            profiles["language"][stays.user],
        )

    def _spill(self, visits: Visits, level: str, bucket: int) -> _Spilled:
        if self._watch and level == "ap":
            self._watch.see(visits, self.places[level])
        moved = visits.origin != UNKNOWN
        _, pairs = number(pair_key(visits.origin[moved], visits.place[moved]))
        # A visit goes into each day that it overlaps, so a window never reads earlier days.
        first_day = visits.start_us // DAY_US
        row, day = expand(first_day, (visits.end_us - 1) // DAY_US - first_day + 1)
        order = group_order(day)
        table = visits[row[order]].to_table(self.places[level].ids)
        days, firsts, counts = np.unique(day[order], return_index=True, return_counts=True)
        path = self._change.scratch / f"{level}-{bucket}.arrow"
        with pa.ipc.new_file(str(path), table.schema) as file:
            for first, count in zip(firsts, counts, strict=True):
                file.write_table(table.slice(first, count))
        batch_of_day = {day: batch for batch, day in enumerate(days.tolist())}
        return _Spilled(path, batch_of_day, pairs, int(moved.sum()))


def _add_up(buckets: list[Totals]) -> Totals:
    counts = ["rows", "repeated_rows", "people", "visits", "moves", "zone_moves"]
    total = Totals()
    for name in counts:
        setattr(total, name, sum(getattr(bucket, name) for bucket in buckets))
    total.first_us = min(bucket.first_us for bucket in buckets if bucket.first_us)
    total.last_us = max(bucket.last_us for bucket in buckets if bucket.last_us)
    by_day: Counter[str] = sum((Counter(b.visits_by_utc_day) for b in buckets), Counter())
    total.visits_by_utc_day = dict(sorted(by_day.items()))
    total.profiles = sorted({name for bucket in buckets for name in bucket.profiles})
    return total
