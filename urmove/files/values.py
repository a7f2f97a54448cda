"""What the values in a column mean. Each distinct value is read once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Flags, Floats, Ints

BLANK_WORDS = ["", "null", "\\n", "nan", "nat", "none", "n/a", "na", "#n/a", "-", "?", "unknown"]


@dataclass(frozen=True)
class Text:
    """A column as its distinct values, trimmed, and each row's index into them."""

    values: pa.Array
    index: Ints

    @staticmethod
    def of(column: pa.Array) -> Text:
        if pa.types.is_floating(column.type):  # whole numbers with gaps, as pandas holds them
            whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
            digits = column.cast(pa.int64(), safe=False).cast(pa.string())
            column = pc.if_else(whole, digits, column.cast(pa.string()))
            column = pc.if_else(pc.equal(column, "nan"), None, column)
        encoded = pc.dictionary_encode(column)
        values = pa.concat_arrays([encoded.dictionary.cast(pa.string()), pa.array([""])])
        index = (
            encoded.indices.cast(pa.int32()).fill_null(len(values) - 1).to_numpy().astype(np.intp)
        )
        return Text(pc.utf8_trim(values.fill_null(""), " \t\n\ufeff\u00a0\u200b"), index)

    def distinct(self) -> Text:
        """Make a column with one row for each distinct value."""
        return Text(self.values, np.arange(len(self.values)))

    def by_row(self) -> pa.Array:
        return self.values.take(self.index)

    def matches(self, pattern: str) -> Flags:
        return self._flags_by_row(pc.match_substring_regex(self.values, pattern))

    def is_any(self, *words: str) -> Flags:
        return self._flags_by_row(pc.is_in(self.values, pa.array(words)))

    def is_any_case_of(self, *words: str) -> Flags:
        """Mark the rows that are one of `words` in any case. Give the words in lower case."""
        return self._flags_by_row(pc.is_in(pc.utf8_lower(self.values), pa.array(words)))

    @property
    def blank(self) -> Flags:
        """The rows that are empty or a word like "null". Not for ids, which may be any text."""
        return self.is_any_case_of(*BLANK_WORDS)

    def only(self, rows: Ints | slice) -> Text:
        """Keep these rows, and drop the values that they do not use."""
        index = self.index[rows]
        is_used = np.zeros(len(self.values), bool)
        is_used[index] = True
        if is_used[:-1].all():  # as is usual, only the blank at the end goes, if anything
            return Text(self.values.filter(is_used), index)
        return Text(self.values.filter(is_used), (np.cumsum(is_used) - 1)[index])

    def _flags_by_row(self, of_values: pa.Array) -> Flags:
        flags = np.asarray(of_values)
        if flags[:-1].any() or (flags[-1:].any() and self.index.max(initial=0) == len(flags) - 1):
            return np.asarray(flags[self.index])
        return np.zeros(len(self.index), bool)  # as is usual, and far quicker

    def codes(self, read: Callable[[str], int]) -> Ints:
        return np.array([read(value) for value in self.values.to_pylist()], np.int16)[self.index]

    def numbers(self) -> Floats:
        """Read numbers with a decimal point or a decimal comma; NaN for anything else."""
        pointed = pc.replace_substring(self.values, ",", ".").to_pandas().str.replace("−", "-")
        numbers = pd.to_numeric(pointed, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)[self.index]
