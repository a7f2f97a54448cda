"""A log's layout: its kind, and the role of each column, as its headings and rows bear out."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from urmove.errors import Notice, Setting, UrmoveError
from urmove.files.counted import at_midnight, without_ends
from urmove.files.dated import with_date
from urmove.files.headings import unit_seconds
from urmove.files.source import Batch, Source
from urmove.files.values import Text
from urmove.sources.casting import Casting
from urmove.sources.coordinates import position_roles
from urmove.sources.count_roles import CountForm, cast_counts, counts_doubt, device_sign
from urmove.sources.id_roles import cast_place, cast_user
from urmove.sources.known import Known
from urmove.sources.profiles import PROFILE_READERS
from urmove.sources.roles import FILE_NAME, Roles, roles_of_kind
from urmove.sources.sample import Column, Sample, is_most
from urmove.sources.time_roles import TimeRoles
from urmove.sources.trip_ends import ENDS, SQUARE_DECIMALS, with_ends
from urmove.sources.trip_roles import (
    cast_trips,
    has_both_ends,
    may_be_trips,
    position_decimals,
    wifi_sign,
)

WIFI_KINDS = ("sessions", "events", "sightings")
KINDS = (*WIFI_KINDS, "trips", "counts")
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
    other_kind: str | None = None  # why it is not read as the trips or counts that it resembles
    position_decimals: int = SQUARE_DECIMALS  # to which a trip's end with no id is rounded
    count_form: CountForm = field(default_factory=CountForm)

    @property
    def positions(self) -> list[int]:
        """Of the columns that a batch is read with: the roles', and then any counters'."""
        return [*self.roles.values(), *self.count_form.counters]

    @property
    def has_times(self) -> bool:
        return bool(self.roles.keys() & TIME_ROLES) or (
            self.kind == "counts" and "date" in self.roles
        )

    @property
    def headings(self) -> dict[str, str]:
        """By role."""
        named = {"ap": FILE_NAME} if self.place else {}
        return {role: self.header[position] for role, position in self.roles.items()} | named

    @property
    def has_positions(self) -> bool:
        if self.kind == "trips":
            return any(role.endswith(("_lat", "_position")) for role in self.roles)
        return "position" in self.roles or self.roles.keys() >= {"lat", "lon"}

    @property
    def times_share_a_date(self) -> bool:
        return self.roles.keys() >= {"start", "end", "date"} and "end_date" not in self.roles

    def columns(self, batch: Batch) -> dict[str, pa.Array]:
        """A batch of the columns in `roles`, by role, with the place and whole times on each
        row.
        """
        columns = dict(zip(self.roles, batch.columns, strict=False))
        if self.kind == "counts":  # The hour, if it stands apart, is added once the date is read.
            is_dated = "start" not in columns
            columns["start"] = (
                at_midnight(columns["date"]) if is_dated else without_ends(columns["start"])
            )
        elif self.kind == "trips":
            columns = with_ends(columns, self.position_decimals)
        for role in () if self.kind == "counts" else TIME_ROLES:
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
        if counters := self.count_form.counters:
            used += f", and a column for each of {len(counters):,} places"
        unused = [h for at, h in enumerate(self.header) if h and at not in self.positions]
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
    chosen = {role for role, heading in roles.chosen.items() if heading}
    kind = kind or ("trips" if chosen & {*ENDS} else "counts" if "count" in chosen else None)

    def attempt(find: Callable[[Casting, Roles, Known], Layout]) -> tuple[Layout, Casting]:
        casting = Casting(source, sample, roles, kind, known.zone, known.learnt.get(header_key, {}))
        return find(casting, roles, known), casting

    finders = {"trips": _trip_layout, "counts": _count_layout}
    layout, casting = (
        attempt(finders.get(kind, _wifi_layout)) if kind else _likeliest(sample, attempt)
    )
    if casting.learnt and not layout.questions:
        known.learnt[header_key] = casting.learnt
    return layout


def _likeliest(
    sample: Sample,
    attempt: Callable[[Callable[[Casting, Roles, Known], Layout]], tuple[Layout, Casting]],
) -> tuple[Layout, Casting]:
    """A table is a Wi-Fi log unless it is plainly of trips or of counts."""
    other, doubt, unfinished = "", None, None
    if may_be_trips([column.heading for column in sample]):
        layout, casting = attempt(_trip_layout)
        if has_both_ends(casting) and layout.has_times:
            if not (sign := wifi_sign(casting)) and not layout.missing:
                return layout, casting
            if not sign:
                unfinished = layout, casting
            elif not layout.missing:
                other, doubt = "trips", f"it has a column {sign!r}, as a Wi-Fi log does"
    if not other and not device_sign(sample):
        layout, casting = attempt(_count_layout)
        if not (
            layout.missing
            or casting.has_chosen("user")
            or (unfinished and _has_stations(unfinished[1]))
        ):
            if not (doubt := counts_doubt(casting)):
                return layout, casting
            other = "counts"
    layout, casting = attempt(_wifi_layout)
    if unfinished and layout.missing:
        return unfinished
    if other and layout.missing:
        fact = f"It is not read as {other}, since {doubt}."
        hint = Notice(fact, " If it is, use {}.", Setting("kind", other))
        layout = replace(layout, other_kind=hint)
    return layout, casting


def _has_stations(casting: Casting) -> bool:
    """Whether the ends of its trips are plainly places, and not counters such as 'West End'."""
    ends = [casting.found[end] for end in ENDS if end in casting.found]
    return all(
        c.is_named(*ENDS) or c.says("code") or (c.filled.any() and not c.is_numbers) for c in ends
    )


def _trip_layout(casting: Casting, roles: Roles, known: Known) -> Layout:
    _cast_named(casting, roles, list(PROFILE_READERS))
    cast_trips(casting, known.places)
    needed: list[tuple[str, ...]] = [(end, f"{end}_lat", f"{end}_position") for end in ENDS]
    needed += [("start", "end"), ("end", "duration"), ("start", "duration")]
    found = _positions(casting.found)
    if "user" in found and found["user"] in map(found.get, ENDS):
        casting.questions.append("The user and a place cannot be the same column.")
    layout = _layout("trips", casting, replace(roles, needed=needed), found, None)
    return replace(layout, position_decimals=position_decimals(casting))


def _count_layout(casting: Casting, roles: Roles, known: Known) -> Layout:
    _cast_named(casting, roles, ["lat", "lon"])
    form, place = cast_counts(casting, known.places)
    needed: list[tuple[str, ...]] = [("start", "date")]
    found = _positions(casting.found)
    if form.counters:
        found = {role: at for role, at in found.items() if role not in ("lat", "lon")}
        names = [casting.source.header[at].casefold() for at in form.counters]
        for name in {name for name in names if names.count(name) > 1}:
            casting.questions.append(
                f"{casting.source.name} has two columns named {name!r}. Rename one."
            )
    else:
        needed += [("ap",), ("count",)]
        found = position_roles(casting.sample, roles, found)
    # A column that was chosen as the start may have turned out to be the date or the hour.
    recast = roles.as_chosen(casting.source.header).keys() - found.keys()
    chosen = {role: name for role, name in roles.chosen.items() if role not in recast}
    roles = replace(roles, needed=needed, chosen=chosen)
    return replace(_layout("counts", casting, roles, found, place), count_form=form)


def _layout(
    kind: str, casting: Casting, roles: Roles, found: dict[str, int], place: str | None
) -> Layout:
    source = casting.source
    fault = roles.fault(source, found)
    found = {role: found[role] for role in roles_of_kind(kind) if role in found}
    missing = list(dict.fromkeys(roles.missing([*found, *(["ap"] if place else [])])))
    questions = [fault, roles.ask_for(source, missing), *casting.questions]
    named_unit_s = unit_seconds(source.header[found["duration"]]) if "duration" in found else None
    return Layout(
        kind,
        source.header,
        found,
        place,
        duration_unit_s=named_unit_s or casting.duration_unit_s or 1,
        ssid_follows_place=False,
        missing=missing,
        questions=[question for question in questions if question],
    )


def _wifi_layout(casting: Casting, roles: Roles, known: Known) -> Layout:
    sample = casting.sample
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
    if "user" in found and found["user"] == found.get("ap"):  # place ids are stored as they are
        casting.questions.append("The user and the access point cannot be the same column.")
    is_radius = "ap" in found and casting.found["ap"].says("called")
    layout = _layout(kind, casting, roles, found, place)
    return replace(layout, ssid_follows_place=is_radius and not len(known.places))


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
