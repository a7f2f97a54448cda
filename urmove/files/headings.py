"""A heading's name, whatever its case, spaces and accents, and the unit or clock after it."""

import re
import unicodedata

SECONDS_IN = {
    **dict.fromkeys(["ms", "milliseconds"], 0.001),
    **dict.fromkeys(["s", "sec", "secs", "seconds", "secondes"], 1),
    **dict.fromkeys(["m", "mn", "min", "mins", "minutes"], 60),
    **dict.fromkeys(["h", "hours", "heures"], 3600),
}
UTC_WORDS = {"utc", "gmt"}
_QUALIFIERS = {*SECONDS_IN, *UTC_WORDS, "local"}


def unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def split_heading(heading: str) -> tuple[str, str]:
    """'Durée (min)' gives 'duree' and 'min'."""
    words = re.findall(
        r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unaccented(heading)).lower()
    )
    qualifier = words.pop() if len(words) > 1 and words[-1] in _QUALIFIERS else ""
    return "".join(words), qualifier
