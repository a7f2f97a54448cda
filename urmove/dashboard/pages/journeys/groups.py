"""What journeys run between: the districts, the zones, or clusters of places."""

import zlib
from dataclasses import replace

import numpy as np

from urmove.common.arrays import Floats
from urmove.dashboard.pages.districts.outlines import districts_version, with_districts
from urmove.dashboard.ui.levels import Bounds, Level, wifi_level
from urmove.dashboard.ui.opening import opening_bounds
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.mobility.grouping import Grouping
from urmove.output.journey_groups import Groups, kinds_of, readable_clusters
from urmove.workspace import Workspace

# How far a group may lie from the busy part of the city and be in sight, in widths of that part.
_NEAR_MARGINS = {"districts": 2, "zone": 0.6, "clusters": 0.25}


@remembered(8, districts_version)
def groups_of(city: Workspace, kind: str | None) -> Groups:
    """A kind that the workspace does not have gives way to the best that it has."""
    kinds = kinds_of(city)
    kind = kind if kind in kinds else kinds[0]
    return Groups(kind, _clusters(city) if kind == "clusters" else city.grouping(kind))


@remembered(4, coarse_version)
def _clusters(city: Workspace) -> Grouping:
    return readable_clusters(city)


def level_of(city: Workspace, groups: Groups) -> Level:
    places = wifi_level(city, "ap")
    level = replace(
        places,
        version=f"{zlib.crc32(f'{places.version} journeys {groups.kind}'.encode()):x}",
        ids=groups.ids,
        names=[groups.names[group] for group in groups.ids],
        points=groups.lon_lat.ravel(),
        landmarks=None,
    )
    return with_districts(level, city) if groups.kind == "districts" else level


def focus_of(city: Workspace, groups: Groups, used: list[str], chosen: list[str]) -> Bounds | None:
    """A box around the groups in use in the busy part of the city, or at a far site if chosen."""
    if not (home := opening_bounds(city)):
        return None
    site = np.array(home)
    margin = np.ptp(site, axis=0).max() * _NEAR_MARGINS[groups.kind]
    in_use, wanted = (
        groups.lon_lat[[groups.codes[group] for group in some], ::-1] for some in (used, chosen)
    )
    wanted = wanted[~np.isnan(wanted[:, 0])]

    def near(lat_lon: Floats, box: Floats) -> Floats:
        low, high = box.min(axis=0) - margin, box.max(axis=0) + margin
        return np.asarray(lat_lon[((lat_lon >= low) & (lat_lon <= high)).all(axis=1)])

    if len(wanted) and not len(near(wanted, site)):
        site = wanted
    corners = np.vstack([near(in_use, site), wanted])
    if len(corners) < 3:
        corners = np.vstack([corners, site])
    return [corners.min(axis=0).tolist(), corners.max(axis=0).tolist()]
