"""What in a log would mislead without being wrong in any one row."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.arrays import UNKNOWN, Ints
from urmove.clock import MINUTE_US, SECOND_US
from urmove.ingest.access_points import timezone_of
from urmove.ingest.report import count_of
from urmove.store.places import Places
from urmove.store.visits import Visits

_FASTEST_KM_H = 200
_RADIO_RANGE_M = 500  # nearer than this, a device may hear both without moving
_MANY_MOVES = 0.02  # as a share
_SLOT_US = 15 * MINUTE_US  # every zone's midnight falls on a quarter hour
_NAMED = 5


class Watch:
    """Sees the visits as they are derived, a bucket of users at a time and from any thread."""

    def __init__(self) -> None:
        self._places: list[Ints] = []
        self._slots: list[Ints] = []
        self._too_fast: list[int] = []

    def see(self, visits: Visits, places: Places) -> None:
        self._places.append(pd.unique(visits.place))
        self._slots += [pd.unique(us // _SLOT_US) for us in (visits.start_us, visits.end_us - 1)]
        arrival = np.flatnonzero(visits.origin != UNKNOWN)
        arrival = arrival[visits.origin[arrival] == visits.place[arrival - 1]]
        # From start to start: a session's end is often logged long after the device has left.
        took_s = (visits.start_us[arrival] - visits.start_us[arrival - 1]) / SECOND_US
        distance_m = places.distance_m(visits.origin[arrival], visits.place[arrival])
        reach_m = _RADIO_RANGE_M + took_s * _FASTEST_KM_H / 3.6
        self._too_fast.append(int((distance_m > reach_m).sum()))

    def notices(self, places: Places, zone: ZoneInfo, moves: int) -> Iterator[str]:
        # Not named here: with the columns mixed up, these would be user ids.
        if off_map := int((~places.on_map).sum()):
            yield (
                f"{count_of(off_map, 'access point')} not on the map, with no position in the "
                "--access-points table: counted in every result, and listed by `urmove info`"
            )
        if len(silent := np.setdiff1d(np.arange(len(places)), np.concatenate(self._places))):
            names = _some([places.names[place] for place in silent])
            yield f"{count_of(len(silent), 'access point')} silent, with no visit at all: {names}"
        slots_us = np.unique(np.concatenate(self._slots)) * _SLOT_US
        times = pd.to_datetime(slots_us, unit="us", utc=True).tz_convert(zone).tz_localize(None)
        days = np.unique(times.to_numpy().astype("datetime64[D]"))
        if len(missing := np.setdiff1d(np.arange(days[0], days[-1]), days)):
            dates = _some(list(map(str, missing)))
            yield f"{count_of(len(missing), 'day')} missing, with no visit at all: {dates}"
        if (too_fast := sum(self._too_fast)) > _MANY_MOVES * moves:
            yield (
                f"{count_of(too_fast, 'move')} of {moves:,} at an impossible speed, over "
                f"{_FASTEST_KM_H} km/h: check the positions, and whether people share an id"
            )


def swapped_positions(listed: pa.Table, given_zone: str | None) -> Iterator[str]:
    as_is = timezone_of(listed)
    if as_is is None or as_is == given_zone:
        return
    lat, lon = listed["lat"].to_numpy(), listed["lon"].to_numpy()
    if not (possible := np.abs(lon) <= 90).any():
        return
    swapped = timezone_of(pa.table({"lat": lon[possible], "lon": lat[possible]}))
    if swapped and (swapped == given_zone or (_is_remote(as_is) and not _is_remote(swapped))):
        where = "at sea or in the Antarctic" if _is_remote(as_is) else f"in {as_is}"
        yield (
            f"latitude and longitude look swapped: the access points are {where}, and would be "
            f"in {swapped} the other way round; see --column lat=NAME and --column lon=NAME"
        )


def _is_remote(zone: str) -> bool:
    return zone.startswith(("Etc/", "Antarctica/"))


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
