"""Files that any process can write in the scratch folder, for a transaction to move into place."""

import os
import secrets
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from urmove.store.layout import SCRATCH_FOLDER, TABLES_FOLDER, table_file
from urmove.store.tables import is_intact


class Staged(NamedTuple):
    file: str  # its name among the tables
    path: Path | None  # where it waits; None if the workspace has it already


def stage_table(folder: Path, name: str, table: pa.Table, **options: Any) -> Staged:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **options)
    content = memoryview(sink.getvalue())
    file = table_file(name, content)
    return Staged(
        file, None if is_intact(folder / TABLES_FOLDER / file) else stage(folder, content)
    )


def stage(folder: Path, content: bytes | memoryview, *, mode: int = 0o666) -> Path:
    """Write a scratch file and sync it to the disk, ready to be renamed into place."""
    staged = folder / SCRATCH_FOLDER / secrets.token_hex(8)
    with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return staged
