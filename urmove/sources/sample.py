"""A source's first rows, from which its columns' roles are judged."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Flags, Ints
from urmove.common.ids import MAC
from urmove.files.source import SAMPLE_ROWS, Source
from urmove.files.values import Text
from urmove.sources import words

_GLANCED_VALUES = 100


class Column:
    """A column's heading, and what its first values look like."""

    def __init__(self, position: int, heading: str, values: pa.Array, *, is_shared: bool) -> None:
        self.position, self.heading, self.values = position, heading, values
        self.is_shared = is_shared  # given once for a whole list of rows

    def __repr__(self) -> str:
        return repr(self.heading)

    def says(self, *meanings: str) -> bool:
        return words.says(self.heading, *meanings)

    def rank(self, role: str, table: str = "log") -> int:
        return words.rank_of(self.heading, words.NAMES[table][role])

    def is_named(self, *roles: str, table: str = "log") -> bool:
        """Whether the whole heading is a usual name for one of those roles."""
        return any(self.rank(role, table) != words.UNRANKED for role in roles)

    @cached_property
    def text(self) -> Text:
        with suppress(pa.ArrowException):  # bytes that are not text are refused if they are used
            return Text.of(self.values)
        return Text.of(pa.nulls(len(self.values), pa.string()))

    @cached_property
    def filled(self) -> Flags:
        return ~self.text.blank

    @cached_property
    def distinct(self) -> Ints:
        """Where its distinct values, other than blanks, stand in `text.values`."""
        return np.unique(self.text.index[self.filled])

    @cached_property
    def glance(self) -> Text:
        """A few of its values that are not blank, for a quick look at their form."""
        rows = np.flatnonzero(self.filled)
        return self.text.only(rows[:: len(rows) // _GLANCED_VALUES + 1])

    def mostly(self, pattern: str) -> bool:
        return is_most(self.glance.matches(pattern))

    @cached_property
    def is_numbers(self) -> bool:
        return self.mostly(r"^[-+−]?\d+([.,]\d+)?$")

    @cached_property
    def is_macs(self) -> bool:
        return self.mostly(MAC) and not self.is_numbers


class Sample:
    def __init__(self, source: Source) -> None:
        batch = source.sample()
        self.rows = min(len(batch.lines), SAMPLE_ROWS) if batch else 0
        read = dict(zip(source.plain_columns(), batch.columns, strict=True)) if batch else {}
        nothing = pa.nulls(self.rows, pa.string())
        self.columns = [
            Column(
                i, heading, read.get(i, nothing)[: self.rows], is_shared=i in source.shared_columns
            )
            for i, heading in enumerate(source.header)
        ]

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __getitem__(self, position: int) -> Column:
        return self.columns[position]


def is_most(flags: Flags, share: float = 0.5) -> bool:
    """Whether there are any, and at least that share of them is true."""
    return bool(len(flags) and flags.mean() >= share)


def listed(columns: list[Column], conjunction: str = "or") -> str:
    """Their headings for a question: 'a', 'b' or 'c'."""
    *others, last = map(repr, columns)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
