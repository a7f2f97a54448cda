"""Handing an extract to osmium, whatever its path."""

import mmap
from pathlib import Path

from osmium.io import FileBuffer

_COMPRESSED = (".gz", ".bz2")


def osmium_input(path: Path) -> Path | FileBuffer:
    """On Windows, osmium cannot open a path with letters from outside the system's code page.

    It copies a buffer into memory, so it still gets the paths that it is sure to open.
    """
    if str(path).isascii():
        return path
    suffixes = path.suffixes[-2:] if path.suffix in _COMPRESSED else [path.suffix]
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return FileBuffer(content, "".join(suffixes).removeprefix("."))
