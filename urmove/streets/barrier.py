"""A closure on the streets: the edges that it shuts, and the way out from a door beside it."""

import numpy as np
import pyarrow as pa
import shapely

from urmove.common.arrays import Flags, Floats, Ints
from urmove.streets.junctions import JunctionGraph
from urmove.streets.routing import SNAP_WITHIN_M, Doors, Router

_POINT_RADIUS_M = 2.0  # Nobody can put a point exactly on a line.
_ROUNDING_M = 0.02  # OpenStreetMap keeps positions to about a centimetre.
_SECOND_DOOR_M = 25.0  # A street this much further than a place's own could as well be its own.
_CLEARANCE_M = 15.0  # A step to another street must not squeeze past the closure.
_DOORS_EVERY_M = 5.0
_HALF_STREET_M = 18.0  # from a centre line to its furthest sidewalk
_OVERHANG_M = 3.0
_CLICK_PULL_M = 6.0
_CLEAR_OF_JUNCTION_M = 12.0
_PARALLEL_COSINE = 0.85


class Barrier:
    """A shut edge takes no through traffic, but a door on it can be reached from its own side."""

    def __init__(self, router: Router, shape: shapely.Geometry) -> None:
        self.router = router
        parts = shapely.transform(_simple_parts(shape), lambda xy: xy * router.scale)
        radii_m = np.where(shapely.get_dimensions(parts) == 0, _POINT_RADIUS_M, _ROUNDING_M)
        self._area = shapely.union_all(shapely.buffer(parts, radii_m))
        shapely.prepare(self._area)
        # Only a polygon holds a place in. One that is on a point or a line just steps off it.
        self._polygons = shapely.union_all(parts[shapely.get_dimensions(parts) == 2])
        self.is_shut: Flags = shapely.intersects(self._area, router.lines_m)
        self.graph = JunctionGraph(router.ends, router.costs, ~self.is_shut)
        self.networks = self.graph.networks()
        self.is_mainland = self._find_mainland()

        # Each stretch of an edge that lies in the closure is a row: edge, start and end.
        shut = np.flatnonzero(self.is_shut)
        within = shapely.intersection(router.lines_m[shut], self._area)
        pieces, owners = shapely.get_parts(within, return_index=True)
        lines = router.lines_m[shut[owners]]
        # The middle and the length are used since the two ends of a loop are one point.
        middles = shapely.point_on_surface(pieces)
        is_line = shapely.get_dimensions(pieces) == 1
        middles[is_line] = shapely.line_interpolate_point(pieces[is_line], 0.5, normalized=True)
        middle = shapely.line_locate_point(lines, middles, normalized=True)
        half = shapely.length(pieces) / shapely.length(lines) / 2 + 1e-9
        self._stretches = shut[owners], middle - half, middle + half

    def blocks(self, edges: Ints, start: Floats, end: Floats) -> Flags:
        """Whether it lies between two positions along each edge, which run from 0 to 1."""
        blocked = np.zeros(len(edges), bool)
        rows = np.flatnonzero(self.is_shut[edges] & (edges >= 0))
        low, high = np.minimum(start, end)[rows, None], np.maximum(start, end)[rows, None]
        edge, first, last = self._stretches
        blocked[rows] = ((edges[rows, None] == edge) & (first <= high) & (last >= low)).any(axis=1)
        return blocked

    def exits(self, doors: Doors) -> Ints:
        """The end of its edge that each door can reach, 0 or 1: the nearer if both, -1 if none."""
        nearer = (doors.along > 0.5).astype(int)
        near_blocked, far_blocked = (
            self.blocks(doors.edge, doors.along, end.astype(float)) for end in (nearer, 1 - nearer)
        )
        ends = np.where(near_blocked, np.where(far_blocked, -1, 1 - nearer), nearer)
        return np.where(doors.edge < 0, -1, ends)

    def junctions(self, doors: Doors) -> Ints:
        """The junction at each door's exit, or -1."""
        exits = self.exits(doors)
        return np.where(exits < 0, -1, self.router.ends[doors.edge, exits])

    def reaches_mainland(self, doors: Doors) -> Flags:
        junctions = self.junctions(doors)
        return np.asarray((junctions >= 0) & self.is_mainland[junctions])

    def takes_doors(self, points: Floats, doors: Doors) -> Flags:
        """Whether it covers each place's door, or stands between the two, and leaves it out."""
        rows = np.flatnonzero(doors.edge >= 0)
        spots = shapely.points(points[rows] * self.router.scale)
        steps = shapely.shortest_line(spots, self.router.lines_m[doors.edge[rows]])
        taken = np.zeros(len(points), bool)
        is_met = shapely.intersects(self._area, steps) | shapely.intersects(self._area, spots)
        taken[rows] = is_met & ~shapely.intersects(self._polygons, spots)
        return taken & self.is_shut.any()

    def replace_doors(self, points: Floats, doors: Doors, rows: Ints) -> Doors:
        """Give these places the nearest door that is open, or none."""
        moved = Doors(*(column.copy() for column in doors))
        for row in rows:
            found = self._other_door(points[row], SNAP_WITHIN_M, to_mainland=False)
            moved.edge[row], moved.along[row], moved.gap_m[row] = found or (-1, 0, 0)
        return moved

    def second_doors(self, points: Floats, doors: Doors, rows: Ints) -> Doors:
        """Give these places a door to the mainland, where one is about as near as their own."""
        moved = Doors(*(column.copy() for column in doors))
        for row in rows:
            within_m = doors.gap_m[row] + _SECOND_DOOR_M
            if found := self._other_door(points[row], within_m, to_mainland=True):
                moved.edge[row], moved.along[row], moved.gap_m[row] = found
        return moved

    def _other_door(
        self, point: Floats, within_m: float, *, to_mainland: bool
    ) -> tuple[int, float, float] | None:
        router = self.router
        spot = shapely.Point(point * router.scale)
        edges = np.sort(router.joinable.query(spot, "dwithin", within_m))
        if to_mainland:
            edges = edges[self.is_mainland[router.ends[edges]].any(axis=1)]
        if not len(edges) or self._polygons.intersects(spot):
            return None
        obstacle = self._area
        if obstacle.intersects(spot):
            obstacle = obstacle.difference(spot.buffer(2.1 * _POINT_RADIUS_M))
        counts = (router.lengths_m[edges] // _DOORS_EVERY_M).astype(int) + 2
        nearest = shapely.line_locate_point(router.lines_m[edges], spot, normalized=True)
        along = np.concatenate([nearest, *(np.linspace(0, 1, count) for count in counts)])
        edges = np.append(edges, np.repeat(edges, counts))
        feet = shapely.line_interpolate_point(router.lines_m[edges], along, normalized=True)
        doors = Doors(edges, along, shapely.distance(spot, feet))
        is_open = self.reaches_mainland(doors) if to_mainland else self.exits(doors) >= 0
        rows = np.flatnonzero(is_open & (doors.gap_m <= within_m))
        room_m = min(_CLEARANCE_M, 0.9 * self._area.distance(spot)) if to_mainland else 0
        rows = rows[~shapely.dwithin(obstacle, shapely.shortest_line(spot, feet[rows]), room_m)]
        if not len(rows):
            return None
        best = rows[doors.gap_m[rows].argmin()]
        return int(edges[best]), float(along[best]), float(doors.gap_m[best])

    def _find_mainland(self) -> Flags:
        """Mark the junctions in the longest piece that is left of each network."""
        router, pieces = self.router, self.networks
        open_m = np.bincount(
            pieces[router.ends[:, 0]], router.lengths_m * ~self.is_shut, len(pieces)
        )
        whole = router.graph.networks()
        order = np.argsort(-open_m[pieces], kind="stable")
        _, firsts = np.unique(whole[order], return_index=True)
        return np.asarray(pieces == pieces[order[firsts]][whole])


def line_across(
    router: Router, names: pa.Array, point: Floats, within_m: float
) -> shapely.LineString | None:
    """It spans the sidewalks and a second carriageway too, or walkers would only step aside."""
    doors = router.doors(point[None], within_m, _CLICK_PULL_M)
    if (edge := int(doors.edge[0])) < 0:
        return None
    line = router.lines_m[edge]
    margin_m = min(_CLEAR_OF_JUNCTION_M, line.length / 2)
    at_m = float(np.clip(doors.along[0] * line.length, margin_m, line.length - margin_m))
    middle, heading = _position_and_heading(line, at_m)
    across = heading[::-1] * [-1, 1]
    widest = shapely.LineString(middle + np.outer([-_HALF_STREET_M, _HALF_STREET_M], across))
    offsets_m = [0.0]
    for other in router.joinable.query(widest, "intersects").tolist():
        beside = router.lines_m[other]
        crossing = shapely.get_coordinates(beside.intersection(widest))[0]
        _, its_heading = _position_and_heading(beside, beside.project(shapely.Point(crossing)))
        is_same_street = names[other].as_py() in (None, names[edge].as_py())
        if is_same_street and abs(its_heading @ heading) >= _PARALLEL_COSINE:
            offsets_m.append(float((crossing - middle) @ across))
    sides_m = [min(offsets_m) - _OVERHANG_M, max(offsets_m) + _OVERHANG_M]
    return shapely.LineString((middle + np.outer(sides_m, across)) / router.scale)


def _position_and_heading(line: shapely.LineString, at_m: float) -> tuple[Floats, Floats]:
    stops = shapely.line_interpolate_point(line, [max(at_m - 1, 0), at_m, at_m + 1])
    behind, here, ahead = shapely.get_coordinates(stops)
    return here, (ahead - behind) / max(np.hypot(*(ahead - behind)), 1e-9)


def _simple_parts(shape: shapely.Geometry) -> np.ndarray:
    parts: np.ndarray = shapely.get_parts(shape)
    while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        parts = shapely.get_parts(parts)
    return parts
