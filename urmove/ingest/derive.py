"""From a workspace's stored rows to its visits, places and street paths.

Cleaning is independent for each user, so users are taken a bucket at a time, which bounds the
memory. Each bucket's visits wait on disk until they are gathered into one table for each day.
"""

import math
import zlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.arrays import Ints, group_order
from urmove.errors import UrmoveError
from urmove.ingest.cleaning import latest_stated
from urmove.ingest.notices import Watch
from urmove.ingest.visiting import (
    DAY_OPTIONS,
    LABEL_COLUMNS,
    Rules,
    by_day,
    decode,
    pairs_moved,
    paths_table,
)
from urmove.parallel import THREADS
from urmove.store.manifest import Totals
from urmove.store.places import LEVELS
from urmove.store.snapshot import day_name
from urmove.store.transaction import Transaction
from urmove.store.visits import Visits
from urmove.streets import Streets

_BUCKET_ROWS = 1_000_000
_ROW_GROUP_ROWS = 32_768


@dataclass
class _Spilled:
    """One bucket's visits at one level, in an Arrow file with a record batch for each day."""

    path: Path
    batch_of_day: dict[int, int]
    pairs: Ints


def store_rows(change: Transaction, rows: pa.Table) -> None:
    # Roughly in user order, so that a bucket can skip the row groups that are not its own.
    order = group_order(rows["user"].to_numpy() >> 56)
    change.append(
        "rows",
        rows.take(order),
        row_group_size=_ROW_GROUP_ROWS,
        use_dictionary=LABEL_COLUMNS,
        write_statistics=["user"],
    )


def derive(
    change: Transaction,
    progress: Callable[[float], None] = lambda _: None,
    watch: Watch | None = None,
) -> int:
    """Replace everything that follows from the rows and the settings; count the rows left out."""
    derivation = _Derivation(change, watch)
    for level, places in derivation.places.items():
        change.drop(f"{level}/")
        change.put(f"{level}/places", places.table)
    buckets, totals, spills = derivation.buckets, [], []
    with ThreadPoolExecutor(THREADS) as pool:
        for bucket_totals, bucket_spills in pool.map(derivation.clean, range(buckets)):
            totals.append(bucket_totals)
            spills.append(bucket_spills)
            progress(0.6 * len(totals) / buckets)
        days = sorted({day for spill in spills for day in spill["ap"].batch_of_day})
        for done, _ in enumerate(pool.map(lambda day: derivation.gather(day, spills), days), 1):
            progress(0.6 + 0.35 * done / len(days))
    if stored := change.tables.under("streets/"):
        streets = Streets(stored)
        for level, places in derivation.places.items():
            pairs = np.unique(np.concatenate([spill[level].pairs for spill in spills]))
            change.put(f"{level}/paths", paths_table(streets, places, pairs))
    if not days:
        raise UrmoveError(f"In {change.manifest.timezone}, every row would end before it starts.")
    change.manifest.totals = _add_up(totals)
    names = " ".join(change.manifest.names("rows/"))
    change.manifest.rows_check = f"{zlib.crc32(names.encode()):08x}"
    return derivation.rows - change.manifest.totals.rows


class _Derivation:
    def __init__(self, change: Transaction, watch: Watch | None) -> None:
        self._watch = watch
        self._change, self._rows = change, change.tables.under("rows/")
        rows, seen = 0, set()
        for name in self._rows:
            aps = self._rows.read(name, columns=["ap"])["ap"]
            rows += len(aps)
            seen.update(pc.unique(aps).to_pylist())
        self.rows = rows
        self.buckets = max(THREADS if rows > _ROW_GROUP_ROWS else 1, math.ceil(rows / _BUCKET_ROWS))
        self._rules = Rules(change.manifest, change.tables.get("access_points"), seen)
        self.places = self._rules.places

    def clean(self, bucket: int) -> tuple[Totals, dict[str, _Spilled]]:
        rows, pseudonyms, stated = decode(self._read(bucket), self._rules.seen, self._rules.zone)
        profiles = {name: latest_stated(rows, stated[name], len(pseudonyms))[0] for name in stated}
        derived = self._rules.derive(rows, pseudonyms, profiles)
        spills = {level: self._spill(of, level, bucket) for level, of in derived.visits.items()}
        return derived.totals, spills

    def gather(self, day: int, spills: list[dict[str, _Spilled]]) -> None:
        for level in LEVELS:
            batches = []
            for spill in (bucket[level] for bucket in spills):
                if day in spill.batch_of_day:
                    with pa.OSFile(str(spill.path)) as file:
                        batches.append(pa.ipc.open_file(file).get_batch(spill.batch_of_day[day]))
            table = pa.Table.from_batches(batches).combine_chunks()
            order = np.argsort(table["start"].to_numpy().view(np.int64))
            self._change.put(f"{level}/visits/{day_name(day)}", table.take(order), **DAY_OPTIONS)

    def _read(self, bucket: int) -> pa.Table:
        low = pa.scalar(2**64 * bucket // self.buckets, pa.uint64())
        high = pa.scalar(2**64 * (bucket + 1) // self.buckets - 1, pa.uint64())
        ours = (pc.field("user") >= low) & (pc.field("user") <= high)
        return pa.concat_tables(self._rows.read(name, filters=ours) for name in self._rows)

    def _spill(self, visits: Visits, level: str, bucket: int) -> _Spilled:
        if self._watch and level == "ap":
            self._watch.see(visits, self.places[level])
        path, ids, days = (
            self._change.scratch / f"{level}-{bucket}.arrow",
            self.places[level].ids,
            by_day(visits),
        )
        with pa.ipc.new_file(str(path), visits[:0].to_table(ids).schema) as file:
            for part in days.values():
                file.write_table(part.to_table(ids))
        return _Spilled(path, {day: batch for batch, day in enumerate(days)}, pairs_moved(visits))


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
