"""Features from OpenStreetMap's Overpass service, through osmnx."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import osmnx as ox

from urmove.common.geometry import Box, Feature, describe, metres_per_degree
from urmove.errors import UrmoveError
from urmove.streets import tags as osm_tags

# The public service times out on an area much larger than a big city.
_MOST_KM2 = 500
_INSTEAD = "Give a .osm.pbf extract instead, such as one from https://download.geofabrik.de."
_MOST_REMARK_CHARACTERS = 200


class _RefusalError(Exception):
    """The service gave no map, or only a part of one."""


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
    except _RefusalError as refusal:
        raise UrmoveError(f"The streets could not be downloaded: {refusal} {_INSTEAD}") from None
    except (OSError, ValueError, KeyError) as error:
        raise UrmoveError(f"The streets could not be downloaded ({error}). {_INSTEAD}") from error

    features = [Feature({}, geometry) for geometry in found.geometry]
    found = found.reset_index(drop=True)
    for key in found.columns.intersection(osm_tags.KEYS + osm_tags.DETAILS):
        for row, value in found[key].dropna().items():
            features[row].tags[key] = value
    return features


def _check_answer(response: Any, **_: object) -> None:
    """Stop osmnx, which would ask a busy service for ever, and take half a map for a whole one."""
    if response.status_code in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.GATEWAY_TIMEOUT):
        response.close()
        raise _RefusalError(
            f"OpenStreetMap's Overpass service is too busy (HTTP {response.status_code}). "
            "It may answer in a few minutes."
        )
    # A large answer is parsed here only if it may have a remark, which is also the name of a tag.
    if response.ok and b'"remark"' in response.content and "remark" in (answer := response.json()):
        remark = " ".join(str(answer["remark"]).split())[:_MOST_REMARK_CHARACTERS]
        raise _RefusalError(f'OpenStreetMap\'s Overpass service stopped early, saying "{remark}".')


@contextmanager
def _borrowing_osmnx() -> Iterator[None]:
    """Use osmnx without side effects: it would write ./cache, and replace `socket.getaddrinfo`."""
    before = ox.settings.use_cache, ox.settings.overpass_rate_limit, socket.getaddrinfo
    options = ox.settings.requests_kwargs
    ox.settings.requests_kwargs = options | {"hooks": {"response": _check_answer}}
    ox.settings.use_cache = False
    # One request needs no pacing, and offline the pacing waits a minute before it fails.
    ox.settings.overpass_rate_limit = False
    try:
        yield
    finally:
        ox.settings.requests_kwargs = options
        ox.settings.use_cache, ox.settings.overpass_rate_limit, socket.getaddrinfo = before
