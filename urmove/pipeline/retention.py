"""Forgetting old rows by itself, while their series lives on in published form."""

import re
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Flags
from urmove.common.clock import DAY_US, utc_to_wall_us
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.errors import UrmoveError
from urmove.pipeline.forgetting import forget_rows
from urmove.privacy import Published
from urmove.sources.intervals import stored_intervals_us
from urmove.store.kept import (
    KEPT,
    UNITS,
    month_name,
    months_of,
    put_kept_days,
    read_kept_days,
    replace_days,
)
from urmove.store.manifest import KeptSeries, Manifest, read_manifest
from urmove.store.places import LEVELS
from urmove.store.series import cells_table
from urmove.store.snapshot import Snapshot
from urmove.store.transaction import Transaction, changing
from urmove.trends.cells import LogCells
from urmove.trends.keeping import published_month
from urmove.trends.slots import midnights_us

FOR_EVER = 0
_DAYS_IN = {"": 1, "d": 1, "day": 1, "days": 1, "w": 7, "week": 7, "weeks": 7, "y": 365}
_NOISE_PEOPLE = 10  # An hour with fewer may have been published as none.
_MOST_DAYS = 36_500


def days_to_keep(given: str | int) -> int:
    """Read a length such as "90d", or "all"."""
    text = str(given).strip().lower()
    if text == "all":
        return FOR_EVER
    parts = re.fullmatch(r"(\d{1,6}) ?([a-z]*)", text)
    days = int(parts[1]) * _DAYS_IN.get(parts[2], 0) if parts else 0
    if not 1 <= days <= _MOST_DAYS:
        raise UrmoveError(f"Rows are kept for whole days, like 90d, 12w, 1y or all: {text!r}.")
    return days


def retire_if_due(folder: Path) -> None:
    """For a server's clock. Until another day is too old, it takes no lock and writes nothing."""
    if _is_due(read_manifest(folder)):
        with changing(folder, lambda: None) as change:
            retire(change)


def retire(change: Transaction, *, is_import: bool = False) -> int:
    """Keep the series of the days that are too old, forget their rows, and count those.

    It runs once a day, and after each import, whose rows may be old already.
    """
    manifest = change.manifest
    if not (manifest.keep_days and manifest.has_log):
        return 0
    if not is_import and not _is_due(manifest):
        return 0
    first_day = manifest.retired_before_day = _first_day_to_keep(manifest)
    from_us = int(midnights_us(np.array([first_day]), manifest.zone)[0])
    if manifest.totals.first_us >= from_us:
        return 0
    snapshot = Snapshot(change.folder, manifest=manifest)
    for by in LEVELS:
        _keep_series(change, snapshot, by, first_day)
    manifest.kept = KeptSeries(manifest.has_trips, manifest.has_device_ids)

    # A row that reaches into the first day stays, or that day's counts would fall.
    ended_us = from_us - (0 if manifest.has_trips else manifest.timeout_us)

    def is_old(rows: pa.Table) -> Flags:
        return np.maximum(*stored_intervals_us(rows, manifest.zone)) < ended_us

    change.erase_outdated()
    return forget_rows(change, is_old)


def _is_due(manifest: Manifest) -> bool:
    has_limit = bool(manifest.keep_days) and manifest.has_log
    return has_limit and manifest.retired_before_day != _first_day_to_keep(manifest)


def _first_day_to_keep(manifest: Manifest) -> int:
    return _day_of(time.time_ns() // 1000, manifest) - manifest.keep_days


def _day_of(time_us: int, manifest: Manifest) -> int:
    return int(utc_to_wall_us(np.array([time_us]), manifest.zone)[0] // DAY_US)


def _keep_series(change: Transaction, snapshot: Snapshot, by: str, before_day: int) -> None:
    prefix, places = f"{KEPT}{by}/", snapshot.level(by).places
    tables, log = change.tables.under(prefix), LogCells(snapshot, by)
    kept = read_kept_days(tables)

    def is_wanted(day: int) -> bool:
        # Few rows are left of a day that was kept. Only a log that has more people replaces it.
        return day not in kept or _is_fuller(log.totals_by_day[day], kept[day].people)

    days = np.array([day for day in log.totals_by_day if day < before_day and is_wanted(day)], int)
    privacy = Published(DEFAULT_MIN_PEOPLE, snapshot.secret)
    counted = set(tables["counted"]["ap"].to_pylist()) if "counted" in tables else set()
    for month in np.unique(months_of(days)):
        own_days = days[months_of(days) == month]
        cells, totals = published_month(log, places, own_days, privacy)
        kept |= totals
        counted |= set(places.labels[np.unique(cells["days"].place)])
        for unit in UNITS:
            name = prefix + month_name(unit, month)
            replace_days(change, name, unit, own_days, cells_table(cells[unit], places.ids))
    if len(days):
        put_kept_days(change, prefix, kept)
        change.put(f"{prefix}counted", pa.table({"ap": pa.array(sorted(counted), pa.string())}))
    change.put(f"{prefix}places", places.table)


def _is_fuller(people: list[float], published: list[float]) -> bool:
    """Whether a day's hours have more people than its published ones, by more than their noise."""
    return sum(people) > sum(published) + _NOISE_PEOPLE * int(np.count_nonzero(people))
