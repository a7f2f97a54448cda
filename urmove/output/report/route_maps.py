"""The top routes on a report's maps: the main one, and one more for routes at another site."""

from itertools import cycle, repeat
from typing import Any

import numpy as np
import pandas as pd
import shapely

from urmove.common.arrays import Flags
from urmove.common.geometry import Geometries, grow
from urmove.mobility.clustered_flows import ClusteredFlows
from urmove.output import phrases
from urmove.output.colours import GREY, ROUTE_COLOURS
from urmove.output.report.flow_arrows import cluster_dots, half_arrows
from urmove.output.report.svg_map import Dot, Stroke, SvgMap
from urmove.store.places import Places
from urmove.streets import Streets

_BADGE_RADIUS = 9
_SAME_SITE_M = 1000
_LETTER_WIDTH = 6.2
_NAME_HEIGHT = 14
_NAME_DROP = 17  # from its dot to the middle of a name
_NAME_LETTERS = 26
_MOST_NAMES = 14


class RouteMaps:
    def __init__(
        self,
        places: Places,
        routes: pd.Series,
        lines: Geometries,
        load: pd.DataFrame | ClusteredFlows,
    ) -> None:
        """`load` lies under the routes: the moves on each street, or those between clusters."""
        self._places = places
        self._lines = lines
        self._load = load
        self._stops = [places.labels.get_indexer(route) for route in routes]
        self.colours = [colour for colour, _ in zip(cycle(ROUTE_COLOURS), routes, strict=False)]

    def sheet_around(self, beyond: Flags, streets: Streets | None) -> SvgMap | None:
        """Frame a second map on the best route that is `beyond` the first, and those near it."""
        lines = self._lines[beyond & ~shapely.is_missing(self._lines)]
        if not len(lines):
            return None
        site = shapely.box(*grow(lines[0].bounds, _SAME_SITE_M))
        return SvgMap(tuple(shapely.total_bounds(lines[shapely.contains(site, lines)])), streets)

    def draw(self, sheet: SvgMap) -> dict[str, Any]:
        if isinstance(self._load, ClusteredFlows):
            return self._over_clusters(sheet, self._load)
        load = self._load[sheet.meets(self._load["geometry"].to_numpy())]
        most = load["moves"].to_numpy().max(initial=1)
        widths = (9 * load["moves"] / most).tolist()
        strokes = sheet.strokes(load["geometry"].to_numpy(), repeat("#9dc0f5"), widths)
        badges = self._badges(sheet)
        landmarks = [] if sheet.ground else self._landmarks(sheet, badges)
        strokes += self._routes(sheet, widest=8)
        return {"strokes": strokes, "dots": landmarks + badges, "most_moves": most}

    def _over_clusters(self, sheet: SvgMap, flows: ClusteredFlows) -> dict[str, Any]:
        arrows, badges = half_arrows(flows, sheet), self._badges(sheet)
        clusters = cluster_dots(flows, sheet)
        dots = _named(clusters, badges, sheet) if arrows else self._landmarks(sheet, badges)
        return {
            "arrows": arrows,
            "strokes": self._routes(sheet, widest=5),
            "dots": dots + badges,
            "most_moves": arrows[-1].moves if arrows else 0,
        }

    def _routes(self, sheet: SvgMap, widest: float) -> list[Stroke]:
        """The best is drawn first and widest, so that routes which share a street all show."""
        widths = [max(widest * (1 - 0.175 * rank), 2) for rank in range(len(self._lines))]
        routes = sheet.strokes(self._lines, self.colours, widths)
        return [route._replace(is_cased=not rank) for rank, route in enumerate(routes)]

    def _badges(self, sheet: SvgMap) -> list[Dot]:
        badges: list[Dot] = []
        for rank, (stops, colour) in enumerate(zip(self._stops, self.colours, strict=True), 1):
            at = sheet.project(self._places.fanned_lon_lat[stops[:1]])[0]
            while any(np.hypot(*(at - other.at)) < 2 * _BADGE_RADIUS for other in badges):
                at = at + np.array([2 * _BADGE_RADIUS, 0])
            if sheet.holds(at):
                badges.append(Dot(at, _BADGE_RADIUS, colour, "", str(rank)))
        return badges

    def _landmarks(self, sheet: SvgMap, badges: list[Dot]) -> list[Dot]:
        """With no streets to go by: every place, and the stops' names where they have room."""
        points, names = sheet.project(self._places.fanned_lon_lat), self._places.names
        dots = [Dot(at, 1.5, GREY, name) for at, name in zip(points, names, strict=True)]
        stops = dict.fromkeys(stop for stops in self._stops for stop in stops)
        marked = [Dot(points[stop], 4, "#fff", names[stop]) for stop in stops]
        return [dot for dot in dots + _named(marked, badges, sheet) if sheet.holds(dot.at)]


def _named(dots: list[Dot], badges: list[Dot], sheet: SvgMap) -> list[Dot]:
    """Name the first dots whose names fit on the sheet, clear of each other and of the badges."""
    edges = shapely.box(0, 0, sheet.width, sheet.height - 2 * _NAME_HEIGHT)
    taken = [shapely.Point(badge.at).buffer(_BADGE_RADIUS) for badge in badges]
    named = []
    for dot in dots:
        name = phrases.shortened(dot.tip, _NAME_LETTERS)
        middle = dot.at + np.array([0, _NAME_DROP])
        half = np.array([len(name) * _LETTER_WIDTH, _NAME_HEIGHT]) / 2
        room = shapely.box(*(middle - half), *(middle + half)) if sheet.holds(dot.at) else None
        is_free = edges.contains(room) and not any(other.intersects(room) for other in taken)
        if is_free and len(taken) - len(badges) < _MOST_NAMES:
            taken.append(room)
            named.append(dot._replace(tip=name, is_named=True))
        else:
            named.append(dot)
    return named
