"""Which columns hold a table's positions, and those positions in degrees."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import Floats
from urmove.errors import Notice, Setting, UrmoveError
from urmove.files.layers import to_degrees
from urmove.files.opening import Input, Source
from urmove.files.positions import POSITION, read_positions
from urmove.files.values import Text
from urmove.sources.roles import Roles
from urmove.sources.sample import Sample
from urmove.sources.words import says

POSITION_ROLES = ("lat", "lon", "position")


def position_roles(sample: Sample, roles: Roles, found: Mapping[str, int]) -> dict[str, int]:
    """The roles found by name, with the positions as either `lat` and `lon` or `position`."""
    own = {role: position for role, position in found.items() if role in POSITION_ROLES}
    others = {role: position for role, position in found.items() if role not in POSITION_ROLES}
    if "position" in own:
        return others | {"position": own["position"]}
    free = [column for column in sample if column.position not in found.values()]
    for role, across in [("lat", "lon"), ("lon", "lat")]:
        axes = [c for c in free if c.says(role) and not c.says(across) and c.is_numbers]
        if role not in own and role not in roles.chosen and len(axes) == 1:
            own[role] = axes[0].position
    if len(own) < 2 and "position" not in roles.chosen:
        whole = [column for column in sample if column.mostly(POSITION)]
        if whole:  # a point before an outline
            shortest = min(whole, key=lambda column: column.glance.values.nbytes)
            return others | {"position": shortest.position}
    return others | own


@dataclass(frozen=True)
class Axes:
    """What the user has said about positions."""

    crs: str | None = None
    are_swapped: bool = False

    def written(
        self, source: Source, found: Mapping[str, int], columns: Mapping[str, pa.Array]
    ) -> tuple[Floats, Floats]:
        """Each row's x and y, in the file's own coordinate system."""
        if "position" in found:
            heading, text = source.header[found["position"]], Text.of(columns["position"])
            is_geojson = heading.endswith("coordinates") and text.matches(r"^\[").any()
            x_first = bool(self.crs or is_geojson or says(heading, "lon_first"))
            x, y = read_positions(text, x_first=x_first)
        else:
            x, y = Text.of(columns["lon"]).numbers(), Text.of(columns["lat"]).numbers()
        return (y, x) if self.are_swapped else (x, y)

    def in_degrees(self, x: Floats, y: Floats, source: Source) -> tuple[Floats, Floats]:
        """Longitude and latitude, with NaN for a position that cannot be used."""
        stated = np.isfinite(x) & np.isfinite(y) & ((x != 0) | (y != 0))  # 0, 0 is a blank
        lon, lat = to_degrees(x, y, self.crs) if self.crs and not source.in_degrees else (x, y)
        placed = stated & (np.abs(lon) <= 180) & (np.abs(lat) <= 90)
        if not stated.any():
            raise UrmoveError(
                f"{source.name} has no position written as two numbers, like 47.4712, -0.5519."
            )
        if placed.sum() * 2 < stated.sum():
            raise NotDegreesError(
                Notice(
                    f"The positions in {source.name} are not degrees of latitude and longitude.",
                    " Check that the two are not swapped, or name their coordinate system with {}.",
                    Setting("crs", "EPSG:2154"),
                )
            )
        return np.where(placed, lon, np.nan), np.where(placed, lat, np.nan)


class NotDegreesError(UrmoveError):
    """Most of a table's positions lie outside the range of degrees."""


def with_positions(given: Input, axes: Axes) -> tuple[Input, Axes]:
    """A GeoDataFrame's shapes become columns in degrees."""
    if isinstance(given, pd.DataFrame) and getattr(given, "crs", None):
        points = given.representative_point().to_crs(4326)
        return given.assign(lon=points.x, lat=points.y), Axes(None, axes.are_swapped)
    return given, axes
