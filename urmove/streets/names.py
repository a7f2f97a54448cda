"""Draw the names of streets, squares and parks on a transparent tile."""

import functools
import math
import threading

import numpy as np
import pyarrow as pa
import shapely
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from urmove.common.bundled import ASSETS
from urmove.common.geometry import Box, decode, grow, to_mercator
from urmove.streets import style
from urmove.streets.placement import Placed, place

_HALO_PX = 3
_HALO_CURVE = [min(255, 9 * level) for level in range(256)]  # hardens the blurred letters
_OVERSAMPLE = 2  # letters stay sharp through the rotation
_CACHED_NAMES = 256


class Names:
    def __init__(self, labels: pa.Table, bounds: Box) -> None:
        self._texts: list[str] = labels["text"].to_pylist()
        kinds = labels["kind"].to_pylist()
        self._lettering = [style.LETTERING[kind] for kind in kinds]
        self._ranks = np.array([list(style.LETTERING).index(kind) for kind in kinds], dtype=int)
        self._shapes = shapely.transform(decode(labels["geometry"]), to_mercator)
        self._room = shapely.transform(shapely.box(*grow(bounds, -style.FADE_M / 3)), to_mercator)
        self._fonts = {
            size_px: ImageFont.truetype(ASSETS / "fonts/Inter-Medium.otf", size_px * _OVERSAMPLE)
            for size_px in {lettering.size_px for lettering in style.LETTERING.values()}
        }
        self._lock = threading.Lock()  # over the caches, and the fonts, which are not thread-safe
        self._placed = functools.cache(self._place)
        self._stamp = functools.lru_cache(_CACHED_NAMES)(self._make_stamp)

    def draw(self, theme: str, z: int, x: int, y: int) -> Image.Image | None:
        """The tile, or None if it has no name on it."""
        left = x * style.TILE_PX
        top = y * style.TILE_PX
        size = style.TILE_PX
        with self._lock:
            placed, tree = self._placed(z)
            spots = tree.query(shapely.box(left, top, left + size, top + size), "intersects")
            stamps = [self._stamp(z, spot) for spot in spots.tolist()]
        if not stamps:
            return None
        image = Image.new("RGBA", (size, size), style.HALO.of(theme) + "00")
        for row, (stamp_left, stamp_top, halo, letters) in zip(
            placed.rows[spots], stamps, strict=True
        ):
            corner = stamp_left - left, stamp_top - top
            image.paste(style.HALO.of(theme) + "d8", corner, halo)
            image.paste(self._lettering[row].colour.of(theme), corner, letters)
        return image

    def _place(self, z: int) -> tuple[Placed, shapely.STRtree]:
        widths_px = np.array(
            [
                self._fonts[lettering.size_px].getlength(text) / _OVERSAMPLE
                if z >= lettering.from_zoom
                else np.inf
                for text, lettering in zip(self._texts, self._lettering, strict=True)
            ]
        )
        shapes_px, room_px = (
            shapely.transform(shapes, lambda xy: xy * style.TILE_PX * 2**z)
            for shapes in (self._shapes, self._room)
        )
        placed = place(shapes_px, self._texts, widths_px, self._ranks, room_px)
        return placed, shapely.STRtree(placed.boxes)

    def _make_stamp(self, z: int, spot: int) -> tuple[int, int, Image.Image, Image.Image]:
        """A name's top left corner on the map, and the masks of its halo and its letters."""
        placed, _ = self._placed(z)
        row = placed.rows[spot]
        text = self._texts[row]
        size_px = self._lettering[row].size_px
        font = self._fonts[size_px]
        width = math.ceil(font.getlength(text)) + 4 * _HALO_PX * _OVERSAMPLE
        letters = Image.new("L", (width, 2 * size_px * _OVERSAMPLE))
        ImageDraw.Draw(letters).text((width / 2, letters.height / 2), text, 255, font, "mm")
        dx, dy = placed.directions[spot]
        letters = letters.rotate(
            math.degrees(math.atan2(-dy, dx)), Image.Resampling.BILINEAR, expand=True
        ).reduce(_OVERSAMPLE)
        left, top = (placed.centres_px[spot] - np.array(letters.size) / 2).round().astype(int)
        halo = letters.filter(ImageFilter.GaussianBlur(_HALO_PX / 2)).point(_HALO_CURVE)
        return int(left), int(top), halo, letters
