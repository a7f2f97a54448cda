"""LinUCB over services, where each leans on its category, and repeats are penalised."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Floats, Ints, sum_rows
from urmove.errors import UrmoveError
from urmove.recommend.linucb import ALL, Arms, LinUCB

# The value of the constant feature. As it is above 1, a service learns its overall worth sooner
# than its other weights.
INTERCEPT = 2


@dataclass(frozen=True)
class Settings:
    alpha: float = 0.3  # the weight of the exploration bonus
    ridge: float = 80  # how slowly a service leaves what its category has learnt
    penalty: float = 0.5  # times the share of a person's earlier lists that held a service

    def __post_init__(self) -> None:
        if not (
            0 <= self.alpha < math.inf
            and 0 < self.ridge < math.inf
            and 0 <= self.penalty < math.inf
        ):
            raise UrmoveError("The ridge must be above 0, and alpha and the penalty 0 or more.")


class Verdict(NamedTuple):
    """The parts of the score, each with an entry for every service judged."""

    expected: Floats
    bonus: Floats
    penalty: Floats

    @property
    def score(self) -> Floats:
        return np.asarray(self.expected + self.bonus - self.penalty)


class Learner:
    """LinUCB at three levels: each service, each category, and all services together.

    A service starts from its category's weights, a category from the overall ones, and those from
    `first_guess`.
    """

    def __init__(self, category: Ints, first_guess: Floats, settings: Settings) -> None:
        self.settings = settings
        self._first_guess = first_guess
        self._category = category
        self._groups = np.arange(len(category)), category, np.zeros_like(category)
        self._levels = [
            LinUCB(int(group.max(initial=0)) + 1, len(first_guess), ridge=settings.ridge)
            for group in self._groups
        ]
        self._services, self._categories, self._all = self._levels

    def judge(self, features: Floats, services: Arms = ALL, shown: Floats | float = 0) -> Verdict:
        """`shown` is, for each service, the share of this person's earlier lists that held it."""
        expected, doubt = self._services.judge(features, services, self._prior(services))
        penalty = np.broadcast_to(self.settings.penalty * shown, expected.shape)
        return Verdict(expected, self.settings.alpha * doubt, penalty)

    def weights(self, services: Arms) -> Floats:
        return self._services.weights(services, self._prior(services))

    def learn(self, service: int, features: Floats, reward: float) -> None:
        for level, group in zip(self._levels, self._groups, strict=True):
            level.learn(group[service], features, reward)

    def restore(self, services: Ints, gram: Floats, rewarded: Floats) -> None:
        """Restore what was learnt, from the XᵀX and Xᵀr of the services that have had feedback."""
        for level, group in zip(self._levels, self._groups, strict=True):
            arms, row = np.unique(group[services], return_inverse=True)
            level.restore(arms, sum_rows(gram, row, len(arms)), sum_rows(rewarded, row, len(arms)))

    def _prior(self, services: Arms) -> Floats:
        everyones = self._all.weights(prior=self._first_guess)
        return self._categories.weights(prior=everyones)[self._category[services]]
