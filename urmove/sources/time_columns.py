"""The columns of a sample that hold times or durations, read so that they can be compared."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Floats
from urmove.common.clock import DAY_US, NO_TIME, SECOND_US
from urmove.files.dated import TIME_OF_DAY, with_date
from urmove.files.headings import UTC_WORDS, split_heading, unit_seconds
from urmove.files.times import (
    date_order_of,
    date_order_votes,
    read_durations,
    read_times,
    to_utc_us,
)
from urmove.sources.sample import Column, is_most

_MAY_BE_TIME = r"\d\D+\d.*\d[:h.]\d\d|^\d{9,19}([.,]\d+)?Z?$|^\d{5}[.,]\d+$|^\d{8}T\d{6}|\d h \d\d"
_MAY_BE_DATE = r"^[\pL\d][\pL\d ,./-]{5,40}([ T]00:00(:00(\.0+)?)?Z?)?$"
_SPELLED_LENGTH = r"(?i)^(\d+:\d\d:\d\d|PT\d.*|(\d+ ?(d|h|hrs?|m|mins?|s|secs?) ?)+)$"
_WIDEST_EPOCHS_S = 5 * 365 * 86_400  # counts of bytes look like epochs, but spread far wider
SIDES = ("end", "start", "updated", "time")


@dataclass(frozen=True, eq=False)
class TimeColumn:
    column: Column
    date: Column | None  # where its date is, if it holds times of day
    seconds: Floats  # since 1970; NaN where it is blank or cannot be read
    side: str  # what its heading says that it is: one of SIDES, or ""

    @property
    def preference(self) -> tuple[bool, int]:
        """Sorts the best first: one that can be read, and then the most usual heading."""
        is_readable = is_most(np.isfinite(self.seconds), 0.9) or self.side in ("end", "updated")
        return not is_readable, self.column.rank(self.side or "time")


def side_of(column: Column) -> str:
    named = (side for side in SIDES if column.is_named(side))
    return next(named, "") or next((side for side in SIDES if column.says(side)), "")


def date_columns(columns: list[Column]) -> list[Column]:
    """Those that hold days, with no time of day."""
    return [
        column
        for column in columns
        if column.mostly(_MAY_BE_DATE)
        and not column.says("aside")
        and (not column.is_numbers or column.says("time"))
        and is_most(
            np.isfinite(_seconds(with_date(_noons(column), column.glance.by_row()), "", None))
        )
    ]


def is_time_of_day(column: Column) -> bool:
    is_length = column.says("duration") and not column.is_named("start", "end")
    return column.mostly(TIME_OF_DAY) and not column.is_macs and not is_length


def date_for(column: Column, dates: list[Column]) -> Column | None:
    """Of a column of times of day: the date on its own side, or else the nearest one before it."""
    if not dates or not is_time_of_day(column):
        return None
    side = side_of(column)
    return min(
        dates,
        key=lambda date: (
            side_of(date) != side,
            side_of(date) in ("end", "updated"),
            date.position > column.position,
            abs(date.position - column.position),
        ),
    )


def time_column(column: Column, date: Column | None, zone: ZoneInfo) -> TimeColumn:
    values = with_date(column.values, date.values) if date else column.values
    return TimeColumn(column, date, _seconds(values, column.heading, zone), side_of(column))


def holds_times(column: Column, date: Column | None, zone: ZoneInfo) -> TimeColumn | None:
    """The column as times, if it has them or is named for them."""
    is_named = column.is_named(*SIDES)
    could_be = date or (column.mostly(_MAY_BE_TIME) and not column.is_macs)
    is_for_times = side_of(column) in ("end", "start") and column.says("time")
    is_waiting = is_for_times and not column.filled.any()  # as the ends in a batch of open rows
    if not is_named and (column.says("aside") or not (could_be or is_waiting)):
        return None
    times = time_column(column, date, zone)
    read = np.isfinite(times.seconds)
    if is_named or is_waiting:
        return times
    if column.is_numbers and read.any():
        is_count = column.says("attribute") and not column.says("time")
        if is_count or np.ptp(np.quantile(times.seconds[read], [0.1, 0.9])) > _WIDEST_EPOCHS_S:
            return None
    return times if is_most(read[column.filled & ~column.text.is_any("0")]) else None


def likely_seconds(values: pa.Array) -> Floats:
    """As written, on no particular clock."""
    return _seconds(values, "", None)


def _noons(column: Column) -> pa.Array:
    return pa.repeat("12:00", len(column.glance.index))


def _seconds(values: pa.Array, heading: str, zone: ZoneInfo | None) -> Floats:
    try:
        times = read_times(values, lambda: _likely_order(values), zone)
    except pa.ArrowException:
        return np.full(len(values), np.nan)
    is_utc = zone is None or split_heading(heading)[1] in UTC_WORDS
    us = times.us if is_utc or zone is None else to_utc_us(times, zone)
    return np.where(us == NO_TIME, np.nan, us / SECOND_US)


def _likely_order(values: pa.Array) -> str:
    """Good enough to compare columns. The import itself asks if the order is in doubt."""
    order, _ = date_order_of([date_order_votes(values)])
    return "mdy" if order == "mdy" else "dmy"


def holds_durations(column: Column) -> bool:
    if column.is_named("duration"):
        return True
    if column.says("aside"):
        return False
    is_length = column.says("duration") or column.is_named("start")  # as "Connection time" may be
    if not (is_length or column.mostly(_SPELLED_LENGTH)):
        return False
    if column.says("duration") and column.mostly(TIME_OF_DAY):
        return True  # if its rows cannot be read, the import must say so
    seconds = duration_seconds(column, None)[column.filled]
    return is_most(seconds < 365 * DAY_US / SECOND_US)


def duration_seconds(column: Column, unit_s: float | None) -> Floats:
    """`unit_s` is that of a bare number, if not the heading's or a second."""
    try:
        us, _ = read_durations(
            column.values, unit_s or unit_seconds(column.heading) or 1, column.heading
        )
    except pa.ArrowException:
        return np.full(len(column.values), np.nan)
    return np.where(us == NO_TIME, np.nan, us / SECOND_US)
