"""A log cut into trips from base to base."""

from collections import Counter
from typing import NamedTuple

from urmove.cells.bases import Stop
from urmove.cells.log import NO_SERVICE

_FAMILIAR_AFTER_TRIPS = 3


class Trip(NamedTuple):
    origin: str
    destination: str  # NO_SERVICE if it was cut short
    first: int  # the log's change that left the origin
    arrival: int  # and the one that entered the destination; the same if no cell lies between
    familiar: bool


def find_trips(stops: list[Stop]) -> list[Trip]:
    """Give the trips between stops. One that is under way when the log ends is left out."""
    trips = []
    travelled: Counter[tuple[str, str]] = Counter()
    origin = None
    left = 0
    for location, entered, end in stops:
        if location == NO_SERVICE:
            if origin is not None:
                trips.append(Trip(origin, NO_SERVICE, left, entered, familiar=False))
            origin = None
        else:
            if origin is not None:
                known = travelled[origin, location] >= _FAMILIAR_AFTER_TRIPS
                trips.append(Trip(origin, location, left, entered, known and origin != location))
                travelled[origin, location] += 1
            origin = location
            left = end
    return trips
