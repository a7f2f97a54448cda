"""CSV, and text with other separators."""

import csv
import io
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from urmove.errors import UrmoveError
from urmove.files.source import (
    LINES_BEFORE_HEADER,
    SAMPLE_ROWS,
    Batch,
    Piece,
    Source,
    TopicOf,
    find_header,
)
from urmove.files.text import Chunk, TextFile

_SEPARATORS = ",;\t|"
_COLUMNS_SEARCHED = 1000
_BLOCK_BYTES = 1 << 20
_SAMPLE_CHARACTERS = 200 * SAMPLE_ROWS


class Delimited(Source):
    unit = "line"

    def __init__(self, file: TextFile, topic_of: TopicOf, header_row: int | None) -> None:
        self._file = file
        self.name = file.name
        with file.open() as text:
            top = [text.line() for _ in range(LINES_BEFORE_HEADER)]
        if not "".join(top).strip("\ufeff \n"):
            raise UrmoveError(f"{self.name} is empty.")
        self.header_row = self._header_line = header_row or find_header(_cells(top), topic_of)
        header = top[self._header_line - 1].lstrip("\ufeff")
        # Not csv.Sniffer: on one line, it takes any comma in a heading for the separator.
        separator = max(_SEPARATORS, key=header.count)
        self.header = [name.strip() for name in next(_split([header], separator, strict=False), [])]
        self._parser = _Parser(separator, len(self.header))

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        return (piece() for piece in self.pieces(columns))

    def sample(self) -> Batch | None:
        chunk = next(self._file.texts(self._header_line, _SAMPLE_CHARACTERS), None)
        return chunk and self._parser.parse(chunk, self.plain_columns())

    def pieces(self, columns: list[int]) -> Iterator[Piece]:
        for chunk in self._file.chunks(self._header_line):
            yield partial(self._parser.parse, chunk, columns)


class _Parser(NamedTuple):
    separator: str
    width: int

    def parse(self, chunk: Chunk, columns: list[int]) -> Batch:
        text = chunk.read()
        batch = self._one_row_a_line(text, chunk.lines, columns) or self._any_rows(text, columns)
        damaged = [(line + chunk.first_line, reason) for line, reason in batch.damaged]
        return Batch(batch.columns, batch.lines + chunk.first_line, chunk.share_read, damaged)

    def _one_row_a_line(self, chunk: str, lines: int, columns: list[int]) -> Batch | None:
        """Parse with Arrow, or give None unless each line is one whole row.

        Arrow is fast, but otherwise it cannot tell which line a row is on.
        """
        if '"' in chunk and f'{self.separator} "' in chunk:  # Arrow would keep these quotes
            return None
        names = [str(position) for position in range(self.width)]
        content = pa.array([chunk], pa.large_string()).buffers()[-1]  # as UTF-8
        try:
            table = arrow_csv.read_csv(
                content,
                arrow_csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=_BLOCK_BYTES
                ),
                arrow_csv.ParseOptions(delimiter=self.separator),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=sorted({names[column] for column in columns}),
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if len(table) != lines:
            return None
        return Batch(
            [table[str(column)].combine_chunks() for column in columns], np.arange(lines), 0
        )

    def _any_rows(self, chunk: str, columns: list[int]) -> Batch:
        lines = io.StringIO(chunk).readlines()
        width = self.width
        rows = []
        row_lines = []
        damaged = []
        line = 0
        while line < len(lines):
            resumed = line
            reader = _split(
                map(lines.__getitem__, range(resumed, len(lines))), self.separator, strict=True
            )
            try:
                for row in reader:
                    if len(row) >= width and not "".join(row[width:]).strip():
                        rows.append([row[column] for column in columns])
                        row_lines.append(line)
                    elif resumed + reader.line_num > line + 1:
                        raise csv.Error  # two stray quotes, with whole rows between them
                    elif "".join(row).strip():
                        damaged.append((line, _wrong_width(len(row), width)))
                    line = resumed + reader.line_num
            except csv.Error:
                # Start again on the next line, or the stray quote would swallow good rows.
                damaged.append((line, "a quotation mark is out of place"))
                line += 1
        arrays = [pa.array([row[i] for row in rows], pa.string()) for i in range(len(columns))]
        return Batch(arrays, np.array(row_lines, dtype=np.int64), 0, damaged)


@lru_cache
def _wrong_width(fields: int, width: int) -> str:
    """Many rows then share one text."""
    return f"it has {fields} fields, and the header {width}"


def _cells(lines: list[str]) -> list[list[str]]:
    """Split lines into cells roughly, since the separator is only sure once the header is found."""
    separator = max(_SEPARATORS, key=lambda sign: sum(min(line.count(sign), 9) for line in lines))
    unquoted = (
        re.sub('"[^"]*"', lambda field: field[0].replace(separator, " "), line) for line in lines
    )
    return [line.split(separator)[:_COLUMNS_SEARCHED] for line in unquoted]


def _split(lines: Iterator[str] | list[str], separator: str, *, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
