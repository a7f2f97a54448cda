"""Finished replays, in files in their workspace.

A replay tells where a person went, just as their log does. Whatever removes or replaces a log
calls `drop_replays` under the workspace's lock, and a replay is written only under that lock, so
none outlives its log.
"""

import hashlib
import shutil
from compression import zstd
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock

from urmove.cells.predicting import HISTORY_CELLS
from urmove.store.layout import LOCK_FILE, REPLAYS_FOLDER
from urmove.store.manifest import Manifest, read_manifest

_VERSION = 1  # Raise it when a replay's results or their form change, to retire the kept ones.
_PATIENCE_S = 3  # An import may hold the lock for minutes, and a page is waiting.


def log_version(manifest: Manifest, log: str) -> str:
    entry = manifest.cell_logs[log]
    tables = [manifest.tables[table] for table in manifest.names(entry.tables)]
    return repr((tables, entry.timezone, entry.end_us, entry.bases))


def drop_replays(workspace: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(workspace / REPLAYS_FOLDER)


class KeptReplays:
    """One log's replays. At most two are kept: at the default history, and at the latest other."""

    def __init__(self, workspace: Path, version: str) -> None:
        self._workspace = workspace
        self._folder = workspace / REPLAYS_FOLDER
        self._version = version

    def has(self, history_cells: int) -> bool:
        return self._path(history_cells).is_file()

    def read(self, history_cells: int) -> dict[str, Any] | None:
        """None if it is missing or damaged, since it can be made again."""
        with suppress(OSError, zstd.ZstdError, orjson.JSONDecodeError):
            return dict(orjson.loads(zstd.decompress(self._path(history_cells).read_bytes())))
        return None

    def write(self, history_cells: int, plain: dict[str, Any]) -> None:
        """Keep it, unless the log has gone meanwhile or the workspace is busy or unwritable."""
        text = orjson.dumps(plain, option=orjson.OPT_SERIALIZE_NUMPY)
        content = zstd.compress(text, options={zstd.CompressionParameter.checksum_flag: 1})
        if not self._workspace.is_dir():  # Taking the lock would make a deleted folder again.
            return
        with suppress(OSError), FileLock(self._workspace / LOCK_FILE, timeout=_PATIENCE_S):
            manifest = read_manifest(self._workspace)
            versions = {log_version(manifest, log) for log in manifest.cell_logs}
            if self._version in versions:
                self._folder.mkdir(exist_ok=True)
                self._make_room(history_cells, versions)
                self._put(self._path(history_cells), content)

    def _make_room(self, history_cells: int, versions: set[str]) -> None:
        """Remove outdated files, and the replay that this one replaces."""
        current = set(map(_stem, versions))
        for path in self._folder.iterdir():
            stem = path.name.partition(".")[0]
            is_other_length = stem == _stem(self._version) and path != self._path(HISTORY_CELLS)
            if stem not in current or (is_other_length and history_cells != HISTORY_CELLS):
                path.unlink()

    def _put(self, path: Path, content: bytes) -> None:
        partial = self._folder / "partial"
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def _path(self, history_cells: int) -> Path:
        return self._folder / f"{_stem(self._version)}.{history_cells}.json.zst"


def _stem(version: str) -> str:
    return hashlib.sha256(f"{_VERSION} {version}".encode()).hexdigest()[:24]
