"""The places on the map and the ground under them. The browser is sent each version once."""

import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from urmove.common.arrays import Floats
from urmove.dashboard.ui.opening import opening_bounds, usual_gap_m
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.tile_server import TileServer
from urmove.store.places import Places
from urmove.streets.style import ZOOMS
from urmove.workspace import Workspace

Bounds = list[list[float]]  # south-west and north-east


@dataclass(frozen=True)
class Ground:
    key: str  # The browser remembers where the map was on each ground.
    is_online: bool = False  # Its tiles come from `server`, or else from OpenStreetMap.
    server: TileServer | None = None
    tiles: str | None = None  # the address of the tiles that the server draws
    covered: Bounds | None = None
    zooms: tuple[int, int] = (ZOOMS[0], ZOOMS[-1])
    limits: Bounds | None = None  # of panning
    home: Bounds | None = None


@dataclass
class Level:
    version: str
    ground: Ground
    ids: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    points: Floats | list[float] = field(default_factory=list)  # lon, lat…; NaN if off the map
    gap_m: float = 100  # between neighbours, which sets the size of the dots
    edges: list[Any] = field(default_factory=list)  # pairs of places, a width and an opacity
    landmarks: dict[str, Any] | None = None  # names and points to show where no street map does
    districts: list[Any] = field(default_factory=list)  # outlines, which a frame may shade
    only_marks_choose: bool = False  # A click on a place with no mark does nothing.


NO_LEVEL = Level("none", Ground("none"))


def street_ground(city: Workspace, key: str, *, is_mapped: bool = True) -> Ground:
    """The workspace's own street map, or else OpenStreetMap's."""
    if not city.streets:
        return Ground(key, is_online=is_mapped)
    west, south, east, north = city.streets.bounds
    # The name of the file changes with the extract, so a browser never keeps another city's tiles.
    tiles = "tiles/{layer}/{theme}/{z}/{x}/{y}.png?" + city.manifest.tables["streets/edges"]
    return Ground(key, tiles=tiles, covered=[[south, west], [north, east]])


def on_tiles(level: Level, server: TileServer) -> Level:
    """The level with that server's tiles in place of its street map, if it has one."""
    if not (level.ground.is_online or level.ground.tiles):
        return level
    ground = replace(level.ground, is_online=True, server=server)
    return replace(level, version=_checksum((level.version, server)), ground=ground)


@remembered(8, coarse_version)
def wifi_level(city: Workspace, by: str) -> Level:
    places, zones, home = city.places(by), city.places("zone"), opening_bounds(city)
    ground = street_ground(city, _checksum(city.path), is_mapped=home is not None)
    ground = replace(ground, home=home, limits=_limits(city))
    tables = city.manifest.tables.get("ap/places" if city.has_log else "counters/ap/places")
    level = Level(
        _checksum((ground, tables, by)),
        ground,
        places.labels.tolist(),
        places.names,
        _points(places),
        usual_gap_m(places),
    )
    if not city.streets and by == "ap" and len(zones) <= len(places) / 2:
        level.landmarks = {"names": zones.names, "points": _points(zones)}
    return level


def _limits(city: Workspace) -> Bounds | None:
    """A margin around the extract, unless some access point lies outside it."""
    if not city.streets:
        return None
    west, south, east, north = city.streets.bounds
    aps = city.places().bounds or city.streets.bounds
    if aps[0] < west or aps[1] < south or aps[2] > east or aps[3] > north:
        return None
    wide, tall = east - west, (north - south) / 2
    return [[south - tall, west - wide], [north + tall, east + wide]]


def _points(places: Places) -> Floats:
    return places.fanned_lon_lat.round(7).ravel()


def _checksum(value: object) -> str:
    return f"{zlib.crc32(repr(value).encode()):x}"
