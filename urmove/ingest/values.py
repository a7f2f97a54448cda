"""What the values in a column mean. Each distinct value is read once."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.arrays import UNKNOWN, Flags, Floats, Ints
from urmove.ingest.headings import unaccented
from urmove.store.visits import GENDERS, LANGUAGES

_BLANK_WORDS = ["", "null", "\\n", "nan", "nat", "none", "n/a", "na", "#n/a", "-", "?", "unknown"]
_GENDER_WORDS = {
    "F": "f w female woman women femme féminin feminin mme madame mrs ms",
    "M": "m h male man men homme masculin mr monsieur",
    "other": "x o other autre diverse nb nonbinary non-binary non-binaire",
}
_OLDEST_YEARS = 100


@dataclass(frozen=True)
class Text:
    """A column as its distinct values, trimmed, and each row's index into them."""

    values: pa.Array
    index: Ints

    @staticmethod
    def of(column: pa.Array) -> "Text":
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

    def matches(self, pattern: str) -> Flags:
        return self._by_row(pc.match_substring_regex(self.values, pattern))

    def is_any(self, *words: str) -> Flags:
        return self._by_row(pc.is_in(self.values, pa.array(words)))

    @property
    def blank(self) -> Flags:
        """Empty, or a word for nothing. Not for ids, which may be any text."""
        return self._by_row(pc.is_in(pc.utf8_lower(self.values), pa.array(_BLANK_WORDS)))

    def only(self, rows: Ints | slice) -> "Text":
        """Those rows, and no value that they lack."""
        index = self.index[rows]
        is_used = np.bincount(index, minlength=len(self.values)) > 0
        return Text(self.values.filter(is_used), (np.cumsum(is_used) - 1)[index])

    def _by_row(self, of_values: pa.Array) -> Flags:
        flags = np.asarray(of_values)
        if flags[:-1].any() or (flags[-1:].any() and self.index.max(initial=0) == len(flags) - 1):
            return np.asarray(flags[self.index])
        return np.zeros(len(self.index), bool)  # as is usual, and far quicker

    def codes(self, read: Callable[[str], int]) -> Ints:
        return np.array([read(value) for value in self.values.to_pylist()], np.int16)[self.index]

    def numbers(self) -> Floats:
        """With a decimal point or a decimal comma; NaN for anything else."""
        pointed = pc.replace_substring(self.values, ",", ".").to_pandas().str.replace("−", "-")
        numbers = pd.to_numeric(pointed, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)[self.index]


def ages(text: Text) -> Ints:
    return _whole_numbers(text, 0, _OLDEST_YEARS)


def birth_years(text: Text) -> Ints:
    return _whole_numbers(text, 1870, 2200)


def age_in(year: Ints, birth_year: Ints) -> Ints:
    age = year - birth_year
    return np.where((age >= 0) & (age <= _OLDEST_YEARS), age, UNKNOWN)


def genders(text: Text) -> Ints:
    known = {
        word: GENDERS.index(gender).as_py()
        for gender, words in _GENDER_WORDS.items()
        for word in words.split()
    }
    return text.codes(lambda value: known.get(value.lower(), UNKNOWN))


def languages(text: Text) -> Ints:
    return text.codes(language_code)


PROFILE_READERS = {"age": ages, "birth_year": birth_years, "gender": genders, "language": languages}


@cache
def language_code(value: str) -> int:
    """From a tag such as fr, fr-FR, en_GB or deu, or a name such as French or français."""
    from babel import Locale
    from babel.core import get_global

    tag = re.split(r"[-_,;.(]", value.lower())[0].strip()
    if tag in _BLANK_WORDS:
        return UNKNOWN
    # Only for long codes: the aliases would also merge distinct short ones, such as tl into fil.
    code = tag if len(tag) == 2 else get_global("language_aliases").get(tag, "").split("_")[0]
    if code not in Locale("en").languages and len(tag) > 1:
        name = unaccented(tag)
        code = _language_names(own=False).get(name) or _language_names(own=True).get(name, "")
    return int(LANGUAGES.index(code).as_py()) if code in Locale("en").languages else UNKNOWN


@cache
def _language_names(*, own: bool) -> dict[str, str]:
    """In English and French, or each in its own language, which takes longer to load."""
    from babel import Locale
    from babel.localedata import exists

    codes = [code for code in map(str, Locale("en").languages) if len(code) == 2]
    return {
        unaccented(name.lower()): code
        for code in codes
        for spoken in ([code] if own else ["en", "fr"])
        if exists(spoken) and (name := Locale(spoken).languages.get(code))
    }


def _whole_numbers(text: Text, least: int, most: int) -> Ints:
    numbers = np.floor(text.numbers())
    return np.where((numbers >= least) & (numbers <= most), numbers, UNKNOWN).astype(np.int16)
