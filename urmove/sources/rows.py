"""A log's rows, checked and pseudonymised, in the form that the workspace keeps."""

import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import UNKNOWN, Flags, Ints
from urmove.common.clock import NO_TIME, Spans
from urmove.common.ids import canonical, canonical_ap, pseudonyms
from urmove.errors import UrmoveError
from urmove.files.opening import Batch
from urmove.files.values import Text
from urmove.sources.far_dates import FAR, is_far
from urmove.sources.faults import NO_USER, PLACEHOLDER, id_faults, is_filler, is_placeholder
from urmove.sources.intervals import Intervals, LogClock, read_intervals
from urmove.sources.layout import Layout
from urmove.sources.profiles import PROFILE_READERS
from urmove.sources.report import ImportReport
from urmove.sources.trip_ends import STATION_DECIMALS, trip_keys
from urmove.sources.users import Users
from urmove.store.rows import LOTS, Event
from urmove.store.visits import GENDERS, LANGUAGES, to_labels, to_nullable

_FAINTEST_DBM = -100


class Checked(NamedTuple):
    rows: pa.Table  # the good ones, as the workspace keeps them
    batch: Batch
    kept: Flags  # of the batch's
    times_us: tuple[Ints, Ints]  # the good ones' starts and ends
    is_nameless: Flags | None = None  # of the good trips, those that name no user


@dataclass(frozen=True)
class RowChecker:
    """All that it takes to check a batch, in any process."""

    name: str
    unit: str
    layout: Layout
    clock: LogClock
    key: bytes = field(repr=False)
    users: Users
    forgotten: Ints | None = None  # the pseudonyms whose rows are kept out
    believable: Spans | None = None  # known once the whole file has been seen

    def check(self, batch: Batch, report: ImportReport) -> Checked:
        try:
            return self._check(batch, report)
        except pa.ArrowNotImplementedError, pa.ArrowInvalid:
            kinds = ", ".join(map(str, {column.type for column in batch.columns}))
            raise UrmoveError(
                f"{self.name} has a column that is not text, numbers or times: {kinds}."
            ) from None

    def _check(self, batch: Batch, report: ImportReport) -> Checked:
        columns, headings = self.layout.columns(batch), self.layout.headings
        is_trips, has_user = self.layout.kind == "trips", "user" in columns
        place_roles = {"ap": "origin", "destination": "destination"} if is_trips else {"ap": "ap"}
        places = {name: Text.of(columns[role]) for name, role in place_roles.items()}
        times = read_intervals(columns, self.layout, self.clock)
        cells = list(zip(batch.columns, map(headings.__getitem__, self.layout.roles), strict=True))
        user = Text.of(columns["user"] if has_user else batch.columns[0])
        filler = is_filler(cells, user, cells[0][1])
        self._refuse_reordered_header(batch, user, filler)
        faults = id_faults("user", user) | {PLACEHOLDER: is_placeholder(user)} if has_user else {}
        # A trip is a move whoever made it, so one with no rider is a person of its own.
        is_nameless = np.full(len(filler), not has_user)
        if is_trips and has_user:
            is_nameless = faults.pop(NO_USER) | faults.pop(PLACEHOLDER)
        for name, role in place_roles.items():
            faults |= id_faults(role if is_trips else "access point", places[name])
        faults |= times.faults
        if self.believable is not None:
            faults[FAR] = is_far(times.start_us, times.end_us, self.believable)
        keep = report.screen(self, batch, filler | times.is_skipped, faults)
        # Only the ids of good rows are read: a shifted row may have a user id in any column.
        screened = user.only(slice(None) if keep.all() else np.flatnonzero(keep))
        users: Ints = np.zeros(len(screened.index), np.uint64)
        if has_user:
            known = self.users.pseudonyms(screened.values, self.key, report.addresses)
            users = known[screened.index]
        if is_nameless.any():
            written_us = (
                times.start.us,
                np.where(times.end.us == NO_TIME, times.duration_us, times.end.us),
            )
            keys = trip_keys(written_us, list(places.values()), self.key)
            users = np.where(is_nameless[keep], keys[keep], users)
            report.tally("no user, so each is a person of its own", is_nameless & keep)
        if spots := [np.asarray(of) for role, of in columns.items() if role.endswith("_is_spot")]:
            size = "1 m" if self.layout.position_decimals == STATION_DECIMALS else "100 m"
            assumption = f"an end with no id, so its place is its position, to about {size}"
            report.tally(assumption, np.any(spots, axis=0) & keep)
        if self.forgotten is not None and (is_out := np.isin(users, self.forgotten)).any():
            report.rows_kept_out += int(is_out.sum())
            keep[np.flatnonzero(keep)[is_out]] = False
            users = users[~is_out]
        report.rows_read += int((~filler).sum()) + len(batch.damaged)
        report.rows_kept += int(keep.sum())
        report.rows_with_offsets += int((keep & (times.start.is_utc | times.end.is_utc)).sum())
        report.tally("an event that is no connection, so left out", times.is_skipped & ~filler)
        for assumption, rows in times.assumptions.items():
            report.tally(assumption, keep & rows)

        profile = {
            role: self._profile(role, columns.get(role), keep, report) for role in PROFILE_READERS
        }
        good = slice(None) if keep.all() else np.flatnonzero(keep)
        user = screened if len(users) == len(screened.index) else user.only(good)
        optional = {} if is_trips else self._optional(columns, times, user, good)
        table = pa.table(
            {
                "user": users,
                **{name: _place_ids(ids.only(good)) for name, ids in places.items()},
                **times.table(good),
                "age": to_nullable(profile["age"]),
                "birth_year": to_nullable(profile["birth_year"]),
                "gender": to_labels(profile["gender"], GENDERS),
                "language": to_labels(profile["language"], LANGUAGES),
                **{name: values for name, values in optional.items() if values.any()},
            }
        )
        times_us = times.start_us[good], times.end_us[good]
        return Checked(table, batch, keep, times_us, is_nameless[good] if is_trips else None)

    def _optional(
        self, columns: dict[str, pa.Array], times: Intervals, user: Text, good: Ints | slice
    ) -> dict[str, Ints]:
        """See store/rows.py."""
        event, has_no_end = times.event[good], times.end_us[good] == NO_TIME
        optional = {"event": event, "lot": _lots(user, has_no_end | (event != Event.NONE))}
        if "signal" in columns:
            optional["signal"] = _signals_dbm(Text.of(columns["signal"]))[good] * has_no_end
        if "session" in columns:
            ids = Text.of(columns["session"])
            hashes = (pseudonyms(ids.values, self.key) >> 33).astype(np.int32) | 1
            optional["session"] = (hashes[ids.index] * ~(ids.blank | ids.is_any("0")))[good]
        return optional

    def _refuse_reordered_header(self, batch: Batch, user: Text, filler: Flags) -> None:
        """The rows under it would be misread, and their user ids stored as access points."""
        header = [heading for heading in self.layout.header if heading]
        if not len(rows := np.flatnonzero(user.is_any(*header) & ~filler)):
            return
        for column in batch.columns:
            rows = rows[Text.of(column.take(rows)).is_any(*header)]
        if len(rows):
            raise UrmoveError(
                f"{self.name} {self.unit} {batch.lines[rows[0]]} starts again with "
                "the columns in another order. Import the two parts as separate files."
            )

    def _profile(
        self, role: str, column: pa.Array | None, keep: Flags, report: ImportReport
    ) -> Ints:
        if column is None:
            return np.full(keep.sum(), UNKNOWN, np.int16)
        text = Text.of(column)
        codes = PROFILE_READERS[role](text)
        if role == "gender" and self.layout.kind == "trips":  # Bike schemes follow ISO 5218.
            for digit, gender in [("1", "M"), ("2", "F")]:
                codes[is_it := text.is_any(digit)] = GENDERS.index(gender).as_py()
                report.tally(f"gender {digit}, so {gender}", is_it & keep)
        if (unknown := codes == UNKNOWN).any():
            assumption = f"{role.replace('_', ' ')} not understood, so unknown"
            report.tally(assumption, unknown & keep & ~text.blank)
        return codes if keep.all() else codes[keep]


def _place_ids(ids: Text) -> pa.Array:
    keys = canonical_ap(ids.values).dictionary_encode()
    return to_labels(np.asarray(keys.indices)[ids.index], keys.dictionary)


def _lots(users: Text, is_open: Flags) -> Ints:
    """Only for rows with no final end, which are the ones that tie."""
    lots, opened = np.zeros(len(is_open), np.int8), np.flatnonzero(is_open)
    some = users.only(opened)
    ids = canonical(some.values).cast(pa.binary()).to_pylist()
    lots[opened] = (np.fromiter(map(zlib.crc32, ids), np.int64) % LOTS)[some.index]
    return lots


def _signals_dbm(text: Text) -> Ints:
    """A positive signal is in decibels above the noise, or a percentage. None is the faintest."""
    numbers = Text(pc.utf8_rtrim(text.values, " dDbBm%"), text.index).numbers()
    dbm = np.where(numbers < 0, numbers, _FAINTEST_DBM + np.nan_to_num(numbers))
    return np.asarray(dbm.clip(-127, -1).round(), np.int8)
