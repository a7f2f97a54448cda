"""Positions written in one cell: two numbers, WKT, or a GeoJSON geometry."""

import numpy as np
import pyarrow.compute as pc
import shapely

from urmove.common.arrays import Floats
from urmove.files.values import Text

_NUMBER = r"[-+−]?\d+[.,]\d+"
_PAIR = rf"^[\[(]? *(?P<first>{_NUMBER}) *[,; ] *(?P<second>{_NUMBER}) *(?:, *[-\d.]+ *)?[\])]?$"
_WKT = r"(?i)^(SRID=\d+;)?(MULTI)?(POINT|POLYGON|LINESTRING) *Z? *\("
_GEOJSON = r'^\{.*"coordinates"'
POSITION = "|".join([_PAIR, _GEOJSON, _WKT])


def read_positions(text: Text, *, x_first: bool) -> tuple[Floats, Floats]:
    """Read the x and y of each cell, or NaN.

    `x_first` is the order to assume for a plain pair of degrees. It is overruled if one of the two
    numbers cannot be a latitude, and pairs in metres are read as x first.
    """
    distinct = text.distinct()
    pair = pc.extract_regex(text.values, _PAIR)
    first, second = (Text.of(pc.struct_field(pair, part)).numbers() for part in (0, 1))
    first_beyond, second_beyond = (np.count_nonzero(np.abs(n) > 90) for n in (first, second))
    if max(first_beyond, second_beyond) * 2 > np.isfinite(first).sum():
        x_first = bool(first_beyond * 2 > second_beyond)
    x, y = (first, second) if x_first else (second, first)

    written = pc.replace_substring_regex(text.values, r"(?i)^SRID=\d+;", "").to_numpy(False)
    for pattern, parse in [(_WKT, shapely.from_wkt), (_GEOJSON, shapely.from_geojson)]:
        rows = distinct.matches(pattern)
        centres = shapely.centroid(parse(written[rows], on_invalid="ignore"))
        x[rows], y[rows] = shapely.bounds(centres).reshape(-1, 4).T[:2]
    return x[text.index], y[text.index]
