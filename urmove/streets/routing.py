"""The cheapest walks between many pairs of points at once."""

import numpy as np
import pyarrow as pa
import shapely
from scipy import sparse
from scipy.sparse import csgraph

from urmove.common.arrays import Flags, Floats, Ints
from urmove.common.geometry import Geometries, distance_m, metres_per_degree, to_metres
from urmove.streets.tags import MAIN_PENALTY

_SNAP_WITHIN_M = 150.0
_MAIN_STREET_PULL_M = 25.0  # a centre line wins over a sidewalk that is this much nearer
# A network is a fragment if it is shorter than both of these.
_FRAGMENT_M = 1000.0
_FRAGMENT_SHARE = 0.2  # of the largest one
# A longer detour than this means that the extract lacks a link, not that people went that way.
_DETOUR_FACTOR = 4.0
_DETOUR_SLACK_M = 800.0
# A search costs the square of its reach, and most walks are far shorter than the longest detour.
_SHARES_OF_LIMIT_TRIED = 0.35, 0.5, 1.0
_CELLS_AT_ONCE = 8_000_000  # origins × junctions, at 4 bytes each


class Router:
    def __init__(self, edges: pa.Table, geometries: Geometries) -> None:
        u, v = (edges[end].to_numpy().astype(np.int64) for end in "uv")
        lengths_m = edges["length_m"].to_numpy()
        penalties = edges["penalty"].to_numpy()
        self._ends = np.column_stack([u, v])
        self._size = int(self._ends.max()) + 1

        # Both directions of each edge; of parallel edges, only the cheapest.
        rows = np.arange(len(edges), dtype=np.int32)
        costs = np.tile(lengths_m.astype(float) * penalties, 2)
        by_cost = np.argsort(costs, kind="stable")
        keys = np.concatenate([u * self._size + v, v * self._size + u])
        self._keys, first = np.unique(keys[by_cost], return_index=True)
        self._signed_edges = np.concatenate([rows, ~rows])[by_cost[first]]
        self._costs = self._matrix(costs[by_cost[first]], *np.divmod(self._keys, self._size))

        lat = geometries[0].bounds[1]
        self._scale = metres_per_degree(lat)
        self._lines_m = to_metres(geometries, lat)
        open_air = ~edges["covered"].to_numpy()
        _, networks = csgraph.connected_components(
            self._matrix(lengths_m[open_air], u[open_air], v[open_air]), directed=False
        )
        network_m = np.bincount(networks[u], lengths_m * open_air)[networks[u]]
        usable = open_air & (network_m >= min(_FRAGMENT_M, _FRAGMENT_SHARE * network_m.max()))
        main = usable & (penalties <= np.float32(MAIN_PENALTY))
        self._any_street = shapely.STRtree(np.where(usable, self._lines_m, np.array(None)))
        self._main_street = shapely.STRtree(np.where(main, self._lines_m, np.array(None)))

    def find_paths(self, origins: Floats, destinations: Floats) -> pa.Array:
        starts, goals = self._snap(origins), self._snap(destinations)
        pairs = np.flatnonzero((starts >= 0) & (goals >= 0))
        pairs = pairs[np.argsort(starts[pairs], kind="stable")]
        sources, firsts, source_rows = np.unique(
            starts[pairs], return_index=True, return_inverse=True
        )
        limits = _DETOUR_FACTOR * distance_m(origins, destinations) + _DETOUR_SLACK_M
        pairs_of_source = np.split(pairs, firsts[1:])
        is_reached = np.zeros(len(origins), bool)

        paths = []
        batch = max(1, _CELLS_AT_ONCE // self._size)
        previous = np.empty((min(batch, len(sources)), self._size), np.int32)
        for first in range(0, len(sources), batch):
            for row, source in enumerate(sources[first : first + batch]):
                own = pairs_of_source[first + row]
                is_reached[own], previous[row] = self._search(source, goals[own], limits[own])
            part = slice(*np.searchsorted(source_rows, [first, first + batch]))
            rows, reached = source_rows[part] - first, is_reached[pairs[part]]
            paths.append(self._backtrack(previous, rows[reached], goals[pairs[part]][reached]))
        if not paths:
            return pa.nulls(len(origins), pa.list_(pa.int32()))

        connected = pairs[is_reached[pairs]]
        places = np.full(len(origins), -1)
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

    def _matrix(self, values: Floats, rows: Ints, columns: Ints) -> sparse.csr_array:
        cells = rows.astype(np.int32), columns.astype(np.int32)
        return sparse.csr_array((values, cells), shape=(self._size, self._size))

    def _snap(self, points: Floats) -> Ints:
        """The junction at which each point joins the streets, or -1."""
        junctions = np.full(len(points), -1)
        known = np.isfinite(points).all(axis=1)
        # Points are held as complex numbers, since finding unique rows is many times slower.
        places, back = np.unique(points[known] * self._scale @ [1, 1j], return_inverse=True)
        spots = shapely.points(places.real, places.imag)

        edges = np.full(len(spots), -1)
        gaps_m = np.full(len(spots), np.inf)
        for tree, pull_m in (self._any_street, 0.0), (self._main_street, _MAIN_STREET_PULL_M):
            (spot, edge), gap_m = tree.query_nearest(
                spots, max_distance=_SNAP_WITHIN_M, return_distance=True, all_matches=False
            )
            better = gap_m - pull_m < gaps_m[spot]
            edges[spot[better]], gaps_m[spot[better]] = edge[better], gap_m[better]
        along = shapely.line_locate_point(self._lines_m[edges], spots, normalized=True)
        junctions[known] = np.where(edges < 0, -1, self._ends[edges, (along > 0.5).astype(int)])[
            back
        ]
        return junctions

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
