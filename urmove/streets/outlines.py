"""Surfaces from outlines, which a clipped extract leaves open at its edge."""

import functools

import numpy as np
import shapely

from urmove.common.arrays import Floats
from urmove.common.geometry import Box, distance_m

# An outline that stops this near the edge of the extract was cut by it.
_CUT_WITHIN_M = 250.0


def fill_outline(pieces: list[Floats], box: Box | None) -> shapely.Geometry:
    """The surface inside the pieces of an area's outer and inner rings."""
    if len(pieces) > 1:
        merged = shapely.line_merge(shapely.MultiLineString(pieces))
        pieces = [shapely.get_coordinates(line) for line in shapely.get_parts(merged)]
    rings = [_close(piece, box) for piece in pieces]
    surfaces = [_valid(shapely.polygons(ring)) for ring in rings if len(ring) >= 3]
    # Even-odd filling needs neither the order nor the roles of the pieces.
    return functools.reduce(shapely.symmetric_difference, surfaces or [shapely.Polygon()])


def find_sea(coastlines: list[shapely.LineString], box: Box) -> list[shapely.Polygon]:
    """The parts of the box to the right of the coastlines, where OpenStreetMap puts water."""
    merged = shapely.line_merge(shapely.MultiLineString(coastlines), directed=True)
    coasts = [shapely.get_coordinates(line) for line in shapely.get_parts(merged)]
    if not coasts:
        return []
    cuts = [shapely.LineString(_reach_edge(coast, box)) for coast in coasts]
    borders = shapely.union_all([shapely.box(*box).exterior, *cuts])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(borders)))

    middles = np.concatenate([(coast[1:] + coast[:-1]) / 2 for coast in coasts])
    nudge = np.concatenate([np.diff(coast, axis=0) for coast in coasts])[:, ::-1] * [1e-4, -1e-4]
    wet, dry = (
        np.bincount(shapely.STRtree(side).query(faces, "contains")[0], minlength=len(faces))
        for side in (shapely.points(middles + nudge), shapely.points(middles - nudge))
    )
    # A broken coastline has the same face on both its sides. That face is left dry, since a missing
    # sea is better than a flooded city.
    return list(faces[wet > 4 * dry])


def _valid(polygon: shapely.Polygon) -> shapely.Geometry:
    if polygon.is_valid:
        return polygon
    return shapely.make_valid(polygon, method="structure", keep_collapsed=False)


def _is_closed(line: Floats) -> bool:
    return bool((line[0] == line[-1]).all())


def _close(piece: Floats, box: Box | None) -> Floats:
    """Join the ends of a cut piece the shorter way round the edge of the box."""
    if box is None or _is_closed(piece):
        return piece
    reaching = _reach_edge(piece, box)
    if len(reaching) < len(piece) + 2:
        return piece
    edge = shapely.box(*box).exterior
    corners = shapely.get_coordinates(edge)[:4]
    stops = shapely.line_locate_point(edge, shapely.points([*reaching[[-1, 0]], *corners]))
    ahead = (stops[1:] - stops[0]) % edge.length
    if ahead[0] > edge.length / 2:
        ahead = edge.length - ahead
    passed = [corners[i] for i in np.argsort(ahead[1:]) if ahead[1 + i] < ahead[0]]
    return np.vstack([reaching, *passed])


def _reach_edge(line: Floats, box: Box) -> Floats:
    """Extend each end that was cut straight to the nearest side of the box."""
    if _is_closed(line):
        return line
    return np.vstack([*_on_edge(line[0], box), line, *_on_edge(line[-1], box)])


def _on_edge(point: Floats, box: Box) -> list[Floats]:
    west, south, east, north = box
    lon, lat = np.clip(point, (west, south), (east, north))
    sides = np.array([(west, lat), (lon, south), (east, lat), (lon, north)])
    gaps_m = distance_m(sides, point)
    return [sides[gaps_m.argmin()]] if gaps_m.min() <= _CUT_WITHIN_M else []
