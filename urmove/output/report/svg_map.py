"""A stretch of map that a report shows, in the units of its drawing."""

import io
from base64 import b64encode
from collections.abc import Iterable
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
import shapely
from PIL import Image

from urmove.common.arrays import Flags, Floats
from urmove.common.geometry import Box, Geometries, grow, metres_per_degree, to_mercator
from urmove.streets import Streets
from urmove.streets.style import TILE_PX, ZOOMS

_WIDTH = 720
_HEIGHTS = (340, 470)
_MARGINS = (120, 76)  # The outermost dots need room for their names.
_LAYERS: list[Literal["ground", "names"]] = ["ground", "names"]
_GROUND_PIXELS = 2  # to a unit, which prints at about 200 dpi


class Dot(NamedTuple):
    at: Floats
    radius: float
    colour: str | None  # None for one with no figure
    tip: str
    badge: str = ""
    is_named: bool = False  # if there is room, and the map has no names of streets
    badge_colour: str = "#18202c"


class Stroke(NamedTuple):
    path: str
    colour: str
    width: float
    is_cased: bool = False
    fill: str | None = None


class SvgMap:
    width = _WIDTH

    def __init__(self, box: Box, streets: Streets | None, *, names_streets: bool = True) -> None:
        """A map that names its dots leaves out the streets' names, which they would cover."""
        self._layers = _LAYERS if names_streets else _LAYERS[:1]
        west, south, east, north = grow(box, 40)
        corners = to_mercator(np.array([[west, north], [east, south]]))
        across, down = corners[1] - corners[0]
        self.height = int(np.clip(_WIDTH * down / across, *_HEIGHTS))
        self._scale = min((_WIDTH - _MARGINS[0]) / across, (self.height - _MARGINS[1]) / down)
        self._corner = corners.mean(axis=0) - np.array([_WIDTH, self.height]) / 2 / self._scale
        units_a_metre = self._scale / 360 / metres_per_degree((south + north) / 2)[0]
        self.ruler_m = float(f"{80 / units_a_metre:.1g}")
        self.ruler = round(self.ruler_m * units_a_metre, 1)
        self.ground = streets and self._ground(streets)
        self.has_street_names = bool(self.ground) and names_streets

    @staticmethod
    def around(lon_lat: Floats, streets: Streets | None) -> SvgMap | None:
        """Frame those of the points that have a position, to be named on it."""
        known = lon_lat[np.isfinite(lon_lat).all(axis=1)]
        if not len(known):
            return None
        (west, south), (east, north) = known.min(axis=0), known.max(axis=0)
        return SvgMap(grow((west, south, east, north), 60), streets, names_streets=False)

    def project(self, lon_lat: Floats) -> Floats:
        return np.asarray(((to_mercator(lon_lat) - self._corner) * self._scale).round(1))

    def holds(self, point: Floats) -> bool:
        return bool(0 <= point[0] <= self.width and 0 <= point[1] <= self.height)

    def meets(self, lines: Geometries) -> Flags:
        edges = shapely.box(0, 0, self.width, self.height)
        return np.asarray(shapely.intersects(shapely.transform(lines, self.project), edges))

    def paths(self, lines: Geometries) -> list[str]:
        drawn = shapely.simplify(shapely.transform(lines, self.project), 0.4)
        return [
            "".join(
                "M" + " ".join(f"{value:g}" for value in shapely.get_coordinates(part).ravel())
                for part in shapely.get_parts(line)
            )
            for line in drawn
        ]

    def strokes(
        self, lines: Geometries, colours: Iterable[str], widths: Iterable[float]
    ) -> list[Stroke]:
        return [
            Stroke(path, colour, round(max(width, 1), 1))
            for path, colour, width in zip(self.paths(lines), colours, widths, strict=False)
        ]

    def _ground(self, streets: Streets) -> str | None:
        """The streets as a JPEG in base 64."""
        zoom = min(round(np.log2(self._scale * _GROUND_PIXELS / TILE_PX)), ZOOMS[-1])
        if zoom < ZOOMS[0]:
            return None
        first = self._corner * 2**zoom
        last = first + np.array([self.width, self.height]) / self._scale * 2**zoom
        picture = Image.new("RGB", tuple(((last - first) * TILE_PX).astype(int).tolist()))
        xs, ys = (range(int(low), int(high) + 1) for low, high in zip(first, last, strict=True))
        for x, y, layer in product(xs, ys, self._layers):
            tile = Image.open(io.BytesIO(streets.tile(layer, "light", zoom, x, y))).convert("RGBA")
            left, top = np.floor((np.array([x, y]) - first) * TILE_PX).astype(int).tolist()
            picture.paste(tile, (left, top), tile)
        jpeg = io.BytesIO()
        picture.save(jpeg, "JPEG", quality=80)
        return b64encode(jpeg.getvalue()).decode()
