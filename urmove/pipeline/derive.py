"""From a workspace's stored rows to its visits, places, flows and street paths."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import split_pair_key
from urmove.common.tasks import Workers, on_this_machine
from urmove.errors import UrmoveError
from urmove.pipeline import stages
from urmove.pipeline.notices import Watch
from urmove.pipeline.paths import KnownPaths, stored_streets
from urmove.pipeline.series import store_series
from urmove.pipeline.shuffle import Spill
from urmove.pipeline.stages import USER_SLOTS, Bucket, Days, Flows, SpilledRows
from urmove.pipeline.summary import SUMMARY, add_people, joined, store_coverage
from urmove.pipeline.visiting import Rules
from urmove.store.kept import kept_place_ids
from urmove.store.manifest import Manifest, Totals
from urmove.store.places import LEVELS
from urmove.store.transaction import Transaction

# Small tasks fit in the processor's cache, but each reads from every task of the stage before.
_TASK_ROWS = 250_000, 2_000_000
_USUAL_TASKS = 200


def derive(
    change: Transaction,
    progress: Callable[[float], None] = lambda _: None,
    watch: Watch | None = None,
    workers: Workers | None = None,
    spilled: Mapping[str, SpilledRows] | None = None,
) -> int:
    """Replace everything that follows from the rows and the settings; count the rows left out.

    `spilled` has the tables of rows that were just read, by name.
    """
    manifest = change.manifest
    scratch = change.scratch
    spilled = spilled or {}
    with nullcontext(workers) if workers else on_this_machine() as workers:
        stored = [name for name in manifest.names("rows/") if name not in spilled]
        from_store = partial(
            stages.spill_stored,
            scratch,
            change.tables,
            manifest.zone,
        )
        rows = [*spilled.values(), *workers.map(from_store, stored)]
        aps = pa.concat_arrays([part.aps for part in rows])
        seen = {*aps.unique().to_pylist(), *kept_place_ids(change.tables)}
        rules = Rules(manifest, change.tables.get("access_points"), seen)
        codes = scratch / "codes.npy"
        np.save(codes, np.asarray(pc.index_in(aps, rules.seen)))
        row_count = sum(part.rows for part in rows)
        task_rows = int(np.clip(row_count // _USUAL_TASKS, *_TASK_ROWS))

        buckets = min(-(-row_count // task_rows), USER_SLOTS)
        totals, people = [], []
        spills: dict[str, list[Spill]] = {level: [] for level in LEVELS}
        flows: dict[str, list[Flows]] = {level: [] for level in LEVELS}
        for bucket in workers.map(
            partial(stages.clean, scratch, rules, codes),
            _buckets(rows, buckets),
        ):
            totals.append(bucket.totals)
            people.append(bucket.people)
            for level in LEVELS:
                spills[level].append(bucket.spills[level])
                flows[level] = _added_up([*flows[level], bucket.flows[level]], lazily=True)
            if watch:
                watch.add(bucket.sightings)
            progress(0.6 * len(totals) / buckets)
        for part in rows:
            Path(part.spill.path).unlink()
        if not any(bucket.visits for bucket in totals):
            raise UrmoveError(f"In {manifest.timezone}, every row would end before it starts.")

        names = (name.removeprefix("rows/") for name in [*spilled, *stored])
        extents = {name: part.extent for name, part in zip(names, rows, strict=True)}
        change.drop(SUMMARY)
        add_people(change, joined(people), {})
        store_coverage(change, rules.seen, extents)
        known_paths = {level: KnownPaths(change, level, rules.places[level]) for level in LEVELS}
        for level, places in rules.places.items():
            change.drop(f"{level}/")
            change.put(f"{level}/places", places.table)
        days = [
            Days(level, rules.places[level].ids, some)
            for level in LEVELS
            for some in _runs_of_days(spills[level], task_rows)
        ]
        for done, staged in enumerate(workers.map(partial(stages.gather, change.folder), days), 1):
            for name, table in staged.items():
                change.adopt(name, table)
            progress(0.6 + 0.35 * done / len(days))
    _store_flows(change, known_paths, {level: _added_up(flows[level])[0] for level in LEVELS})
    manifest.totals = _add_up(totals)
    store_series(change)
    mark_derived(manifest)
    return row_count - manifest.totals.rows


def mark_derived(manifest: Manifest) -> None:
    """Tell readers that more has changed than by a live batch."""
    manifest.rows_check = f"{zlib.crc32(' '.join(manifest.names('rows/')).encode()):08x}"


def _buckets(rows: list[SpilledRows], count: int) -> Iterator[Bucket]:
    first_codes = np.cumsum([0, *(len(part.aps) for part in rows)])[:-1]
    for slots in pairwise(USER_SLOTS * bucket // count for bucket in range(count + 1)):
        yield Bucket([part.spill.between(*slots) for part in rows], first_codes)


def _runs_of_days(spills: list[Spill], visits: int) -> Iterator[list[Spill]]:
    """Group consecutive days into runs of about `visits` visits, and yield each run's spills."""
    days, day = np.unique(np.concatenate([each.slots for each in spills]), return_inverse=True)
    counts = np.bincount(day, np.concatenate([np.diff(each.edges) for each in spills]))
    run = (np.cumsum(counts) - counts) // visits
    for limits in pairwise([*days[np.diff(run, prepend=-1) > 0], days[-1] + 1]):
        yield [each.between(*limits) for each in spills]


def _added_up(parts: list[Flows], *, lazily: bool = False) -> list[Flows]:
    """Add tables of flows up into a list of one.

    If `lazily`, the list is left as it is until the later tables hold twice as many rows as the
    first, so that the running total is not sorted again for every small table.
    """
    if lazily and sum(len(part.pairs) for part in parts) < 3 * len(parts[0].pairs):
        return parts
    pairs, moves, people = map(np.concatenate, zip(*parts, strict=True))
    distinct, flow = np.unique(pairs, return_inverse=True)
    return [Flows(distinct, *(np.bincount(flow, of).astype(np.int64) for of in (moves, people)))]


def _store_flows(
    change: Transaction, known_paths: dict[str, KnownPaths], flows: dict[str, Flows]
) -> None:
    streets = stored_streets(change)
    for level, (pairs, moves, people) in flows.items():
        columns = [*split_pair_key(pairs), moves, people]
        change.put(
            f"{level}/flows", pa.table(columns, ["origin", "destination", "moves", "people"])
        )
        if streets:
            known_paths[level].store(streets, pairs)


def _add_up(buckets: list[Totals]) -> Totals:
    counts = ["rows", "repeated_rows", "people", "visits", "moves", "zone_moves"]
    total = Totals()
    for name in counts:
        setattr(total, name, sum(getattr(bucket, name) for bucket in buckets))
    total.first_us = min(bucket.first_us for bucket in buckets if bucket.first_us)
    total.last_us = max(bucket.last_us for bucket in buckets if bucket.last_us)
    by_day: Counter[str] = Counter()
    for bucket in buckets:
        by_day.update(bucket.visits_by_utc_day)
    total.visits_by_utc_day = dict(sorted(by_day.items()))
    total.profiles = sorted({name for bucket in buckets for name in bucket.profiles})
    return total
