"""The paper's Markov chain: one sparse matrix for each minute ahead, and nobody leaves offline.

Each model chooses its evidence. docs/forecasts.md explains the weights.
"""

from abc import abstractmethod
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
lazy from scipy.sparse import csr_array, vstack

from urmove.common.arrays import (
    Flags,
    Floats,
    Ints,
    factorize,
    pair_key,
    split_pair_key,
)
from urmove.common.clock import MINUTE_US, instant_us, local_time
from urmove.forecast.model import (
    LEAST_SCORED,
    MINUTES,
    Crowd,
    Model,
    SparseChances,
    Stated,
    of_people,
    without_slight,
)
from urmove.forecast.transitions import Transitions, observe
from urmove.privacy import Privacy, Users, joint_key
from urmove.store.snapshot import Snapshot

_RECENT_MINUTES = 24 * 60
_HALF_LIFE_MINUTES = 30
_OLD_MINUTE_WEIGHT = 0.05
_EARLIER_DAYS = 14
_AROUND_MINUTES = 20
_OTHER_KIND_OF_DAY_WEIGHT = 0.25
_MOST_DENSE_STATES = 1500  # With more, it is quicker to follow only the states that are reached.

# Transitions, and the weight of each of their minutes: one row for all matrices, or one for each.
Evidence = tuple[Transitions, Floats]


class Chain(Model):
    """A Markov chain estimated from `evidence`. Nobody moves from a state that has none."""

    def __init__(self, snapshot: Snapshot, by: str, at_us: int) -> None:
        super().__init__(snapshot, by, at_us)
        self._states = self.offline + 1
        self._seen, evidence = zip(*self.evidence(), strict=True)
        keys = [pair_key(seen.origin, seen.destination) for seen in self._seen]
        staying = pair_key(np.arange(self._states), np.arange(self._states))
        edge, pairs = factorize(np.concatenate([staying, *keys]))
        self._origin, self._destination = split_pair_key(pairs)
        self._edge = edge[self._states :]

        counts = np.zeros((MINUTES, len(pairs)))
        edges = np.split(self._edge, np.cumsum([len(key) for key in keys])[:-1])
        for seen, weights, edge in zip(self._seen, evidence, edges, strict=True):
            counts += [np.bincount(edge, seen.weigh(row), len(pairs)) for row in weights]
        leaving = np.array([np.bincount(self._origin, row, self._states) for row in counts])
        counts[:, : self._states] += leaving == 0
        chances = counts / np.where(leaving == 0, 1, leaving)[:, self._origin]
        order = np.lexsort([self._origin, self._destination])
        rows = np.searchsorted(self._destination[order], np.arange(self._states + 1))
        self._transposed = [csr_array((row[order], self._origin[order], rows)) for row in chances]

    @abstractmethod
    def evidence(self) -> list[Evidence]: ...

    def for_people(self, rows: Ints) -> Floats:
        person, places = factorize(self.connected.place[rows])
        return self._from(places)[person]

    def stated(self, rows: Ints) -> Stated:
        person, places = factorize(self.connected.place[rows])
        is_small = self._states <= _MOST_DENSE_STATES
        of_places = without_slight(self._from(places)) if is_small else self._sparse_from(places)
        chances = of_people(of_places, person)
        return Stated(chances, chances)

    def from_place(self, place: int) -> Floats:
        return np.asarray(self._from(np.array([place]))[0])

    def crowd(self) -> Crowd:
        now = np.bincount(self.connected.place, minlength=self._states).astype(float)
        return Crowd(self._spread(now)[:, :-1].round(9))

    def rests_on_enough(self, place: int, privacy: Privacy) -> Flags:
        """Mark the states reached by each minute through transitions that enough people made."""
        keys = self.state_keys
        edges = privacy.groups(
            self._edge, self._users, joint_key(keys[self._origin], keys[self._destination])
        )
        solid = edges.is_shown
        tail, head = self._origin[solid], self._destination[solid]
        reached = np.zeros(self._states, bool)
        reached[place] = privacy.everyone(Users.of(self.basis(place)[1])).is_shown[0]
        rows = np.empty((MINUTES, self._states), bool)
        for minute in range(MINUTES):
            reached[head[reached[tail]]] = True
            rows[minute] = reached
        return rows

    def basis(self, place: int) -> tuple[int, Ints]:
        minutes = sum((seen.after - seen.first)[seen.origin == place].sum() for seen in self._seen)
        return int(minutes), np.concatenate(
            [seen.user[seen.origin == place] for seen in self._seen]
        )

    def _from(self, places: Ints) -> Floats:
        starts = (np.arange(self._states)[:, None] == places).astype(float)
        return self._spread(starts).transpose(2, 0, 1)

    def _sparse_from(self, places: Ints) -> SparseChances:
        each = np.arange(len(places))
        chances = csr_array((np.ones(len(places)), (places, each)), (self._states, len(places)))
        minutes = []
        for matrix in self._transposed:
            chances = matrix @ chances
            # A state's chance is a sum over many ways there, so each way is followed further.
            chances.data[chances.data < LEAST_SCORED / 10] = 0
            chances.eliminate_zeros()
            minutes.append(chances.T.tocsr())
        by_minute: SparseChances = vstack(minutes, "csr")
        return by_minute[(each[:, None] + np.arange(MINUTES) * len(places)).ravel()]

    def _spread(self, start: Floats) -> Floats:
        """λ = δ·P₀·P₁·…, for each minute and each column of `start`."""
        rows = np.empty((MINUTES, *start.shape))
        for minute, matrix in enumerate(self._transposed):
            rows[minute] = start = matrix @ start
        return rows

    @cached_property
    def _users(self) -> Users:
        return Users.of(np.concatenate([seen.user for seen in self._seen]))


class Stay(Chain):
    def evidence(self) -> list[Evidence]:
        return [(observe(self.level, self.at_us, 0, self.at_us), np.zeros((1, 0)))]


class Markov(Chain):
    def evidence(self) -> list[Evidence]:
        """Weigh the last day, most of all its last minutes, and this time on earlier days."""
        age_minutes = np.arange(_RECENT_MINUTES)[::-1]
        fading = 0.5 ** (age_minutes / _HALF_LIFE_MINUTES) + _OLD_MINUTE_WEIGHT
        yesterday_us = self.at_us - _RECENT_MINUTES * MINUTE_US
        recent = observe(self.level, yesterday_us, _RECENT_MINUTES, self.at_us)
        evidence: list[Evidence] = [(recent, fading[np.newaxis])]

        minutes = np.arange(1 - _AROUND_MINUTES, MINUTES + _AROUND_MINUTES - 1)
        apart = np.abs(minutes - np.arange(MINUTES)[:, np.newaxis])
        nearness = np.maximum(1 - apart / _AROUND_MINUTES, 0)
        now = local_time(self.at_us, self.snapshot.zone)
        for days in range(1, _EARLIER_DAYS + 1):
            then = now - timedelta(days=days)  # on the wall clock
            weight = 1 if _is_weekend(then) == _is_weekend(now) else _OTHER_KIND_OF_DAY_WEIGHT
            from_us = instant_us(then, self.snapshot.zone) + int(minutes[0]) * MINUTE_US
            seen = observe(self.level, from_us, len(minutes), self.at_us)
            if len(seen.user):
                evidence.append((seen, weight * nearness))
        return evidence


class Hindsight(Chain):
    is_replay = True

    def evidence(self) -> list[Evidence]:
        seen = observe(self.level, self.at_us, MINUTES, self.snapshot.manifest.totals.last_us)
        return [(seen, np.eye(MINUTES))]


def _is_weekend(moment: datetime) -> bool:
    return moment.weekday() >= 5
