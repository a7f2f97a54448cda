"""A log's rows, checked and pseudonymised, in the form that the workspace keeps.

Times are kept as they were written, so that a new time zone or timeout gives exact results.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import UNKNOWN, Flags, Ints
from urmove.common.clock import DAY_US, HOUR_US, NO_TIME
from urmove.common.ids import canonical_ap
from urmove.errors import UrmoveError
from urmove.files.headings import SECONDS_IN, UTC_WORDS, split_heading
from urmove.files.opening import Batch
from urmove.files.times import (
    Times,
    intervals_us,
    read_durations,
    read_times,
)
from urmove.files.values import Text
from urmove.sources.profiles import PROFILE_READERS
from urmove.sources.report import ImportReport
from urmove.sources.users import Users
from urmove.store.visits import GENDERS, LANGUAGES, to_labels, to_nullable

NOT_A_TIME = "is not a date and time like 2015-10-17 16:05:00, between 1980 and 2100"
_LEAST_STEP_BACK_US = 6 * HOUR_US


def id_faults(role: str, ids: Text) -> dict[str, Flags]:
    return {
        f"it has no {role}": ids.is_any("", "\\N", "NULL", "#N/A", "-"),
        # Between two stray quotes, it would hold the user ids of the rows that it swallowed.
        f"its {role} runs over several lines; check its quotation marks": ids.matches("\n"),
        f"its {role} is not valid text; see --encoding": ids.matches("\ufffd"),
        f"its {role} has lost digits as a rounded number": ids.matches(r"^\d([.,]\d+)?[eE]\+\d+$"),
    }


def ap_keys(ids: pa.Array) -> pa.Array:
    """Names pasted from a page have no-break spaces, which would make a second access point."""
    return canonical_ap(pc.replace_substring(ids, "\u00a0", " "))


def is_filler(cells: list[tuple[pa.Array, str]], key: Text, key_heading: str) -> Flags:
    """Empty rows, and headers repeated where files were joined. `cells` pair with headings."""
    filler = key.is_any("", key_heading)
    suspects = np.flatnonzero(filler)
    for column, heading in cells:
        filler[suspects] &= Text.of(column.take(suspects)).is_any("", heading)
    return filler


def read_column(
    column: pa.Array, heading: str, date_order: Callable[[], str], zone: ZoneInfo | None
) -> Times:
    times = read_times(column, date_order, zone)
    if split_heading(heading)[1] in UTC_WORDS:
        times.is_utc[:] = True
    return times


class Checked(NamedTuple):
    rows: pa.Table  # the good ones, as the workspace keeps them
    batch: Batch
    kept: Flags  # of the batch's
    times_us: tuple[Ints, Ints]  # the good ones' starts and ends


class DateOrderNeededError(Exception):
    """A batch has dates that only the whole file can put in order."""


@dataclass(frozen=True)
class RowChecker:
    """All that it takes to check a batch, in any process."""

    name: str
    unit: str
    header: list[str]
    headings: dict[str, str]  # by role, in the order of a batch's columns
    times_share_a_date: bool
    date_order: str | None
    zone: ZoneInfo
    key: bytes = field(repr=False)
    users: Users

    def check(self, batch: Batch, report: ImportReport) -> Checked:
        try:
            return self._check(batch, report)
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            kinds = ", ".join(map(str, {column.type for column in batch.columns}))
            raise UrmoveError(
                f"{self.name} has a column that is not text, numbers or times: {kinds}."
            ) from None

    def _check(self, batch: Batch, report: ImportReport) -> Checked:
        zone = self.zone
        columns, rows = dict(zip(self.headings, batch.columns, strict=True)), len(batch.lines)
        user, ap = Text.of(columns["user"]), Text.of(columns["ap"])
        start, end = (self._times(role, columns.get(role), rows, zone) for role in ("start", "end"))
        overnight = self._move_past_midnight(start, end)
        duration_us, bad_duration = np.full(rows, NO_TIME), np.zeros(rows, bool)
        if "duration" in columns:
            unit_s = SECONDS_IN.get(split_heading(self.headings["duration"])[1], 1)
            duration_us, bad_duration = read_durations(columns["duration"], unit_s)
        start_us, end_us = intervals_us(start, end, duration_us, zone)
        is_open = end_us == NO_TIME

        cells = list(zip(batch.columns, self.headings.values(), strict=True))
        filler = is_filler(cells, user, self.headings["user"])
        self._refuse_reordered_header(batch, user, filler)
        foreign = np.zeros(rows, bool)
        for times in (start, end):
            if times.foreign_zone is not None:
                foreign |= times.foreign_zone
        faults = {
            **id_faults("user", user),
            **id_faults("access point", ap),
            f"its time zone abbreviation is not one of {zone.key}; see --timezone": foreign,
            f"its start {NOT_A_TIME}": start.unreadable,
            f"its end {NOT_A_TIME}": end.unreadable,
            "its duration is not a length of time like 840 or 00:14:00": bad_duration & is_open,
            "it has no time": start_us == NO_TIME,
            "it ends before it starts": ~is_open & (end_us < start_us),
        }
        keep = report.screen(self, batch, filler, faults)
        report.rows_read += int((~filler).sum()) + len(batch.damaged)
        report.rows_kept += int(keep.sum())
        report.tally("no end, so the timeout applies", keep & is_open)
        report.tally("an end before its start on one date, so the next day", keep & overnight)
        report.tally("over 24 h, cut to 24 h", keep & ~is_open & (end_us > start_us + DAY_US))

        profile = {
            role: self._profile(role, columns.get(role), keep, report) for role in PROFILE_READERS
        }
        # Only the ids of rows that are kept: a shifted row may have a user id in any column.
        good = slice(None) if keep.all() else np.flatnonzero(keep)
        ap, user = ap.only(good), user.only(good)
        keys = ap_keys(ap.values).dictionary_encode()
        aps = to_labels(np.asarray(keys.indices)[ap.index], keys.dictionary)
        table = pa.table(
            {
                "user": self.users.pseudonyms(user.values, self.key, report.addresses)[user.index],
                "ap": aps,
                "start": pa.array(start.us[good].view("datetime64[us]")),
                "start_is_utc": start.is_utc[good],
                "end": pa.array(end.us[good].view("datetime64[us]")),
                "end_is_utc": end.is_utc[good],
                "duration": pa.array(duration_us[good].view("timedelta64[us]")),
                "age": to_nullable(profile["age"]),
                "birth_year": to_nullable(profile["birth_year"]),
                "gender": to_labels(profile["gender"], GENDERS),
                "language": to_labels(profile["language"], LANGUAGES),
            }
        )
        return Checked(table, batch, keep, (start_us[good], end_us[good]))

    def _refuse_reordered_header(self, batch: Batch, user: Text, filler: Flags) -> None:
        """The rows under it would be misread, and their user ids stored as access points."""
        header = [heading for heading in self.header if heading]
        rows = np.flatnonzero(user.is_any(*header) & ~filler)
        for column in batch.columns:
            rows = rows[Text.of(column.take(rows)).is_any(*header)]
        if len(rows):
            raise UrmoveError(
                f"{self.name} {self.unit} {batch.lines[rows[0]]} starts again with "
                "the columns in another order. Import the two parts as separate files."
            )

    def _times(self, role: str, column: pa.Array | None, rows: int, zone: ZoneInfo) -> Times:
        if column is None:
            return Times.none(rows)
        return read_column(column, self.headings[role], self._date_order, zone)

    def _date_order(self) -> str:
        if self.date_order is None:
            raise DateOrderNeededError
        return self.date_order

    def _move_past_midnight(self, start: Times, end: Times) -> Flags:
        if not self.times_share_a_date:
            return np.zeros(len(end.us), bool)
        # An end a little before its start is a fault, and not a stay of nearly a day.
        overnight: Flags = (end.us != NO_TIME) & (start.us != NO_TIME)
        overnight &= start.us - end.us > _LEAST_STEP_BACK_US
        end.us[overnight] += DAY_US
        return overnight

    def _profile(
        self, role: str, column: pa.Array | None, keep: Flags, report: ImportReport
    ) -> Ints:
        if column is None:
            return np.full(keep.sum(), UNKNOWN, np.int16)
        text = Text.of(column)
        codes = PROFILE_READERS[role](text)
        unknown = keep & (codes == UNKNOWN) & ~text.blank
        report.tally(f"{role.replace('_', ' ')} not understood, so unknown", unknown)
        return codes[keep]


def stored_intervals_us(rows: pa.Table, zone: ZoneInfo) -> tuple[Ints, Ints]:
    start, end = (
        Times(
            rows[role].to_numpy().view(np.int64),
            rows[f"{role}_is_utc"].to_numpy(),
            np.zeros(len(rows), bool),
        )
        for role in ("start", "end")
    )
    return intervals_us(start, end, rows["duration"].to_numpy().view(np.int64), zone)


def with_ends(rows: pa.Table, end_us: Ints) -> pa.Table:
    """Stored rows that have a start, with other ends; NO_TIME for none."""
    ends = {"end": pa.array(end_us.view("datetime64[us]")), "end_is_utc": end_us != NO_TIME}
    ends["duration"] = pa.nulls(len(rows), pa.duration("us"))
    return pa.table({name: ends.get(name, rows[name]) for name in rows.column_names})
