"""Removing a user, old rows or a cell log from every file of a workspace."""

from collections.abc import Callable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.cells.log import NO_SERVICE
from urmove.common.arrays import Flags, run_starts
from urmove.common.clock import Moment, find_zone, instant_us
from urmove.common.ids import pseudonyms
from urmove.errors import UrmoveError
from urmove.pipeline.derive import derive
from urmove.pipeline.migration import upgrade
from urmove.pipeline.summary import SUMMARY
from urmove.pipeline.visiting import replace_rows
from urmove.sources.intervals import stored_intervals_us
from urmove.sources.report import count_of
from urmove.store.manifest import CellLogEntry, Totals
from urmove.store.places import LEVELS
from urmove.store.transaction import Transaction, changing
from urmove.workspace import Workspace


@dataclass
class Forgotten:
    """What `forget` removed."""

    rows: int = 0
    rows_left: int = 0
    cell_changes: int = 0
    cell_logs: list[str] = field(default_factory=list)  # those that went whole

    def __str__(self) -> str:
        parts = []
        if self.rows:
            parts.append(f"{count_of(self.rows, 'Wi-Fi row')} ({self.rows_left:,} left)")
        if self.cell_changes:
            whole = f" (all of {', '.join(self.cell_logs)})" if self.cell_logs else ""
            parts.append(count_of(self.cell_changes, "cell change") + whole)
        if not parts:
            return "There was nothing to forget."
        return (
            f"Removed {' and '.join(parts)} from the workspace. "
            "The original logs, exports and backups are untouched."
        )


def forget(
    workspace: str | PathLike[str],
    *,
    user: str | None = None,
    before: Moment | None = None,
    cell_log: str | None = None,
) -> Forgotten:
    """Remove one user, old rows or one cell log from a workspace for good, all or nothing.

    Give exactly one of `user`, `before` and `cell_log`. An unknown user or cell log is an error, so
    that a typing mistake never passes for an erasure.

    Args:
        workspace: Its folder.
        user: A user's id, as in the log.
        before: Remove every Wi-Fi row and cell change that starts before this time.
        cell_log: The name of a cell log.

    Returns:
        The counts `rows`, `rows_left` and `cell_changes`, and the names of the `cell_logs` that
        were removed whole.

    Example:
        >>> urmove.forget("angers", user="0a:1b:2c:3d:4e:5f").rows
    """
    if [user, before, cell_log].count(None) != 2:
        raise UrmoveError("Say what to forget, with just one of --user, --before and --cell-log.")
    # Raise if there is no workspace, since `changing` would make one.
    Workspace(workspace)
    gone = Forgotten()
    with changing(Path(workspace), lambda: None) as change:
        # Erase even if nothing matches, which finishes the work of a `forget` that was killed.
        change.erase_outdated()
        if user is not None:
            pseudonym = pseudonyms(pa.array([str(user)]), change.key)[0]
            _forget_rows(change, lambda rows: rows["user"].to_numpy() == pseudonym, gone)
        elif before is not None:
            zone = find_zone(change.manifest.timezone)
            from_us = instant_us(before, zone)
            _forget_rows(change, lambda rows: stored_intervals_us(rows, zone)[0] < from_us, gone)
            _forget_cells(change, dict.fromkeys(change.manifest.cell_logs, from_us), gone)
        elif cell_log in change.manifest.cell_logs:
            _forget_cells(change, {cell_log: np.inf}, gone)
        gone.rows_left = change.manifest.totals.rows
    if user is not None and not gone.rows:
        raise UrmoveError(
            "No stored row has that user. Check the id against the log: letter case and leading "
            "zeros count, except in a MAC address."
        )
    if cell_log is not None and not gone.cell_logs:
        names = ", ".join(change.manifest.cell_logs) or "none"
        raise UrmoveError(f"There is no cell log of that name. The workspace has: {names}.")
    return gone


def drop_derived(change: Transaction) -> None:
    """Drop everything that follows from the rows."""
    for level in LEVELS:
        change.drop(f"{level}/")
    change.drop(SUMMARY)
    change.manifest.totals = Totals()
    change.manifest.rows_check = None


def _forget_rows(change: Transaction, goes: Callable[[pa.Table], Flags], gone: Forgotten) -> None:
    for name in change.manifest.names("rows/"):
        rows = change.tables[name]
        going = goes(rows)
        if going.any():
            gone.rows += int(going.sum())
            kept = rows.filter(~going)
            # Encode the column again, or its dictionary would still list the places of the
            # removed rows.
            aps = kept["ap"].cast(pa.string()).combine_chunks().dictionary_encode()
            kept = kept.set_column(kept.schema.get_field_index("ap"), "ap", aps)
            replace_rows(change, name, kept)
    if not change.manifest.names("rows/"):
        drop_derived(change)
    elif gone.rows:
        upgrade(change)
        derive(change)


def _forget_cells(change: Transaction, from_us: dict[str, float], gone: Forgotten) -> None:
    """Keep each log named in `from_us` only from that time on."""
    logs = change.manifest.cell_logs
    kept = []
    for name, entry in list(logs.items()):
        tables = change.tables.under(entry.tables)
        changes = tables["changes"]
        positions = tables["positions"]
        later = _changes_from(changes, from_us.get(name, -np.inf))
        gone.cell_changes += len(changes) - len(later)
        if not len(later):
            del logs[name]
            gone.cell_logs.append(name)
            continue
        if len(later) < len(changes):
            positions = _keep_only(later, entry, positions)
            if later["row"][-1] != changes["row"][-1]:  # the clock had stepped back at the end
                entry.end_us = later["time"][-1].value
        kept.append((entry, later, positions))
    # Numbered without gaps, as `cells.add` takes the next number.
    change.drop("cells/")
    for number, (entry, changes, positions) in enumerate(kept, 1):
        entry.tables = f"cells/{number}/"
        change.put(f"{entry.tables}changes", changes)
        change.put(f"{entry.tables}positions", positions)


def _changes_from(changes: pa.Table, from_us: float) -> pa.Table:
    later = changes.filter(changes["time"].cast(pa.int64()).to_numpy() >= from_us)
    cells = later["cell"].to_numpy()
    if (cells == NO_SERVICE).all():
        return later.slice(0, 0)
    return later.filter(run_starts(pd.factorize(cells)[0]))  # no cell follows itself


def _keep_only(changes: pa.Table, entry: CellLogEntry, positions: pa.Table) -> pa.Table:
    """Drop what tells of cells that are no longer in the log, such as a former home."""
    seen = set(changes["cell"].to_pylist())
    entry.bases = entry.bases and [base for base in entry.bases if base in seen]
    entry.base_names = {base: name for base, name in entry.base_names.items() if base in seen}
    entry.notes = []  # they were about the whole file
    return positions.filter(
        pa.array([c in seen for c in positions["cell"].to_pylist()], pa.bool_())
    )
