"""Where points join the streets, and the cheapest walks between many pairs of them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import shapely

from urmove.common.arrays import Floats, Ints
from urmove.common.geometry import Geometries, distance_m, metres_per_degree, to_metres
from urmove.streets.junctions import JunctionGraph
from urmove.streets.tags import MAIN_PENALTY

SNAP_WITHIN_M = 150.0
_MAIN_STREET_PULL_M = 25.0  # a centre line wins over a sidewalk that is this much nearer
# A network is a fragment if it is shorter than both of these.
_FRAGMENT_M = 1000.0
_FRAGMENT_SHARE = 0.2  # of the largest one
# A longer detour than this means that the extract lacks a link, not that people went that way.
_DETOUR_FACTOR = 4.0
_DETOUR_SLACK_M = 800.0


class Doors(NamedTuple):
    """Where each of some points joins the streets."""

    edge: Ints  # -1 if no street is near
    along: Floats  # from 0 at the edge's `u` to 1 at its `v`
    gap_m: Floats  # from the point to the edge


class Router:
    """Its geometry is in metres on a plane: longitude and latitude, times `scale`."""

    def __init__(self, edges: pa.Table, geometries: Geometries) -> None:
        self.ends = np.column_stack([edges[end].to_numpy().astype(np.int64) for end in "uv"])
        self.lengths_m = edges["length_m"].to_numpy().astype(float)
        penalties = edges["penalty"].to_numpy()
        self.costs = self.lengths_m * penalties
        self.graph = JunctionGraph(self.ends, self.costs, np.ones(len(edges), bool))

        lat = geometries[0].bounds[1]
        self.scale = metres_per_degree(lat)
        self.lines_m = to_metres(geometries, lat)
        open_air = ~edges["covered"].to_numpy()
        networks = JunctionGraph(self.ends, self.costs, open_air).networks()[self.ends[:, 0]]
        network_m = np.bincount(networks, self.lengths_m * open_air)[networks]
        usable = open_air & (network_m >= min(_FRAGMENT_M, _FRAGMENT_SHARE * network_m.max()))
        main = usable & (penalties <= np.float32(MAIN_PENALTY))
        self.joinable = shapely.STRtree(np.where(usable, self.lines_m, np.array(None)))
        self._main_street = shapely.STRtree(np.where(main, self.lines_m, np.array(None)))

    def find_paths(self, origins: Floats, destinations: Floats) -> pa.Array:
        starts, goals = (self.nearer_ends(self.doors(end)) for end in (origins, destinations))
        return self.graph.find_paths(starts, goals, likely_cost(origins, destinations))

    def nearer_ends(self, doors: Doors) -> Ints:
        """The junction that stands for each door, or -1."""
        return np.where(doors.edge < 0, -1, self.ends[doors.edge, (doors.along > 0.5).astype(int)])

    def doors(
        self, points: Floats, within_m: float = SNAP_WITHIN_M, pull_m: float = _MAIN_STREET_PULL_M
    ) -> Doors:
        known = np.isfinite(points).all(axis=1)
        # Points are held as complex numbers, since finding unique rows is many times slower.
        places, back = np.unique(points[known] * self.scale @ [1, 1j], return_inverse=True)
        spots = shapely.points(places.real, places.imag)

        edges = np.full(len(spots), -1)
        gaps_m = np.full(len(spots), np.inf)
        for tree, head_start_m in (self.joinable, 0.0), (self._main_street, pull_m):
            (spot, edge), gap_m = tree.query_nearest(
                spots, max_distance=within_m, return_distance=True, all_matches=False
            )
            better = gap_m - head_start_m < gaps_m[spot]
            edges[spot[better]], gaps_m[spot[better]] = edge[better], gap_m[better]
        along = shapely.line_locate_point(self.lines_m[edges], spots, normalized=True)
        doors = Doors(np.full(len(points), -1), np.zeros(len(points)), np.zeros(len(points)))
        for column, values in zip(doors, (edges, along, gaps_m), strict=True):
            column[known] = values[back]
        return doors


def likely_cost(origins: Floats, destinations: Floats) -> Floats:
    """The most that a walk costs when no street is missing or shut."""
    return _DETOUR_FACTOR * distance_m(origins, destinations) + _DETOUR_SLACK_M
