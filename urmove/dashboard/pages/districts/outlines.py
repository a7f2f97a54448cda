"""The districts' outlines, which go to the browser once, with the level."""

import zlib
from collections.abc import Hashable
from dataclasses import dataclass, replace

import pandas as pd
import shapely

from urmove.common.geometry import METRES_PER_DEGREE
from urmove.dashboard.ui.levels import Bounds, Level
from urmove.dashboard.ui.opening import opening_bounds, opening_view
from urmove.dashboard.ui.outlines import rings_of
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.view import View
from urmove.store.districts import DISTRICTS
from urmove.workspace import Workspace

_NEAR_WIDTHS = 2  # of the busy part of the city
_MOST_CORNERS = 20_000
_TOLERANCES_M = [2**power for power in range(10)]


@dataclass(frozen=True)
class Outline:
    name: str
    rings: list[list[float]]  # lon, lat, lon, lat…
    point: list[float]  # where its name goes


def districts_version(city: Workspace) -> Hashable:
    return coarse_version(city), city.manifest.tables.get(DISTRICTS)


@remembered(4, districts_version)
def occupied(city: Workspace) -> pd.DataFrame:
    """The districts that hold a place. Nothing is known of the others."""
    return city.districts().query("places > 0").reset_index(drop=True)


def with_districts(level: Level, city: Workspace) -> Level:
    version = zlib.crc32(f"{level.version} {city.manifest.tables[DISTRICTS]}".encode())
    return replace(level, version=f"{version:x}", districts=_outlines(city), landmarks=None)


def near_bounds(city: Workspace) -> Bounds:
    """A box around the districts, but for any at a far site, such as another campus."""
    shapes = occupied(city)["geometry"].to_numpy()
    if home := opening_bounds(city):
        (south, west), (north, east) = home
        reach = _NEAR_WIDTHS * max(north - south, east - west)
        is_near = shapely.dwithin(shapes, shapely.box(west, south, east, north), reach)
        shapes = shapes[is_near] if is_near.any() else shapes
    west, south, east, north = shapely.total_bounds(shapes).tolist()
    return [[south, west], [north, east]]


def at_busiest_time(city: Workspace, view: View) -> View:
    """The window that fixes a scale, so that a colour or a width means the same all day."""
    busiest = opening_view(city).widened(view.minutes)
    day = view.day if view.days > 1 else busiest.day
    return replace(view.question(), day=day, minute=busiest.minute, by="ap").fitted(city)


@remembered(4, districts_version)
def _outlines(city: Workspace) -> list[Outline]:
    districts = occupied(city)
    for tolerance_m in _TOLERANCES_M:
        shapes = shapely.simplify(districts["geometry"].to_numpy(), tolerance_m / METRES_PER_DEGREE)
        if shapely.get_num_coordinates(shapes).sum() <= _MOST_CORNERS:
            break
    shapes = shapely.transform(shapely.normalize(shapes), lambda corners: corners.round(6))
    return [
        Outline(name, rings_of(shape), list(whole.point_on_surface().coords[0]))
        for name, shape, whole in zip(districts["name"], shapes, districts["geometry"], strict=True)
    ]
