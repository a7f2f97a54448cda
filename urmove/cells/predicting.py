"""What a predictor is, and a way to feed one from a phone."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Protocol

from urmove.cells.log import NO_SERVICE, cell_id

HISTORY_CELLS = 12

type Prediction = dict[str, float]  # base -> probability; empty for no prediction


class Predictor(Protocol):
    """The methods that a predictor needs: the three phases of Laasonen (2005), and `memory`.

    Pass a class of your own to `Replay` in `models`. Times are on the phone's clock.

    Example:
        >>> class AlwaysHome:
        ...     def leave(self, base, time): ...
        ...     def enter(self, cell, time):
        ...         return {"1": 1.0}
        ...     def arrive(self, base, time): ...
        ...     def memory(self):
        ...         return 1
        >>> log = urmove.cells.read_log("cells.csv", bases=["1", "4"])
        >>> urmove.cells.Replay(log, models={"home": AlwaysHome}).evaluate(["home"])
    """

    def leave(self, base: str, time: datetime) -> None:
        """Start a trip from `base`, and forget any earlier trip that did not arrive."""

    def enter(self, cell: str, time: datetime) -> Mapping[str, float]:
        """Predict the next base from a cell on the way, as {base: probability}."""

    def arrive(self, base: str, time: datetime) -> None:
        """End the trip at `base` and learn from it. The trip may have had no cell."""

    def memory(self) -> int:
        """Count the ids and numbers that it has stored."""


class Tracker:
    """Runs a predictor on one cell change at a time, as a phone would.

    Args:
        predictor: A `Predictor`, such as one from `predictor`.
        bases: The cells that are bases. Entering one of them is arriving.

    Example:
        >>> tracker = urmove.cells.Tracker(urmove.cells.predictor(), bases=["1", "4"])
    """

    def __init__(self, predictor: Predictor, bases: Iterable[object]) -> None:
        self._predictor = predictor
        self._bases = set(map(cell_id, bases)) - {NO_SERVICE}
        self._cell = NO_SERVICE
        self._on_trip = False
        self._prediction: Prediction = {}

    def step(self, cell: object, time: datetime) -> Prediction:
        """Take in one cell change, and predict the next base.

        Args:
            cell: The id of the cell that the phone is now in.
            time: When it entered that cell.

        Returns:
            {base: probability}, likeliest first. It is empty at a base, and if the trip's origin is
            unknown.

        Example:
            >>> from datetime import datetime
            >>> tracker.step("17", datetime(2015, 10, 3, 16, 0))
        """
        cell = cell_id(cell)
        if cell == self._cell:
            return self._prediction
        if self._cell in self._bases:
            self._predictor.leave(self._cell, time)
            self._on_trip = True
        self._cell = cell
        self._prediction = {}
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
