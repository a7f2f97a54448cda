"""Ways of choosing a service, and the two measures that they are compared by."""

from collections import defaultdict
from typing import Protocol

import numpy as np

from urmove.common.arrays import Floats, Ints
from urmove.recommend.learner import Learner
from urmove.recommend.repeats import Shown


class Policy(Protocol):
    def choose(self, services: Ints, features: Floats, person: int) -> int:
        """Pick a service, as a position in `services`. `features` is one row, or one for each."""

    def learn(self, service: int, features: Floats, reward: float) -> None: ...


class Random:
    def __init__(self, random: np.random.Generator) -> None:
        self._random = random

    def choose(self, services: Ints, features: Floats, person: int) -> int:
        return int(self._random.integers(len(services)))

    def learn(self, service: int, features: Floats, reward: float) -> None:
        pass


class MostPopular:
    """Picks the service accepted most often so far, and breaks ties at random."""

    def __init__(self, services: int, random: np.random.Generator) -> None:
        self._accepted = np.zeros(services)
        self._random = random

    def choose(self, services: Ints, features: Floats, person: int) -> int:
        accepted = self._accepted[services]
        return int(self._random.choice(np.flatnonzero(accepted == accepted.max())))

    def learn(self, service: int, features: Floats, reward: float) -> None:
        self._accepted[service] += reward


class Bandit:
    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self._shown: dict[int, Shown] = defaultdict(Shown)

    def choose(self, services: Ints, features: Floats, person: int) -> int:
        shown = self._shown[person]
        best = int(self.learner.judge(features, services, shown.shares(services)).score.argmax())
        shown.add([int(services[best])])
        return best

    def learn(self, service: int, features: Floats, reward: float) -> None:
        self.learner.learn(service, features, reward)


def diversity(picks: Ints, services: int) -> float:
    """Give Gutowski's diversity, 1 − CV/√K of the K services' pick counts. Even use gives 1."""
    counts = np.bincount(picks, minlength=services)
    return float(1 - counts.std() / counts.mean() / np.sqrt(services))
