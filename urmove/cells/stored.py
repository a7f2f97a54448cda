"""Cell logs in a workspace."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa

from urmove.cells.kept_replays import drop_replays, log_version
from urmove.cells.log import CellLog
from urmove.cells.reading import read_log
from urmove.common.clock import find_zone
from urmove.errors import UrmoveError
from urmove.files.opening import Input
from urmove.store.manifest import MANIFEST_FILE, CellLogEntry, Manifest, read_manifest
from urmove.store.tables import Tables
from urmove.store.transaction import changing

_LONGEST_NAME = 80


def add(
    workspace: str | PathLike[str],
    log: Input,
    *,
    towers: Input | None = None,
    bases: Input | Iterable[object] | None = None,
    name: str | None = None,
    timezone: str | None = None,
    simulated: bool = False,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> CellLog:
    """Store a cell log in a workspace, all or nothing.

    A cell log is one person's trace. It is stored as it is, and `min_people` does not apply.

    Args:
        workspace: Its folder, which is made if need be.
        log: A file or a DataFrame, as for `read_log`.
        towers, bases, columns, date_order, encoding: As for `read_log`.
        name: What to call the log. It replaces a log of that name, whose bases keep their names. By
            default it takes its file's name, numbered if another trace has that.
        timezone: The phone's clock; by default the workspace's, or else as for `read_log`.
        simulated: Label the log as simulated.

    Returns:
        The `CellLog` as it was stored.

    Example:
        >>> urmove.cells.add("angers", "cells.csv", name="phone")
    """
    folder = Path(workspace)
    if timezone is None and (folder / MANIFEST_FILE).exists():
        manifest = read_manifest(folder)
        if manifest.timezone_given or (manifest.has_log and manifest.timezone != "UTC"):
            timezone = manifest.timezone
    read = read_log(
        log,
        towers=towers,
        bases=bases,
        name=name and _tidy(name),
        timezone=timezone,
        columns=columns,
        date_order=date_order,
        encoding=encoding,
    )
    with changing(folder, lambda: None) as change:
        entries = change.manifest.cell_logs
        if change.is_new:
            change.manifest.timezone = read.zone.key
        if not name:
            read = replace(read, name=_free_name(read, CellLogs(folder, change.manifest)))
        if old := entries.get(read.name):
            drop_replays(folder)
        entries[read.name] = entry = CellLogEntry(
            old.tables if old else f"cells/{len(entries) + 1}/",
            read.zone.key,
            read.end_us,
            simulated,
            None if read.bases is None else list(read.bases),
            old.base_names if old else {},
            list(read.notes),
        )
        times = pa.array(read.times_us, pa.timestamp("us", "UTC"))
        changes = {"row": read.rows, "time": times, "cell": read.cells}
        placed = [(cell, *position) for cell, position in read.positions.items()]
        positions = {
            key: [row[i] for row in placed] for i, key in enumerate(["cell", "lat", "lon"])
        }
        change.put(f"{entry.tables}changes", pa.table(changes))
        change.put(f"{entry.tables}positions", pa.table(positions))
    return replace(read, simulated=simulated, base_names=entry.base_names)


class CellLogs(Mapping[str, CellLog]):
    """A workspace's cell logs, as a mapping from name to `CellLog`.

    Get it from `Workspace.cell_logs`. Listing the names reads no table.

    Example:
        >>> logs = urmove.Workspace("angers").cell_logs
        >>> log = logs["phone"]
    """

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder = folder
        self._manifest = manifest

    def __iter__(self) -> Iterator[str]:
        return iter(self._manifest.cell_logs)

    def __len__(self) -> int:
        return len(self._manifest.cell_logs)

    def __contains__(self, name: object) -> bool:
        return name in self._manifest.cell_logs

    def __getitem__(self, name: str) -> CellLog:
        entry = self._manifest.cell_logs[name]
        tables = Tables(self._folder, self._manifest, entry.tables)
        changes = tables["changes"]
        positions = tables["positions"].to_pylist()
        return CellLog(
            name,
            changes["row"].to_numpy(),
            changes["time"].cast(pa.int64()).to_numpy(),
            changes["cell"].to_pylist(),
            entry.end_us,
            find_zone(entry.timezone),
            {row["cell"]: (row["lat"], row["lon"]) for row in positions},
            None if entry.bases is None else tuple(entry.bases),
            dict(entry.base_names),
            entry.simulated,
            tuple(entry.notes),
        )

    def version(self, name: str) -> str:
        """Give a cache key for the replay of a log.

        Args:
            name: The log's name.

        Returns:
            Text that changes whenever a replay of the log would. Naming a base does not change it.

        Example:
            >>> logs.version("phone")
        """
        return log_version(self._manifest, name)

    def base_names(self, name: str) -> dict[str, str]:
        """List the names given to a log's bases, without reading the log.

        Args:
            name: The log's name.

        Returns:
            A dict from a base's id to its name.

        Example:
            >>> logs.base_names("phone")
        """
        return dict(self._manifest.cell_logs[name].base_names)

    def name_base(self, log: str, base: str, name: str) -> None:
        """Give a base a name, and store it in the workspace.

        Args:
            log: The log's name.
            base: The base's id.
            name: Up to 80 characters. With a blank name, the base goes by its id again.

        Example:
            >>> logs.name_base("phone", "1", "Home")
        """
        if log not in self:
            raise UrmoveError(f"There is no cell log {log!r}. The logs are: {', '.join(self)}.")
        if not base or base not in self[log].cells:
            raise UrmoveError(f"The cell log {log!r} has no base {base!r}.")
        with changing(self._folder, lambda: None) as change:
            names = change.manifest.cell_logs[log].base_names
            names.pop(base, None)
            if tidied := _tidy(name):
                names[base] = tidied
        self._manifest = change.manifest


def _tidy(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > _LONGEST_NAME:
        raise UrmoveError(f"A name has at most {_LONGEST_NAME} characters.")
    return name


def _free_name(log: CellLog, stored: CellLogs) -> str:
    """Find a name that is unused, or that belongs to this log or to an earlier export of it."""

    def continues(old: CellLog) -> bool:
        same_steps = np.array_equal(np.diff(old.times_us), np.diff(log.times_us[: len(old)]))
        return same_steps and list(old.cells) == list(log.cells[: len(old)])

    names = chain([log.name], (f"{log.name} {number}" for number in count(2)))
    return next(name for name in names if name not in stored or continues(stored[name]))
