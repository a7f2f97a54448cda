"""How many of those at a place are about to leave, going by their own earlier visits."""

import numpy as np

from urmove.common.arrays import UNKNOWN, Floats, Ints, group_order, run_starts
from urmove.forecast.habits.history import History

_AHEAD_MINUTES = np.array([3, 8, 15])
_LONGEST_MINUTES = 120  # longer visits are all alike
_LENGTH_LIMITS_MINUTES = [3, 15, 40, 90]
_SETTLED_MINUTES = 5
_KINDS = 2 * (len(_LENGTH_LIMITS_MINUTES) + 2)
_PRIOR_VISITS = 5


class Leaving:
    """A life table for each kind of visit.

    The kind depends on how long the person last stayed at that place, and on whether they had
    settled at the place before it.
    """

    def __init__(self, history: History) -> None:
        self._began = history.began
        length = np.maximum(history.last - history.began + 1, 0)
        order = group_order(history.place)
        earlier = np.roll(np.searchsorted(_LENGTH_LIMITS_MINUTES, length[order], "right") + 1, 1)
        self._kind = np.empty(len(order), np.int8)
        self._kind[order] = 2 * earlier * ~run_starts(history.place[order], history.user[order])
        self._kind += (history.previous != UNKNOWN) & (np.roll(length, 1) >= _SETTLED_MINUTES)

        lengths = _LONGEST_MINUTES + _AHEAD_MINUTES[-1] + 2
        known = (history.began >= 0) & (history.began + lengths <= history.fitted_minute)
        cell = self._kind[known].astype(np.int64) * lengths + length[known].clip(max=lengths - 1)
        ended = np.bincount(cell, minlength=_KINDS * lengths).reshape(_KINDS, lengths)
        lasting = ended[:, ::-1].cumsum(axis=1)[:, -2::-1]  # more than 0, 1, 2… minutes
        dwell = np.arange(_LONGEST_MINUTES + 1)[:, None]
        there, still_there = lasting[:, dwell], lasting[:, dwell + _AHEAD_MINUTES]
        anyone = (still_there.sum(axis=0) + 1) / (there.sum(axis=0) + 1)
        self._chance = 1 - (still_there + _PRIOR_VISITS * anyone) / (there + _PRIOR_VISITS)

    def count(self, case: Ints, visit: Ints, minute: Ints | int, cases: int) -> Floats:
        """Count each case's open visits, and how many of them are likely to end soon.

        The columns are the open visits, those expected to end within each of `_AHEAD_MINUTES`, and
        those more likely than not to end within the last of these.
        """
        lasted = (minute - self._began[visit]).clip(0, _LONGEST_MINUTES)
        chance = self._chance[self._kind[visit], lasted]
        weights = [np.ones(len(visit)), *chance.T, chance[:, -1] > 0.5]
        return np.column_stack([np.bincount(case, w, cases) for w in weights]).astype(float)
