"""Limits on size, far above any real log's, so that a small file cannot fill the memory.

docs/importing.md lists them.
"""

import re
import zipfile
from pathlib import Path

from urmove.errors import UrmoveError

LINE_CHARACTERS = 1_000_000
JSON_CHARACTERS = 600_000_000
GZIP_BYTES = 50_000_000_000
ZIP_BYTES = 1_000_000_000
SHEET_CELLS = 50_000_000
PACKING_RATIO = 200  # logs pack some 5 to 30 times
ANY_RATIO_BYTES = 30_000_000

_SHEET_END = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def check_unpacked(name: str, size_bytes: int, packed_bytes: int, most_bytes: int) -> None:
    if size_bytes > most_bytes:
        limit = f"{most_bytes / 1e9:g} GB"
    elif size_bytes > max(ANY_RATIO_BYTES, packed_bytes * PACKING_RATIO):
        limit = f"{PACKING_RATIO} times its size"
    else:
        return
    raise UrmoveError(f"{name} unpacks to over {limit}, the limit. Give it as plain CSV.")


def check_zip(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        size_bytes = sum(member.file_size for member in archive.infolist())
    check_unpacked(path.name, size_bytes, path.stat().st_size, ZIP_BYTES)


def check_sheets(path: Path) -> None:
    """A sheet is held as a full grid, so one stray cell far away can take all the memory."""
    with zipfile.ZipFile(path) as archive:
        for member in (name for name in archive.namelist() if "worksheets/" in name):
            with archive.open(member) as sheet:
                end = _SHEET_END.search(sheet.read(4096))
            if end is None:
                continue
            columns = sum((letter - 64) * 26**i for i, letter in enumerate(end[1][::-1]))
            if columns * int(end[2]) > SHEET_CELLS:
                raise UrmoveError(
                    f"A sheet of {path.name} spans over {SHEET_CELLS:,} cells, the limit. "
                    "Delete stray cells far from the table, or save it as CSV."
                )


def check_lines(name: str, text: str) -> None:
    start = 0
    while len(text) - start > LINE_CHARACTERS:
        start = text.rfind("\n", start, start + LINE_CHARACTERS + 1) + 1
        if not start:
            raise UrmoveError(
                f"{name} has a line of over {LINE_CHARACTERS:,} characters, the limit."
            )
