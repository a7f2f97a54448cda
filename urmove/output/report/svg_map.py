"""A stretch of map that a report shows, in the units of its drawing."""

import io
from base64 import b64encode
from collections.abc import Iterable
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
import shapely
from PIL import Image, ImageDraw

from urmove.common.arrays import Flags, Floats
from urmove.common.geometry import Box, Geometries, distance_m, grow, metres_per_degree, to_mercator
from urmove.streets import Streets
from urmove.streets.style import TILE_PX, ZOOMS

LOW_HEIGHT = 340  # A map this low leaves room on its page for a chart or a second table.
_WIDTH = 720
_HEIGHTS = (360, 560)
_MARGINS = (120, 60)  # The outermost dots need room for their names.
_FOOT_HEIGHT = 28  # The ruler lies in one corner of it, and the map's credit in the other.
_RULER_WIDTH, _CREDIT_WIDTH = 140, 190
_CELL = 5
_GROUND_PIXELS = 2  # to a unit, which prints at about 200 dpi


class Dot(NamedTuple):
    at: Floats
    radius: float
    colour: str | None  # None for one with no figure
    tip: str
    badge: str = ""
    is_named: bool = False  # if there is room, and the map has no names of streets
    is_faint: bool = False  # It lies under all else, and only gives the map its shape.


class Stroke(NamedTuple):
    path: str
    colour: str
    width: float
    is_cased: bool = False
    fill: str | None = None


def span_m(box: Box) -> float:
    return float(distance_m(np.array([box[:2]]), np.array([box[2:]]))[0])


class SvgMap:
    width = _WIDTH

    def __init__(
        self,
        box: Box,
        streets: Streets | None,
        *,
        names_streets: bool = True,
        most_height: int = _HEIGHTS[1],
    ) -> None:
        """A map whose dots are named has no room for the names of streets."""
        west, south, east, north = grow(box, 60)
        corners = to_mercator(np.array([[west, north], [east, south]]))
        across, down = corners[1] - corners[0]
        self.height = int(
            np.clip(_WIDTH * down / across, min(_HEIGHTS[0], most_height), most_height)
        )
        margins = (0, 0) if streets and names_streets else _MARGINS
        self._scale = min((_WIDTH - margins[0]) / across, (self.height - margins[1]) / down)
        self._corner = corners.mean(axis=0) - np.array([_WIDTH, self.height]) / 2 / self._scale
        units_a_metre = self._scale / 360 / metres_per_degree((south + north) / 2)[0]
        self.metres_across = _WIDTH / units_a_metre
        self.ruler_m = float(f"{80 / units_a_metre:.1g}")
        self.ruler = round(self.ruler_m * units_a_metre, 1)
        foot = self.height - _FOOT_HEIGHT
        corners_taken = [(0, foot, _RULER_WIDTH, self.height)]
        self.ground = self.street_names = ""
        self.reserved: list[shapely.Geometry] = []  # No name or number may be put on these.
        if streets and (ground := self._layer(streets, "ground")):
            self.ground = _encoded(ground.convert("RGB"), "JPEG")
            corners_taken.append((_WIDTH - _CREDIT_WIDTH, foot, _WIDTH, self.height))
            if names_streets and (names := self._layer(streets, "names")):
                for corner in corners_taken:
                    ImageDraw.Draw(names).rectangle([of * names.width / _WIDTH for of in corner], 0)
                self.street_names = _encoded(names.quantize(32), "PNG")
                self.reserved = self._lettered(names)
        self.reserved += [shapely.box(*corner) for corner in corners_taken]

    @staticmethod
    def around(
        lon_lat: Floats, streets: Streets | None, most_height: int = _HEIGHTS[1]
    ) -> SvgMap | None:
        """Frame those of the points that have a position, to be named on it."""
        known = lon_lat[np.isfinite(lon_lat).all(axis=1)]
        if not len(known):
            return None
        (west, south), (east, north) = known.min(axis=0), known.max(axis=0)
        box = grow((west, south, east, north), 40)
        return SvgMap(box, streets, names_streets=False, most_height=most_height)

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

    def _layer(self, streets: Streets, layer: Literal["ground", "names"]) -> Image.Image | None:
        zoom = min(round(np.log2(self._scale * _GROUND_PIXELS / TILE_PX)), ZOOMS[-1])
        if zoom < ZOOMS[0]:
            return None
        first = self._corner * 2**zoom
        last = first + np.array([self.width, self.height]) / self._scale * 2**zoom
        picture = Image.new("RGBA", tuple(((last - first) * TILE_PX).astype(int).tolist()))
        xs, ys = (range(int(low), int(high) + 1) for low, high in zip(first, last, strict=True))
        for x, y in product(xs, ys):
            tile = Image.open(io.BytesIO(streets.tile(layer, "light", zoom, x, y))).convert("RGBA")
            left, top = np.floor((np.array([x, y]) - first) * TILE_PX).astype(int).tolist()
            picture.paste(tile, (left, top))
        return picture

    def _lettered(self, names: Image.Image) -> list[shapely.Geometry]:
        """Give the cells of a grid in which the picture has any letters."""
        cells = self.width // _CELL, self.height // _CELL
        ink = np.asarray(names.getchannel("A").resize(cells, Image.Resampling.BOX))
        rows, columns = np.nonzero(ink)
        x, y = columns * self.width / cells[0], rows * self.height / cells[1]
        return list(shapely.box(x, y, x + _CELL, y + _CELL))


def _encoded(picture: Image.Image, form: str) -> str:
    picture.save(file := io.BytesIO(), form, quality=80)
    return b64encode(file.getvalue()).decode()
