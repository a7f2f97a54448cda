"""Columns that say whether a row's time is a session's start, an update or its end."""

import numpy as np

from urmove.common.arrays import Ints
from urmove.files.values import Text
from urmove.sources.sample import Column, is_most
from urmove.sources.words import VALUES, event_of, says
from urmove.store.rows import Event

NOT_UNDERSTOOD, NO_PRESENCE = -1, -2  # beside the values of Event
_CODES = {
    "start": Event.START,
    "update": Event.UPDATE,
    "stop": Event.STOP,
    "sighting": Event.NONE,
    "nothing": NO_PRESENCE,
}
_STATUS_TYPES = {
    "1": "start",
    "2": "stop",
    "3": "update",
    "7": "nothing",
    "8": "nothing",
}  # RFC 2866


def read_events(text: Text, heading: str) -> Ints:
    """Each row's Event, or NOT_UNDERSTOOD, or NO_PRESENCE for one such as a failed login."""
    coded = _STATUS_TYPES if says(heading, "status_type") else {}
    if says(heading, "presence"):
        coded = dict.fromkeys(VALUES["yes"], "start") | dict.fromkeys(VALUES["no"], "stop")
    return text.codes(
        lambda value: _CODES.get(coded.get(value.lower()) or event_of(value), NOT_UNDERSTOOD)
    )


def event_columns(columns: list[Column]) -> list[Column]:
    """Those whose values are events, the best first."""
    scored = []
    for column in columns:
        is_named = column.is_named("event") or column.says("presence")
        if column.is_macs or (column.is_numbers and not is_named):
            continue
        codes = read_events(column.glance, column.heading)
        told = set(codes[codes > Event.NONE].tolist())
        # Under any other heading, a word such as "online" may as well be the name of a network.
        is_worded = is_named or column.says("event")
        is_telling = Event.STOP in told or (is_worded and (told or NO_PRESENCE in codes))
        if is_telling and is_most(codes != NOT_UNDERSTOOD, 0.3 if is_worded else 0.8):
            scored.append((column.rank("event"), -len(told), -np.mean(codes > 0), column.position))
    by_position = {column.position: column for column in columns}
    return [by_position[position] for *_, position in sorted(scored)]


def is_unknown_events(column: Column) -> bool:
    """Whether it is called a column of events, and has several that are not understood."""
    codes = read_events(column.glance, column.heading)
    unknown = np.unique(column.glance.index[codes == NOT_UNDERSTOOD])
    return column.is_named("event") and len(unknown) > 1


def lacks_a_word(column: Column) -> bool:
    """Whether its starts or its stops seem to go by a word that is not understood."""
    codes = read_events(column.glance, column.heading)
    has_both = Event.START in codes and Event.STOP in codes
    return not has_both and is_most(codes == NOT_UNDERSTOOD, 0.25) and bool((codes > 0).any())
