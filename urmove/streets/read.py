"""From an extract or a download to `Streets`."""

from pathlib import Path

import shapely

from urmove.common.geometry import Box, Feature, common, describe, grow, overlap
from urmove.errors import UrmoveError
from urmove.streets import tags as osm_tags
from urmove.streets.streets import Streets
lazy from urmove.streets.download import download
lazy from urmove.streets.extract import read_extract, read_header_box
lazy from urmove.streets.tables import build_tables

_MARGIN_M = 1500.0
_STREET_SIDE_M = 150.0  # an access point this far beyond the last street is still covered
_WORLD: Box = (-180.0, -85.0, 180.0, 85.0)


def read_streets(source: str | Path, around: Box | None) -> Streets:
    """Read the streets from a .osm.pbf or .osm file, or from OpenStreetMap for "download".

    `around` is the access points' box as (west, south, east, north). Only what lies within
    1.5 km of it is kept. With None, the whole file is.
    """

    if around is not None and not (overlap(around, around) and overlap(around, _WORLD)):
        raise UrmoveError(f"{around} is not a box of (west, south, east, north) in degrees.")
    window = _WORLD if around is None else grow(around, _MARGIN_M)

    if source == "download":
        if around is None:
            raise UrmoveError("Streets can be downloaded only once access points have positions.")
        title = "The download"
        stated: Box | None = window
        features = download(window)
    else:
        path = Path(source).expanduser()
        title = f"The extract {path}"
        stated = read_header_box(path)
        _check_cover(title, stated, around)
        features = read_extract(path, window, stated)

    streets_box = _streets_box(features)
    if streets_box is None:
        raise _no_streets(title, around)
    # A file with no box of its own covers as much as its streets do.
    reach = grow(streets_box, _MARGIN_M if stated else _STREET_SIDE_M)
    bounds = common(window, stated or _WORLD, reach)
    _check_cover(title, bounds if stated else streets_box, around)
    tables = build_tables(features, bounds) if overlap(bounds, bounds) else None
    if tables is None or not len(tables["edges"]):
        raise _no_streets(title, around)
    return Streets(tables)


def _streets_box(features: list[Feature]) -> Box | None:
    streets = [
        geometry
        for tags, geometry in features
        if osm_tags.walkway(tags, outline=False) and geometry.length > 0
    ]
    return tuple(shapely.total_bounds(streets).tolist()) if streets else None


def _check_cover(title: str, covered: Box | None, around: Box | None) -> None:
    if covered and around and not overlap(grow(covered, _STREET_SIDE_M), around):
        raise UrmoveError(
            f"{title} does not cover the access points: it has {describe(covered)}, "
            f"and they are at {describe(around)}."
        )


def _no_streets(title: str, around: Box | None) -> UrmoveError:
    where = f" near the access points, so it does not cover {describe(around)}" if around else ""
    return UrmoveError(f"{title} has no walkable street{where}.")
