"""What journeys run between: the districts, the zones, or clusters of places."""

import zlib
from dataclasses import replace

import numpy as np

from urmove.common.arrays import Floats
from urmove.dashboard.pages.districts.outlines import districts_version, with_districts
from urmove.dashboard.ui.levels import Bounds, Level, wifi_level
from urmove.dashboard.ui.opening import opening_bounds
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.mobility.grouping import CLUSTER_RADII_M, OTHER, OUTSIDE, Grouping
from urmove.workspace import Workspace

NOUNS = {"districts": "district", "zone": "zone", "clusters": "cluster"}
_MOST_CLUSTERS = 50
# In a name like "(GDL-048) Calle Colón +9", the code would take all the room that a matrix has.
_LEADING_CODE = r"^\([\w-]*\d\) +(?=[^+])"
# How far a group may lie from the busy part of the city and be in sight, in widths of that part.
_NEAR_MARGINS = {"districts": 2, "zone": 0.6, "clusters": 0.25}


class Groups:
    """A grouping, as the map and the matrix need it. A group's code is its row in the level."""

    def __init__(self, kind: str, grouping: Grouping) -> None:
        self.kind = kind
        self.noun = NOUNS[kind]
        self.grouping = grouping
        frame = grouping.frame.query("places > 0")
        self.ids: list[str] = frame["ap"].tolist()
        self.codes = {group: code for code, group in enumerate(self.ids)}
        names = frame["name"]
        if kind == "clusters":
            names = names.str.replace(_LEADING_CODE, "", regex=True)
        self.names: dict[str, str] = dict(zip(self.ids, names, strict=True))
        self.names.setdefault(OTHER, OTHER)
        self.lon_lat: Floats = frame[["lon", "lat"]].to_numpy().round(6)
        if kind == "districts" and OUTSIDE in self.codes:
            # The places outside lie all around, so their centre would mislead.
            self.lon_lat[self.codes[OUTSIDE]] = np.nan

    def line(self, origin: str, destination: str) -> list[float]:
        """It is empty if either end is not on the map, or if both are at one point."""
        if not {origin, destination} <= self.codes.keys():
            return []
        ends = self.lon_lat[[self.codes[origin], self.codes[destination]]]
        return [] if np.isnan(ends).any() or (ends[0] == ends[1]).all() else ends.ravel().tolist()


def kinds_of(city: Workspace) -> list[str]:
    """Those that this workspace has, the best first."""
    has_zones = 1 < len(city.places("zone")) < len(city.places())
    offered = {"districts": city.has_districts, "zone": has_zones, "clusters": True}
    return [kind for kind, is_offered in offered.items() if is_offered]


@remembered(8, districts_version)
def groups_of(city: Workspace, kind: str | None) -> Groups:
    """A kind that the workspace does not have gives way to the best that it has."""
    kinds = kinds_of(city)
    kind = kind if kind in kinds else kinds[0]
    return Groups(kind, _clusters(city) if kind == "clusters" else city.grouping(kind))


@remembered(4, coarse_version)
def _clusters(city: Workspace) -> Grouping:
    """The finest that are few enough to read. They follow the positions alone, so keep still."""
    for radius_m in CLUSTER_RADII_M:
        clusters = city.grouping(radius_m=radius_m)
        if clusters.frame["lat"].count() <= _MOST_CLUSTERS:
            break
    return clusters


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
