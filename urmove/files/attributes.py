"""RADIUS detail files: a line with a time, then an indented `Name = value` for each attribute."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa

from urmove.files.source import PYTHON_BATCH_ROWS, SAMPLE_ROWS, Batch, Source
from urmove.files.text import OpenText, TextFile

_ATTRIBUTE = re.compile(r'[ \t]+([A-Za-z][\w.:-]*) = "?(.*?)"?\s*')
_FIRST_RECORD = re.compile(r"\s*\w.*\d\d:\d\d.*\n[ \t]+[A-Za-z][\w.:-]* = ")
_TIME_LINE = "Logged time"


def is_detail_file(file: TextFile) -> bool:
    with file.open() as text:
        return bool(_FIRST_RECORD.match(text.read(1000).lstrip("\ufeff")))


class DetailFile(Source):
    unit = "line"

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self.name = file.name
        with file.open() as text:
            first = islice(_records(text), SAMPLE_ROWS)
            self.header = list(dict.fromkeys(name for _, record in first for name in record))

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        with self._file.open() as text:
            records = _records(text)
            while some := list(islice(records, PYTHON_BATCH_ROWS)):
                arrays = [
                    pa.array([record.get(self.header[column], "") for _, record in some])
                    for column in columns
                ]
                yield Batch(arrays, np.array([line for line, _ in some]), text.share_read)


def _records(text: OpenText) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each record, with the number of the line on which it begins."""
    record: dict[str, str] = {}
    first_line = 0
    lines = (
        line for chunk in iter(text.lines, "") for line in chunk.removesuffix("\n").split("\n")
    )
    for number, line in enumerate(lines, 1):
        if attribute := _ATTRIBUTE.fullmatch(line):
            record.setdefault(attribute[1], attribute[2])
        elif line[:1].strip():
            if record:
                yield first_line, record
            first_line = number
            record = {_TIME_LINE: line.strip("\ufeff ")}
    if record:
        yield first_line, record
