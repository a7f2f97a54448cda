"""Which of a log's times is a start, an end or an event's own, and so what kind of log it is."""

from itertools import product

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats
from urmove.sources.casting import Casting
from urmove.sources.event_columns import event_columns, is_unknown_events, lacks_a_word, read_events
from urmove.sources.sample import Column, is_most, listed
from urmove.sources.time_columns import (
    TimeColumn,
    date_columns,
    date_for,
    duration_seconds,
    holds_durations,
    holds_times,
    is_time_of_day,
    time_column,
)
from urmove.sources.time_pairs import CLOCK_ERROR_S, Pair, side_that_fits
from urmove.store.rows import Event


class TimeRoles:
    """Sets the times aside first, so that the ids can be found, and casts them after that."""

    def __init__(self, casting: Casting) -> None:
        self._casting, free = casting, casting.free()
        chosen_dates = [
            casting.found[role] for role in ("date", "end_date") if role in casting.found
        ]
        is_dated = "date" not in casting.chosen and any(map(is_time_of_day, casting.sample))
        self._dates = chosen_dates + (date_columns(free) if is_dated else [])
        free = [column for column in free if column not in self._dates]
        times = [holds_times(column, self._date_for(column), casting.zone) for column in free]
        self._times = _plausible([time for time in times if time])
        free = [c for c in free if c not in (time.column for time in self._times)]
        self._durations = sorted(filter(holds_durations, free), key=lambda c: c.rank("duration"))
        casting.set_aside([*self._dates, *self._durations, *(time.column for time in self._times)])
        for role in ("start", "end", "time", "updated"):
            if column := casting.found.get(role):
                chosen = time_column(column, self._date_for(column), casting.zone)
                self._times.insert(0, TimeColumn(column, chosen.date, chosen.seconds, role))
        if "duration" in casting.chosen:
            self._durations = [casting.found["duration"]] if casting.chosen["duration"] else []

    def rough_interval_s(self) -> tuple[Floats, Floats]:
        """Each row's start and end, well enough to see who is in two places at once."""
        if pair := next((pair for pair in self._named_pairs() if pair.is_ordered), None):
            return pair.start.seconds, np.fmax(pair.start.seconds, pair.end.seconds)
        nothing = np.full(self._casting.sample.rows, np.nan)
        first = next(iter(self._side("start") + self._times), None)
        if first and self._durations:
            length_s = np.nan_to_num(duration_seconds(self._durations[0], None))
            start_s = first.seconds if first.side == "start" else first.seconds - length_s
            return start_s, start_s + length_s
        return (first.seconds, first.seconds) if first else (nothing, nothing)

    def cast(self) -> str:
        """Gives the kind of log."""
        casting, kind = self._casting, self._casting.kind
        if kind != "sightings" and "event" not in casting.chosen:
            recalled = [column for column in casting.free() if casting.recalls("event", column)]
            self._event = next(iter(recalled + event_columns(casting.free())), None)
        else:
            self._event = casting.found.get("event")
        if not self._times:
            return kind or "sessions"
        is_one_time = kind in ("events", "sightings") or "time" in casting.found
        if not is_one_time and (pair := self._pair()):
            return self._cast_pair(pair)
        return self._cast_one(self._best_single())

    def _date_for(self, column: Column) -> Column | None:
        found = self._casting.found
        if "end_date" in found and found.get("end", column) is column and column.says("end"):
            return found["end_date"]
        return date_for(column, self._dates)

    def _side(self, side: str) -> list[TimeColumn]:
        """The candidates whose headings say that side, or the one that the user chose."""
        if side in self._casting.chosen:
            return [time for time in self._times if time.column is self._casting.found.get(side)]
        return [time for time in self._times if time.side == side]

    def _neutral(self) -> list[TimeColumn]:
        return [time for time in self._times if time.side in ("time", "")]

    def _named_pairs(self) -> list[Pair]:
        return [Pair(*two) for two in product(self._side("start"), self._side("end"))]

    def _agrees(self, pair: Pair) -> bool:
        return any(map(pair.unit_that_agrees, self._durations))

    def _pair(self) -> Pair | None:
        """The start and the end, if the log has both."""
        if pairs := self._named_pairs():
            return self._best_pair([pair for pair in pairs if pair.is_ordered] or pairs[:1])
        if self._event and self._casting.kind != "sessions":
            return None
        chosen, starts, ends = self._casting.chosen, self._side("start"), self._side("end")
        neutral = self._neutral()
        pairs = [
            Pair(start, end)
            for start, end in product(starts or neutral, ends or neutral)
            if (starts or "start" not in chosen) and (ends or "end" not in chosen)
        ]
        # A time that is the same on every row is the export's.
        pairs = [
            p
            for p in pairs
            if p.start is not p.end and p.is_ordered and not _is_fixed(p.end, p.start)
        ]
        if agreeing := list(filter(self._agrees, pairs)):
            return self._best_pair(agreeing)
        if ends and not self._durations:  # as the manual has it, a plain time is a start
            return next(
                (pair for pair in pairs if np.any(pair.lengths_s != 0) or not len(pair.lengths_s)),
                None,
            )
        pairs = [pair for pair in pairs if len(pair.lengths_s) and not pair.is_one_moment]
        if not pairs or self._durations or (not starts and neutral[0].column.is_named("time")):
            return None
        if len(neutral) == 2 and not starts:
            return pairs[0]
        start, later = pairs[0].start.column, [pair.end.column for pair in pairs]
        self._casting.ask(
            f"a session that starts at {start!r} may end at "
            f"{listed(list(dict.fromkeys(later)))}, or have no end",
            ("end", later[0].heading),
            ("end", ""),
        )
        return None

    def _best_pair(self, pairs: list[Pair]) -> Pair:
        """By what the rows bear out, and then by the headings."""
        if len(pairs) == 1:
            return pairs[0]

        def doubts(pair: Pair) -> tuple[bool, ...]:
            is_own_start = pair.start.column.says("latest")
            is_empty = not len(pair.lengths_s)
            return (
                is_empty,
                self._outlasts_roams(pair.start),
                not is_own_start,
                not self._agrees(pair),
            )

        ranked = {
            pair: (doubts(pair), pair.start.preference, pair.end.preference) for pair in pairs
        }
        best = min(pairs, key=ranked.__getitem__)
        for pair, (role, time) in product(pairs, best._asdict().items()):
            rival = getattr(pair, role)
            if (
                ranked[pair] == ranked[best]
                and rival is not time
                and not Pair(time, rival).is_one_moment
            ):
                candidates = [time.column, rival.column]
                self._casting.ask_which(role, f"the {role} of a session", candidates)
        return best

    def _outlasts_roams(self, start: TimeColumn) -> bool:
        """Whether a device keeps this start at another place, so that it is not this place's."""
        if not self._casting.found.keys() >= {"user", "ap"}:
            return False
        user, place = (self._casting.found[role].text.index for role in ("user", "ap"))
        places = pd.Series(place).groupby([user, start.seconds]).nunique()
        return is_most(places.to_numpy() > 1, 0.02)

    def _cast_pair(self, pair: Pair) -> str:
        casting = self._casting
        if (
            pair.start.column.says("ever")
            and is_most(pair.lengths_s > 86_400)
            and not casting.has_chosen("start")
        ):
            casting.ask(
                f"{pair.start.column!r} mostly lies days before {pair.end.column!r}, as in a list "
                "of devices, and may not be the start of a session",
                ("start", ""),
                ("start", pair.start.column.heading),
            )
        self._casting.cast_time("start", pair.start)
        if pair.end.column.says("ever") and not casting.kind and self._outlasts_roams(pair.start):
            # Polls of a list of clients: each says where a session was when it was last seen.
            self._casting.cast_time("updated", pair.end)
            return "sessions"
        self._casting.cast_time("end", pair.end)
        for duration in self._durations:
            unit_s = (
                pair.unit_that_agrees(duration)
                if len(self._durations) > 1 or duration.is_numbers
                else None
            )
            is_untested = not np.any(pair.lengths_s > CLOCK_ERROR_S) or not duration.is_numbers
            if unit_s or is_untested or casting.has_chosen("duration"):
                casting.cast("duration", duration)
                casting.duration_unit_s = unit_s
                break
        self._cast_updates()
        return "sessions"

    def _cast_updates(self) -> None:
        """The columns by which a row of a session can say that it is still going."""
        for updated in self._side("updated")[:1]:
            if updated.column.is_named("updated") or self._casting.has_chosen("updated"):
                self._casting.cast_time("updated", updated)
        if self._event and self._event.is_named("event"):
            self._casting.cast("event", self._event)

    def _best_single(self) -> TimeColumn:
        for side in ("time", "start", "end"):
            if self._casting.has_chosen(side):
                return self._side(side)[0]
        sides = ["time", "", "start", "end"] if self._event else ["start", "end", "time", ""]
        if self._casting.kind == "sightings":
            sides = ["time", "end", "start", ""]
        ranked = [time for side in [*sides, "updated"] for time in self._side(side)] or self._times
        best, *others = ranked
        if best.side == "start" and len(starts := self._side("start")) > 1:
            best = min(starts, key=lambda t: (self._outlasts_roams(t), not t.column.says("latest")))
            others = []
        for other in others:
            is_level = (other.side, other.preference) == (best.side, best.preference)
            if is_level and not Pair(best, other).is_one_moment:
                self._casting.ask_which("time", "the time of a row", [best.column, other.column])
        return best

    def _cast_one(self, time: TimeColumn) -> str:
        casting, kind = self._casting, self._casting.kind
        duration = next(iter(self._durations), None) if kind != "sightings" else None
        if duration:
            casting.cast("duration", duration)
        if self._event and kind != "sessions" and (kind or self._times_events(time, duration)):
            casting.cast("event", self._event)
            casting.remember("event", self._event)
            if lacks_a_word(self._event) and not casting.has_chosen("event"):
                self._ask_about_events(self._event)
            return self._cast_events(time)
        if duration:
            side = self._side_by_duration(time, duration)
            if side == "time":
                return self._cast_events(time)
            self._casting.cast_time(side, time)
            self._cast_updates()
            return "sessions"
        if kind == "events":
            casting.ask(
                "no column says which event a row is, or how long its session has lasted",
                ("event", "NAME"),
            )
        elif not kind and "event" not in casting.chosen:
            for column in filter(is_unknown_events, casting.free()):
                self._ask_about_events(column)
        is_start = time.side == "start" or kind == "sessions" or self._side("updated")
        self._casting.cast_time("start" if is_start else "time", time)
        if is_start:
            self._cast_updates()
        return (
            "sessions" if kind == "sessions" or "updated" in casting.found else kind or "sightings"
        )

    def _ask_about_events(self, column: Column) -> None:
        self._casting.ask(
            f"the events in {column!r} are not understood. Write them as start, update and stop, "
            "unless each row is only a sighting",
            ("event", ""),
        )

    def _cast_events(self, time: TimeColumn) -> str:
        self._casting.cast_time("time", time)
        if "new_ap" not in self._casting.chosen:
            for column in self._casting.sample:
                if (
                    column.says("new")
                    and column.says("place")
                    and not column.says("attribute")
                    and column is not self._casting.found.get("ap")
                ):
                    self._casting.cast("new_ap", column)
        if time.column.rank("time") == 0:  # Event-Timestamp already allows for the delay
            self._casting.decline("delay")
        return "events"

    def _times_events(self, time: TimeColumn, duration: Column | None) -> bool:
        """Whether the time is each event's own, and not the start of its session."""
        assert self._event
        if time.side != "start" or self._casting.has_chosen("time"):
            return True
        events = read_events(self._event.text, self._event.heading)
        if not duration:
            return self._event.is_named("event") or self._casting.has_chosen("event")
        # If it is, a stop's duration counts back to the time of a start.
        began_s = (time.seconds - duration_seconds(duration, None))[events == Event.STOP]
        starts_s = np.sort(np.append(time.seconds[events == Event.START], np.inf))
        nearest_s = starts_s[np.searchsorted(starts_s, np.nan_to_num(began_s) - CLOCK_ERROR_S)]
        return self._event.is_named("event") and is_most(nearest_s <= began_s + CLOCK_ERROR_S)

    def _side_by_duration(self, time: TimeColumn, duration: Column) -> str:
        """`start` or `end` of a session, or `time` of an event, which is an end too."""
        casting = self._casting
        if casting.kind == "events" or casting.has_chosen("time"):
            return "time"
        if time.side in ("start", "end"):
            casting.remember(time.side, time.column)
            return time.side
        user = casting.found["user"].text.index if "user" in casting.found else np.zeros(0, int)
        side = (
            side_that_fits(user, time.seconds, duration_seconds(duration, None))
            if len(user)
            else None
        )
        if any(column.says("closing") for column in casting.sample) and side != "start":
            return "time"
        if side:
            casting.remember(side, time.column)
        side = side or next((s for s in ("start", "end") if casting.recalls(s, time.column)), None)
        if not side and casting.kind != "sessions":
            casting.ask(
                f"{time.column!r} may be when each {duration!r} began or when it ended",
                ("start", time.column.heading),
                ("end", time.column.heading),
            )
        return side or "start"


def _plausible(times: list[TimeColumn]) -> list[TimeColumn]:
    """The best first, without those that only a heading or a lone number speaks for."""
    read = [time for time in times if np.isfinite(time.seconds).any()]
    if any(not time.column.is_shared for time in read):  # the others are a query's limits
        times = [time for time in times if not time.column.is_shared]
    if any(time.side or not time.column.is_numbers for time in read):
        times = [time for time in times if time.side or not time.column.is_numbers]
    # A column named for times that has none is kept only to say what is wrong with its rows.
    unread = [time for time in times if time not in read and time.column.filled.any()]
    if read:
        unread = [
            time
            for time in unread
            if time.side != "end" or (time.column.is_numbers and holds_durations(time.column))
        ]
        times = [time for time in times if time not in unread]
    return sorted(times, key=lambda time: time.preference)


def _is_fixed(time: TimeColumn, other: TimeColumn) -> bool:
    return len(time.column.distinct) == 1 < len(other.column.distinct)
