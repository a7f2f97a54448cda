"""What one person has been shown, for the penalty on repeats."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from urmove.common.arrays import Floats, Ints

# Each person starts as if they had had this many empty lists, so that a first repeat costs a fifth
# of the whole penalty.
_IMAGINED_LISTS = 4


class Shown:
    """How many lists of services a person has been given, and how many held each service."""

    def __init__(self) -> None:
        self._lists = _IMAGINED_LISTS
        self._times: Counter[int] = Counter()

    def add(self, services: Iterable[int]) -> None:
        self._lists += 1
        self._times.update(services)

    def shares(self, services: Ints) -> Floats:
        """For each of these services, the share of the person's lists that held it."""
        return np.array([self._times.get(code, 0) for code in services.tolist()]) / self._lists
