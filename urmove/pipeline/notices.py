"""Warnings about a log that would mislead as a whole, though no single row is wrong."""

from collections.abc import Iterator
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from urmove.common.arrays import Ints
from urmove.common.clock import DAY_US, MINUTE_US, SECOND_US
from urmove.errors import Notice, Setting
from urmove.sources.report import count_of
from urmove.store.manifest import Totals
from urmove.store.places import Places
from urmove.store.visits import MOSTLY_TIMEOUT, Visits

_FASTEST_KM_H = 200
_RADIO_RANGE_M = 500  # nearer than this, a device may hear both without moving
_MANY_MOVES = 0.02  # as a share
_SLOT_US = 15 * MINUTE_US  # every zone's midnight falls on a quarter hour
_NAMED = 5


class Sightings(NamedTuple):
    """What a bucket of users adds to the notices."""

    places: Ints
    slots: Ints
    too_fast: int
    assumed_s: int  # of the visits' time, the part that is the timeout running out
    length_s: int
    moves: int


def sightings(visits: Visits, places: Places) -> Sightings:
    slot = np.concatenate([visits.start_us, visits.end_us - 1]) // _SLOT_US
    first_slot = slot.min() if len(slot) else 0
    # From start to start: a session's end is often logged long after the device has left.
    took_s = np.diff(visits.start_us) / SECOND_US
    farthest_m = (
        2 * places.distance_m(np.arange(len(places)), np.array([places.on_map.argmax()])).max()
    )
    # Distances are slow to work out, so first pick the few moves that could be too fast.
    could_be = took_s * _FASTEST_KM_H / 3.6 < farthest_m
    step = np.flatnonzero(could_be & (visits.origin[1:] == visits.place[:-1]))
    distance_m = places.distance_m(visits.place[step], visits.place[step + 1])
    too_fast = distance_m > _RADIO_RANGE_M + took_s[step] * _FASTEST_KM_H / 3.6
    slots = np.flatnonzero(np.bincount(slot - first_slot)) + first_slot
    length_s = int((visits.end_us - visits.start_us).clip(max=DAY_US).sum() // SECOND_US)
    visited = np.flatnonzero(np.bincount(visits.place))
    assumed_s = int(visits.assumed_s.sum())
    moves = int(np.count_nonzero(visits.ends_move))
    return Sightings(visited, slots, int(too_fast.sum()), assumed_s, length_s, moves)


class Watch:
    """Sees the visits as they are derived, a bucket of users at a time."""

    def __init__(self) -> None:
        self._buckets: list[Sightings] = []
        self._earlier_days = np.zeros(0, "datetime64[D]")

    def add(self, more: Sightings) -> None:
        self._buckets.append(more)

    def add_earlier(self, places: Ints, totals: Totals) -> None:
        """For an import that derives only its own visits: what the workspace already had."""
        last_slot = np.array([(totals.last_us - 1) // _SLOT_US])
        self._buckets.append(Sightings(places, last_slot, 0, 0, 0, 0))
        self._earlier_days = np.array(list(totals.visits_by_utc_day), "datetime64[D]")

    def notices(self, places: Places, zone: ZoneInfo, *, has_trips: bool = False) -> Iterator[str]:
        noun, event = ("station", "trip") if has_trips else ("access point", "visit")
        visited, slots, *counts = zip(*self._buckets, strict=True)
        seen = Sightings(
            *(pd.unique(np.concatenate(of)) for of in (visited, slots)), *map(sum, counts)
        )
        yield from off_the_map(places, noun)
        silent = np.setdiff1d(np.arange(len(places)), seen.places)
        if len(silent):
            names = _some([places.names[place] for place in silent])
            yield f"{count_of(len(silent), noun)} silent, with no {event} at all: {names}"
        slots_us = seen.slots * _SLOT_US
        times = pd.to_datetime(slots_us, unit="us", utc=True).tz_convert(zone).tz_localize(None)
        days = np.unique(times.to_numpy().astype("datetime64[D]"))
        missing = np.setdiff1d(np.arange(days[0], days[-1]), np.append(days, self._earlier_days))
        if len(missing):
            dates = _some(list(map(str, missing)))
            yield f"{count_of(len(missing), 'day')} missing, with no {event} at all: {dates}"
        share = seen.assumed_s / max(seen.length_s, 1)
        if share > MOSTLY_TIMEOUT:
            yield (
                f"durations mostly reflect the timeout, which makes up {share:.0%} of the visits' "
                "time: they say little about how long people stay"
            )
        too_fast, moves = seen.too_fast, seen.moves
        if too_fast > _MANY_MOVES * moves:
            yield (
                f"{count_of(too_fast, 'move')} of {moves:,} at an impossible speed, over "
                f"{_FASTEST_KM_H} km/h: check the positions, and whether people share an id"
            )


def off_the_map(places: Places, noun: str) -> Iterator[str]:
    """These are counted but not named: if the columns were mixed up, they would be user ids."""
    if off_map := int((~places.on_map).sum()):
        yield Notice(
            f"{count_of(off_map, noun)} not on the map, for want of a position, and "
            "still counted in every result",
            "; see {}",
            Setting("access_points"),
        )


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
