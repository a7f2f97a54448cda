"""A log cut into trips from base to base."""

from collections import Counter
from typing import NamedTuple

from urmove.cells.bases import Locations, stays
from urmove.cells.log import NO_SERVICE, CellLog

_FAMILIAR_AFTER_TRIPS = 3


class Trip(NamedTuple):
    origin: str
    destination: str  # NO_SERVICE if it was cut short
    first: int  # the log's change that left the origin
    arrival: int  # and the one that entered the destination; the same if no cell lies between
    familiar: bool


def find_trips(log: CellLog, locations: Locations) -> list[Trip]:
    """Cut the log into trips, leaving out one that is still under way when the log ends."""
    trips = []
    travelled: Counter[tuple[str, str]] = Counter()
    origin = None
    left = 0
    for location, entered, end, stay_s in stays(log, locations.of_change):
        if location == NO_SERVICE:
            if origin is not None:
                trips.append(Trip(origin, NO_SERVICE, left, entered, familiar=False))
            origin = None
        elif location in locations.bases and stay_s >= locations.arrival_s:
            if origin is not None:
                known = travelled[origin, location] >= _FAMILIAR_AFTER_TRIPS
                trips.append(Trip(origin, location, left, entered, known and origin != location))
                travelled[origin, location] += 1
            origin = location
            left = end
    return trips
