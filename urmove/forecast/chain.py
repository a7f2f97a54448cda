"""A Markov chain with one sparse matrix for each minute ahead."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from urmove.arrays import Flags, Floats, Ints, count_people, number
from urmove.forecast.transitions import Transitions
from urmove.privacy import Privacy
from urmove.store.snapshot import pair_key, split_pair_key

MINUTES = 15

# Transitions, and the weight of each of their minutes: one row for all matrices, or one for each.
Evidence = tuple[Transitions, Floats]


class Chain:
    """The states are the places and, last, offline. From a state with no evidence nobody moves."""

    def __init__(self, states: int, evidence: Sequence[Evidence]) -> None:
        self._states = states
        none = [np.zeros(0, np.int64)]
        keys = [pair_key(seen.origin, seen.destination) for seen, _ in evidence]
        self._edge, pairs = number(np.concatenate(keys or none))
        self._origin, self._destination = split_pair_key(pairs)
        self._users = [seen.user for seen, _ in evidence] or none

        counts = np.zeros((MINUTES, len(pairs)))
        edges = np.split(self._edge, np.cumsum([len(key) for key in keys], dtype=int))
        for (seen, weights), edge in zip(evidence, edges, strict=False):
            counts += [np.bincount(edge, seen.weigh(row), len(pairs)) for row in weights]
        leaving = np.array([np.bincount(self._origin, row, states) for row in counts])
        self._unseen = leaving == 0
        self._chance = counts / np.where(self._unseen, 1, leaving)[:, self._origin]

    def spread(self, start: Floats) -> Floats:
        """λ = δ·P₀·P₁·…, a row for each minute."""
        rows = np.empty((MINUTES, self._states))
        for minute, (chance, unseen) in enumerate(zip(self._chance, self._unseen, strict=True)):
            moved = np.bincount(self._destination, start[self._origin] * chance, self._states)
            rows[minute] = start = moved + start * unseen
        return rows

    def rests_on_enough(self, origin: int, privacy: Privacy) -> Flags:
        """For each minute, the states reached by transitions that enough people each made."""
        edge_people, place_people = self._people
        solid = ~privacy.too_few(edge_people)
        tail, head = self._origin[solid], self._destination[solid]
        reached = np.zeros(self._states, bool)
        reached[origin] = not privacy.too_few(place_people)[origin]
        rows = np.empty((MINUTES, self._states), bool)
        for minute in range(MINUTES):
            reached[head[reached[tail]]] = True
            rows[minute] = reached
        return rows

    @cached_property
    def _people(self) -> tuple[Ints, Ints]:
        user, _ = number(np.concatenate(self._users))
        return (
            count_people(self._edge, user, len(self._origin)),
            count_people(self._origin[self._edge], user, self._states),
        )
