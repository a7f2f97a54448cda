"""A log's layout: its kind, and the role of each column, as its headings and rows bear out."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from urmove.errors import UrmoveError
from urmove.files.dated import with_date
from urmove.files.headings import unit_seconds
from urmove.files.source import Batch, Source
from urmove.files.values import Text
from urmove.sources.casting import Casting
from urmove.sources.coordinates import position_roles
from urmove.sources.id_roles import cast_place, cast_user
from urmove.sources.known import Known
from urmove.sources.profiles import PROFILE_READERS
from urmove.sources.roles import FILE_NAME, Roles
from urmove.sources.sample import Column, Sample, is_most
from urmove.sources.time_roles import TimeRoles

KINDS = ("sessions", "events", "sightings")
TIME_ROLES = ("start", "end", "time", "updated")
_NAMED_ROLES = {"events": ["session", "delay"], "sessions": [], "sightings": []}


@dataclass(frozen=True)
class Layout:
    kind: str
    header: list[str]
    roles: dict[str, int]  # each role's position in the header
    place: str | None  # the id of every row's place, if the file's name gives it
    duration_unit_s: float
    ssid_follows_place: bool  # where no table can tell the two apart later
    missing: list[str]
    questions: list[str]  # what the user must settle before the log can be read

    @property
    def headings(self) -> dict[str, str]:
        """By role."""
        named = {"ap": FILE_NAME} if self.place else {}
        return {role: self.header[position] for role, position in self.roles.items()} | named

    @property
    def has_positions(self) -> bool:
        return "position" in self.roles or self.roles.keys() >= {"lat", "lon"}

    @property
    def times_share_a_date(self) -> bool:
        return self.roles.keys() >= {"start", "end", "date"} and "end_date" not in self.roles

    def columns(self, batch: Batch) -> dict[str, pa.Array]:
        """A batch of the columns in `roles`, by role, with the place and whole times on each
        row.
        """
        columns = dict(zip(self.roles, batch.columns, strict=True))
        for role in TIME_ROLES:
            date = "end_date" if role == "end" and "end_date" in columns else "date"
            if role in columns and date in columns:
                columns[role] = with_date(columns[role], columns[date])
        if columns.keys() >= {"ap", "new_ap"}:  # an event of a roam may name both places
            old, new = Text.of(columns["ap"]), Text.of(columns["new_ap"])
            columns["ap"] = pc.if_else(new.blank, old.by_row(), new.by_row())
        if self.place:
            columns["ap"] = pa.repeat(self.place, len(batch.lines))
        elif self.ssid_follows_place:
            ids = Text.of(columns["ap"]).by_row()
            columns["ap"] = pc.replace_substring_regex(ids, r"^([^:]{3,}):[^:]*$", r"\1")
        return columns

    def describe(self) -> str:
        used = ", ".join(f"{role} = {heading}" for role, heading in self.headings.items())
        unused = [h for at, h in enumerate(self.header) if h and at not in self.roles.values()]
        return f"{self.kind}: {used}" + (f"; not used: {', '.join(unused)}" if unused else "")


def check_kind(kind: str | None) -> None:
    if kind not in (None, *KINDS):
        raise UrmoveError(f"The kind of a log is {', '.join(KINDS)}, not {kind!r}.")


def find_layout(
    source: Source, sample: Sample, roles: Roles, kind: str | None, known: Known
) -> Layout:
    """It never raises for a doubt: those are its `questions`."""
    check_kind(kind)
    header_key = hashlib.sha256("\n".join(source.header).encode()).hexdigest()[:16]
    casting = Casting(source, sample, roles, kind, known.zone, known.learnt.get(header_key, {}))
    _cast_named(casting, roles, [*PROFILE_READERS, "lat", "lon"])
    times = TimeRoles(casting)
    place = cast_place(casting, known.places)
    cast_user(casting, *times.rough_interval_s())
    kind = times.cast()
    _cast_named(
        casting, roles, [role for role in _NAMED_ROLES[kind] if role not in casting.declined]
    )
    if kind == "sightings" and "signal" not in roles.chosen:
        for signal in sorted(filter(_is_signal, casting.free()), key=_signal_preference)[:1]:
            casting.cast("signal", signal)

    found = position_roles(sample, roles, _positions(casting.found))
    found = {role: found[role] for role in roles.names if role in found}
    missing = roles.missing([*found, *(["ap"] if place else [])])
    questions = [roles.fault(source, found), roles.ask_for(source, missing), *casting.questions]
    if "user" in found and found["user"] == found.get("ap"):  # place ids are stored as they are
        questions.append("The user and the access point cannot be the same column.")
    if casting.learnt and not any(questions):
        known.learnt[header_key] = casting.learnt
    named_unit_s = unit_seconds(source.header[found["duration"]]) if "duration" in found else None
    is_radius = "ap" in found and casting.found["ap"].says("called")
    return Layout(
        kind,
        source.header,
        found,
        place,
        duration_unit_s=named_unit_s or casting.duration_unit_s or 1,
        ssid_follows_place=is_radius and not len(known.places),
        missing=missing,
        questions=[question for question in questions if question],
    )


def _cast_named(casting: Casting, roles: Roles, named: list[str]) -> None:
    for role, position in roles.guess(casting.source.header, named).items():
        if casting.sample[position] in casting.free():
            casting.cast(role, casting.sample[position])


def _positions(found: Mapping[str, Column]) -> dict[str, int]:
    return {role: column.position for role, column in found.items()}


def _is_in_dbm(column: Column) -> bool:
    return column.mostly(r"(?i)^[-−](1[01]\d|[2-9]\d)([.,]0)? *(dBm)?$")


def _is_signal(column: Column) -> bool:
    if column.says("signal"):
        return column.mostly(r"(?i)^[-−]?\d+([.,]\d+)? *(dBm?|%)?$")
    return _is_in_dbm(column) and len(column.distinct) > 1 and not column.says("attribute", "noise")


def _signal_preference(column: Column) -> tuple[bool, bool, bool, int]:
    return (
        not column.says("signal"),
        not is_most(column.filled),
        not _is_in_dbm(column),
        column.rank("signal"),
    )
