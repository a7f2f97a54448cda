"""Flows between clusters on a report's map, as half-arrows that keep to the right."""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Floats, Ints
from urmove.mobility.clustered_flows import ClusteredFlows
from urmove.output.report.svg_map import Dot, SvgMap

_MOST_ARROWS = 50
_WIDEST = 11
_DISC_RADIUS = 6
_LANE_GAP = 0.7


class HalfArrow(NamedTuple):
    path: str
    opacity: float
    moves: int


def half_arrows(flows: ClusteredFlows, sheet: SvgMap) -> list[HalfArrow]:
    points = sheet.project(flows.lon_lat)
    return arrows_between(points, flows.origin, flows.destination, flows.moves, sheet)


def arrows_between(
    points: Floats, origin: Ints, destination: Ints, moves: Ints, sheet: SvgMap
) -> list[HalfArrow]:
    """The largest flows with an end on the sheet, smallest first, so that large ones lie on top."""
    is_held = np.array([sheet.holds(point) for point in points])
    lengths = np.hypot(*(points[origin] - points[destination]).T)
    is_seen = (is_held[origin] | is_held[destination]) & (lengths > 3 * _DISC_RADIUS)
    drawn = np.flatnonzero(is_seen)[:_MOST_ARROWS]
    arrows = []
    for flow in drawn[::-1]:
        share = moves[flow] / moves[drawn[0]]
        ends = points[origin[flow]], points[destination[flow]]
        opacity = round(min(0.15 + 0.7 * float(share), 1), 2)
        arrows.append(HalfArrow(_outline(*ends, 1 + _WIDEST * share), opacity, moves[flow]))
    return arrows


def cluster_dots(flows: ClusteredFlows, sheet: SvgMap) -> list[Dot]:
    """Those with moves, busiest first."""
    points = sheet.project(flows.lon_lat)
    return [
        Dot(points[group], _DISC_RADIUS, "#fff", flows.groups.names[group], is_named=True)
        for group in np.argsort(-flows.totals, kind="stable")
        if flows.totals[group] and sheet.holds(points[group])
    ]


def _outline(origin: Floats, destination: Floats, width: float) -> str:
    length = float(np.hypot(*(destination - origin)))
    along = (destination - origin) / length
    right = np.array([-along[1], along[0]])
    start, end = _DISC_RADIUS, length - _DISC_RADIUS - 1.5
    neck = end - min(7 + 1.5 * width, 0.55 * (end - start))
    corners = [(start, 0), (end, 0), (neck, 1.55 * width + 2.5), (neck, width), (start, width / 2)]
    points = [origin + ahead * along + (aside + _LANE_GAP) * right for ahead, aside in corners]
    return "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in points) + "Z"
