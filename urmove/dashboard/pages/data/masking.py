"""Cutting short whatever in a dropped file could name a device or a person.

The page may be on a projector. An id can look like anything, so a value is shown whole only if
it is known to be something else.
"""

import re
from collections.abc import Collection, Mapping, Sequence

from urmove.common.ids import MAC_SPELLINGS
from urmove.sources.sample import Column, Sample
from urmove.sources.words import NAMES

_ROWS_SHOWN = 5
_MOST_CHARACTERS_KEPT = 2
_ID_ROLES = {"user", "session", "phone"}
_ADDRESS = re.compile(
    rf"(?i)(?<![0-9a-f])(?<!\d[.,])(?:{MAC_SPELLINGS})(?![0-9a-f])"
    r"|[\w.+-]+@[\w.-]+|\b(?:\d{1,3}\.){3}\d{1,3}\b"
)
_CLOCK = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?(Z|UTC|[AP]M|[+-]\d\d:?\d\d)?"
_TIME = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}})([ T]{_CLOCK})?|{_CLOCK}"
)


def first_rows(
    sample: Sample,
    found: Mapping[str, int],
    chosen: Mapping[str, str],
    counters: Collection[int] = (),
) -> list[list[str]]:
    """`found` gives each role's column. `chosen` gives the headings that the owner picked."""

    def is_settled(role: str) -> bool:
        if role not in found:
            return False
        column = sample[found[role]]
        tables = [table for table, roles in NAMES.items() if role in roles]
        return column.heading in chosen.values() or any(
            column.is_named(role, table=table) for table in tables
        )

    harmless = {column for role, column in found.items() if role not in _ID_ROLES} | {*counters}
    # A place that was only guessed from its values may be a user, unless the user is settled.
    if "ap" in found and not (is_settled("ap") or is_settled("user") or "count" in found):
        harmless.discard(found["ap"])

    def shown(column: Column) -> list[str]:
        values = column.text.by_row()[:_ROWS_SHOWN].to_pylist()
        cut = without_addresses if column.position in harmless else _cut_unless_time
        return [value and cut(value) for value in values]

    return [list(row) for row in zip(*map(shown, sample), strict=True)]


def shown_headings(header: Sequence[str]) -> dict[str, str]:
    """In a file with no header, the headings are the first row's values."""
    is_a_row = any(_TIME.fullmatch(text) or _ADDRESS.fullmatch(text) for text in header)
    cut = _cut_unless_time if is_a_row else without_addresses
    return {text: text and cut(text) for text in header}


def without_ids(message: str, header: Collection[str]) -> str:
    """For a message that may quote the headings."""
    for heading, shown in shown_headings(list(header)).items():
        if shown != heading:
            message = shown.join(re.split(rf"(?<!\w){re.escape(heading)}(?!\w)", message))
    return without_addresses(message)


def without_addresses(text: str) -> str:
    """MAC, IP and e-mail addresses are cut short wherever they stand."""
    return _ADDRESS.sub(lambda address: _cut(address[0]), text)


def _cut_unless_time(value: str) -> str:
    return value if _TIME.fullmatch(value) else _cut(value)


def _cut(value: str) -> str:
    """At most half is kept, as an id may be as short as "17"."""
    return f"{value[: min(_MOST_CHARACTERS_KEPT, len(value) // 2)]}•••"
