"""Changing a workspace, all or nothing.

A change adds files, syncs them, and renames a new manifest into place, under a lock. A kill at
any moment leaves the old manifest or the new one, and readers never wait.
"""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from filelock import FileLock

from urmove.errors import UnavailableError
from urmove.store.layout import (
    FIRST_MANIFEST_FILE,
    KEY_FILE,
    LOCK_FILE,
    MANIFEST_FILE,
    SCRATCH_FOLDER,
    TABLES_FOLDER,
    check_manifest_not_lost,
    table_files,
)
from urmove.store.manifest import KEY_BYTES, Manifest, key_check, read_key, read_manifest
from urmove.store.sharing_rules import once_free
from urmove.store.staging import Staged, stage, stage_table
from urmove.store.tables import Tables


class Transaction:
    """Edit `manifest` and add tables; readers see none of it before `commit`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.scratch = folder / SCRATCH_FOLDER
        check_manifest_not_lost(folder)
        self.is_new = not (folder / MANIFEST_FILE).exists()
        self.manifest = Manifest(folder.resolve().name) if self.is_new else read_manifest(folder)
        self.tables = Tables(folder, self.manifest)
        self._tables_before = dict(self.manifest.tables)
        self._files_before = set(self.manifest.tables.values())
        self._files_added: list[Path] = []
        self._erasing = False
        self._folder_status = folder.stat()

    @cached_property
    def key(self) -> bytes:
        key = secrets.token_bytes(KEY_BYTES) if self.is_new else read_key(self.folder)
        self.manifest.key_check = key_check(key)
        return key

    def begin(self) -> None:
        if self.scratch.exists():  # a killed change left it
            shutil.rmtree(self.scratch)
        self.scratch.mkdir()
        (self.folder / TABLES_FOLDER).mkdir(exist_ok=True)
        if self.is_new:
            (self.folder / FIRST_MANIFEST_FILE).touch()
            _sync_folder(self.folder)

    def put(self, name: str, table: pa.Table, **options: Any) -> None:
        self.adopt(name, stage_table(self.folder, name, table, **options))

    def append(self, group: str, table: pa.Table, **options: Any) -> None:
        """Add a table to a group, unless the very same table is there already."""
        self.adopt_in(group, stage_table(self.folder, group, table, **options))

    def adopt(self, name: str, staged: Staged) -> None:
        if staged.path:
            path = self.folder / TABLES_FOLDER / staged.file
            if staged.file not in self._files_before:
                self._files_added.append(path)
            once_free(partial(staged.path.replace, path))
        self.manifest.tables[name] = staged.file

    def adopt_in(self, group: str, staged: Staged) -> str:
        name = f"{group}/{staged.file.split('.')[1]}"
        self.adopt(name, staged)
        return name

    def drop(self, prefix: str) -> None:
        for name in self.manifest.names(prefix):
            del self.manifest.tables[name]

    def has_changed(self, prefix: str) -> bool:
        """Whether any table whose name begins so has been added, replaced or dropped."""
        changed = self._tables_before.items() ^ self.manifest.tables.items()
        return any(name.startswith(prefix) for name, _ in changed)

    def erase_outdated(self) -> None:
        """Make the commit delete all outdated files, even if queries are still reading them."""
        self._erasing = True

    def commit(self) -> None:
        if self.is_new:
            stage(self.folder, self.key.hex().encode(), mode=0o600).replace(self.folder / KEY_FILE)
        staged = stage(self.folder, self.manifest.to_bytes())
        if self.is_new:
            staged = staged.replace(self.folder / FIRST_MANIFEST_FILE)
        _sync_folder(self.folder / TABLES_FOLDER)
        self._files_added.clear()  # first: an interrupt must not delete what the manifest names
        once_free(lambda: staged.replace(self.folder / MANIFEST_FILE))
        _sync_folder(self.folder)
        in_use = set(self.manifest.tables.values())
        if self._erasing:
            self._remove_all_but(in_use)
            _sync_folder(self.folder / TABLES_FOLDER)
        else:  # the files of the last manifest stay until the next change, for queries under way
            # A file that stays open on Windows is left for the next change.
            with suppress(PermissionError):
                self._remove_all_but(in_use | self._files_before)

    def tidy(self) -> None:
        # If the folder was removed, the lock went with it. A new folder in its place belongs to
        # another change, and must be left alone.
        if not (self.folder.exists() and os.path.samestat(self.folder.stat(), self._folder_status)):
            return
        for path in self._files_added:
            path.unlink(missing_ok=True)
        shutil.rmtree(self.scratch, ignore_errors=True)
        if self.is_new and not (self.folder / MANIFEST_FILE).exists():
            self._remove_all_but(set())
            for file in (KEY_FILE, FIRST_MANIFEST_FILE):
                (self.folder / file).unlink(missing_ok=True)

    def _remove_all_but(self, files: set[str]) -> None:
        for file in set(table_files(self.folder)) - files:
            once_free((self.folder / TABLES_FOLDER / file).unlink)


@contextmanager
def changing(folder: Path, on_wait: Callable[[], None]) -> Iterator[Transaction]:
    """Commit on leaving the block, or leave the workspace as it was on an error."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK_FILE)
        patience_s = 0.0
        while not lock.is_locked:
            try:
                lock.acquire(timeout=patience_s)
            except TimeoutError:
                # It is called on every try, so that it can give up by raising.
                on_wait()
                patience_s = 0.2
        try:
            transaction = Transaction(folder)
            try:
                transaction.begin()
                yield transaction
                transaction.commit()
            finally:
                transaction.tidy()
        finally:
            lock.release()
    except OSError as error:
        raise UnavailableError(
            f"Could not write the workspace {folder}: {error.strerror or error}."
        ) from error


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
