"""Giving a history to a workspace that has none, such as one of format 1."""

from pathlib import Path

from urmove.store.history import GivenSettings, History, ImportEntry
from urmove.store.layout import given_prefix, rows_group
from urmove.store.manifest import Manifest


def history_of(manifest: Manifest, folder: Path) -> History:
    """Give the manifest's history. If it has none, all that it holds becomes its first import.

    Only the names of tables change, so this can be done to a copy of a manifest that is only read.
    """
    if manifest.history:
        return manifest.history
    cell_zones = (log.timezone for log in manifest.cell_logs.values())
    manifest.history = History(folder.resolve().name, next(cell_zones, "UTC"))
    rows = manifest.names("rows/")
    given = [
        name for kind in ("access_points", "services", "streets/") for name in manifest.names(kind)
    ]
    if not rows and not given:
        return manifest.history
    settings = GivenSettings(
        manifest.name,
        manifest.timezone if manifest.timezone_given else None,
        manifest.timeout_s,
        manifest.bounce_s,
        manifest.simulated,
    )
    entry = ImportEntry(1, None, [], settings, dict(manifest.layouts), 0 if rows else None)
    manifest.history.imports.append(entry)
    for name in rows:
        digest = name.rpartition("/")[2]
        manifest.tables[f"{rows_group(entry.owner)}/{digest}"] = manifest.tables.pop(name)
    for name in given:
        manifest.tables[given_prefix(entry.owner) + name] = manifest.tables[name]
    return manifest.history
