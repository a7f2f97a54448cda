"""The cheapest walks between many pairs of junctions at once."""

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse import csgraph

from urmove.common.arrays import Flags, Floats, Ints

# A search costs the square of its reach, and most walks are far shorter than the longest detour.
_SHARES_OF_LIMIT_TRIED = 0.35, 0.5, 1.0
_CELLS_AT_ONCE = 8_000_000  # origins × junctions, at 4 bytes each


class JunctionGraph:
    """The junctions, joined by the edges that are open."""

    def __init__(self, ends: Ints, costs: Floats, is_open: Flags) -> None:
        self._size = int(ends.max()) + 1
        rows = np.flatnonzero(is_open).astype(np.int32)
        u, v = ends[rows].T
        # Each edge goes both ways, and of parallel edges only the cheapest is kept.
        costs = np.tile(costs[rows], 2)
        by_cost = np.argsort(costs, kind="stable")
        keys = np.concatenate([u * self._size + v, v * self._size + u])
        self._keys, first = np.unique(keys[by_cost], return_index=True)
        self._signed_edges = np.concatenate([rows, ~rows])[by_cost[first]]
        cells = tuple(end.astype(np.int32) for end in np.divmod(self._keys, self._size))
        self._costs = sparse.csr_array((costs[by_cost[first]], cells), (self._size, self._size))

    def networks(self) -> Ints:
        """A number for each junction, which it shares with all those that it can reach."""
        numbers: Ints = csgraph.connected_components(self._costs, directed=False)[1]
        return numbers

    def find_paths(self, starts: Ints, goals: Ints, limits: Floats) -> pa.Array:
        """Lists of signed edges; null where an end is -1, or no walk is within its limit."""
        pairs = np.flatnonzero((starts >= 0) & (goals >= 0))
        pairs = pairs[np.argsort(starts[pairs], kind="stable")]
        sources, firsts, source_rows = np.unique(
            starts[pairs], return_index=True, return_inverse=True
        )
        pairs_of_source = np.split(pairs, firsts[1:])
        is_reached = np.zeros(len(starts), bool)

        paths = []
        batch = max(1, _CELLS_AT_ONCE // self._size)
        previous = np.empty((min(batch, len(sources)), self._size), np.int32)
        for first in range(0, len(sources), batch):
            for row, source in enumerate(sources[first : first + batch]):
                own = pairs_of_source[first + row]
                is_reached[own], previous[row] = self._search(int(source), goals[own], limits[own])
            part = slice(*np.searchsorted(source_rows, [first, first + batch]))
            rows, reached = source_rows[part] - first, is_reached[pairs[part]]
            paths.append(self._backtrack(previous, rows[reached], goals[pairs[part]][reached]))
        if not paths:
            return pa.nulls(len(starts), pa.list_(pa.int32()))

        connected = pairs[is_reached[pairs]]
        places = np.full(len(starts), -1)
        places[connected] = np.arange(len(connected))
        return pa.concat_arrays(paths).take(pa.array(places, mask=places < 0))

    def _search(self, source: int, goals: Ints, limits: Floats) -> tuple[Flags, Ints]:
        """Which goals are within their limits, and the junction before each on the way there."""
        for share in _SHARES_OF_LIMIT_TRIED:
            reach = share * limits.max()
            costs, previous = csgraph.dijkstra(
                self._costs, indices=source, return_predecessors=True, limit=reach
            )
            if (np.minimum(costs[goals], limits) <= reach).all():
                break
        return costs[goals] <= limits, previous

    def _backtrack(self, previous: Ints, rows: Ints, nodes: Ints) -> pa.Array:
        """Walk every path back from its goal, all of them a step at a time."""
        lengths = np.zeros(len(nodes), dtype=np.int32)
        walking = np.arange(len(nodes))
        steps = []
        while len(walking):
            before = previous[rows[walking], nodes].astype(np.int64)
            going = before >= 0
            walking, before, nodes = walking[going], before[going], nodes[going]
            edges = self._signed_edges[np.searchsorted(self._keys, before * self._size + nodes)]
            steps.append((walking, edges))
            lengths[walking] += 1
            nodes = before

        offsets = np.append(0, np.cumsum(lengths))
        values = np.empty(offsets[-1], dtype=np.int32)
        for from_end, (walking, edges) in enumerate(steps, start=1):
            values[offsets[walking + 1] - from_end] = edges
        return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), values)
