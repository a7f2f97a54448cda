"""Removing users, old rows or cell logs from every file of a workspace, and keeping users out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.cells.kept_replays import drop_replays
from urmove.cells.log import NO_SERVICE
from urmove.common.arrays import Flags, Ints, run_starts
from urmove.common.clock import Moment, find_zone, instant_us
from urmove.common.ids import pseudonyms
from urmove.errors import UrmoveError
from urmove.pipeline.counting import forget_counts
from urmove.pipeline.derive import derive
from urmove.pipeline.migration import upgrade
from urmove.pipeline.summary import SUMMARY
from urmove.pipeline.visiting import replace_rows
from urmove.sources.intervals import stored_intervals_us
from urmove.sources.report import count_of
from urmove.store.kept import KEPT, drop_kept_days, read_kept_days
from urmove.store.manifest import CellLogEntry, Totals
from urmove.store.places import LEVELS
from urmove.store.rows import place_columns
from urmove.store.transaction import Transaction, changing
from urmove.trends.slots import midnights_us
from urmove.workspace import Workspace

_CHECK_THE_ID = (
    "Check the id against the log: letter case and leading zeros count, except in a MAC address."
)


@dataclass
class Forgotten:
    """What `forget` removed."""

    rows: int = 0
    rows_left: int = 0
    cell_changes: int = 0
    cell_logs: list[str] = field(default_factory=list)  # those that went whole
    users: int = 0  # who are kept out from now on
    counts: int = 0
    kept_days: int = 0  # of the series that retention had kept
    were_trips: bool = False  # whether the `rows` were

    def __str__(self) -> str:
        parts = []
        if self.rows:
            noun = "trip" if self.were_trips else "Wi-Fi row"
            parts.append(f"{count_of(self.rows, noun)} ({self.rows_left:,} left)")
        if self.counts:
            parts.append(count_of(self.counts, "count"))
        if self.kept_days:
            parts.append(f"the kept series of {count_of(self.kept_days, 'day')}")
        if self.cell_changes:
            whole = f" (all of {', '.join(self.cell_logs)})" if self.cell_logs else ""
            parts.append(count_of(self.cell_changes, "cell change") + whole)
        if not parts:
            return "There was nothing to forget."
        kept_out = f"Later rows of {count_of(self.users, 'user')} will be kept out. "
        return (
            f"Removed {' and '.join(parts)} from the workspace. {kept_out if self.users else ''}"
            "The original logs, exports and backups are untouched."
        )


def forget(
    workspace: str | PathLike[str],
    *,
    user: str | Iterable[str] | None = None,
    before: Moment | None = None,
    cell_log: str | Iterable[str] | None = None,
) -> Forgotten:
    """Remove users, old rows or cell logs from a workspace for good, all or nothing.

    Give exactly one of `user`, `before` and `cell_log`. An unknown user or cell log is an error, so
    that a typing mistake never passes for an erasure. A forgotten user is kept out of later imports
    and live rows, until `readmit`.

    Args:
        workspace: Its folder.
        user: A user's id, as in the log, or several.
        before: Remove every row, count and cell change that starts before this time.
        cell_log: The name of a cell log, or several.

    Returns:
        The counts `users`, `rows`, `rows_left`, `counts` and `cell_changes`, and the names of the
        `cell_logs` that were removed whole.

    Example:
        >>> urmove.forget("angers", user="0a:1b:2c:3d:4e:5f").rows
    """
    if sum(given is not None for given in (user, before, cell_log)) != 1:
        raise UrmoveError("Say what to forget, with just one of --user, --before and --cell-log.")
    # Raise if there is no workspace, since `changing` would make one.
    Workspace(workspace)
    gone, slip = Forgotten(), None
    with changing(Path(workspace), lambda: None) as change:
        # Erase even if nothing matches, which finishes the work of a `forget` that was killed.
        # That needs a commit, so a slip is raised only afterwards.
        change.erase_outdated()
        gone.were_trips = change.manifest.has_trips
        if user is not None:
            users = pseudonyms(pa.array(_listed(user)), change.key)
            if not (slip := _slip_among(change, users)):
                _forget_users(change, users, gone)
        elif before is not None:
            zone = find_zone(change.manifest.timezone)
            from_us = instant_us(before, zone)
            gone.kept_days = forget_kept_series(change, from_us)
            gone.rows = forget_rows(
                change, lambda rows: stored_intervals_us(rows, zone)[0] < from_us
            )
            gone.counts = forget_counts(change, from_us)
            _forget_cells(change, dict.fromkeys(change.manifest.cell_logs, from_us), gone)
        elif cell_log is not None:
            logs = dict.fromkeys(_listed(cell_log), np.inf)
            if logs.keys() <= change.manifest.cell_logs.keys():
                _forget_cells(change, logs, gone)
            else:
                names = ", ".join(change.manifest.cell_logs) or "none"
                slip = f"There is no cell log of that name. The workspace has: {names}."
        gone.rows_left = change.manifest.totals.rows
    if slip:
        raise UrmoveError(slip)
    return gone


def readmit(workspace: str | PathLike[str], *, user: str | Iterable[str]) -> int:
    """Let the rows of forgotten users in again, from now on. No removed row comes back.

    Args:
        workspace: Its folder.
        user: A user's id, as in the log, or several. One that is not kept out is an error.

    Returns:
        How many forgotten users are still kept out.

    Example:
        >>> urmove.forget("angers", user="0a:1b:2c:3d:4e:5f").users
        1
        >>> urmove.readmit("angers", user="0a:1b:2c:3d:4e:5f")
        0
    """
    Workspace(workspace)
    with changing(Path(workspace), lambda: None) as change:
        users, forgotten = (
            pseudonyms(pa.array(_listed(user)), change.key),
            change.manifest.forgotten,
        )
        if (is_unknown := ~np.isin(users, forgotten)).any():
            raise UrmoveError(f"That user{_which(is_unknown)} is not kept out. {_CHECK_THE_ID}")
        _keep_out(change, np.setdiff1d(forgotten, users))
    return len(change.manifest.forgotten_users)


def _listed(given: str | Iterable[str]) -> list[str]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    if not (names := [str(each) for each in given] if is_several else [str(given)]):
        raise UrmoveError("The list is empty. Name at least one.")
    return names


def _which(is_meant: Flags) -> str:
    """A message never holds an id, so it gives their places in the list."""
    numbers = ", ".join(map(str, np.flatnonzero(is_meant) + 1))
    return f" (number {numbers} of the {len(is_meant)} given)" if len(is_meant) > 1 else ""


def _slip_among(change: Transaction, users: Ints) -> str | None:
    """Someone who was forgotten before is no slip, so a list of requests can be run as it grows."""
    has_rows = np.zeros(len(users), bool)
    for name in change.manifest.names("rows/"):
        stored = change.tables[name]["user"].to_numpy()
        has_rows |= np.isin(users, stored[np.isin(stored, users)])
    if (is_unknown := ~has_rows & ~np.isin(users, change.manifest.forgotten)).any():
        return (
            f"No stored row has that user{_which(is_unknown)}, so nothing was removed. "
            f"{_CHECK_THE_ID}"
        )
    if not has_rows.any():
        return "No stored row has that user, who was forgotten before and is still kept out."
    return None


def _forget_users(change: Transaction, users: Ints, gone: Forgotten) -> None:
    gone.rows = forget_rows(change, lambda rows: np.isin(rows["user"].to_numpy(), users))
    upgrade(change)  # Format 1 has no list of forgotten users, even if no row is left.
    gone.users = len(np.unique(users))
    _keep_out(change, np.union1d(change.manifest.forgotten, users))


def _keep_out(change: Transaction, users: Ints) -> None:
    change.manifest.forgotten_users = [f"{user:016x}" for user in users.tolist()]


def drop_derived(change: Transaction) -> None:
    """Drop everything that follows from the rows."""
    for level in LEVELS:
        change.drop(f"{level}/")
    change.drop(SUMMARY)
    change.manifest.totals = Totals()
    change.manifest.rows_check = None
    change.manifest.has_trips = change.manifest.has_device_ids = False


def forget_rows(change: Transaction, goes: Callable[[pa.Table], Flags]) -> int:
    """Remove the rows that `goes` marks, derive all that follows from the rest, and count them."""
    count = 0
    for name in change.manifest.names("rows/"):
        rows = change.tables[name]
        going = goes(rows)
        if going.any():
            count += int(going.sum())
            kept = rows.filter(~going)
            # Encode the column again, or its dictionary would still list the places of the
            # removed rows.
            for column in place_columns(kept):
                aps = kept[column].cast(pa.string()).combine_chunks().dictionary_encode()
                kept = kept.set_column(kept.schema.get_field_index(column), column, aps)
            replace_rows(change, name, kept)
    if not change.manifest.names("rows/"):
        drop_derived(change)
    elif count:
        upgrade(change)
        derive(change)
    return count


def forget_kept_series(change: Transaction, before_us: int | None = None) -> int:
    """Remove the days that retention kept, or those that begin before a time, and count them."""
    days = np.array(list(read_kept_days(change.tables.under(f"{KEPT}ap/"))), int)
    going = (
        days if before_us is None else days[midnights_us(days, change.manifest.zone) < before_us]
    )
    if len(going) == len(days):
        change.drop(KEPT)
        change.manifest.kept = None
    elif len(going):
        for level in LEVELS:
            drop_kept_days(change, f"{KEPT}{level}/", going)
    return len(going)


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
    if gone.cell_changes:
        drop_replays(change.folder)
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
