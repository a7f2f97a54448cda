"""What a predictor is, and a way to feed one from a phone."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Protocol, TypeAlias

from urmove.cells.log import NO_SERVICE, cell_id

HISTORY_CELLS = 12

Prediction: TypeAlias = dict[str, float]  # base -> probability; empty for no prediction


class Predictor(Protocol):
    """The slides' three phases. Times are on the phone's clock."""

    def leave(self, base: str, time: datetime) -> None:
        """Start a trip, and forget any that did not arrive."""

    def enter(self, cell: str, time: datetime) -> Mapping[str, float]:
        """Predict the next base from a cell on the way."""

    def arrive(self, base: str, time: datetime) -> None:
        """Learn from the trip, which may have had no cell."""

    def memory(self) -> int:
        """How many ids and numbers it has stored."""


class Tracker:
    """Runs a predictor on one cell change at a time. Entering one of `bases` is arriving."""

    def __init__(self, predictor: Predictor, bases: Iterable[object]) -> None:
        self._predictor, self._bases = predictor, set(map(cell_id, bases)) - {NO_SERVICE}
        self._cell = NO_SERVICE
        self._on_trip = False
        self._prediction: Prediction = {}

    def step(self, cell: object, time: datetime) -> Prediction:
        """The next base, likeliest first; empty at a base, or if the trip's origin is unknown."""
        if (cell := cell_id(cell)) == self._cell:
            return self._prediction
        if self._cell in self._bases:
            self._predictor.leave(self._cell, time)
            self._on_trip = True
        self._cell, self._prediction = cell, {}
        if self._on_trip and cell in self._bases:
            self._predictor.arrive(cell, time)
        elif self._on_trip and cell != NO_SERVICE:
            self._prediction = ranked(self._predictor.enter(cell, time))
        self._on_trip &= cell != NO_SERVICE
        return self._prediction


def ranked(weights: Mapping[str, float]) -> Prediction:
    """Largest first. Ties go to the smallest id as text."""
    return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0])))


def shares(weights: Mapping[str, float]) -> Prediction:
    total = sum(weights.values())
    return {base: weight / total for base, weight in weights.items()}
