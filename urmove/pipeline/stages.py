"""The tasks that turn checked rows into days of visits.

Cleaning is independent for each user. So rows are shuffled into buckets of users, which bounds the
memory, and each bucket's visits are then shuffled into days.
"""

from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints, count_people, factorize, group_order, pair_key
from urmove.pipeline import shuffle
from urmove.pipeline.cleaning import latest_stated
from urmove.pipeline.notices import Sightings, sightings
from urmove.pipeline.shuffle import Spill
from urmove.pipeline.summary import Extent, People, extent_of
from urmove.pipeline.visiting import (
    PROFILES,
    TABLE_OPTIONS,
    Rules,
    as_rows,
    days_overlapped,
    decode,
)
from urmove.store.manifest import Totals
from urmove.store.snapshot import day_name
from urmove.store.staging import Staged, stage_table
from urmove.store.tables import Tables
from urmove.store.visits import Visits

USER_SLOTS = 4096


class SpilledRows(NamedTuple):
    spill: Spill
    aps: pa.Array  # what its places stand for
    rows: int  # with any that the time zone has made impossible
    extent: Extent


class Bucket(NamedTuple):
    spills: list[Spill]  # each cut down to its users
    first_codes: Ints  # for each, where its access points begin in the file of codes


class Flows(NamedTuple):
    pairs: Ints
    moves: Ints
    people: Ints


class Cleaned(NamedTuple):
    totals: Totals
    spills: dict[str, Spill]  # by level, with a slot for each day
    flows: dict[str, Flows]
    sightings: Sightings
    people: People


class Days(NamedTuple):
    level: str
    place_ids: pa.Array
    spills: list[Spill]  # each cut down to these days


def spill_rows(
    scratch: Path, table: pa.Table, zone: ZoneInfo, times_us: tuple[Ints, Ints] | None = None
) -> SpilledRows:
    columns, aps = decode(table, zone, times_us)
    slot = (columns["user"] // (2**64 // USER_SLOTS)).astype(np.int32)
    extent = extent_of(columns["start_us"], columns["end_us"], columns.get("event"))
    return SpilledRows(shuffle.spill(scratch, columns, None, slot), aps, len(table), extent)


def spill_stored(scratch: Path, tables: Tables, zone: ZoneInfo, name: str) -> SpilledRows:
    return spill_rows(scratch, tables[name], zone)


def clean(scratch: Path, rules: Rules, codes: Path, bucket: Bucket) -> Cleaned:
    """Turn one bucket of users' rows into visits, and spill them by day.

    The file `codes` holds each spill's access points end to end, as positions in `rules.seen`.
    """
    columns = shuffle.unpack(shuffle.read(bucket.spills))
    first_code = np.repeat(bucket.first_codes, [each.size for each in bucket.spills])
    user, pseudonyms = factorize(columns["user"])
    seen = np.load(codes)
    ends = {n: seen[first_code + columns[n]] for n in ("place", "destination") if n in columns}
    rows = as_rows({**columns, **ends, "user": user.astype(np.int32)})
    stated = {
        name: latest_stated(rows.user, rows.start_us, columns[name], len(pseudonyms))
        for name in PROFILES
    }
    derived = rules.apply(rows, pseudonyms, {name: stated[name][0] for name in PROFILES})
    spilled = {}
    flows = {}
    for level, visits in derived.visits.items():
        spilled[level] = shuffle.spill(scratch, vars(visits), *days_overlapped(visits))
        flows[level] = _flows(visits)
    noticed = sightings(derived.visits["ap"], rules.places["ap"])
    return Cleaned(derived.totals, spilled, flows, noticed, People(pseudonyms, stated))


def gather(folder: Path, days: Days) -> dict[str, Staged]:
    records = shuffle.read(days.spills)
    staged = {}
    day_of = np.concatenate([np.repeat(each.slots, np.diff(each.edges)) for each in days.spills])
    for day in np.unique(np.concatenate([each.slots for each in days.spills])):
        rows = np.flatnonzero(day_of == day)
        rows = rows[group_order(records["start_us"][rows])]
        visits = Visits(**shuffle.unpack(records.take(rows)))
        name = f"{days.level}/visits/{day_name(day)}"
        staged[name] = stage_table(folder, name, visits.to_table(days.place_ids), **TABLE_OPTIONS)
    return staged


def _flows(visits: Visits) -> Flows:
    """Count a bucket's flows. No user is in two buckets, so the buckets' people can be added up."""
    moved = np.flatnonzero(visits.ends_move)
    flow, pairs = factorize(pair_key(visits.origin[moved], visits.place[moved]))
    user = np.cumsum(np.diff(visits.user, prepend=visits.user[:1]) != 0)[moved]
    return Flows(
        pairs, np.bincount(flow, minlength=len(pairs)), count_people(flow, user, len(pairs))
    )
