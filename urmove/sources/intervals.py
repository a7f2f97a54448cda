"""What the times on a log's rows say: when each row starts and ends, and whether its end is
final.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Flags, Ints
from urmove.common.clock import DAY_US, HOUR_US, NO_TIME, SECOND_US
from urmove.errors import Notice, Setting
from urmove.files.headings import UTC_WORDS, split_heading
from urmove.files.times import Times, intervals_us, read_durations, read_times
from urmove.files.values import Text
from urmove.sources.event_columns import NO_PRESENCE, NOT_UNDERSTOOD, read_events
from urmove.sources.faults import NOT_A_TIME
from urmove.sources.layout import TIME_ROLES, Layout
from urmove.store.rows import Event

_LEAST_STEP_BACK_US = 6 * HOUR_US
_CLOCK_ERROR_US = 30 * SECOND_US  # between the source's clock and ours


class DateOrderNeededError(Exception):
    """A batch has dates that only the whole file can put in order."""


@dataclass(frozen=True)
class LogClock:
    """How to read a log's times."""

    zone: ZoneInfo  # the workspace's
    log_zone: ZoneInfo | None = None  # that of times with no offset, if it is another
    ignore_offsets: bool = False
    date_order: str | None = None
    now_us: int = 0

    def read(self, column: pa.Array, heading: str) -> Times:
        zone = self.log_zone or self.zone
        return read_column(column, heading, self._date_order, zone, self.ignore_offsets)

    def _date_order(self) -> str:
        if self.date_order is None:
            raise DateOrderNeededError
        return self.date_order


def read_column(
    column: pa.Array,
    heading: str,
    date_order: Callable[[], str],
    zone: ZoneInfo | None,
    ignore_offsets: bool = False,
) -> Times:
    times = read_times(column, date_order, zone, ignore_offsets=ignore_offsets)
    if split_heading(heading)[1] in UTC_WORDS and not ignore_offsets:
        times.is_utc[:] = True
    return times


@dataclass
class Intervals:
    """Times are kept as they were written, so that a new time zone gives exact results."""

    start: Times
    end: Times
    duration_us: Ints
    event: Ints
    start_us: Ints = field(init=False)
    end_us: Ints = field(init=False)  # NO_TIME if the row has none
    faults: dict[str, Flags] = field(default_factory=dict)
    assumptions: dict[str, Flags] = field(default_factory=dict)
    is_skipped: Flags = field(init=False)  # events that put no device anywhere

    def work_out(self, zone: ZoneInfo) -> None:
        self.start_us, self.end_us = intervals_us(self.start, self.end, self.duration_us, zone)

    def reopen(self, rows: Flags, known: Times, zone: ZoneInfo) -> None:
        """Those rows have no final end, and were last known to be there at that time, if any."""
        self.start = self.start.where(
            rows & (self.start.us == NO_TIME), Times.instants(self.start_us)
        )
        self.end = self.end.where(rows, known)
        self.duration_us = np.where(rows, NO_TIME, self.duration_us)
        self.work_out(zone)
        is_renewed = rows & (self.end_us > self.start_us)
        self.event[is_renewed] = Event.UPDATE
        self.end = self.end.where(rows & ~is_renewed, Times.none(len(rows)))
        self.end_us[rows & ~is_renewed] = NO_TIME

    def table(self, rows: Ints | slice) -> dict[str, pa.Array]:
        return {
            "start": pa.array(self.start.us[rows].view("datetime64[us]")),
            "start_is_utc": pa.array(self.start.is_utc[rows]),
            "end": pa.array(self.end.us[rows].view("datetime64[us]")),
            "end_is_utc": pa.array(self.end.is_utc[rows]),
            "duration": pa.array(self.duration_us[rows].view("timedelta64[us]")),
        }


def read_intervals(columns: Mapping[str, pa.Array], layout: Layout, clock: LogClock) -> Intervals:
    rows = len(next(iter(columns.values())))
    zone, headings = clock.log_zone or clock.zone, layout.headings
    times = {
        role: clock.read(columns[role], headings[role]) for role in TIME_ROLES if role in columns
    }
    duration_us, bad_duration = np.full(rows, NO_TIME), np.zeros(rows, bool)
    if "duration" in columns:
        duration_us, bad_duration = read_durations(
            columns["duration"], layout.duration_unit_s, headings["duration"]
        )
    told = np.full(rows, Event.STOP if layout.kind == "events" else Event.NONE, np.int8)
    if "event" in columns:
        told = read_events(Text.of(columns["event"]), headings["event"]).astype(np.int8)

    if layout.kind == "events":
        intervals = _of_events(_less_delay(times["time"], columns), duration_us, told, zone)
        if "event" in columns:  # its session's other events can still say when it began
            intervals.assumptions["a duration not understood, so left out"] = bad_duration
            bad_duration = np.zeros(rows, bool)
    else:
        intervals = _of_sessions(times, duration_us, told, layout, clock)
        bad_duration &= intervals.end_us == NO_TIME
    foreign = np.zeros(rows, bool)
    for each in times.values():
        foreign |= False if each.foreign_zone is None else each.foreign_zone
    other_zone = f"its time zone abbreviation is not one of {zone.key}"
    intervals.faults = {
        Notice(other_zone, "; see {}", Setting("timezone"), Setting("log_timezone")): foreign,
        **{
            f"its {role} {NOT_A_TIME}": each.unreadable
            for role, each in times.items()
            if role != "updated"
        },
        "its duration is not a length of time like 840 or 00:14:00": bad_duration,
        "it has no time": intervals.start_us == NO_TIME,
        "it ends before it starts": (intervals.end_us != NO_TIME)
        & (intervals.end_us < intervals.start_us),
        **intervals.faults,
    }
    intervals.is_skipped = told == NO_PRESENCE
    if clock.log_zone:  # the rows then keep their instants whatever the workspace's clock
        intervals.start, intervals.end = map(Times.instants, (intervals.start_us, intervals.end_us))
    return intervals


def _less_delay(time: Times, columns: Mapping[str, pa.Array]) -> Times:
    """A packet that was resent says how late it is (RFC 2866, 5.2)."""
    if "delay" not in columns:
        return time
    delay_us = read_durations(columns["delay"], 1)[0].clip(min=0)
    return replace(time, us=np.where(time.us == NO_TIME, NO_TIME, time.us - delay_us))


def _of_events(time: Times, duration_us: Ints, told: Ints, zone: ZoneInfo) -> Intervals:
    """A duration counts back from the event's time (RFC 2866, 5.7)."""
    is_bare, is_sighting = duration_us == NO_TIME, told == Event.NONE
    event = np.select(
        [
            (told == Event.START) & (duration_us > 0),
            is_bare & (told == Event.UPDATE),
            is_bare & (told == Event.STOP),
        ],
        [Event.UPDATE, Event.BARE_UPDATE, Event.BARE_STOP],
        told,
    )
    duration_us = np.select([is_sighting, is_bare], [NO_TIME, 0], duration_us)
    intervals = Intervals(Times.none(len(told)), time, duration_us, event.astype(np.int8))
    intervals.work_out(zone)
    intervals.faults["its event is not a start, an update or a stop"] = told == NOT_UNDERSTOOD
    return intervals


def _of_sessions(
    times: dict[str, Times], duration_us: Ints, told: Ints, layout: Layout, clock: LogClock
) -> Intervals:
    """A sighting is a session with no end."""
    none, zone = Times.none(len(told)), clock.log_zone or clock.zone
    start, end = times.get("start") or times.get("time", none), times.get("end", none)
    intervals = Intervals(start, end, duration_us, np.zeros(len(told), np.int8))
    if layout.times_share_a_date:
        # An end a little before its start is a fault, and not a stay of nearly a day.
        overnight = (end.us != NO_TIME) & (start.us != NO_TIME)
        overnight &= start.us - end.us > _LEAST_STEP_BACK_US
        end.us[overnight] += DAY_US
        intervals.assumptions["an end before its start on one date, so the next day"] = overnight
    intervals.work_out(zone)

    start_us, end_us = intervals.start_us, intervals.end_us
    if layout.kind == "trips":  # A trip is never open: it counts once it has arrived.
        intervals.end = end.where((end_us == NO_TIME) & (duration_us == 0), start)
        intervals.work_out(zone)
        intervals.faults = {
            "it lacks a start or an end": intervals.end_us == NO_TIME,
            "it ends in the future": intervals.end_us > clock.now_us + DAY_US,
        }
        return intervals
    if "updated" in times:
        is_open = (end_us == NO_TIME) & (start_us != NO_TIME)
        intervals.reopen(is_open, replace(times["updated"], unreadable=none.unreadable), zone)
    if "event" in layout.roles:
        intervals.event[(told == Event.UPDATE) & (end_us > start_us)] = Event.UPDATE
    is_future = (end_us > clock.now_us + _CLOCK_ERROR_US) & (end_us >= start_us)
    if is_future.any():
        intervals.event[is_future] = Event.NONE
        intervals.reopen(is_future, last_known(end_us, clock.now_us), zone)
        intervals.assumptions["an end in the future, so still open"] = is_future
    if layout.kind == "sessions":
        intervals.assumptions["no end, so the timeout applies"] = end_us == NO_TIME
    return intervals


def last_known(future_end_us: Ints, now_us: int) -> Times:
    """An end that is soon says that the device is there now. A far one, like 2099, says nothing."""
    return Times.instants(np.where(future_end_us <= now_us + DAY_US, now_us, NO_TIME))


def stored_intervals(rows: pa.Table, zone: ZoneInfo) -> Intervals:
    start, end = (
        Times(
            rows[role].to_numpy().view(np.int64),
            rows[f"{role}_is_utc"].to_numpy(),
            np.zeros(len(rows), bool),
        )
        for role in ("start", "end")
    )
    duration_us = rows["duration"].to_numpy().view(np.int64)
    intervals = Intervals(start, end, duration_us, np.zeros(len(rows), np.int8))
    intervals.work_out(zone)
    return intervals


def stored_intervals_us(rows: pa.Table, zone: ZoneInfo) -> tuple[Ints, Ints]:
    intervals = stored_intervals(rows, zone)
    return intervals.start_us, intervals.end_us


def with_intervals(rows: pa.Table, intervals: Intervals) -> pa.Table:
    """Stored rows with other times."""
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    return pa.table(columns | intervals.table(slice(None)) | {"event": intervals.event})
