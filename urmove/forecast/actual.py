"""What really happened after a moment, given as a model so that forecasts can be set against it."""

from functools import cached_property

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints, expand, factorize
from urmove.common.clock import MINUTE_US, SECOND_US
from urmove.forecast.model import MINUTES, Crowd, Model, count_by_minute, groups_by_minute
from urmove.forecast.transitions import minutes_held
from urmove.privacy import Privacy


class Actual(Model):
    """The observed outcome. `from_place` follows all who connected there in the next 15 minutes."""

    is_replay = True

    def states_of(self, pseudonyms: Ints) -> Ints:
        """Give the state that each of these users was in, by person and minute."""
        users, states, _ = self._grid
        never_there = np.full((1, states.shape[1]), self.offline)
        return np.vstack([states, never_there])[
            pd.Index(users).get_indexer(pseudonyms), 1 : MINUTES + 1
        ]

    def for_people(self, rows: Ints) -> Floats:
        return np.asarray(
            self.states_of(self.connected.user[rows])[..., None] == np.arange(self.offline + 1),
            float,
        )

    def from_place(self, place: int) -> Floats:
        _, ahead = self._arrivals(place)
        return count_by_minute(ahead, self.offline + 1) / (len(ahead) or np.nan)

    def rests_on_enough(self, place: int, privacy: Privacy) -> Flags:
        # These are real counts with a known total, so the pool itself must not be a few people.
        groups = groups_by_minute(*self._arrivals(place), self.state_keys, privacy)
        shape = MINUTES, self.offline + 1
        return groups.has_row.reshape(shape) & ~privacy.pooled(groups, shape)

    def basis(self, place: int) -> tuple[int, Ints]:
        user, _ = self._arrivals(place)
        return len(user), user

    def crowd(self) -> Crowd:
        return Crowd(count_by_minute(self._grid[1][:, 1 : MINUTES + 1], self.offline + 1)[:, :-1])

    def minutes_known(self, place: int | None = None) -> int:
        """Count the minutes before the log ends. After that, everyone only seems to have left."""
        visits = self.level.visits(self.at_us, self.at_us + 2 * MINUTES * MINUTE_US + 1)
        stated_ends_us = visits.end_us - visits.assumed_s.astype(np.int64) * SECOND_US
        last_known_us = int((stated_ends_us - 1).max(initial=self.snapshot.newest_us))
        minutes = (last_known_us - self.at_us) // MINUTE_US
        if place is not None:  # The last to arrive are followed furthest.
            _, states, is_fresh = self._grid
            _, arrived = np.nonzero((is_fresh & (states == place))[:, :MINUTES])
            minutes -= int(arrived.max(initial=0))
        return min(max(minutes, 0), MINUTES)

    def _arrivals(self, place: int) -> tuple[Ints, Ints]:
        users, states, is_fresh = self._grid
        user, minute = np.nonzero((is_fresh & (states == place))[:, :MINUTES])
        return users[user], states[user[:, None], minute[:, None] + np.arange(1, MINUTES + 1)]

    @cached_property
    def _grid(self) -> tuple[Ints, Ints, Flags]:
        """Give the users, and two arrays by user and minute from 0.

        One holds the user's state, and the other says whether their visit has just begun.
        """
        minutes = 2 * MINUTES
        visits = self.level.visits(self.at_us, self.at_us + minutes * MINUTE_US + 1)
        user, users = factorize(visits.user)
        began, first, last = minutes_held(visits.start_us, visits.end_us, self.at_us, minutes)
        visit, minute = expand(first, np.maximum(last - first + 1, 0))
        states = np.full((len(users), minutes + 1), self.offline)
        is_fresh = np.zeros(states.shape, bool)
        states[user[visit], minute] = visits.place[visit]
        is_fresh[user[visit], minute] = minute == began[visit]
        return users, states, is_fresh
