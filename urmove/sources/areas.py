"""Named areas, from a map layer or from Python."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
import shapely

from urmove.errors import UrmoveError
from urmove.files.headings import split_heading
from urmove.files.layers import Layer, read_features, read_layer, to_degrees
from urmove.files.records import parse_document
from urmove.files.text import TextFile

if TYPE_CHECKING:
    from geopandas import GeoDataFrame, GeoSeries

Areas: TypeAlias = "str | PathLike[str] | shapely.Geometry | GeoDataFrame | GeoSeries"

MOST_AREAS = 2000
_NAMES = ["name", "nom", "nimi", "namn", "zone", "area", "label", "title", "id"]


def read_areas(given: Areas) -> pd.DataFrame:
    """A `name` and a `geometry` in longitude and latitude, for each polygon."""
    if isinstance(given, str | PathLike):
        source, (attributes, shapes, crs) = Path(given).name, _read(Path(given))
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
        raise UrmoveError("Give an area as a shapely polygon, a GeoDataFrame or a file's path.")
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
    # A hand-drawn outline may cross itself.
    shapes = shapely.make_valid(shapes, method="structure", keep_collapsed=False)
    table = pd.DataFrame({"name": _names(attributes, len(shapes)), "geometry": shapes})
    if (table := table[shapely.area(shapes) > 0]).empty:
        raise UrmoveError(
            f"{source} has no polygon. An area needs an outline, not points or lines."
        )
    return table.reset_index(drop=True)


def _read(path: Path) -> Layer:
    if not path.is_file():
        raise UrmoveError(f"There is no file {path}.")
    if path.suffix.lower() in (".gpkg", ".shp", ".zip"):
        return read_layer(path, _is_name, None, shape="Polygon")
    if path.suffix.lower() not in (".geojson", ".json"):
        raise UrmoveError(f"Save {path.name} as GeoJSON, a GeoPackage or a zipped shapefile.")
    return read_features(path, parse_document(TextFile(path, None)))


def _is_name(heading: Any) -> bool:
    return split_heading(str(heading))[0] in _NAMES


def _names(attributes: pd.DataFrame, count: int) -> list[str]:
    """From the column that is called a name, or else the first with text."""
    named = sorted(filter(_is_name, attributes), key=lambda c: _NAMES.index(split_heading(c)[0]))
    texts = [c for c in attributes if attributes[c].map(lambda v: isinstance(v, str)).any()]
    values = next((attributes[column].tolist() for column in [*named, *texts]), [None] * count)
    return [
        f"Area {number}" if pd.isna(value) or value == "" else str(value)
        for number, value in enumerate(values, 1)
    ]
