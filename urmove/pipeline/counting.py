"""Storing counts, and deriving the counters' places and series from them."""

from collections.abc import Sequence
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Flags, Ints, factorize, group_order, run_starts
from urmove.common.clock import local_time
from urmove.errors import UrmoveError
from urmove.pipeline.counter_cells import Counts, counter_cells, usual_gaps_minutes
from urmove.sources.intervals import LogClock
from urmove.sources.places import SCHEMA, find_places, find_zones, to_listed
from urmove.sources.readers import LogReader
from urmove.sources.report import ImportReport, count_of
from urmove.sources.rows import Checked
from urmove.store.counts import COUNTERS, DAY_MINUTES, count_starts_us, count_tables, counts_group
from urmove.store.layout import LIVE
from urmove.store.series import put_cells
from urmove.store.transaction import Transaction
from urmove.store.visits import to_codes

_OPTIONS: dict[str, Any] = {
    "use_dictionary": ["ap", "direction", "minutes", "count", "turn", "batch"],
    "column_encoding": {"start": "DELTA_BINARY_PACKED"},
    "write_statistics": False,
}
_LINES_NAMED = 5
_WEEK_MINUTES = 7 * DAY_MINUTES
_TELLING_GAPS = 3


def counts_with_data(
    reader: LogReader, parts: Sequence[Checked], clock: LogClock, report: ImportReport
) -> tuple[pa.Table, Ints, Flags]:
    """Give one file's counts, their starts, and which of them repeat an earlier one."""
    rows = pa.concat_tables(part.rows for part in parts).unify_dictionaries().combine_chunks()
    places = rows["ap"].combine_chunks().indices.to_numpy().astype(np.int64)
    lane = factorize(places << 32 | rows["direction"].to_numpy())[0]
    turn = _turns(lane, rows["start"].to_numpy())
    rows = rows.append_column("turn", pa.array(turn.clip(max=2).astype(np.int8)))
    has_data = ~np.isnan(rows["count"].to_numpy())
    if gaps := int(np.count_nonzero(~has_data)):
        report.assumptions.append(
            f"{reader.name} has no data for {count_of(gaps, 'count')}: a blank, a word or a "
            "negative number"
        )
    rows, lane = rows.filter(has_data), lane[has_data]
    start_us = count_starts_us(rows, clock.log_zone or clock.zone)
    is_repeat = _turns(lane, start_us) > 0
    _report_repeats(reader, rows, is_repeat, start_us, clock.zone, report)
    _check_pace(reader, rows, lane, start_us, report)
    return rows, start_us, is_repeat


def store_counts(
    change: Transaction,
    owner: str,
    reader: LogReader,
    parts: Sequence[Checked],
    clock: LogClock,
    report: ImportReport,
) -> pa.Array:
    """Store one file's or batch's counts, and give the ids of the places that have any."""
    if not parts:
        return pa.array([], pa.string())
    rows, start_us, _ = counts_with_data(reader, parts, clock, report)
    if not len(rows):
        return pa.array([], pa.string())
    if clock.log_zone:  # Hours then keep their instants whatever the workspace's clock.
        is_daily = rows["minutes"].to_numpy() == DAY_MINUTES
        rows = _with(rows, "start", np.where(is_daily, rows["start"].to_numpy(), start_us))
        rows = _with(rows, "start_is_utc", ~is_daily)

    stored = (change.tables.read(n, columns=["batch"]) for n in count_tables(change.manifest))
    batch = 1 + max((pc.max(table["batch"]).as_py() for table in stored), default=0)
    rows = rows.drop_columns("line").append_column("batch", pa.array(np.full(len(rows), batch)))
    aps = rows["ap"].chunk(0).unique().dictionary_decode()
    if owner == LIVE:  # Live batches share a table, so that files never pile up.
        earlier = change.manifest.names(counts_group(LIVE))
        rows = pa.concat_tables([*(change.tables[name] for name in earlier), rows])
        change.drop(counts_group(LIVE))
    change.append(counts_group(owner), rows.unify_dictionaries().combine_chunks(), **_OPTIONS)
    return aps


def derive_counters(change: Transaction) -> None:
    """Replace all that follows from the counts, the table of places and the time zone."""
    manifest = change.manifest
    change.drop(COUNTERS)
    manifest.counters = None
    if not (tables := [change.tables[name] for name in count_tables(manifest)]):
        return
    rows = pa.concat_tables(tables)
    seen = pa.concat_arrays([pc.unique(part).dictionary_decode() for part in rows["ap"].chunks])
    seen = seen.unique()
    places, place_of_seen = find_places(
        change.tables.get("access_points", SCHEMA.empty_table()), seen
    )
    counted, place_of_seen = np.unique(place_of_seen, return_inverse=True)
    places = to_listed(places.take(counted).to_pylist())
    counts = Counts(
        place_of_seen[to_codes(rows["ap"], seen)],
        rows["direction"].to_numpy(),
        count_starts_us(rows, manifest.zone),
        rows["minutes"].to_numpy(),
        rows["count"].to_numpy(),
        rows["batch"].to_numpy(),
        np.repeat(np.arange(len(tables)), [len(table) for table in tables]),
    )
    hours, days, manifest.counters = counter_cells(counts, manifest.zone)
    change.put(f"{COUNTERS}ap/places", places)
    change.put(f"{COUNTERS}zone/places", find_zones(places)[0])
    ids = places["ap"].combine_chunks()
    put_cells(change, f"{COUNTERS}ap/series/", "hours", ids, hours)
    put_cells(change, f"{COUNTERS}ap/series/", "days", ids, days)


def forget_counts(change: Transaction, before_us: int) -> int:
    """Remove the counts that start before that time, and say how many there were."""
    gone = 0
    for name in count_tables(change.manifest):
        rows = change.tables[name]
        if (goes := count_starts_us(rows, change.manifest.zone) < before_us).any():
            gone += int(goes.sum())
            change.drop(name)
            if len(kept := rows.filter(~goes)):
                change.append(name.rpartition("/")[0], kept, **_OPTIONS)
    if gone:
        derive_counters(change)
    return gone


def _with(rows: pa.Table, name: str, values: Ints | Flags) -> pa.Table:
    return rows.set_column(rows.schema.get_field_index(name), name, pa.array(values))


def _turns(lane: Ints, start_us: Ints) -> Ints:
    """How many rows came before each with the same lane and start."""
    when, times = factorize(start_us)
    order = group_order(key := lane * len(times) + when)
    is_first = run_starts(key[order])
    turn = np.empty(len(key), np.int64)
    turn[order] = np.arange(len(key)) - np.flatnonzero(is_first)[np.cumsum(is_first) - 1]
    return turn


def _report_repeats(
    reader: LogReader,
    rows: pa.Table,
    is_repeat: Flags,
    start_us: Ints,
    zone: ZoneInfo,
    report: ImportReport,
) -> None:
    lines, first = np.unique(rows["line"].to_numpy()[is_repeat], return_index=True)
    if not len(lines):
        return
    named = [
        f"{reader.source.unit} {line} ({local_time(time_us, zone):%Y-%m-%d %H:%M})"
        for line, time_us in zip(lines[:_LINES_NAMED], start_us[is_repeat][first], strict=False)
    ]
    more = f" and {len(lines) - len(named):,} more" if len(lines) > len(named) else ""
    report.warnings.append(
        f"{reader.name} has a place's interval twice, so the first count is kept and the repeat is "
        f"not added, on {count_of(len(lines), 'row')}: {', '.join(named)}{more}"
    )


def _check_pace(
    reader: LogReader, rows: pa.Table, lane: Ints, start_us: Ints, report: ImportReport
) -> None:
    """Counts of a week or a month would pass for those of one day, unless they state their ends."""
    lanes = int(lane.max(initial=0)) + 1
    if "end" in reader.layout.roles or len(rows) <= _TELLING_GAPS * lanes:
        return
    when, times_us = pd.factorize(start_us, sort=True)
    order = group_order(lane * len(times_us) + when)
    gaps = usual_gaps_minutes(lane[order], start_us[order], lanes)
    least = int(gaps[gaps > 0].min()) if gaps.any() else 0
    if least >= _WEEK_MINUTES - 60 and "hour" not in reader.layout.roles:
        raise UrmoveError(
            f"Nothing was added, as the counts in {reader.name} are a week or more apart. Export "
            "them by the day, the hour or less, or give each one's end."
        )
    if 60 < least < DAY_MINUTES - 60 and not rows["minutes"].to_numpy().any():
        report.warnings.append(
            f"the counts in {reader.name} are over an hour apart, so each is taken for an hour's"
        )
