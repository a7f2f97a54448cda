"""Changing a workspace, all or nothing.

A change adds files, syncs them, and renames a new manifest into place, under a lock. A kill at
any moment leaves the old manifest or the new one, and readers never wait.
"""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from urmove.errors import UrmoveError
from urmove.store.manifest import (
    KEY_FILE,
    MANIFEST_FILE,
    TABLES_FOLDER,
    Manifest,
    read_key,
    read_manifest,
)
from urmove.store.tables import Tables

_TABLE_FILE = re.compile(r"[\w-]+\.[0-9a-f]{24}\.parquet")


class Transaction:
    """Edit `manifest` and add tables; readers see none of it before `commit`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scratch = folder / ".urmove-scratch"
        self.is_new = not (folder / MANIFEST_FILE).exists()
        self.manifest = Manifest(folder.resolve().name) if self.is_new else read_manifest(folder)
        self.tables = Tables(folder, self.manifest)
        self._files_before = set(self.manifest.tables.values())
        self._files_added: list[Path] = []

    @cached_property
    def key(self) -> bytes:
        return secrets.token_bytes(32) if self.is_new else read_key(self.folder)

    def put(self, name: str, table: pa.Table, **options: Any) -> None:
        self.manifest.tables[name] = self._store(name, table, **options)

    def append(self, group: str, table: pa.Table, **options: Any) -> None:
        """Add a table to a group, unless the very same table is there already."""
        file = self._store(group, table, **options)
        self.manifest.tables[f"{group}/{file.split('.')[1]}"] = file

    def drop(self, prefix: str) -> None:
        for name in self.manifest.names(prefix):
            del self.manifest.tables[name]

    def commit(self) -> None:
        if self.is_new:
            self._write(self.folder / KEY_FILE, self.key.hex().encode(), mode=0o600)
        _sync_folder(self.folder / TABLES_FOLDER)
        self._files_added.clear()  # first: an interrupt must not delete what the manifest names
        self._write(self.folder / MANIFEST_FILE, self.manifest.to_bytes())
        _sync_folder(self.folder)
        # The files of the last manifest stay until the next change, for queries under way.
        in_use = self._files_before | set(self.manifest.tables.values())
        for path in (self.folder / TABLES_FOLDER).iterdir():
            if _TABLE_FILE.fullmatch(path.name) and path.name not in in_use:
                with suppress(PermissionError):  # Windows, while it is open; next time, then
                    path.unlink()

    def tidy(self) -> None:
        for path in self._files_added:
            path.unlink(missing_ok=True)
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _store(self, name: str, table: pa.Table, **options: Any) -> str:
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink, **options)
        content = memoryview(sink.getvalue())
        # Named by content, so a day that did not change is not written again.
        file = f"{name.replace('/', '-')}.{hashlib.sha256(content).hexdigest()[:24]}.parquet"
        path = self.folder / TABLES_FOLDER / file
        if not path.exists():
            self._write(path, content)
            self._files_added.append(path)
        return file

    def _write(self, path: Path, content: bytes | memoryview, *, mode: int = 0o666) -> None:
        partial = self.scratch / secrets.token_hex(8)
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)


@contextmanager
def changing(folder: Path, on_wait: Callable[[], None]) -> Iterator[Transaction]:
    """Commit on leaving the block, or leave the workspace as it was on an error."""
    try:
        (folder / TABLES_FOLDER).mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".urmove-lock")
        try:
            lock.acquire(blocking=False)
        except TimeoutError:
            on_wait()
            lock.acquire()
        try:
            transaction = Transaction(folder)
            transaction.scratch.mkdir(exist_ok=True)
            try:
                yield transaction
                transaction.commit()
            finally:
                transaction.tidy()
        finally:
            lock.release()
    except OSError as error:
        raise UrmoveError(
            f"Could not write the workspace {folder}: {error.strerror or error}."
        ) from error


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
