"""Forms whose columns have types: DataFrames and Parquet."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from urmove.errors import UrmoveError
from urmove.files.source import SAMPLE_ROWS, Batch, Source, reading

_BATCH_ROWS = 500_000
_TEXT = (pa.string(), pa.large_string())


class DataFrameSource(Source):
    def __init__(self, frame: pd.DataFrame, name: str = "the DataFrame") -> None:
        self.name = name
        named = [name for name in frame.index.names if name is not None and name not in frame]
        self._frame = frame.reset_index(named) if named else frame
        self.header = [str(name) for name in self._frame.columns]

    def sample(self) -> Batch:
        """Read the first rows. An unusable column is blank here, and refused only if it is read."""
        top = self._frame.iloc[:SAMPLE_ROWS]
        arrays = []
        for _, column in top.items():
            try:
                arrays.append(self._to_arrow(column))
            except UrmoveError:
                arrays.append(pa.nulls(len(top), pa.string()))
        return Batch(arrays, np.arange(len(top)) + 1, 0)

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        for first in range(0, len(self._frame), _BATCH_ROWS):
            part = self._frame.iloc[first : first + _BATCH_ROWS, columns]
            arrays = [self._to_arrow(column) for _, column in part.items()]
            last = first + len(part)
            yield Batch(arrays, np.arange(first, last) + 1, last / len(self._frame))

    def _to_arrow(self, column: pd.Series) -> pa.Array:
        try:
            array = pa.array(column.astype("string") if column.dtype == object else column)
        except pa.ArrowException, UnicodeError, TypeError:  # their messages quote the value
            raise _unusable(self, str(column.name)) from None
        return _plain(pa.chunked_array(array).combine_chunks(), self, str(column.name))


class Parquet(Source):
    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = path.name
        self._schema = pq.read_schema(path)
        self.header = self._schema.names

    def plain_columns(self) -> list[int]:
        return [i for i, kind in enumerate(self._schema.types) if _is_plain(kind)]

    def batches(self, columns: list[int]) -> Iterator[Batch]:
        names = [self.header[column] for column in columns]
        last = 0
        with reading(self._path), pq.ParquetFile(self._path) as file:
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
    if not _is_plain(column.type):
        raise _unusable(source, heading)
    return column


def _is_plain(kind: pa.DataType) -> bool:
    is_special = isinstance(kind, pa.BaseExtensionType) and kind != pa.uuid()
    return not (pa.types.is_nested(kind) or is_special)


def _unusable(source: Source, heading: str) -> UrmoveError:
    return UrmoveError(f"In {source.name}, the column {heading!r} is not text, numbers or times.")
