"""Features from OpenStreetMap's Overpass service, through osmnx."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

import osmnx as ox

from urmove.common.geometry import Box, Feature, describe, metres_per_degree
from urmove.errors import UrmoveError
from urmove.streets import tags as osm_tags

# The public service times out on an area much larger than a big city.
_MOST_KM2 = 500
_INSTEAD = "Give a .osm.pbf extract instead, such as one from https://download.geofabrik.de."


def download(box: Box) -> list[Feature]:
    west, south, east, north = box
    area_km2 = (east - west) * (north - south) * metres_per_degree((south + north) / 2).prod() / 1e6
    if area_km2 > _MOST_KM2:
        raise UrmoveError(
            f"The access points spread over {area_km2:,.0f} km² ({describe(box)}), and streets "
            f"are downloaded for at most {_MOST_KM2} km². {_INSTEAD}"
        )
    try:
        with _borrowing_osmnx():
            found = ox.features_from_bbox(box, dict.fromkeys(osm_tags.KEYS, True))
    except (OSError, ValueError, KeyError) as error:
        raise UrmoveError(f"The streets could not be downloaded ({error}). {_INSTEAD}") from error

    features = [Feature({}, geometry) for geometry in found.geometry]
    found = found.reset_index(drop=True)
    for key in found.columns.intersection(osm_tags.KEYS + osm_tags.DETAILS):
        for row, value in found[key].dropna().items():
            features[row].tags[key] = value
    return features


@contextmanager
def _borrowing_osmnx() -> Iterator[None]:
    """Use osmnx without side effects: it would write ./cache, and replace `socket.getaddrinfo`."""
    before = ox.settings.use_cache, ox.settings.overpass_rate_limit, socket.getaddrinfo
    ox.settings.use_cache = False
    # One request needs no pacing, and offline the pacing waits a minute before it fails.
    ox.settings.overpass_rate_limit = False
    try:
        yield
    finally:
        ox.settings.use_cache, ox.settings.overpass_rate_limit, socket.getaddrinfo = before
