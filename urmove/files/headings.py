"""A heading's words, whatever its case, spaces and accents, and the unit or clock among them."""

import re
import unicodedata
from functools import lru_cache

_SECONDS_IN = {
    word: seconds
    for seconds, words in {
        0.001: "ms msec millis milliseconds millisecondes milisegundos millisekunden",
        1: "s sec secs seg sek seconds secondes segundos sekunden",
        60: "m mn min mins minutes minutos minuten",
        3600: "h hrs std hours heures horas stunden",
    }.items()
    for word in words.split()
}
UTC_WORDS = {"utc", "gmt"}
_QUALIFIERS = {*_SECONDS_IN, *UTC_WORDS, "local"}
_LONGEST_HEADING = 200  # characters; the rest of a longer text is not searched for words


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


@lru_cache(maxsize=4096)
def words_of(heading: str) -> tuple[str, ...]:
    """'APName (2)' gives ap, name and 2."""
    text = unaccented(heading[:_LONGEST_HEADING])
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return tuple(re.findall(r"[a-z0-9]+", spaced.lower()))


def split_heading(heading: str) -> tuple[str, str]:
    """'Durée (min)' gives 'duree' and 'min'."""
    words = list(words_of(heading))
    qualifier = words.pop() if len(words) > 1 and words[-1] in _QUALIFIERS else ""
    return "".join(words), qualifier


def unit_seconds(heading: str) -> float | None:
    """The unit of time that a heading names, as in 'Minutes connected' or 'Duration (ms)'."""
    last = split_heading(heading)[1]
    named = [word for word in words_of(heading) if len(word) > 1 or word == last]
    return next((_SECONDS_IN[word] for word in reversed(named) if word in _SECONDS_IN), None)
