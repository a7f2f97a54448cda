"""Named areas, from a map layer or from Python."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
lazy from geopandas import GeoDataFrame, GeoSeries

from urmove.errors import UrmoveError
from urmove.files.layers import Layer, read_features, read_layer, to_degrees
from urmove.files.records import parse_document
from urmove.files.text import TextFile
from urmove.sources.words import NAMES, UNRANKED, rank_of

type Areas = "str | PathLike[str] | shapely.Geometry | GeoDataFrame | GeoSeries"

MOST_AREAS = 2000


def read_areas(given: Areas) -> pd.DataFrame:
    """A `name` and a `geometry` in longitude and latitude, for each polygon."""
    source, attributes, shapes = _in_degrees(given, "Polygon")
    # A hand-drawn outline may cross itself.
    shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
    table = pd.DataFrame({"name": _names(attributes, len(shapes)), "geometry": shapes})
    if (table := table[shapely.area(shapes) > 0]).empty:
        raise UrmoveError(
            f"{source} has no polygon. An area needs an outline, not points or lines."
        )
    return table.reset_index(drop=True)


def read_shape(given: Areas) -> shapely.Geometry:
    """All the points, lines and polygons as one shape, in longitude and latitude."""
    source, _, shapes = _in_degrees(given, "")
    shape = shapely.geometrycollections(shapely.make_valid(shapes, method="structure"))
    if not len(shapes) or shape.is_empty:
        raise UrmoveError(f"{source} has no point, line or polygon.")
    return shape


def _in_degrees(given: Areas, preferred: str) -> tuple[str, pd.DataFrame, np.ndarray]:
    """What to call the source, its attributes and its shapes. Of several layers, one is read."""
    if isinstance(given, str | PathLike):
        source, (attributes, shapes, crs) = Path(given).name, _read(Path(given), preferred)
    elif isinstance(given, shapely.Geometry):
        source, attributes, shapes, crs = "The shape", pd.DataFrame(), [given], None
    elif hasattr(given, "geometry"):
        source, attributes, shapes, crs = (
            "The table",
            pd.DataFrame(given),
            given.geometry,
            given.crs,
        )
    else:
        raise UrmoveError("Give a shapely polygon or other shape, a GeoDataFrame or a file's path.")
    if len(shapes) > MOST_AREAS:
        raise UrmoveError(f"{source} has over {MOST_AREAS:,} shapes, the limit.")
    shapes = shapely.force_2d(np.array(list(shapes), dtype=object))
    if crs:
        shapes = shapely.transform(
            shapes, lambda x, y: to_degrees(x, y, str(crs)), interleaved=False
        )
    if not (np.abs(shapely.get_coordinates(shapes)) <= [180, 90]).all():
        raise UrmoveError(
            f"{source} is not in degrees of longitude and latitude, and names no other "
            "coordinate system. Save it as a GeoPackage, or in EPSG:4326."
        )
    return source, attributes, shapes


def _read(path: Path, preferred: str) -> Layer:
    if not path.is_file():
        raise UrmoveError(f"There is no file {path}.")
    if path.suffix.lower() in (".gpkg", ".shp", ".zip"):
        return read_layer(path, _topic_of, None, shape=preferred)
    if path.suffix.lower() not in (".geojson", ".json"):
        raise UrmoveError(f"Save {path.name} as GeoJSON, a GeoPackage or a zipped shapefile.")
    return read_features(path, parse_document(TextFile(path, None)))


def _rank(heading: Any) -> int:
    return rank_of(str(heading), NAMES["areas"]["name"])


def _topic_of(heading: str) -> str:
    return "" if _rank(heading) == UNRANKED else "name"


def _names(attributes: pd.DataFrame, count: int) -> list[str]:
    """From the column that best tells the areas apart in words, or that is called a name."""

    def doubts(heading: Any) -> tuple[bool, bool, int]:
        stated = attributes[heading].dropna().astype(str)
        is_words = stated.str.contains(r"[^\W\d_]").mean() > 0.5
        is_name = _rank(heading) < _rank("zone")
        return (
            not is_name and stated.nunique() * 2 <= count,
            not (is_words or is_name),
            _rank(heading),
        )

    def is_usable(heading: Any) -> bool:
        is_text = attributes[heading].map(lambda value: isinstance(value, str)).any()
        return bool(_rank(heading) != UNRANKED or (is_text and not doubts(heading)[0]))

    best = min(filter(is_usable, attributes), key=doubts, default=None)
    values = [None] * count if best is None else attributes[best].tolist()
    return [
        f"Area {number}" if pd.isna(value) or value == "" else str(value)
        for number, value in enumerate(values, 1)
    ]
