"""Map layers: GeoJSON, GeoPackages and shapefiles."""

import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy import pyogrio
lazy import shapely
lazy from pyproj import Transformer
lazy from pyproj.exceptions import ProjError
lazy from shapely.geometry import shape

from urmove.errors import UrmoveError
from urmove.files import limits
from urmove.files.headings import split_heading
from urmove.files.source import Source, TopicOf, count_headings, reading
from urmove.files.typed import DataFrameSource

# GDAL picks a format by a file's content, and some formats point to other files or to the network.
# So a file's first bytes are checked before GDAL sees it.
_SIGNATURES = {".gpkg": b"SQLite format 3\0", ".shp": b"\0\0\x27\x0a"}


class Layer(NamedTuple):
    attributes: pd.DataFrame
    shapes: Any
    crs: str | None


def read_layer(path: Path, topic_of: TopicOf, encoding: str | None, shape: str = "") -> Layer:
    """Read the layer of a GeoPackage or a shapefile that has the most known headings.

    Layers whose kind of geometry is `shape` are preferred.
    """

    with reading(path, RuntimeError, ValueError, shapely.errors.ShapelyError):
        shape_of = {
            (dataset, layer): kind
            for dataset in _datasets(path)
            for layer, kind in pyogrio.list_layers(dataset)
            if kind
        }
        layers = [layer for layer, kind in shape_of.items() if shape in kind] or list(shape_of)
        if not layers:
            raise UrmoveError(f"{path.name} holds no map layer. If it holds logs, unpack it.")
        fields = [pyogrio.read_info(dataset, layer)["fields"] for dataset, layer in layers]
        dataset, layer = layers[np.argmax([count_headings(names, topic_of) for names in fields])]
        own_encoding = None if path.suffix.lower() == ".gpkg" else encoding
        about, table = pyogrio.read_arrow(dataset, layer, encoding=own_encoding, return_fids=False)
        shapes = about["geometry_name"] or "wkb_geometry"
        attributes = table.drop_columns(shapes).to_pandas(types_mapper=pd.ArrowDtype)
        return Layer(attributes, shapely.from_wkb(table[shapes].to_pylist()), about["crs"])


def read_features(path: Path, parsed: Any) -> Layer:
    """Make a layer from parsed GeoJSON, whose numbers are still text."""

    try:
        lone = parsed if parsed["type"] == "Feature" else {"geometry": parsed}
        features = parsed["features"] if parsed["type"] == "FeatureCollection" else [lone]
        rows = [
            ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
            for feature in features
        ]
        shapes = [_shape(feature.get("geometry")) for feature in features]
        crs = (parsed.get("crs") or {}).get("properties", {}).get("name")
        return Layer(pd.DataFrame(rows, dtype=object), shapes, crs)
    except AttributeError, LookupError, TypeError, ValueError, shapely.errors.ShapelyError:
        raise UrmoveError(f"{path.name} is not valid GeoJSON.") from None


def _shape(geometry: dict[str, Any] | None) -> Any:

    def numbers(nested: Any) -> Any:
        return [numbers(part) for part in nested] if isinstance(nested, list) else float(nested)

    if not geometry or not geometry.get("coordinates"):
        return None
    return shape(geometry | {"coordinates": numbers(geometry["coordinates"])})


def _datasets(path: Path) -> list[str]:
    if path.suffix.lower() != ".zip":
        with path.open("rb") as file:
            if not file.read(16).startswith(_SIGNATURES[path.suffix.lower()]):
                raise UrmoveError(f"{path.name} is not a GeoPackage or a shapefile.")
        return [str(path.absolute())]
    limits.check_zip(path)
    datasets = []
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if signature := _SIGNATURES.get(Path(name).suffix.lower()):
                with archive.open(name) as member:
                    if member.read(16).startswith(signature):
                        datasets.append(f"/vsizip/{path.absolute().as_posix()}/{name}")
    return datasets


def placed(path: Path, layer: Layer) -> Source:
    """Turn a layer into a table of its attributes, with each shape's centre as `lat` and `lon`."""

    attributes, shapes, crs = layer
    points = shapely.centroid(np.array(shapes, dtype=object))
    lon, lat = shapely.bounds(points).reshape(-1, 4).T[:2]
    if crs:
        lon, lat = to_degrees(lon, lat, crs)
    kept = [name for name in attributes if split_heading(name)[0] not in ("lat", "lon")]
    source = DataFrameSource(attributes[kept].assign(lat=lat, lon=lon), path.name)
    source.unit = "feature"
    source.in_degrees = bool(crs)
    return source


def to_degrees(x: Any, y: Any, crs: str) -> Any:

    try:
        return Transformer.from_crs(crs, 4326, always_xy=True).transform(x, y)
    except ProjError:
        raise UrmoveError(f"{crs[:80]!r} is not a coordinate system like EPSG:2154.") from None
