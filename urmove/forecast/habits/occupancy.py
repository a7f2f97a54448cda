"""How many were at any place at any minute of an epoch, kept as the changes in each count."""

import numpy as np

from urmove.common.arrays import Floats, Ints, expand, run_ends, run_starts
from urmove.forecast.habits.history import History

MINUTE_BITS = 24


class Occupancy:
    """`place` and `minute` have a value for each case, and `offsets` are minutes in order."""

    def __init__(self, history: History) -> None:
        held = np.flatnonzero(history.first <= history.last)
        came = place_and_minute(history.place[held], history.first[held])
        left = place_and_minute(history.place[held], history.last[held] + 1)
        # The last bit marks an arrival, since sorting plain numbers is by far the quickest.
        events = np.append(2 * came + 1, 2 * left)
        events.sort()
        last = np.flatnonzero(run_ends(run_starts(events >> 1)))
        self._keys = events[last] >> 1
        # All of one place's visits end before the next place's keys, so one sum serves them all.
        self._arrived = np.append(0, np.cumsum(events & 1)[last]).astype(np.int32)
        self._present = (2 * self._arrived - np.append(0, last + 1)).astype(np.int32)

    def present(self, place: Ints, minute: Ints, offsets: Ints) -> Floats:
        """Count the people there, by case and offset."""
        return self._totals(self._present, place, minute, offsets)

    def arrived(self, place: Ints, minute: Ints, offsets: Ints) -> Floats:
        """Count those who came after the first offset, up to each of the others."""
        totals = self._totals(self._arrived, place, minute, offsets, from_zero=True)
        return totals[:, 1:]

    def ever_used(self, places: int, minute: int) -> Ints:
        """List the places that anyone had come to by this minute."""
        ends = self._up_to(np.arange(places), np.array([[-1], [minute]]))
        return np.flatnonzero(ends[1] > ends[0])

    def _totals(
        self, running: Ints, place: Ints, minute: Ints, offsets: Ints, *, from_zero: bool = False
    ) -> Floats:
        """Look up only the ends of each span, as most places have few changes between them."""
        first, after = (self._up_to(place, minute + offsets[end]) for end in (0, -1))
        totals = np.zeros((len(place), len(offsets)), np.float32)
        if not from_zero:
            totals += running[first, None]
        changing = np.flatnonzero(after > first)
        case, row = expand(first[changing], (after - first)[changing])
        offset = self._keys[row] - place_and_minute(place, 0 * minute)[changing[case]]
        column = np.searchsorted(offsets, offset - minute[changing[case]])
        steps = np.bincount(
            case * len(offsets) + column,
            running[row + 1] - running[row],
            len(changing) * len(offsets),
        )
        totals[changing] += steps.reshape(-1, len(offsets)).cumsum(axis=1)
        return totals

    def _up_to(self, place: Ints, minute: Ints) -> Ints:
        return np.searchsorted(self._keys, place_and_minute(place, minute + 1))


def place_and_minute(place: Ints, minute: Ints) -> Ints:
    """Pack the two into one number that sorts by place. A minute before the epoch counts as 0."""
    return np.asarray((place.astype(np.int64) << MINUTE_BITS) | minute.clip(0))
