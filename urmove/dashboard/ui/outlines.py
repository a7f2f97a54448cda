"""An area as text for an address: rings of lon_lat_lon_lat…, joined by *."""

from functools import lru_cache, reduce

import numpy as np
import shapely

from urmove.common.geometry import METRES_PER_DEGREE
from urmove.store.places import Places

MOST_CHARACTERS = 40_000
_TOLERANCES_M = [8, 4, 2, 1, 0.3]


@lru_cache(maxsize=16)
def from_text(text: str) -> shapely.Geometry:
    """A ring inside another is a hole. Raises ValueError for what is no area."""
    if len(text) > MOST_CHARACTERS:
        raise ValueError("The outline is too long.")
    rings = [np.array(ring.split("_"), float).reshape(-1, 2) for ring in text.split("*")]
    if not all(len(ring) >= 3 and (np.abs(ring) <= [180, 90]).all() for ring in rings):
        raise ValueError("The outline is not on the map.")
    polygons = [shapely.Polygon(ring) for ring in rings]
    valid = shapely.make_valid(polygons, method="structure", keep_collapsed=False)
    if not (area := reduce(shapely.symmetric_difference, valid)).area:
        raise ValueError("The outline is flat.")
    return area


def to_text(area: shapely.Geometry, places: Places) -> str | None:
    """The plainest outline that holds the same access points; None if none is short enough."""
    inside = places.inside(area)
    for tolerance_m in [*_TOLERANCES_M, 0]:
        plain = shapely.simplify(area, tolerance_m / METRES_PER_DEGREE)
        digits = 6 if tolerance_m else 12
        text = "*".join("_".join(f"{x:.{digits}f}" for x in ring[:-2]) for ring in rings_of(plain))
        try:
            if (places.inside(from_text(text)) == inside).all():
                return text
        except ValueError:
            continue
    return None


def rings_of(area: shapely.Geometry) -> list[list[float]]:
    rings = shapely.get_rings(shapely.get_parts(area))
    return [shapely.get_coordinates(ring).ravel().tolist() for ring in rings]
