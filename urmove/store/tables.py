"""Reading the tables that a manifest names."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from urmove.errors import UrmoveError
from urmove.store.layout import TABLES_FOLDER, table_file
from urmove.store.manifest import RESTORE, Manifest, read_manifest


class OutdatedError(UrmoveError):
    """A change deleted the files that a query was reading. The same query would now succeed."""


def is_intact(path: Path) -> bool:
    """Whether a table's file still has the content that it is named after."""
    try:
        status = path.stat()
        return _matches_name(path, (status.st_ino, status.st_size, status.st_ctime_ns))
    except FileNotFoundError:
        return False


@lru_cache(maxsize=4096)  # hashing a file costs as much as reading it
def _matches_name(path: Path, _version: tuple[int, ...]) -> bool:
    return table_file(path.name.partition(".")[0], path.read_bytes()) == path.name


class Tables(Mapping[str, pa.Table]):
    """The tables whose names start with a prefix. Each is read when it is asked for."""

    def __init__(self, folder: Path, manifest: Manifest, prefix: str = "") -> None:
        self._folder = folder
        self._manifest = manifest
        self._prefix = prefix

    def under(self, prefix: str) -> Tables:
        return Tables(self._folder, self._manifest, self._prefix + prefix)

    @property
    def files(self) -> list[str]:
        return [self.file(name) for name in self]

    def file(self, name: str) -> str:
        """Give the name of a table's file, which changes whenever the table does."""
        return self._manifest.tables[self._prefix + name]

    def read(self, name: str, **options: Any) -> pa.Table:
        path = self._folder / TABLES_FOLDER / self.file(name)
        try:
            if is_intact(path):
                with pq.ParquetFile(path) as file:  # far quicker to start than read_table
                    return file.read(**options)
        except PermissionError as error:
            raise UrmoveError(f"Could not read {path}: {error.strerror}.") from error
        except OSError, pa.ArrowInvalid:
            pass
        if path.name not in read_manifest(self._folder).tables.values():
            raise OutdatedError("The workspace changed while it was being read. Ask again.")
        is_derived = path.name.startswith(("ap-", "zone-", "summary-", "counters-"))
        repair = f"To make it again from the rows, run: urmove import {self._folder}"
        remedy = repair if is_derived else RESTORE
        raise UrmoveError(f"The workspace's file {path} is missing or damaged. {remedy}")

    def __getitem__(self, name: str) -> pa.Table:
        return self.read(name)

    def __contains__(self, name: object) -> bool:
        return f"{self._prefix}{name}" in self._manifest.tables

    def __iter__(self) -> Iterator[str]:
        return (name.removeprefix(self._prefix) for name in self._manifest.names(self._prefix))

    def __len__(self) -> int:
        return len(self._manifest.names(self._prefix))
