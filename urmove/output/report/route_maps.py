"""Routes on a report's maps, over the load of the streets or the flows between clusters."""

from itertools import cycle, repeat

import pandas as pd
import shapely

from urmove.common.arrays import Flags
from urmove.common.geometry import Geometries, grow
from urmove.mobility.clustered_flows import ClusteredFlows
from urmove.output.colours import ROUTE_COLOURS
from urmove.output.report.blocks import Map
from urmove.output.report.flow_arrows import cluster_dots, half_arrows
from urmove.output.report.svg_map import LOW_HEIGHT, Dot, Stroke, SvgMap
from urmove.store.places import Places
from urmove.streets import Streets

_SAME_SITE_M = 1000
_LOAD_COLOUR = "#9dc0f5"


class RouteMaps:
    def __init__(self, places: Places, routes: pd.Series, lines: Geometries) -> None:
        self._places = places
        self._lines = lines
        self._stops = [places.labels.get_indexer(route) for route in routes]
        self.colours = [colour for colour, _ in zip(cycle(ROUTE_COLOURS), routes, strict=False)]

    def sheet_around(self, beyond: Flags, streets: Streets | None) -> SvgMap | None:
        """Frame a second map on the best route that is `beyond` the first, and those near it."""
        lines = self._lines[beyond & ~shapely.is_missing(self._lines)]
        if not len(lines):
            return None
        site = shapely.box(*grow(lines[0].bounds, _SAME_SITE_M))
        box = tuple(shapely.total_bounds(lines[shapely.contains(site, lines)]))
        return SvgMap(box, streets, most_height=LOW_HEIGHT)

    def over(self, sheet: SvgMap, load: pd.DataFrame | ClusteredFlows) -> tuple[Map, int]:
        """Draw the routes over a load, and give the moves of its widest line too."""
        if isinstance(load, ClusteredFlows):
            arrows = half_arrows(load, sheet)
            dots = cluster_dots(load, sheet) if arrows else self.landmarks(sheet)
            drawn = Map(sheet, "", dots + self._badges(sheet), self.routes(sheet, 5), arrows)
            return drawn, arrows[-1].moves if arrows else 0
        load = load[sheet.meets(load["geometry"].to_numpy())]
        most = load["moves"].to_numpy().max(initial=0)
        widths = (9 * load["moves"] / max(most, 1)).tolist()
        strokes = sheet.strokes(load["geometry"].to_numpy(), repeat(_LOAD_COLOUR), widths)
        landmarks = [] if sheet.ground else self.landmarks(sheet)
        return Map(sheet, "", landmarks + self._badges(sheet), strokes + self.routes(sheet)), most

    def routes(self, sheet: SvgMap, widest: float = 8) -> list[Stroke]:
        """The best is drawn first and widest, so that routes which share a street all show."""
        widths = [max(widest * (1 - 0.175 * rank), 2) for rank in range(len(self._lines))]
        routes = sheet.strokes(self._lines, self.colours, widths)
        return [route._replace(is_cased=not rank) for rank, route in enumerate(routes)]

    def landmarks(self, sheet: SvgMap) -> list[Dot]:
        """Give the routes' stops, to be named, and a small dot for every other place."""
        points, names = sheet.project(self._places.fanned_lon_lat), self._places.names
        stops = dict.fromkeys(stop for stops in self._stops for stop in stops)
        marked = [Dot(points[stop], 4, "#fff", names[stop], is_named=True) for stop in stops]
        return [dot for dot in marked if sheet.holds(dot.at)] + backdrop(self._places, sheet)

    def _badges(self, sheet: SvgMap) -> list[Dot]:
        starts = sheet.project(self._places.fanned_lon_lat[[stops[0] for stops in self._stops]])
        return [
            Dot(at, 3, colour, "", str(rank))
            for rank, (at, colour) in enumerate(zip(starts, self.colours, strict=True), 1)
            if sheet.holds(at)
        ]


def backdrop(places: Places, sheet: SvgMap) -> list[Dot]:
    """With no streets to go by, the places give the map its shape."""
    if sheet.ground:
        return []
    pairs = zip(sheet.project(places.fanned_lon_lat), places.names, strict=True)
    return [Dot(at, 1.6, None, name, is_faint=True) for at, name in pairs if sheet.holds(at)]
