"""The one reader: a file or a DataFrame in, a header and batches of columns out.

Everything about file forms belongs here. A new form is a subclass of `Source`, and a line in
`open_source`. What the columns and their values mean is decided elsewhere.
"""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from urmove.arrays import Ints
from urmove.errors import UrmoveError

Input: TypeAlias = str | PathLike[str] | pd.DataFrame

_BATCH_ROWS = 500_000
_BATCH_CHARACTERS = 32 << 20
_SAMPLE_BYTES = 1 << 18
_LINES_BEFORE_HEADER = 50
_LINES_IN_A_FIELD = 100
_SEPARATORS = ",;\t|"
_TEXT = (pa.string(), pa.large_string())
_OTHER_FORMS = {".xlsx", ".xls", ".ods", ".json", ".jsonl", ".geojson", ".gpkg", ".shp", ".zip"}


@dataclass
class Batch:
    columns: list[pa.Array]
    lines: Ints  # of each row in its source, from 1
    share_read: float
    damaged: list[tuple[int, str]] = field(default_factory=list)  # line and reason


class Source(ABC):
    name: str
    header: list[str]
    unit = "row"

    @abstractmethod
    def batches(self, columns: list[int]) -> Iterator[Batch]:
        """The columns at these positions of the header."""

    def plain_columns(self) -> list[int]:
        """The positions of those that are not lists or records."""
        return list(range(len(self.header)))


def open_source(given: Input, is_heading: Callable[[str], bool], encoding: str | None) -> Source:
    """`is_heading` tells the header from any titles above it."""
    if isinstance(given, pd.DataFrame):
        return _Frame(given)
    if not isinstance(given, str | PathLike):
        raise UrmoveError(f"Give a path or a pandas DataFrame, not a {type(given).__name__}.")
    path = Path(given)
    if not path.is_file():
        raise UrmoveError(f"{path} is a folder." if path.is_dir() else f"There is no file {path}.")
    if path.suffix.lower() in _OTHER_FORMS:
        raise UrmoveError(f"{path.name} is neither CSV nor Parquet. Save it as CSV.")
    with _reading(path):
        if path.suffix.lower() in {".parquet", ".pq"}:
            return _Parquet(path)
        return _Delimited(path, is_heading, encoding)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException, UnicodeError, LookupError, csv.Error) as error:
        raise UrmoveError(f"Could not read {path}: {error}") from error


class _Frame(Source):
    name = "the DataFrame"

    def __init__(self, frame: pd.DataFrame) -> None:
        named = [name for name in frame.index.names if name is not None and name not in frame]
        self._frame = frame.reset_index(named) if named else frame
        self.header = [str(name) for name in self._frame.columns]

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        for first in range(0, len(self._frame), _BATCH_ROWS):
            part = self._frame.iloc[first : first + _BATCH_ROWS, columns]
            arrays = [self._to_arrow(column) for _, column in part.items()]
            last = first + len(part)
            yield Batch(arrays, np.arange(first, last) + 1, last / len(self._frame))

    def _to_arrow(self, column: pd.Series) -> pa.Array:
        try:
            array = pa.array(column.astype("string") if column.dtype == object else column)
        except (pa.ArrowException, UnicodeError):  # their messages quote the value
            raise _unusable(self, str(column.name)) from None
        return _plain(pa.chunked_array(array).combine_chunks(), self, str(column.name))


class _Parquet(Source):
    def __init__(self, path: Path) -> None:
        self._path, self.name = path, path.name
        self._schema = pq.read_schema(path)
        self.header = self._schema.names

    def plain_columns(self) -> list[int]:
        return [i for i, kind in enumerate(self._schema.types) if not pa.types.is_nested(kind)]

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        names, last = [self.header[column] for column in columns], 0
        with _reading(self._path), pq.ParquetFile(self._path) as file:
            for part in file.iter_batches(_BATCH_ROWS, columns=list(dict.fromkeys(names))):
                first, last = last, last + len(part)
                arrays = [_plain(part[name], self, name) for name in names]
                yield Batch(arrays, np.arange(first, last) + 1, last / file.metadata.num_rows)


def _plain(column: pa.Array, source: Source, heading: str) -> pa.Array:
    """A typed column as text, numbers or times, however it was packed."""
    if pa.types.is_dictionary(column.type) and column.type.value_type not in _TEXT:
        column = column.dictionary_decode()
    if pa.types.is_string_view(column.type):
        return column.cast(pa.string())
    if column.type == pa.uuid():
        return pa.array([value and str(value) for value in column.to_pylist()], pa.string())
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        raise _unusable(source, heading)
    return column


def _unusable(source: Source, heading: str) -> UrmoveError:
    return UrmoveError(f"In {source.name}, the column {heading!r} is not text, numbers or times.")


class _Delimited(Source):
    unit = "line"

    def __init__(self, path: Path, is_heading: Callable[[str], bool], encoding: str | None) -> None:
        self._path, self.name = path, path.name
        self._encoding = encoding or self._detect_encoding()
        with self._open() as (text, _):
            top = [text.readline(_SAMPLE_BYTES) for _ in range(_LINES_BEFORE_HEADER)]
        if not "".join(top).strip("\ufeff \n"):
            raise UrmoveError(f"{self.name} is empty.")
        headings = [sum(map(is_heading, re.split(f"[{_SEPARATORS}]", line))) for line in top]
        self._header_line = headings.index(max(headings)) + 1
        header = top[self._header_line - 1].lstrip("\ufeff")
        self._separator = max(_SEPARATORS, key=header.count)
        self.header = [name.strip() for name in next(self._split([header], strict=False), [])]

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        first_line, size_bytes = self._header_line + 1, self._path.stat().st_size
        with _reading(self._path), self._open() as (text, raw):
            for _ in range(self._header_line):
                text.readline()
            while chunk := _whole_rows(text):
                lines = chunk.count("\n") + (not chunk.endswith("\n"))
                batch = self._one_row_a_line(chunk, lines, columns) or self._any_rows(
                    chunk, columns
                )
                yield Batch(
                    batch.columns,
                    batch.lines + first_line,
                    raw.tell() / size_bytes,
                    [(line + first_line, reason) for line, reason in batch.damaged],
                )
                first_line += lines

    def _one_row_a_line(self, chunk: str, lines: int, columns: list[int]) -> Batch | None:
        """Arrow is fast, but cannot tell a row's line unless each line is one whole row."""
        if '"' in chunk and f'{self._separator} "' in chunk:  # Arrow would keep these quotes
            return None
        names = [str(position) for position in range(len(self.header))]
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(chunk.encode()),
                arrow_csv.ReadOptions(column_names=names),
                arrow_csv.ParseOptions(delimiter=self._separator),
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
        lines, width = io.StringIO(chunk).readlines(), len(self.header)
        rows, row_lines, damaged = [], [], []
        line = 0
        while line < len(lines):
            resumed = line
            reader = self._split(map(lines.__getitem__, range(resumed, len(lines))), strict=True)
            try:
                for row in reader:
                    if len(row) >= width and not "".join(row[width:]).strip():
                        rows.append([row[column] for column in columns])
                        row_lines.append(line)
                    elif resumed + reader.line_num > line + 1:
                        raise csv.Error  # two stray quotes, with whole rows between them
                    elif "".join(row).strip():
                        damaged.append((line, f"it has {len(row)} fields, and the header {width}"))
                    line = resumed + reader.line_num
            except csv.Error:
                # Start again on the next line, or the stray quote would swallow good rows.
                damaged.append((line, "a quotation mark is out of place"))
                line += 1
        arrays = [pa.array([row[i] for row in rows], pa.string()) for i in range(len(columns))]
        return Batch(arrays, np.array(row_lines, dtype=np.int64), 0, damaged)

    def _split(self, lines: Iterator[str] | list[str], *, strict: bool) -> Any:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=strict)

    @contextmanager
    def _open(self) -> Iterator[tuple[io.TextIOWrapper, pa.NativeFile]]:
        compression = "gzip" if self._path.suffix.lower() == ".gz" else None
        with pa.OSFile(str(self._path)) as raw:
            # A byte that does not decode spoils its own row and no more.
            stream = pa.input_stream(raw, compression=compression)
            with io.TextIOWrapper(stream, self._encoding, errors="replace") as text:
                yield text, raw

    def _detect_encoding(self) -> str:
        from charset_normalizer import from_bytes

        with pa.input_stream(self._path) as stream:
            sample = stream.read(_SAMPLE_BYTES).rstrip(bytes(range(128, 256)))  # no half character
        # With no text to score, the first that decodes wins. Scoring takes "TÃ¶Ã¶lÃ¶" for Töölö.
        match = from_bytes(
            sample,
            steps=1,
            chunk_size=1,
            threshold=np.inf,
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise UrmoveError(
                f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. "
                "If it is a CSV file, name its encoding with --encoding."
            )
        return match.encoding


def _whole_rows(text: io.TextIOWrapper) -> str:
    chunk = text.read(_BATCH_CHARACTERS) + text.readline()
    quotes, more = chunk.count('"') if '"' in chunk else 0, []  # `in` is much the quicker
    for line in islice(iter(text.readline, ""), _LINES_IN_A_FIELD * (quotes % 2)):
        more.append(line)
        quotes += line.count('"')
        if quotes % 2 == 0:
            break
    return chunk + "".join(more)
