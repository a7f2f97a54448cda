"""The words that headings and values use, which words.toml lists."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from urmove.files.headings import split_heading, words_of

_DATA = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))

NAMES: dict[str, dict[str, list[str]]] = {
    table: {role: names.split() for role, names in roles.items()}
    for table, roles in _DATA["names"].items()
}
VALUES: dict[str, list[str]] = {kind: words.split() for kind, words in _DATA["values"].items()}
UNRANKED = 1000


def rank_of(heading: str, names: list[str]) -> int:
    """How early the whole heading stands among those names; UNRANKED if it is not one."""
    name, _ = split_heading(heading)
    return names.index(name) if name in names else UNRANKED


def says(heading: str, *meanings: str) -> bool:
    """Whether the heading has a word for any of those meanings."""
    return any(_has_word(heading, "words", meaning) for meaning in meanings)


def event_of(value: str) -> str:
    """start, update, stop, sighting or nothing; "" if the value is not known."""
    return next((event for event in _DATA["events"] if _has_word(value, "events", event)), "")


@lru_cache(maxsize=20_000)
def _has_word(text: str, section: str, meaning: str) -> bool:
    words, pattern = words_of(text), _pattern(section, meaning)
    return any(pattern.fullmatch(word) for word in [*words, "".join(words)])


@cache
def _pattern(section: str, meaning: str) -> re.Pattern[str]:
    return re.compile("|".join(_DATA[section][meaning].replace("*", ".*").split()))
