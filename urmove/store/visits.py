"""Visits as arrays in memory, and as a table on disk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import UNKNOWN, Flags, Ints, factorize, group_order

# Genders, languages and places are stored as indices into lists. Each list is sorted, so a tie that
# goes to the smallest code goes to the first as text.
GENDERS = pa.array(["F", "M", "other"])
LANGUAGES = pa.array(map("".join, product(ascii_lowercase, repeat=2)))

# If more than this share of the visits' time is the timeout, durations say little about stays.
MOSTLY_TIMEOUT = 0.5

_MAY_BE_UNKNOWN = {"origin", "age", "gender", "language"}
_INSTANT = pa.timestamp("us", "UTC")


@dataclass(frozen=True)
class Visits:
    user: Ints
    place: Ints
    start_us: Ints
    end_us: Ints
    origin: Ints  # where a move to this visit came from, or UNKNOWN if it ends no move
    continues: Flags  # that move follows the user's last one with no break
    age: Ints
    gender: Ints
    language: Ints
    assumed_s: Ints  # the part of its length that is the timeout running out

    def __len__(self) -> int:
        return len(self.user)

    def __getitem__(self, rows: Ints | Flags | slice) -> Visits:
        return Visits(*(column[rows] for column in vars(self).values()))

    @property
    def ends_move(self) -> Flags:
        """A trip that ends where it began has an `origin`, but is no move."""
        return np.asarray((self.origin != UNKNOWN) & (self.origin != self.place))

    def begun_from(self, from_us: int) -> Visits:
        """Keep the visits that start at `from_us` or later. They must be in order of start."""
        return self[int(np.searchsorted(self.start_us, from_us)) :]

    def numbered(self) -> Visits:
        """Replace the pseudonyms with numbers from 0."""
        return replace(self, user=factorize(self.user)[0])

    def by_user(self) -> Visits:
        """Group the visits by user, keeping their order, and number the users from 0."""
        numbered = self.numbered()
        return numbered[group_order(numbered.user)]

    @staticmethod
    def join(parts: Sequence[Visits]) -> Visits:
        if len(parts) == 1:
            return parts[0]
        if not parts:
            none = np.zeros(0, dtype=np.int64)
            users, flags = none.astype(np.uint64), none.astype(bool)
            return Visits(users, none, none, none, none, flags, none, none, none, none)
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Visits(*map(np.concatenate, columns))

    def to_table(self, place_ids: pa.Array) -> pa.Table:
        table = pa.table(
            {
                "user": self.user,
                "place": to_labels(self.place, place_ids),
                "start": pa.array(self.start_us, _INSTANT),
                "end": pa.array(self.end_us, _INSTANT),
                "origin": to_labels(self.origin, place_ids),
                "continues": self.continues,
                "age": to_nullable(self.age),
                "gender": to_labels(self.gender, GENDERS),
                "language": to_labels(self.language, LANGUAGES),
                "assumed_s": self.assumed_s,
            }
        )
        # Parquet writes a column faster if it is told that none of its values is missing.
        fields = [field.with_nullable(field.name in _MAY_BE_UNKNOWN) for field in table.schema]
        return pa.table(table.columns, schema=pa.schema(fields))

    @staticmethod
    def from_table(table: pa.Table, place_ids: pa.Array) -> Visits:
        assumed_s = np.zeros(len(table), np.uint16)  # format 1 did not record it
        if "assumed_s" in table.column_names:
            assumed_s = table["assumed_s"].to_numpy()
        return Visits(
            user=table["user"].to_numpy(),
            place=to_codes(table["place"], place_ids),
            start_us=table["start"].to_numpy().view(np.int64),
            end_us=table["end"].to_numpy().view(np.int64),
            origin=to_codes(table["origin"], place_ids),
            continues=table["continues"].to_numpy(),
            age=from_nullable(table["age"]),
            gender=to_codes(table["gender"], GENDERS).astype(np.int8),
            language=to_codes(table["language"], LANGUAGES).astype(np.int16),
            assumed_s=assumed_s,
        )


def to_nullable(codes: Ints) -> pa.Array:
    is_known = np.packbits(codes != UNKNOWN, bitorder="little")
    codes = np.ascontiguousarray(codes)
    buffers = [pa.py_buffer(is_known), pa.py_buffer(codes)]  # a mask is read a value at a time
    return pa.Array.from_buffers(pa.from_numpy_dtype(codes.dtype), len(codes), buffers)


def from_nullable(column: pa.Array | pa.ChunkedArray) -> Ints:
    """The column is of signed integers. Arrow's `fill_null` takes several times as long."""
    if not column.null_count:
        return np.asarray(column)
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    is_known, codes = array.buffers()
    rows = slice(array.offset, array.offset + len(array))
    known = np.unpackbits(np.frombuffer(is_known, np.uint8), bitorder="little").view(np.int8)
    # UNKNOWN has every bit set.
    return np.asarray(
        np.frombuffer(codes, array.type.to_pandas_dtype(), rows.stop)[rows] | known[rows] - 1
    )


def to_labels(codes: Ints, labels: pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(to_nullable(codes.astype(np.int32)), labels, safe=False)


def to_codes(column: pa.ChunkedArray, labels: pa.Array) -> Ints:
    """Where each value of a dictionary column stands in `labels`."""
    codes = [
        _recoded(from_nullable(chunk.indices), from_nullable(pc.index_in(chunk.dictionary, labels)))
        for chunk in column.chunks
    ]
    return codes[0] if len(codes) == 1 else np.concatenate([np.zeros(0, np.int32), *codes])


def _recoded(indices: Ints, code_of_index: Ints) -> Ints:
    if np.array_equal(code_of_index, np.arange(len(code_of_index))):
        return indices.astype(np.int32, copy=False)
    return np.append(code_of_index, np.int32(UNKNOWN)).take(indices)
