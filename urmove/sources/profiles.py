"""Ages, genders and languages as logs write them."""

import re
from functools import cache

import numpy as np
lazy from babel import Locale
lazy from babel.core import get_global
lazy from babel.localedata import exists

from urmove.common.arrays import UNKNOWN, Ints
from urmove.files.headings import unaccented
from urmove.files.values import BLANK_WORDS, Text
from urmove.store.visits import GENDERS, LANGUAGES

_GENDER_WORDS = {
    "F": (
        "f w female woman women femme féminin feminin mme madame mrs ms mujer femenino "
        "frau weiblich"
    ),
    "M": "m h male man men homme masculin mr monsieur hombre masculino mann männlich",
    "other": "x o other autre diverse nb nonbinary non-binary non-binaire otro divers",
}
_OLDEST_YEARS = 100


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

    tag = re.split(r"[-_,;.(]", value.lower())[0].strip()
    if tag in BLANK_WORDS:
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

    codes = [code for code in map(str, Locale("en").languages) if len(code) == 2]
    return {
        unaccented(name.lower()): code
        for code in codes
        for spoken in ([code] if own else ["en", "fr"])
        if exists(spoken) and (name := Locale(spoken).languages.get(code))
    }


def _whole_numbers(text: Text, least: int, most: int) -> Ints:
    numbers = np.floor(text.distinct().numbers())
    is_possible = (numbers >= least) & (numbers <= most)
    return np.asarray(np.where(is_possible, numbers, UNKNOWN).astype(np.int16)[text.index])
