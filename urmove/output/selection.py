"""The places that a question over months is about, and what they are called."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Ints
from urmove.store.places import Places
from urmove.store.words import Words


class Selection(NamedTuple):
    """What a choice comes to in the data."""

    codes: Ints  # It is empty if an area holds no place.
    ids: list[str] | None  # It is the `places` of the workspace's calls, so None means all.
    name: str  # It can begin a sentence.
    words: Words


def named_selection(places: Places, ids: Sequence[str], noun: str, words: Words) -> Selection:
    """With no ids, it is every place."""
    if not ids:
        name = places.names[0] if len(places) == 1 else f"All {noun}s together"
        return Selection(np.arange(len(places)), None, name, words)
    codes = np.array([places.code(place) for place in ids])
    names = [places.names[code] for code in codes]
    name = " and ".join(names) if len(names) <= 2 else f"These {len(names)} {noun}s"
    return Selection(codes, places.labels[codes].tolist(), name, words)
