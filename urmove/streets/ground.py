"""Draw the ground of a tile: water, parks, buildings and streets."""

import itertools
import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from PIL import Image, ImageDraw

from urmove.common.arrays import Floats, Ints
from urmove.common.geometry import (
    METRES_PER_DEGREE,
    Box,
    Geometries,
    decode,
    from_mercator,
    to_mercator,
)
from urmove.streets import schema, style

# Pillow does not anti-alias, so a tile is drawn larger and reduced.
_OVERSAMPLE = 2
_CANVAS_PX = style.TILE_PX * _OVERSAMPLE
_REACH = 0.1  # of a tile: more than half the widest stroke
_SMALLEST_AREA = 3 / style.TILE_PX  # across, in tiles
_ROUND_FROM_PX = 7  # a thinner stroke shows no gaps at its bends
_KINDS = list(dict.fromkeys(paint.kind for paint in style.PAINTS))


class Ground:
    def __init__(self, shapes: pa.Table, bounds: Box) -> None:
        self._wkb = shapes["geometry"]
        self._boxes = np.array([shapes[side].to_numpy() for side in schema.BOUNDS.names])
        self._kinds = pc.index_in(shapes["kind"], pa.array(_KINDS)).fill_null(-1).to_numpy()
        west, south, east, north = bounds
        self._corners = to_mercator(np.array([(west, north), (east, south)]))
        world_m = 360 * METRES_PER_DEGREE * math.cos(math.radians((south + north) / 2))
        self._fade = style.FADE_M / world_m

    def draw(self, theme: str, z: int, x: int, y: int) -> Image.Image | None:
        """The tile, or None if it is bare ground."""
        corner = np.array([x, y])
        edges = from_mercator((corner + np.array([[-_REACH], [1 + _REACH]])) / 2**z)
        (west, north), (east, south) = edges
        wests, souths, easts, norths = self._boxes
        rows = np.flatnonzero(
            (wests <= east) & (easts >= west) & (souths <= north) & (norths >= south)
        )
        if not len(rows):
            return None
        spans = (self._boxes[2:, rows] - self._boxes[:2, rows]).T / (east - west, north - south)
        sizes = spans.max(axis=1)
        kinds = self._kinds[rows]

        # A palette image, whose colour n is that of the nth paint, is the fastest to draw on.
        canvas = Image.new("P", (_CANVAS_PX, _CANVAS_PX))
        shapes: dict[str, Geometries] = {}
        for ink, paint in enumerate(style.PAINTS, start=1):
            if z < paint.from_zoom:
                continue
            width_px = paint.stroke_px(z)
            if paint.kind not in shapes:
                shown = kinds == _KINDS.index(paint.kind)
                if width_px is None:
                    shown &= sizes >= _SMALLEST_AREA
                shapes[paint.kind] = self._on_canvas(rows[shown], z, corner)
            if width_px is None:
                _fill(canvas, shapes[paint.kind], ink)
            else:
                _stroke(canvas, shapes[paint.kind], ink, round(width_px * _OVERSAMPLE))

        colours = [style.GROUND, *(paint.colour for paint in style.PAINTS)]
        canvas.putpalette(bytes.fromhex("".join(colour.of(theme)[1:] for colour in colours)))
        image = canvas.convert("RGB").reduce(_OVERSAMPLE)
        self._fade_out(image, theme, z, corner)
        return image

    def _on_canvas(self, rows: Ints, z: int, corner: Ints) -> Geometries:
        if not len(rows):
            return np.empty(0, dtype=object)
        shapes = shapely.transform(
            decode(self._wkb.take(rows)), lambda xy: (to_mercator(xy) * 2**z - corner) * _CANVAS_PX
        )
        low, high = -_REACH * _CANVAS_PX, (1 + _REACH) * _CANVAS_PX
        parts: Geometries = shapely.get_parts(shapely.clip_by_rect(shapes, low, low, high, high))
        return parts

    def _fade_out(self, image: Image.Image, theme: str, z: int, corner: Ints) -> None:
        pixels = (np.arange(style.TILE_PX)[:, None] / style.TILE_PX + corner) / 2**z
        depth = np.minimum(pixels - self._corners[0], self._corners[1] - pixels) / self._fade
        if depth.min() < 1:
            depth = depth.clip(0, 1).astype(np.float32)
            across, down = (depth * depth * (3 - 2 * depth)).T
            veil = 255 - (np.outer(down, across * 255)).astype(np.uint8)
            image.paste(style.GROUND.of(theme), mask=Image.fromarray(veil))


def _fill(canvas: Image.Image, polygons: Geometries, ink: int) -> None:
    pen = ImageDraw.Draw(canvas)
    holed = shapely.get_num_interior_rings(polygons) > 0
    for outline in _pixels(polygons[~holed]):
        pen.polygon(outline, ink)
    # What lies under a courtyard or an island must stay, so these go through a mask.
    for polygon in polygons[holed]:
        left, top, right, bottom = (math.floor(side) for side in polygon.bounds)
        mask = Image.new("1", (right - left + 2, bottom - top + 2))
        mask_pen = ImageDraw.Draw(mask)
        for number, ring in enumerate(_pixels(shapely.get_rings(polygon), (left, top))):
            mask_pen.polygon(ring, number == 0)
        canvas.paste(ink, (left, top), mask)


def _stroke(canvas: Image.Image, shapes: Geometries, ink: int, width_px: int) -> None:
    pen = ImageDraw.Draw(canvas)
    is_area = shapely.get_dimensions(shapes) == 2
    lines = np.concatenate([shapes[~is_area], shapely.get_rings(shapes[is_area])])
    # Pillow rounds each piece of a line to whole pixels, so many short pieces look ragged.
    for line in _pixels(shapely.simplify(lines, 0.7, preserve_topology=False)):
        pen.line(line, ink, width_px)
        if width_px >= _ROUND_FROM_PX:
            for point in zip(line[::2], line[1::2], strict=True):
                pen.circle(point, (width_px - 1) / 2, ink)


def _pixels(shapes: Geometries, origin: tuple[int, int] = (0, 0)) -> list[list[float]]:
    """Each shape's coordinates as Pillow takes them: x, y, x, y and so on."""
    points: Floats = np.floor(shapely.get_coordinates(shapes)) - origin
    flat = points.ravel().tolist()
    stops = np.cumsum(2 * shapely.get_num_coordinates(shapes)).tolist()
    return [flat[start:stop] for start, stop in itertools.pairwise([0, *stops]) if stop > start]
