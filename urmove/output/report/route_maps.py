"""The top routes on a report's maps: the main one, and one more for routes at another site."""

from itertools import cycle, repeat
from typing import Any

import numpy as np
import pandas as pd
import shapely

from urmove.common.arrays import Flags
from urmove.common.geometry import Geometries, grow
from urmove.output.colours import GREY, ROUTE_COLOURS
from urmove.output.report.svg_map import Dot, SvgMap
from urmove.store.places import Places
from urmove.streets import Streets

_BADGE_RADIUS = 9
_SAME_SITE_M = 1000
_NAME_ROOM = 70, 32  # across and down


class RouteMaps:
    def __init__(
        self, places: Places, routes: pd.Series, lines: Geometries, load: pd.DataFrame
    ) -> None:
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
        load = self._load[sheet.meets(self._load["geometry"].to_numpy())]
        most = load["moves"].to_numpy().max(initial=1)
        widths = (9 * load["moves"] / most).tolist()
        strokes = sheet.strokes(load["geometry"].to_numpy(), repeat("#9dc0f5"), widths)
        # The best route is drawn first and widest, so that routes which share a street all show.
        widths = [max(8 - 1.4 * rank, 2) for rank in range(len(self._lines))]
        routes = sheet.strokes(self._lines, self.colours, widths)
        strokes += [route._replace(is_cased=not rank) for rank, route in enumerate(routes)]
        landmarks = [] if sheet.ground else self._landmarks(sheet)
        return {"strokes": strokes, "dots": landmarks + self._badges(sheet), "most_moves": most}

    def _badges(self, sheet: SvgMap) -> list[Dot]:
        badges: list[Dot] = []
        for rank, (stops, colour) in enumerate(zip(self._stops, self.colours, strict=True), 1):
            at = sheet.project(self._places.fanned_lon_lat[stops[:1]])[0]
            while any(np.hypot(*(at - other.at)) < 2 * _BADGE_RADIUS for other in badges):
                at = at + np.array([2 * _BADGE_RADIUS, 0])
            if sheet.holds(at):
                badges.append(Dot(at, _BADGE_RADIUS, colour, "", str(rank)))
        return badges

    def _landmarks(self, sheet: SvgMap) -> list[Dot]:
        """With no streets to go by: every place, and the stops' names where they have room."""
        points = sheet.project(self._places.fanned_lon_lat)
        names = self._places.names
        named: list[int] = []
        for stop in (stop for stops in self._stops for stop in stops):
            if not (np.abs(points[named] - points[stop]) < _NAME_ROOM).all(axis=1).any():
                named.append(stop)
        return [
            Dot(at, 4, "#fff", names[code], is_named=True)
            if code in named
            else Dot(at, 1.5, GREY, names[code])
            for code, at in enumerate(points)
            if sheet.holds(at)
        ]
