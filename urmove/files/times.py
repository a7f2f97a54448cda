"""Times and durations as logs write them, and the interval that a row's times give."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Flags, Floats, Ints
from urmove.common.clock import (
    DAY_US,
    HOUR_US,
    MINUTE_US,
    NO_TIME,
    SECOND_US,
    find_zone,
    wall_to_utc_us,
)
from urmove.errors import UrmoveError
from urmove.files.spelled import numeric_dates, spelled_seconds
from urmove.files.values import Text

_DATE_AND_TIME = (
    r"(?i)^(?P<a>\d{1,4})[-/.](?P<b>\d{1,2})[-/.](?P<c>\d{1,4})"
    r"[T ,@_]+(?P<hour>\d{1,2})[:h.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    r"[\s\x{202f}]*(?:Uhr\b)?(?P<half>[AP]M\b)?\s*(?P<zone>.*)$"
)
_SHORT_DATE = r"^\d\d-\d\d-([0-2]\d|3[01])[ T]"
_SERIAL_DAY = r"^\d{5}[.,]\d+$"  # a spreadsheet's count of days
_SERIAL_1970 = 25_569  # that count on 1 January 1970
_MAY_BE_SPELLED = r"\d\D+\d|^(19|20)\d{12}Z?$"
_SPACED_THOUSANDS = r"^(\d{1,3})[ \x{a0}\x{202f}](\d{3})$"
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?(?:\[.+\])?")
# How databases and controllers write the end of a session that is still open.
_NO_END = (
    r"(?i)^(0|0000-00-00.*|(still )?(active|connected|online|open|ongoing)|en (cours|curso)"
    r"|acti[fv][oa]?|aktiv|(noch )?verbunden)$"
)
# Times outside these are placeholders, or a clock that was never set.
_EARLIEST_US, _LATEST_US = np.array(["1980", "2100"], "datetime64[us]").astype(np.int64)
_LONGEST_US = 3650 * DAY_US


@dataclass(frozen=True)
class Times:
    us: Ints  # NO_TIME where blank or unreadable
    is_utc: Flags  # else on the wall clock
    unreadable: Flags
    foreign_zone: Flags | None = None  # unreadable for an abbreviation of some other zone

    def where(self, rows: Flags, other: Times) -> Times:
        """These times, with the other ones in those rows."""
        return Times(
            np.where(rows, other.us, self.us),
            np.where(rows, other.is_utc, self.is_utc),
            np.where(rows, other.unreadable, self.unreadable),
            self.foreign_zone,
        )

    @staticmethod
    def instants(us: Ints) -> Times:
        return Times(us, us != NO_TIME, np.zeros(len(us), bool))

    @staticmethod
    def none(rows: int) -> Times:
        return Times(np.full(rows, NO_TIME), np.zeros(rows, bool), np.zeros(rows, bool))


def read_times(
    column: pa.Array,
    date_order: Callable[[], str],
    zone: ZoneInfo | None = None,
    *,
    ignore_offsets: bool = False,
) -> Times:
    """Read a column of times, in any of the forms that logs use.

    `date_order` is called only if a date does not begin with a four-digit year. An abbreviation
    such as CST names several zones, so only those of `zone` are read.
    """
    column = _cast_if_plain(column, with_offsets=not ignore_offsets)
    foreign = None
    if pa.types.is_timestamp(column.type):
        if ignore_offsets:
            column = pc.local_timestamp(column)
        us = _int64(column.cast(pa.timestamp("us", column.type.tz), safe=False))
        is_utc = np.full(len(us), column.type.tz is not None)
        blank = us == NO_TIME
    else:
        text = Text.of(column)
        us, is_utc, foreign = _read_text(text.values, date_order, zone, ignore_offsets)
        us, is_utc, foreign = us[text.index], is_utc[text.index], foreign[text.index]
        blank = text.blank | text.matches(_NO_END)
    blank = blank | ((us > -DAY_US) & (us < DAY_US))  # the epoch's zero, on any clock
    plausible = (us >= _EARLIEST_US) & (us < _LATEST_US)
    return Times(np.where(plausible, us, NO_TIME), is_utc & plausible, ~plausible & ~blank, foreign)


def date_order_votes(column: pa.Array) -> tuple[int, int, str | None]:
    """Count the dates that must be day first and month first, and give one that can be either."""
    text = Text.of(column)
    parts = _split(text.values)
    first, second = _numbers(parts["a"]), _numbers(parts["b"])
    year_last = (np.asarray(pc.utf8_length(parts["a"])) <= 2) & (first > 0)
    either = np.flatnonzero(year_last & (first <= 12) & (second <= 12) & (first != second))
    example = f"{first[either[0]]:02.0f}/{second[either[0]]:02.0f}" if len(either) else None
    day_first = year_last & (first > 12) & (first <= 31) & (second <= 12)
    month_first = year_last & (second > 12) & (second <= 31) & (first <= 12)
    # With hyphens and a short year, the year may as well come first.
    short = text.values.filter(pc.match_substring_regex(text.values, _SHORT_DATE))
    if len(short):
        return 0, 0, short[0].as_py()[:8]
    return int(day_first[text.index].sum()), int(month_first[text.index].sum()), example


def date_order_of(votes: list[tuple[int, int, str | None]]) -> tuple[str | None, str | None]:
    """Decide the order of dates from the votes, and give a date that can be read either way.

    The order is "dmy", "mdy", "ambiguous", or None if no date depends on it.
    """
    day_first, month_first = sum(vote[0] for vote in votes), sum(vote[1] for vote in votes)
    example = next((vote[2] for vote in votes if vote[2]), None)
    # A stray date against many is a bad row; more than that is a file in two orders.
    if example and min(day_first, month_first) * 100 >= max(day_first, month_first):
        return "ambiguous", example
    if not day_first and not month_first:
        return None, None
    return "dmy" if day_first >= month_first else "mdy", example


def read_durations(column: pa.Array, unit_s: float, heading: str = "") -> tuple[Ints, Flags]:
    """Microseconds, and which values are unreadable. `unit_s` is that of a bare number."""
    if pa.types.is_duration(column.type):
        return _int64(column.cast(pa.duration("us"), safe=False)), np.zeros(len(column), bool)
    text = Text.of(column)
    text = Text(pc.replace_substring_regex(text.values, _SPACED_THOUSANDS, r"\1\2"), text.index)
    # Only the heading can say whether 12:34 is hours and minutes, or minutes and seconds.
    for form, whole in {"hh?:mm": r"\0:00", "mm?:ss": r"00:\0"}.items():
        if re.search(rf"(?i)(?<!:)\b{form}\b(?!:)", heading):
            text = Text(pc.replace_substring_regex(text.values, r"^\d+:\d\d$", whole), text.index)
    distinct = text.distinct()
    us = distinct.numbers() * unit_s * SECOND_US
    spelled = np.isnan(us) & distinct.matches(r"(?i)\d *[a-z]|:\d\d:")
    us[spelled] = spelled_seconds(text.values.filter(spelled)) * SECOND_US
    us[distinct.matches(r"^[1-9]\d{0,2},\d{3}(\D|$)")] = np.nan  # 1,200 is 1.2 or 1200
    readable = np.abs(us) < _LONGEST_US
    whole_us = np.where(readable, np.round(us), NO_TIME).astype(np.int64)
    return whole_us[text.index], (~readable & ~distinct.blank)[text.index]


def intervals_us(start: Times, end: Times, duration_us: Ints, zone: ZoneInfo) -> tuple[Ints, Ints]:
    """Work out each row's start and end in UTC, from any two of start, end and duration.

    A row with one time alone has no end. Nor has a start with a duration of 0, which is how
    databases write a session that is still open.
    """
    start_us, end_us = to_utc_us(start, zone), to_utc_us(end, zone)
    has_start = start_us != NO_TIME
    has_end = end_us != NO_TIME
    lasts = duration_us != NO_TIME
    too_early = np.flatnonzero(has_end & ~end.is_utc & (end_us < start_us))
    end_us[too_early] = wall_to_utc_us(end.us[too_early], zone, second_pass=True)
    only_end = np.flatnonzero(has_end & ~has_start)
    start_us[only_end] = end_us[only_end] - np.where(lasts[only_end], duration_us[only_end], 0)
    end_us[only_end[~lasts[only_end]]] = NO_TIME
    only_start = np.flatnonzero(has_start & ~has_end & lasts)
    only_start = only_start[duration_us[only_start] != 0]
    end_us[only_start] = start_us[only_start] + duration_us[only_start]
    return start_us, end_us


def to_utc_us(times: Times, zone: ZoneInfo) -> Ints:
    on_wall = (times.us != NO_TIME) & ~times.is_utc
    if not on_wall.any():
        return times.us.copy()
    # Filling the other rows with any wall-clock time is quicker than leaving them out.
    wall_us = np.where(on_wall, times.us, times.us[on_wall.argmax()])
    return np.where(on_wall, wall_to_utc_us(wall_us, zone), times.us)


def _int64(column: pa.Array) -> Ints:
    return np.asarray(column.cast(pa.int64()).fill_null(NO_TIME))


def _cast_if_plain(column: pa.Array, *, with_offsets: bool) -> pa.Array:
    """Cast a column straight to timestamps if it is all ISO 8601 in one style."""
    if column.type not in (pa.string(), pa.large_string()):
        return column
    length = np.asarray(pc.binary_length(column).fill_null(0))
    if ((length > 0) & (length < len("2015-10-17 16:05"))).any():
        return column  # Arrow would read a date alone as midnight
    stated = column
    if not length.all():  # a blank becomes a null, without copying the text
        is_stated = pa.array(np.append(np.zeros(column.offset, bool), length > 0)).buffers()[1]
        buffers = [is_stated, *column.buffers()[1:]]
        stated = pa.Array.from_buffers(column.type, len(column), buffers, offset=column.offset)
    for zone in (None, "UTC") if with_offsets else (None,):
        try:
            stated[:100].cast(pa.timestamp("us", zone))  # a cast that fails is slow
            return stated.cast(pa.timestamp("us", zone))
        except pa.ArrowInvalid:
            continue
    return column


def _split(values: pa.Array) -> dict[str, pa.Array]:
    parts = pc.extract_regex(values, _DATE_AND_TIME)
    other = pc.and_(parts.is_null(), pc.match_substring_regex(values, _MAY_BE_SPELLED))
    if pc.any(other).as_py():
        values = pc.replace_with_mask(values, other, numeric_dates(values.filter(other)))
        parts = pc.extract_regex(values, _DATE_AND_TIME)
    return {f.name: part.fill_null("") for f, part in zip(parts.type, parts.flatten(), strict=True)}


def _numbers(digits: pa.Array) -> Floats:
    stated = pc.if_else(pc.equal(digits, ""), "0", pc.replace_substring(digits, ",", "."))
    return np.array(stated.cast(pa.float64()))


def _read_text(
    values: pa.Array, date_order: Callable[[], str], own: ZoneInfo | None, ignore_offsets: bool
) -> tuple[Ints, Flags, Flags]:
    parts = _split(values)
    us = _wall_clock_us(parts, date_order)
    zones = Text.of(parts["zone"])
    dated = us != NO_TIME
    for index, zone in enumerate([] if ignore_offsets else zones.values.to_pylist()):
        rows = (zones.index == index) & dated
        us[rows] = _from_zone_us(us[rows], zone, own)
    foreign = dated & (us == NO_TIME) & zones.matches("^[A-Z]{3,5}$")
    is_epoch = np.asarray(pc.match_substring_regex(values, r"^\d{9,19}([.,]\d+)?$")) & ~dated
    count = _numbers(values.filter(is_epoch))
    # Seconds, milliseconds, microseconds or nanoseconds: only one gives a plausible year.
    unit_us = np.select([count < 1e11, count < 1e14, count < 1e17], [1e6, 1e3, 1], 1e-3)
    us[is_epoch] = np.round(count * unit_us)
    is_serial = np.asarray(pc.match_substring_regex(values, _SERIAL_DAY))
    days = _numbers(values.filter(is_serial)) - _SERIAL_1970
    us[is_serial] = np.round(days * 86_400) * SECOND_US
    return us, (is_epoch | ~zones.is_any("")) & (not ignore_offsets), foreign


def _wall_clock_us(parts: dict[str, pa.Array], date_order: Callable[[], str]) -> Ints:
    a, b, c, hour, minute, second = (
        _numbers(parts[name]) for name in ("a", "b", "c", "hour", "minute", "second")
    )
    year_last = (np.asarray(pc.utf8_length(parts["a"])) <= 2) & (a > 0)
    order = date_order() if year_last.any() else "dmy"
    if order == "ymd":
        a, c = np.where(year_last, c, a), np.where(year_last, a, c)
    day, month = (b, a) if order == "mdy" else (a, b)
    year = np.where(year_last, np.where(c < 100, c + 2000, c), a).astype(np.int64)
    month = np.where(year_last, month, b).astype(np.int64)
    day = np.where(year_last, day, c).astype(np.int64)
    half = np.asarray(pc.utf8_upper(parts["half"]))
    hour = np.where((half == "") | (hour > 12), hour, hour % 12 + 12 * (half == "PM"))
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    valid = (days.astype("datetime64[M]") == months) & (month >= 1) & (month <= 12)
    valid &= (year > 1900) & (year < 2200) & (hour <= 24) & (minute < 60) & (second < 61)
    of_day_us = np.round(hour * HOUR_US + minute * MINUTE_US + second * SECOND_US)
    return np.where(valid, days.astype(np.int64) * DAY_US + of_day_us.astype(np.int64), NO_TIME)


def _from_zone_us(wall_us: Ints, zone: str, own: ZoneInfo | None) -> Ints | int:
    if zone.upper() in ("", "Z", "UTC", "GMT"):
        return wall_us
    if offset := _OFFSET.fullmatch(zone):
        sign, hours, minutes = offset.groups("0")
        return wall_us - int(sign + "1") * (int(hours) * HOUR_US + int(minutes) * MINUTE_US)
    if "/" not in zone:
        return _from_abbreviation_us(wall_us, zone.upper(), own) if own else NO_TIME
    try:
        return wall_to_utc_us(wall_us, find_zone(zone))
    except UrmoveError:
        return NO_TIME


def _from_abbreviation_us(wall_us: Ints, abbreviation: str, zone: ZoneInfo) -> Ints:
    us = np.full(len(wall_us), NO_TIME)
    years = wall_us.view("datetime64[us]").astype("datetime64[Y]").astype(int) + 1970
    for year in np.unique(years).tolist():
        for day in (datetime(year, month, 1, tzinfo=zone) for month in (1, 7)):
            if day.tzname() == abbreviation and (offset := day.utcoffset()) is not None:
                us[years == year] = wall_us[years == year] - int(offset.total_seconds()) * SECOND_US
    return us
