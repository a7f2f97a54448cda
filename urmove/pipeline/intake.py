"""Live rows, through the same reader and cleaning as a file."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from os import PathLike

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.common.clock import find_zone, local_time
from urmove.errors import UrmoveError
from urmove.files.opening import Input, open_content, open_source
from urmove.pipeline.derive import derive, store_rows
from urmove.pipeline.positions import add_positions, logged_positions
from urmove.pipeline.updating import Updater
from urmove.sources.places import SCHEMA, timezone_of, update_access_points
from urmove.sources.readers import LogReader
from urmove.sources.report import ImportReport
from urmove.sources.roles import split_roles
from urmove.store.transaction import Transaction, changing
from urmove.workspace import Workspace


@dataclass(frozen=True)
class Receipt:
    accepted: int
    rejected: pd.DataFrame  # `line` and `reason`
    last_start: datetime | None
    new_users: Ints  # the pseudonyms of those who began a trip
    new_lines: Ints  # the first line of each


class Intake:
    """Adds batches of rows to a workspace. Threads may share it."""

    def __init__(self, workspace: Workspace | str | PathLike[str]) -> None:
        self._city = workspace if isinstance(workspace, Workspace) else Workspace(workspace)
        self._updater, self._lock = Updater(), threading.Lock()

    def add(self, rows: bytes | Input, *, date_order: str | None = None) -> Receipt:
        """CSV or JSON Lines as bytes, a file or a DataFrame. On return, the rows are on the disk
        and in every result."""
        report, (roles, _) = ImportReport(), split_roles({}, has_table=False)
        if isinstance(rows, bytes):
            source = open_content(rows, roles.is_heading)
        else:
            source = open_source(rows, roles.is_heading, None)
        reader = LogReader(source, roles.find(source), date_order, report)
        new_users: Ints = np.zeros(0, np.uint64)
        new_lines: Ints = np.zeros(0, np.int64)
        with self._lock, changing(self._city.path, lambda: None) as change:
            listed, logged = (
                change.tables.get("access_points", SCHEMA.empty_table()),
                SCHEMA.empty_table(),
            )
            zone, last_start = change.manifest.zone, None
            with suppress(UrmoveError):  # positions that are not degrees leave it off the map
                logged = logged_positions([reader], listed, None)
            if len(logged) and not change.manifest.timezone_given:
                zone = find_zone(timezone_of(update_access_points(listed, logged)) or "UTC")
            checked = list(reader.rows(zone, change.key))
            if report.rows_kept:
                table = pa.concat_tables(part.rows for part in checked)
                kept_aps = [part.dictionary for part in table["ap"].chunks]
                if has_new_positions := add_positions(change, logged, kept_aps):
                    change.manifest.timezone = zone.key
                new_users = self._add(change, table, from_scratch=has_new_positions)
                change.manifest.has_live_rows = True
                last_us = max(part.times_us[0].max(initial=0) for part in checked)
                last_start = local_time(last_us, change.manifest.zone)
                users, first = np.unique(table["user"].to_numpy(), return_index=True)
                lines = np.concatenate([part.batch.lines[part.kept] for part in checked])
                new_lines = lines[first[np.searchsorted(users, new_users)]]
        order = np.argsort(new_lines)
        rejected = report.rejected[["line", "reason"]]
        return Receipt(report.rows_kept, rejected, last_start, new_users[order], new_lines[order])

    def add_stored(self, rows: pa.Table) -> None:
        """Rows that were read with this workspace's key."""
        with self._lock, changing(self._city.path, lambda: None) as change:
            self._add(change, rows, from_scratch=False)

    def _add(self, change: Transaction, rows: pa.Table, *, from_scratch: bool) -> Ints:
        if is_first := not change.manifest.has_wifi:
            store_rows(change, rows)
            new_users: Ints = np.unique(rows["user"].to_numpy())
        else:
            new_users = self._updater.add(change, rows, self._city.streets)
        if is_first or from_scratch:
            derive(change)
        return new_users
