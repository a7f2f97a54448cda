"""Reading the tables that a manifest names."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from urmove.errors import UrmoveError
from urmove.store.manifest import TABLES_FOLDER, Manifest


class Tables(Mapping[str, pa.Table]):
    """The tables whose names start with a prefix. Each is read when it is asked for."""

    def __init__(self, folder: Path, manifest: Manifest, prefix: str = "") -> None:
        self._folder, self._manifest, self._prefix = folder, manifest, prefix

    def under(self, prefix: str) -> "Tables":
        return Tables(self._folder, self._manifest, self._prefix + prefix)

    def read(self, name: str, **options: Any) -> pa.Table:
        path = self._folder / TABLES_FOLDER / self._manifest.tables[self._prefix + name]
        try:
            if "filters" in options:
                return pq.read_table(path, **options)
            with pq.ParquetFile(path) as file:  # far quicker to start than read_table
                return file.read(**options)
        except (OSError, pa.ArrowInvalid) as error:
            raise UrmoveError(f"The workspace's file {path} is missing or damaged.") from error

    def __getitem__(self, name: str) -> pa.Table:
        return self.read(name)

    def __contains__(self, name: object) -> bool:
        return f"{self._prefix}{name}" in self._manifest.tables

    def __iter__(self) -> Iterator[str]:
        return (name.removeprefix(self._prefix) for name in self._manifest.names(self._prefix))

    def __len__(self) -> int:
        return len(self._manifest.names(self._prefix))
