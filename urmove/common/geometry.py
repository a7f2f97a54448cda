"""Boxes, distances and projections at the scale of a city."""

import math
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import shapely
from numpy.typing import NDArray

from urmove.common.arrays import Floats

Box = tuple[float, float, float, float]  # west, south, east, north
type Geometries = NDArray[np.object_]

METRES_PER_DEGREE = 111_195.0


class Feature(NamedTuple):
    """An OpenStreetMap object, whether it came from a file or a download."""

    tags: dict[str, str]
    geometry: shapely.Geometry


def metres_per_degree(lat: float) -> Floats:
    """The factors that turn lon/lat near `lat` into metres on a plane."""
    return np.array([METRES_PER_DEGREE * math.cos(math.radians(lat)), METRES_PER_DEGREE])


def to_metres(geometries: Geometries, lat: float) -> Geometries:
    scaled: Geometries = shapely.transform(geometries, lambda xy: xy * metres_per_degree(lat))
    return scaled


def to_mercator(lon_lat: Floats) -> Floats:
    """Web Mercator, from (0, 0) at the north-west of the world to (1, 1) at its south-east."""
    y = np.arcsinh(np.tan(np.radians(lon_lat[:, 1])))
    return np.column_stack([0.5 + lon_lat[:, 0] / 360, 0.5 - y / math.tau])


def from_mercator(xy: Floats) -> Floats:
    lat = np.degrees(np.arctan(np.sinh((0.5 - xy[:, 1]) * math.tau)))
    return np.column_stack([(xy[:, 0] - 0.5) * 360, lat])


def distance_m(a: Floats, b: Floats) -> Floats:
    """The distance between nearby lon/lat points."""
    squeeze = np.cos(np.radians((a[..., 1] + b[..., 1]) / 2))
    degrees: Floats = np.hypot((a[..., 0] - b[..., 0]) * squeeze, a[..., 1] - b[..., 1])
    return degrees * METRES_PER_DEGREE


def grow(box: Box, margin_m: float) -> Box:
    west, south, east, north = box
    lon, lat = (margin_m / metres_per_degree((south + north) / 2)).tolist()
    return max(west - lon, -180), max(south - lat, -90), min(east + lon, 180), min(north + lat, 90)


def overlap(a: Box, b: Box) -> bool:
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def common(*boxes: Box) -> Box:
    west, south, east, north = zip(*boxes, strict=True)
    return max(west), max(south), min(east), min(north)


def describe(box: Box) -> str:
    return "longitude {0:.3f} to {2:.3f}, latitude {1:.3f} to {3:.3f}".format(*box)


def decode(wkb: pa.ChunkedArray) -> Geometries:
    geometries: Geometries = shapely.from_wkb(wkb.to_numpy())
    return geometries
