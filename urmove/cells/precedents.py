"""Past trips from every origin, both ways, as the default model remembers them."""

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from urmove.cells.composite import once
from urmove.common.arrays import Floats

# Each time a trip is counted in a context, its older counts shrink to this share.
_KEPT_PER_TRIP = 0.95
_FORGOTTEN_COUNT = 0.001
_PASSAGES_PER_CELL = 16


class Tally:
    """For each context, the bases that followed it, with later trips counting more."""

    def __init__(self) -> None:
        self._counts: dict[Hashable, dict[str, float]] = {}

    def add(self, context: Hashable, base: str) -> None:
        old = self._counts.get(context, {})
        counts = {b: count * _KEPT_PER_TRIP for b, count in old.items() if count > _FORGOTTEN_COUNT}
        counts[base] = counts.get(base, 0) + 1
        self._counts[context] = counts

    def table(self, contexts: Sequence[Hashable], column_of: Mapping[str, int]) -> Floats:
        counts = np.zeros((len(contexts), len(column_of)), np.float32)
        for row, context in enumerate(contexts):
            for base, count in self._counts.get(context, {}).items():
                if base in column_of:
                    counts[row, column_of[base]] = count
        return counts

    def memory(self) -> int:
        keys = sum(len(key) if isinstance(key, tuple) else 1 for key in self._counts)
        return keys + 2 * sum(map(len, self._counts.values()))


class Passages:
    """The last few trips through each cell."""

    def __init__(self) -> None:
        self._through: dict[str, deque[tuple[str, dict[str, int]]]] = defaultdict(deque)

    def add(self, cells: Sequence[str], base: str) -> None:
        order = {cell: index for index, cell in enumerate(once(cells))}
        for cell in order:
            self._through[cell].append((base, order))
            if len(self._through[cell]) > _PASSAGES_PER_CELL:
                self._through[cell].popleft()

    def table(self, cell: str, history: Sequence[str], column_of: Mapping[str, int]) -> Floats:
        """Compare the history with earlier trips through `cell`, in two rows by base.

        The first row is the share of the history that the base's closest trip had passed by that
        cell. The second is the base's share of the trips' votes, in which closer trips count more.
        """
        closest = [0.0] * len(column_of)
        votes = [0.0] * len(column_of)
        for base, order in self._through.get(cell, ()):
            column = column_of.get(base)
            if column is not None:
                here = order[cell]
                similarity = sum([order.get(c, here + 1) <= here for c in history])
                similarity_share = similarity / (len(history) + 1)
                closest[column] = max(closest[column], similarity_share)
                votes[column] += similarity_share**3
        table = np.array([closest, votes], np.float32)
        table[1] /= sum(votes) + 0.1
        return table

    def memory(self) -> int:
        trips = {id(order): len(order) for kept in self._through.values() for _, order in kept}
        return sum(1 + len(kept) for kept in self._through.values()) + sum(trips.values())
