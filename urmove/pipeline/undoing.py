"""Taking an import back, so that the workspace is as if it had never been."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from urmove.errors import UrmoveError
from urmove.pipeline import applying
from urmove.pipeline.counting import derive_counters
from urmove.pipeline.derive import derive
from urmove.pipeline.forgetting import drop_derived, forget_kept_series
from urmove.pipeline.migration import upgrade
from urmove.pipeline.positions import apply_positions, positions_of
from urmove.sources.report import count_of
from urmove.store.adoption import history_of
from urmove.store.history import History, ImportEntry
from urmove.store.layout import LIVE, given_prefix, rows_group
from urmove.store.manifest import Manifest
from urmove.store.transaction import Transaction, changing
from urmove.workspace import Workspace

_SETTINGS = ["name", "simulated", "timezone", "timezone_given", "timeout_s", "bounce_s"]
_SETTINGS += ["holidays", "keep_days"]


@dataclass
class Undone:
    """The import that `undo` took back."""

    number: int
    files: list[str]
    rows_left: int
    counts_left: int = 0
    has_other_rows: bool = False  # Its rows are not of Wi-Fi.
    also_given_later: tuple[str, ...] = ()  # the files that a later import skipped, for being here

    def __str__(self) -> str:
        files = f" ({', '.join(self.files)})" if self.files else ""
        rows = count_of(self.rows_left, "row" if self.has_other_rows else "Wi-Fi row")
        if self.counts_left:
            rows = (f"{rows} and " if self.rows_left else "") + count_of(self.counts_left, "count")
        told = f"Undid import {self.number}{files}. The workspace now has {rows}."
        if self.also_given_later:
            told += (
                f" A later import skipped {', '.join(self.also_given_later)} as a repeat, so those "
                "rows have gone too. Import them again if you want them."
            )
        return told


def undo(workspace: str | PathLike[str], number: int | None = None) -> Undone:
    """Take an import back, with its rows, tables, streets and settings, all or nothing.

    Other imports, live rows and cell logs stay, and what was forgotten stays forgotten.

    Args:
        workspace: Its folder.
        number: The import's number, as `Workspace.imports` lists it; by default the last.

    Returns:
        The import's `number`, the names of its `files`, and the count of `rows_left`.

    Example:
        >>> urmove.undo("angers").rows_left
    """
    # Raise if there is no workspace, since `changing` would make one.
    Workspace(workspace)
    with changing(Path(workspace), lambda: None) as change:
        manifest = change.manifest
        history = history_of(manifest, change.folder)
        entry = _find(history, number)
        is_of_others = manifest.has_trips or bool(manifest.counters and not manifest.has_log)
        _pass_on_live_rows(manifest, history, entry)
        history.imports.remove(entry)
        change.drop(f"{rows_group(entry.owner)}/")
        change.drop(given_prefix(entry.owner))
        upgrade(change)
        _unlearn_layouts(manifest, history, entry)
        _replay(change, history)
        if not (any(each.has_log for each in history.imports) or manifest.last_live_us):
            forget_kept_series(change)
        if manifest.names("rows/"):
            derive(change)
        else:
            drop_derived(change)
        derive_counters(change)
        applying.apply_addresses(manifest, history)
        # The import may have been of data that should never have been here.
        change.erase_outdated()
    files = [file.name for file in entry.files]
    counts_left = manifest.counters.counts if manifest.counters else 0
    skipped = {digest for later in history.imports for digest in later.skipped}
    again = tuple(file.name for file in entry.files if file.digest in skipped)
    return Undone(entry.number, files, manifest.totals.rows, counts_left, is_of_others, again)


def _find(history: History, number: int | None) -> ImportEntry:
    if not history.imports:
        raise UrmoveError("There is no import to undo.")
    for entry in reversed(history.imports):
        if number in (None, entry.number):
            return entry
    raise UrmoveError(
        f"There is no import {number!r}. The last is {history.imports[-1].number}, and "
        "`urmove imports` lists them all."
    )


def _pass_on_live_rows(manifest: Manifest, history: History, undone: ImportEntry) -> None:
    """Live rows that came just before the undone log now come just before the next, or last."""
    if not undone.follows_live_rows:
        return
    for entry in history.imports:
        if entry.number > undone.number and entry.has_log:
            entry.follows_live_rows = True
            return
    manifest.has_live_rows = True


def _unlearn_layouts(manifest: Manifest, history: History, undone: ImportEntry) -> None:
    others = dict(history.live_layouts)
    for entry in history.imports:
        others |= entry.layouts
    kept = {
        key: roles for key, roles in manifest.layouts.items() if undone.layouts.get(key) != roles
    }
    manifest.layouts = others | kept


def _replay(change: Transaction, history: History) -> None:
    """Set the settings, places, services and streets from the imports and live rows alone."""
    manifest = change.manifest
    blank = Manifest(history.name, timezone=history.timezone)
    for name in _SETTINGS:
        setattr(manifest, name, getattr(blank, name))
    for name in ("access_points", "services", "streets/"):
        change.drop(name)

    had_rows = False
    live = positions_of(change, LIVE)
    live_applied = 0
    for entry in history.imports:
        apply_positions(change, live[live_applied : entry.live_positions])
        live_applied = entry.live_positions
        applying.apply_settings(manifest, entry.settings)
        # Most imports have no table, and writing the access points again for each would be slow.
        has_table = f"{given_prefix(entry.owner)}access_points" in change.tables
        if has_table or "access_points" not in change.tables:
            applying.apply_table(change, entry.owner)
        applying.apply_services_and_streets(manifest, entry.owner)
        apply_positions(change, positions_of(change, entry.owner))
        had_rows |= entry.follows_live_rows
        applying.apply_pace(manifest, entry, is_first_log=entry.found_no_rows or not had_rows)
        had_rows |= entry.has_log
    apply_positions(change, live[live_applied:])
    if "access_points" in change.tables:
        applying.apply_zone_of_places(manifest, change.tables["access_points"])
