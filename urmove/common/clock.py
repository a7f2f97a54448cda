"""Instants are microseconds since 1970 in UTC; people read and write the wall clock."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from urmove.common.arrays import UNKNOWN, Flags, Ints, expand, factorize, run_ends
from urmove.errors import UrmoveError

SECOND_US = 1_000_000
MINUTE_US = 60 * SECOND_US
HOUR_US = 60 * MINUTE_US
DAY_US = 24 * HOUR_US
NO_TIME = np.iinfo(np.int64).min  # NumPy's NaT

type Moment = str | datetime | date | np.datetime64
Span = str | timedelta | float

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_QUARTER_US = 15 * MINUTE_US  # clocks change only on quarter hours


@dataclass(frozen=True)
class Spans:
    """Stretches of time, each [from, to), in order and not overlapping."""

    from_us: Ints
    to_us: Ints

    @staticmethod
    def one(from_us: int, to_us: int) -> Spans:
        return Spans(np.array([from_us]), np.array([to_us])).within(from_us, to_us)

    def __len__(self) -> int:
        return len(self.from_us)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.from_us.tolist(), self.to_us.tolist(), strict=True)

    @property
    def extent(self) -> tuple[int, int]:
        return (int(self.from_us[0]), int(self.to_us[-1])) if len(self) else (0, 0)

    def overlapping(self, from_us: int, to_us: int) -> Spans:
        kept = np.maximum(self.from_us, from_us) < np.minimum(self.to_us, to_us)
        return Spans(self.from_us[kept], self.to_us[kept])

    def within(self, from_us: int, to_us: int) -> Spans:
        kept = self.overlapping(from_us, to_us)
        return Spans(kept.from_us.clip(min=from_us), kept.to_us.clip(max=to_us))

    def joined(self) -> Spans:
        """Merge the spans that touch."""
        begins = np.ones(len(self), bool)
        begins[1:] = self.from_us[1:] > self.to_us[:-1]
        return Spans(self.from_us[begins], self.to_us[run_ends(begins)])

    def holding(self, times_us: Ints) -> Ints:
        """The span that each time is in, or UNKNOWN."""
        span = np.searchsorted(self.from_us, times_us, "right") - 1
        return np.where(times_us < np.append(self.to_us, NO_TIME)[span], span, UNKNOWN)

    def overlaps(self, start_us: Ints, end_us: Ints) -> Flags:
        return np.searchsorted(self.from_us, end_us) > np.searchsorted(
            self.to_us, start_us, "right"
        )

    def touched(self, start_us: Ints, end_us: Ints) -> tuple[Ints, Ints]:
        """Pair each interval with each span that it overlaps, as two arrays of indices."""
        first = np.searchsorted(self.to_us, start_us, "right")
        return expand(first, (np.searchsorted(self.from_us, end_us) - first).clip(0))


def find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise UrmoveError(f"{name!r} is not a time zone. Use a name like Europe/Paris.") from None


def instant_us(moment: Moment, zone: ZoneInfo) -> int:
    """Read a time that a caller gave. Text must be ISO 8601, so that 03/10 is never guessed at."""
    try:
        given = datetime.fromisoformat(str(moment).strip())
    except ValueError:
        raise UrmoveError(
            f"{str(moment)!r} is not a time. Write it like '2015-10-03 16:00'."
        ) from None
    if not 1900 <= given.year <= 2200:
        raise UrmoveError(f"{str(moment)!r} is not between the years 1900 and 2200.")
    return (given.replace(tzinfo=given.tzinfo or zone) - _EPOCH) // _MICROSECOND


def local_time(time_us: int, zone: ZoneInfo) -> datetime:
    return (_EPOCH + int(time_us) * _MICROSECOND).astimezone(zone)


def day_bounds_us(day: date, zone: ZoneInfo) -> tuple[int, int]:
    return instant_us(day, zone), instant_us(day + timedelta(days=1), zone)


def span_s(span: Span, what: str) -> float:
    """A length of time such as '15m', '90s' or '1h30m'; a bare number is in seconds."""
    text = str(span).strip()
    pointed = re.sub(r"(?<=\d),(?=\d)", ".", text)  # pandas would read 1,5m as 15m
    try:
        seconds = pd.Timedelta(pointed + "s" if re.fullmatch(r"[\d.]+", pointed) else pointed)
    except ValueError, OverflowError:
        seconds = pd.NaT
    if not pd.Timedelta(0) <= seconds <= pd.Timedelta(hours=24):
        raise UrmoveError(f"{what} must be a length of time up to 24h, like 15m or 60s: {text!r}.")
    return float(seconds.total_seconds())


def describe_span(seconds: float) -> str:
    if seconds < 60 or (seconds < 120 and seconds != 60):
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return " ".join(f"{count} {unit}" for count, unit in [(hours, "h"), (minutes, "min")] if count)


def wall_to_utc_us(wall_us: Ints, zone: ZoneInfo, *, second_pass: bool = False) -> Ints:
    """Convert wall-clock times to UTC.

    When the clocks change, a repeated hour is read as its first pass unless `second_pass` is set,
    and a skipped hour is read as the next hour.
    """
    codes, quarters = _quarters(wall_us)
    walls = (quarters * _QUARTER_US).astype("datetime64[us]").tolist()
    offsets = [zone.utcoffset(wall.replace(fold=int(second_pass))) for wall in walls]
    return wall_us - np.array(offsets, dtype="timedelta64[us]").astype(np.int64)[codes]


def utc_to_wall_us(times_us: Ints, zone: ZoneInfo) -> Ints:
    codes, quarters = _quarters(times_us)
    offsets = [local_time(quarter * _QUARTER_US, zone).utcoffset() for quarter in quarters.tolist()]
    return times_us + np.array(offsets, dtype="timedelta64[us]").astype(np.int64)[codes]


def _quarters(times_us: Ints) -> tuple[Ints, Ints]:
    """Give a code for the quarter hour that each time is in, and the quarter hours by code."""
    quarter = times_us // _QUARTER_US
    # If the times are dense, listing every quarter hour in their range is faster than hashing.
    if len(quarter) and np.ptp(quarter) < len(quarter) // 64:
        return quarter - quarter.min(), np.arange(quarter.min(), quarter.max() + 1)
    return factorize(quarter)


def local_days(from_us: int, to_us: int, zone: ZoneInfo) -> Ints:
    """The days that a period touches, counted from 1970 on the wall clock."""
    first, last = utc_to_wall_us(np.array([from_us, to_us - 1]), zone) // DAY_US
    return np.arange(first, last + 1)


def weekday_of(day: Ints) -> Ints:
    """Monday is 0, and 1970 began on a Thursday."""
    return (day + 3) % 7


def hour_edges_us(day: Ints, zone: ZoneInfo) -> Ints:
    """For each day, when the clock strikes 0 to 24. A skipped hour has no length."""
    wall_us = day[:, np.newaxis] * DAY_US + np.arange(25) * HOUR_US
    return wall_to_utc_us(wall_us.ravel(), zone).reshape(-1, 25)


def local_years(times_us: Ints, zone: ZoneInfo) -> Ints:
    wall = utc_to_wall_us(times_us, zone).astype("datetime64[us]")
    return wall.astype("datetime64[Y]").astype(np.int16) + 1970


def local_index(times_us: Ints, zone: ZoneInfo) -> pd.DatetimeIndex:
    return pd.to_datetime(times_us, unit="us", utc=True).tz_convert(zone)
