"""The baseline: the bases reached after the same last few cells (slide 9)."""

from collections import Counter, defaultdict
from datetime import datetime

from urmove.cells.predicting import Prediction, shares


class Fragments:
    """Predicts from the longest known run of the last `window_cells` cells, or else the origin."""

    def __init__(self, window_cells: int) -> None:
        self._window_cells = window_cells
        self._after: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._from: dict[str, Counter[str]] = defaultdict(Counter)
        self._trip: list[str] = []

    def leave(self, base: str, time: datetime) -> None:
        self._trip = [base]

    def enter(self, cell: str, time: datetime) -> Prediction:
        self._trip.append(cell)
        for fragment in self._fragments(len(self._trip)):
            if fragment in self._after:
                return shares(self._after[fragment])
        return shares(self._from.get(self._trip[0], {}))

    def arrive(self, base: str, time: datetime) -> None:
        self._from[self._trip[0]][base] += 1
        ends = range(2, len(self._trip) + 1)
        for fragment in {fragment for end in ends for fragment in self._fragments(end)}:
            self._after[fragment][base] += 1

    def memory(self) -> int:
        fragments = sum(len(cells) + 2 * len(bases) for cells, bases in self._after.items())
        return fragments + sum(1 + 2 * len(bases) for bases in self._from.values())

    def _fragments(self, end: int) -> list[tuple[str, ...]]:
        starts = range(max(end - self._window_cells, 0), end)
        return [tuple(self._trip[start:end]) for start in starts]
