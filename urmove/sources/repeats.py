"""Knowing a log that was imported before, by its bytes."""

import hashlib
from pathlib import Path

from urmove.common.tasks import in_parallel
from urmove.files.source import reading
from urmove.sources.readers import LogReader
from urmove.sources.report import ImportReport
from urmove.store.history import History

_BLOCK_BYTES = 1 << 23


def digests_of(readers: list[LogReader]) -> dict[LogReader, str | None]:
    """Hash each log's file, in blocks so that every core helps. A DataFrame has no digest.

    This must come before the rows are read. Otherwise rows that are appended to a file meanwhile
    would pass for imported.
    """
    return dict(zip(readers, map(_digest, readers), strict=True))


def without_repeats(
    digests: dict[LogReader, str | None], history: History, report: ImportReport
) -> list[LogReader]:
    """Leave out the logs that an earlier import had, and say so in the report."""
    numbers = {
        file.digest: entry.number
        for entry in history.imports
        for file in entry.files
        if file.digest is not None
    }
    readers = []
    for reader, digest in digests.items():
        if digest in numbers:
            report.warnings.append(
                f"{reader.name} adds nothing, as import {numbers[digest]} had the same file; to "
                f"read it differently, undo import {numbers[digest]} and import it again"
            )
        else:
            readers.append(reader)
    return readers


def _digest(reader: LogReader) -> str | None:
    path = reader.source.path
    if path is None:
        return None
    paths = [path]
    if path.suffix.lower() == ".shp":  # A shapefile keeps its columns in a second file.
        paths += [other for end in (".dbf", ".DBF") if (other := path.with_suffix(end)).exists()]
    with reading(path):
        blocks = [(of, at) for of in paths for at in range(0, of.stat().st_size, _BLOCK_BYTES)]
        hashes = in_parallel(_hash_block, blocks)
    # The same bytes are other rows if the place is taken from the file's name.
    place = (reader.layout.place or "").encode()
    return hashlib.sha256(b"".join([*hashes, place])).hexdigest()[:32]


def _hash_block(block: tuple[Path, int]) -> bytes:
    path, first_byte = block
    with path.open("rb") as file:
        file.seek(first_byte)
        return hashlib.sha256(file.read(_BLOCK_BYTES)).digest()
