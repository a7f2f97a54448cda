"""What a log's own pace and hours say about the timeout, the clock and the positions."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import Flags, Floats, Ints, factorize, run_starts
from urmove.common.clock import DAY_US, HOUR_US, MINUTE_US, NO_TIME, utc_to_wall_us
from urmove.common.geometry import distance_m
from urmove.errors import Setting
from urmove.pipeline import shuffle
from urmove.pipeline.stages import USER_SLOTS, SpilledRows
from urmove.sources.places import timezone_of
from urmove.sources.sample import is_most

_SAMPLED_ROWS = 75_000
# A rough day of a public network, from midnight. It only has to tell day from night.
_USUAL_ACTIVITY = np.array([0.15, *[0.1] * 5, 0.3, 0.6, *[1] * 12, 0.7, 0.5, 0.35, 0.2])
_TELLING_GAIN, _STRONG_GAIN = 0.12, 0.35  # in the mean logarithm of that activity
_ENOUGH_HOURS, _ENOUGH_DEVICES, _ENOUGH_CLOCK_HOURS = 30, 20, 8
_NEAR_CITY_M, _FAR_FROM_CITY_M = 25_000, 100_000


class Doubt(NamedTuple):
    fact: str
    settings: list[Setting]  # any of which may put it right
    is_strong: bool  # enough to stop the import


class Activity(NamedTuple):
    """All the new rows of some of the users, by user and time."""

    user: Ints
    start_us: Ints
    is_sighting: Flags
    place: Ints  # codes that can be compared only for equality


def sample_activity(parts: list[SpilledRows]) -> Activity:
    slots = -(-USER_SLOTS * _SAMPLED_ROWS // sum(part.rows for part in parts))
    spills = [part.spill.between(0, slots) for part in parts]
    if not any(each.size for each in spills):  # a few users have very many rows
        spills = [part.spill for part in parts]
    rows = shuffle.read(spills)
    first_codes = np.cumsum([0, *(len(part.aps) for part in parts)])[:-1]
    codes = np.asarray(pa.concat_arrays([part.aps for part in parts]).dictionary_encode().indices)
    place = codes[np.repeat(first_codes, [each.size for each in spills]) + rows["place"]]
    order = np.lexsort((place, rows["start_us"], rows["user"]))
    rows = rows[order]
    return Activity(rows["user"], rows["start_us"], rows["end_us"] == NO_TIME, place[order])


def sighting_gaps_us(activity: Activity) -> tuple[Ints, Flags]:
    """The times between a device's sightings, and whether each pair was at one place."""
    if activity.is_sighting.mean() < 0.9:
        return np.zeros(0, np.int64), np.zeros(0, bool)
    gaps_us = np.diff(activity.start_us)
    follows = (np.diff(activity.user) == 0) & (gaps_us > 0)
    return gaps_us[follows], (np.diff(activity.place) == 0)[follows]


def pace_minutes(activity: Activity) -> int:
    """The time after which devices are seen again, if one stands out; else 0."""
    gaps_us, stayed = sighting_gaps_us(activity)
    minutes = pd.Series(np.round(gaps_us / MINUTE_US))
    # Those who stay show the pace among much else. Otherwise nearly every gap must be alike.
    for gaps, enough, telling_share in [(minutes[stayed], 50, 0.25), (minutes, 5, 0.7)]:
        in_range = gaps[gaps.between(5, 240)]
        counts = in_range.value_counts()
        if len(gaps) >= enough and len(counts):
            alike = in_range[(in_range - counts.index[0]).abs() <= counts.index[0] / 20]
            if len(alike) >= telling_share * max(len(in_range), len(gaps) * 0.75):
                return int(counts.index[0])
    return 0


def suited_timeout_minutes(pace: int) -> int:
    """A little above the pace, since no sighting is quite on time."""
    return pace + max(5, pace // 12)


def clock_doubts(
    activity: Activity, zone: ZoneInfo, has_offsets: bool, mirror_zone: str | None
) -> Iterator[Doubt]:
    """Another reading of the times that would put the log's busy hours in the daytime.

    `mirror_zone` is that of the places if their latitude and longitude were swapped.
    """
    is_new_hour = run_starts(activity.user, activity.start_us // HOUR_US)
    start_us = activity.start_us[is_new_hour]
    wall_us = utc_to_wall_us(start_us, zone)
    if len(start_us) < _ENOUGH_HOURS or len(np.unique(_hours(wall_us))) < _ENOUGH_CLOCK_HOURS:
        return
    offset_us = wall_us - start_us
    if has_offsets:
        guess, setting = "they may be local times that are marked as UTC", Setting("ignore_offsets")
        others = [(start_us, guess, setting, 3)]
        if mirror_zone:
            guess = f"latitude and longitude may be swapped, and the places in {mirror_zone}"
            mirrored_us = utc_to_wall_us(start_us, ZoneInfo(mirror_zone))
            others.append((mirrored_us, guess, Setting("swap_positions"), 0))
    else:
        others = [(wall_us + offset_us, "they may be in UTC", Setting("log_timezone", "UTC"), 3)]
    gains = [_fit(other_us) - _fit(wall_us) for other_us, *_ in others]
    if max(gains) < _TELLING_GAIN:
        return
    has_many = len(factorize(activity.user)[1]) >= _ENOUGH_DEVICES
    # An evening's crowd also fits better an hour or two earlier, so a small shift proves little.
    is_strong = [
        gain >= _STRONG_GAIN and np.abs(other_us - wall_us).mean() >= least_hours * HOUR_US
        for gain, (other_us, _, _, least_hours) in zip(gains, others, strict=True)
    ]
    likely = [other for other, gain in zip(others, gains, strict=True) if gain > max(gains) * 0.7]
    quiet = int(np.argmin(_around_the_clock(np.bincount(_hours(wall_us), minlength=24))))
    fact = (
        f"on the clock of {zone.key}, the log is busy at night and quietest around {quiet:02}:00: "
        + ", or ".join(guess for _, guess, _, _ in likely)
    )
    settings = [setting for _, _, setting, _ in likely]
    yield Doubt(fact, settings, has_many and any(is_strong))


def _hours(wall_us: Ints) -> Ints:
    return wall_us % DAY_US // HOUR_US


def _fit(wall_us: Ints) -> float:
    return float(np.log(_USUAL_ACTIVITY[_hours(wall_us)]).mean())


def _around_the_clock(by_hour: Ints) -> Floats:
    """Each hour with its neighbours, the nearer ones weighing more."""
    return np.asarray(sum(np.roll(by_hour, shift) * (9 - abs(shift)) for shift in range(-8, 9)))


def mirror_zone(listed: pa.Table) -> str | None:
    """The time zone that the places would be in with their axes swapped, if they could be."""
    lat, lon = listed["lat"].to_numpy(), listed["lon"].to_numpy()
    if not (possible := np.abs(lon) <= 90).any():
        return None
    zone = timezone_of(pa.table({"lat": lon[possible], "lon": lat[possible]}))
    return None if zone is None or _is_remote(zone) else zone


def position_doubts(
    listed: pa.Table, given_zone: str | None, offsets: Iterable[tuple[Ints, Ints]]
) -> Iterator[Doubt]:
    """Signs that latitude and longitude are swapped. `offsets` has logs' instants and wall
    times.
    """
    as_is, mirrored = timezone_of(listed), mirror_zone(listed)
    if as_is is None or mirrored is None or as_is in (given_zone, mirrored):
        return

    instants_us, walls_us = np.hstack([np.zeros((2, 0), np.int64), *offsets])

    def is_borne_out(zone: str) -> bool:
        return is_most(utc_to_wall_us(instants_us, ZoneInfo(zone)) == walls_us, 0.9)

    if is_borne_out(as_is):
        return
    middle = np.nanmedian([listed["lon"].to_numpy(), listed["lat"].to_numpy()], axis=1)
    city_m, mirrored_city_m = (distance_m(_cities(), at).min() for at in (middle, middle[::-1]))
    if mirrored == given_zone:
        sign = "which is the time zone given"
    elif is_borne_out(mirrored):
        sign = "as the log's offsets have it"
    elif _is_remote(as_is):
        sign = "on land"
    elif mirrored_city_m < _NEAR_CITY_M and city_m > _FAR_FROM_CITY_M:
        sign = "in a large city"
    else:
        return
    where = "at sea or in the Antarctic" if _is_remote(as_is) else f"in {as_is}"
    fact = (
        f"latitude and longitude look swapped: the access points are {where}, and the other way "
        f"round they would be in {mirrored}, {sign}"
    )
    yield Doubt(fact, [Setting("swap_positions")], given_zone in (None, mirrored))


def _is_remote(zone: str) -> bool:
    return zone.startswith(("Etc/", "Antarctica/"))


@cache
def _cities() -> Floats:
    """The longitude and latitude of the cities that the time zones are named after."""
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    found = re.findall(r"\t([+-])(\d\d)(\d\d)\d*([+-])(\d{3})(\d\d)\d*\t", table)
    parts = np.array(found).reshape(-1, 2, 3)[:, ::-1]
    degrees = parts[..., 1].astype(float) + parts[..., 2].astype(float) / 60
    return np.asarray(np.where(parts[..., 0] == "-", -degrees, degrees))
