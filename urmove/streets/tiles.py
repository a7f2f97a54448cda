"""The offline basemap: XYZ tiles, drawn on request and cached."""

import functools
import io
from collections.abc import Mapping

import pyarrow as pa
from PIL import Image

from urmove.common.caches import Memory
from urmove.common.geometry import Box
from urmove.errors import UrmoveError
from urmove.streets import style
from urmove.streets.ground import Ground
from urmove.streets.names import Names

_CACHED_TILES = 768  # at about 60 kB each


class Basemap:
    def __init__(self, tables: Mapping[str, pa.Table], bounds: Box) -> None:
        self._layers: dict[str, Ground | Names] = {
            "ground": Ground(tables["shapes"], bounds),
            "names": Names(tables["labels"], bounds),
        }
        self._tiles: Memory[bytes] = Memory(_CACHED_TILES)

    def tile(self, layer: str, theme: str, z: int, x: int, y: int) -> bytes:
        return self._tiles.get((layer, theme, z, x, y), lambda: self._draw(layer, theme, z, x, y))

    def _draw(self, layer: str, theme: str, z: int, x: int, y: int) -> bytes:
        if layer not in self._layers or theme not in style.THEMES or z not in style.ZOOMS:
            raise UrmoveError(
                f"There is no tile {layer}/{theme}/{z}. The layers are ground and names, the "
                f"themes light and dark, and the zooms {style.ZOOMS[0]} to {style.ZOOMS[-1]}."
            )
        on_earth = 0 <= x < 2**z and 0 <= y < 2**z
        image = self._layers[layer].draw(theme, z, x, y) if on_earth else None
        return _blank(layer, theme) if image is None else _encode(image)


@functools.cache
def _blank(layer: str, theme: str) -> bytes:
    colour = style.GROUND.of(theme) if layer == "ground" else "#00000000"
    return _encode(Image.new("RGBA", (style.TILE_PX, style.TILE_PX), colour))


def _encode(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
