"""What people did from each minute to the next."""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Floats, Ints, factorize, group_order
from urmove.common.clock import MINUTE_US
from urmove.store.snapshot import Level

LONGEST_GAP_US = 15 * MINUTE_US  # It is the longest that a move may have.


class Transitions(NamedTuple):
    """A row is one user making one transition in each of the minutes [first, after)."""

    user: Ints
    origin: Ints
    destination: Ints  # the number of places stands for offline
    first: Ints
    after: Ints

    def weigh(self, minute_weights: Floats) -> Floats:
        """Each row's weight, from a weight for each minute."""
        running: Floats = np.append(0, np.cumsum(minute_weights))
        return running[self.after] - running[self.first]


def minutes_held(
    start_us: Ints, end_us: Ints, from_us: int, minutes: int
) -> tuple[Ints, Ints, Ints]:
    """Find the whole minutes, counted from `from_us`, at which each visit is open.

    Returns each visit's first whole minute, and then its first and last within 0 to `minutes`. A
    short visit can fall between two minutes: then `first` is past `last`.
    """
    began = -((from_us - start_us) // MINUTE_US)
    return began, np.maximum(began, 0), np.minimum((end_us - 1 - from_us) // MINUTE_US, minutes)


def observe(level: Level, from_us: int, minutes: int, known_us: int) -> Transitions:
    """Find the transitions between the instants from, from + 1 min, … from + `minutes`.

    Offline is the paper's ε, which holds only those who do not reconnect. So someone who is back
    within the gap that a move may have counts as still at the place they left. No visit that starts
    after `known_us` is read, and whoever is not back by then is offline.
    """
    to_us = min(from_us + minutes * MINUTE_US + LONGEST_GAP_US, known_us)
    visits = level.visits(from_us - LONGEST_GAP_US, to_us + 1)
    order = group_order(factorize(visits.user)[0])
    user, place = visits.user[order], visits.place[order]
    start_us, end_us = visits.start_us[order], visits.end_us[order]
    is_back = (user[1:] == user[:-1]) & (start_us[1:] - end_us[:-1] <= LONGEST_GAP_US)
    np.copyto(end_us[:-1], start_us[1:], where=is_back)
    _, first, last = minutes_held(start_us, end_us, from_us, minutes)
    seen = np.flatnonzero(first <= last)
    user, place, first, last = user[seen], place[seen], first[seen], last[seen]

    then = np.full(len(seen), len(level.places))
    at_once = np.flatnonzero((user[1:] == user[:-1]) & (first[1:] == last[:-1] + 1))
    then[at_once] = place[at_once + 1]
    stays = first < last
    leaves = last < minutes
    return Transitions(
        user=np.append(user[stays], user[leaves]),
        origin=np.append(place[stays], place[leaves]),
        destination=np.append(place[stays], then[leaves]),
        first=np.append(first[stays], last[leaves]),
        after=np.append(last[stays], last[leaves] + 1),
    )
