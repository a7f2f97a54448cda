"""Live rows, through the same reader and cleaning as a file."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from os import PathLike

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.common.clock import find_zone, local_time
from urmove.common.tasks import IN_THIS_THREAD
from urmove.errors import UrmoveError
from urmove.files.opening import Input
from urmove.pipeline.applying import apply_addresses, apply_kind, newly_learnt
from urmove.pipeline.counting import derive_counters, store_counts
from urmove.pipeline.derive import derive
from urmove.pipeline.migration import upgrade
from urmove.pipeline.positions import add_positions, logged_positions, unlisted
from urmove.pipeline.retention import retire
from urmove.pipeline.storing import read_whole
from urmove.pipeline.updating import Updater
from urmove.pipeline.visiting import store_rows
from urmove.sources.coordinates import Axes
from urmove.sources.known import knowledge
from urmove.sources.logs import LogOptions, open_log
from urmove.sources.places import SCHEMA, timezone_of, update_access_points
from urmove.sources.report import ImportReport
from urmove.store.adoption import history_of
from urmove.store.layout import LIVE
from urmove.store.rows import place_columns
from urmove.store.transaction import Transaction, changing
from urmove.workspace import Workspace


@dataclass(frozen=True)
class Receipt:
    accepted: int
    rejected: pd.DataFrame  # `line` and `reason`
    last_start: datetime | None
    new_users: Ints  # the pseudonyms of those who began a trip
    new_lines: Ints  # the first line of each
    kept_out: int = 0  # rows of forgotten users


class Intake:
    """Adds batches of rows to a workspace, given as a `Workspace` or a path. Threads may share
    it.
    """

    def __init__(self, workspace: Workspace | str | PathLike[str]) -> None:
        self._city = workspace if isinstance(workspace, Workspace) else Workspace(workspace)
        self._updater, self._lock = Updater(), threading.Lock()

    def add(
        self,
        rows: bytes | Input,
        *,
        kind: str | None = None,
        columns: Mapping[str, str] | None = None,
        date_order: str | None = None,
        log_timezone: str | None = None,
        ignore_offsets: bool = False,
    ) -> Receipt:
        """Add a batch. On return, its rows are on the disk and in every result.

        Args:
            rows: Rows of any kind of log: the bytes of a text file, a path or a DataFrame.
            kind, columns, date_order, log_timezone, ignore_offsets: As for `import_logs`.

        Returns:
            How many rows were `accepted`, and the `line` and `reason` of those `rejected`. The
            rows of forgotten users are neither: `kept_out` counts them.

        Example:
            >>> urmove.Intake("angers").add(b"user,ap,start\\nann,a406,2015-10-03 16:00").accepted
            1
        """
        options = LogOptions(columns or {}, kind, None, date_order, log_timezone, ignore_offsets)
        report, known = ImportReport(), knowledge(self._city.path, None)
        reader = open_log(rows, options).reader(known)
        new_users: Ints = np.zeros(0, np.uint64)
        new_lines: Ints = np.zeros(0, np.int64)
        with self._lock, changing(self._city.path, lambda: None) as change:
            manifest, last_start = change.manifest, None
            zone, logged = manifest.zone, SCHEMA.empty_table()
            if reader.layout.has_positions:
                listed = change.tables.get("access_points", SCHEMA.empty_table())
                with suppress(UrmoveError):  # positions that are not degrees leave it off the map
                    logged = logged_positions([reader], listed, Axes())
                if not manifest.timezone_given and len(new := unlisted(logged, listed)):
                    zone = find_zone(timezone_of(update_access_points(listed, new)) or "UTC")
            clock = options.clock(zone)
            checked = read_whole(change, reader, clock, report, IN_THIS_THREAD)
            if checked and reader.layout.kind == "counts":
                if upgrade(change) and manifest.has_log:
                    derive(change)
                kept_aps = [store_counts(change, LIVE, reader, checked, clock, report)]
                if add_positions(change, LIVE, logged, kept_aps):
                    manifest.timezone = zone.key
                    if manifest.has_log:
                        derive(change)
                derive_counters(change)
            elif checked:
                apply_kind(manifest, reader.name, reader.layout.kind)
                history = history_of(manifest, change.folder)
                table = pa.concat_tables((part.rows for part in checked), promote_options="default")
                kept_aps = [
                    part.dictionary for name in place_columns(table) for part in table[name].chunks
                ]
                if has_new_positions := add_positions(change, LIVE, logged, kept_aps):
                    manifest.timezone = zone.key
                new_users = self._add(change, table, from_scratch=has_new_positions)
                manifest.has_live_rows = True
                history.live_address_lead += report.addresses.lead
                apply_addresses(manifest, history)
                if has_new_positions and manifest.counters:
                    derive_counters(change)
                last_us = max(part.times_us[0].max() for part in checked)
                last_start = local_time(int(last_us), manifest.zone)
                users, first = np.unique(table["user"].to_numpy(), return_index=True)
                lines = np.concatenate([part.batch.lines[part.kept] for part in checked])
                new_lines = lines[first[np.searchsorted(users, new_users)]]
            if checked:
                history = history_of(manifest, change.folder)
                history.live_layouts |= newly_learnt(manifest, known.learnt)
                manifest.layouts |= known.learnt
                manifest.last_live_us = time.time_ns() // 1000
                retire(change)
        order = np.argsort(new_lines)
        rejected = report.rejected_lines()
        return Receipt(
            report.rows_kept,
            rejected,
            last_start,
            new_users[order],
            new_lines[order],
            report.rows_kept_out,
        )

    def add_stored(self, rows: pa.Table) -> None:
        """Rows that were read with this workspace's key."""
        with self._lock, changing(self._city.path, lambda: None) as change:
            self._add(change, rows, from_scratch=False)

    def _add(self, change: Transaction, rows: pa.Table, *, from_scratch: bool) -> Ints:
        if upgrade(change) and change.manifest.has_log:
            derive(change)
        if is_first := not change.manifest.has_log:
            store_rows(change, rows)
            new_users: Ints = np.unique(rows["user"].to_numpy())
        else:
            new_users = self._updater.add(change, rows, self._city.streets)
        if is_first or from_scratch:
            derive(change)
        return new_users
