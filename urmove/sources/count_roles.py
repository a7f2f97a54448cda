"""Whether a table is of counts, and which columns hold its times, its places and its counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import UNKNOWN, Ints
from urmove.files.counted import HOURS, at_midnight, read_counts, read_hours, without_ends
from urmove.files.headings import words_of
from urmove.files.positions import POSITION
from urmove.sources.casting import Casting
from urmove.sources.id_roles import HASH, best_matches, place_in_path
from urmove.sources.place_ids import PlaceIndex
from urmove.sources.roles import FILE_NAME
from urmove.sources.sample import Column, Sample, is_most
from urmove.sources.time_columns import likely_seconds

_NUMBER = r"^[-+−]?\pN[\pN.,'’ \x{a0}\x{202f}]*([eE][-+]?\d\d?)?$"
_TELLING_ROWS = 24
_LONG_ID = r"^\+?\d{8,}$"  # No counter sees so many, and it may be a telephone number.


@dataclass(frozen=True)
class CountForm:
    """What the roles leave unsaid about a table of counts."""

    counters: tuple[int, ...] = ()  # the positions of the columns that are each a place's
    hours_are_ends: bool = False  # The hours of a day are numbered from 1 to 24.


def device_sign(sample: Sample) -> Column | None:
    """A column that names people or devices, which a table of counts does not have."""
    has_place = any(column.says("place", "counter") for column in sample)
    for column in sample:
        is_of_place = column.says("place", "counter") and not column.is_named("user")
        if column.is_named("user") and (has_place or not column.says("equipment")):
            return column
        if column.is_named("session", "signal", "event") or column.says("closing"):
            return column
        if not is_of_place and column.is_macs:
            return column
    return None


def cast_counts(casting: Casting, known: PlaceIndex) -> tuple[CountForm, str | None]:
    """Gives the form, and the id of every row's place if the file's name gives it."""
    moment = _cast_times(casting)
    if not casting.kind and not casting.found.keys() & {"start", "date"}:
        return CountForm(), None
    form = CountForm(hours_are_ends=_hours_are_ends(casting))
    free = [c for c in casting.free() if not c.is_named("calendar", table="counts")]
    numbers = [column for column in free if _holds_counts(column)]
    counts = [c for c in numbers if c.says("count") and not c.says("not_count", "code", "name")]
    if "ap" not in casting.chosen:
        # In wide form, a counter that is called "Station" is a place and not a column of places.
        taken = {*counts, *_headed_by_a_place(numbers, known)}
        _cast_place(casting, [c for c in free if c not in taken], known, moment)
    place = None
    if "ap" not in casting.found:
        is_of_one_place = "count" in casting.found or casting.chosen.get("ap") == FILE_NAME
        counters = [] if is_of_one_place else _counters(numbers, known)
        if len(counters) > 1 or (counters and not counters[0].is_named("count")):
            return CountForm(tuple(c.position for c in counters), form.hours_are_ends), None
        stem = casting.source.name.rpartition("/")[2].partition(".")[0]
        place = place_in_path(casting, known) or (stem if casting.source.path else None)
    if "count" not in casting.chosen:
        others = [c for c in numbers if c in casting.free() and not c.says("not_count", "code")]
        _cast_count(casting, counts or (others if len(others) == 1 else []))
    _cast_direction(casting)
    names = [c for c in casting.free() if c.says("name") and c.says("place", "counter")]
    if names and "ap" in casting.found and "ap_name" not in casting.chosen:
        casting.cast("ap_name", names[0])
    return form, place


def counts_doubt(casting: Casting) -> str | None:
    """Why the rows are not like counts, which come once for each place and whole minute."""
    found, rows = casting.found, casting.sample.rows
    if "start" in found:
        start_s = likely_seconds(without_ends(found["start"].values))
        start_s = start_s[np.isfinite(start_s)]
        is_steady = len(start_s) > 3 and is_most(np.diff(np.unique(start_s)) % 300 == 0, 0.9)
        if len(start_s) and not (is_most(start_s % 60 == 0, 0.9) or is_steady):
            return f"the times in {found['start']!r} are not those of regular intervals"
    roles = [role for role in ("ap", "direction", "date", "hour", "start") if role in found]
    keys = pd.DataFrame({role: found[role].text.index for role in roles})
    if rows > 4 and is_most(keys.duplicated().to_numpy(), 0.55):
        return "most rows repeat the place and the time of another"
    is_of_wifi = "ap" in found and found["ap"].says("wifi")
    is_unnamed = "count" in found and not found["count"].says("count")
    if is_unnamed and (is_of_wifi or rows < _TELLING_ROWS or keys.duplicated().sum() > rows / 100):
        return f"nothing shows that {found['count']!r} holds counts"
    for column in casting.free():
        is_explained = column.says("attribute", "place", "day") or column.is_named(
            "calendar", table="counts"
        )
        if (
            is_of_wifi
            and not (is_explained or _holds_counts(column))
            and len(column.distinct) > len(found["ap"].distinct)
        ):
            return f"{column!r} may name devices"
        is_person = column.says("device", "account") and not column.says("attribute", "counter")
        if (is_person and not _holds_counts(column)) or column.says("traffic"):
            return f"it has a column {column!r}"
        is_own_id = len(column.distinct) == rows or column.says("place", "counter")
        if column.mostly(f"{HASH}|{_LONG_ID}") and not is_own_id:
            return f"{column!r} may name devices"
    return None


def _cast_times(casting: Casting) -> Ints:
    """Gives a value for each row that is the same where the rows' times are."""
    found, chosen = casting.found, casting.chosen
    if "time" in found:
        found["start"] = found.pop("time")
    if "start" in found and "hour" not in chosen and found["start"].mostly(HOURS):
        found["hour"] = found.pop("start")
    elif "start" in found and "date" not in chosen and _holds_dates(found["start"]):
        found["date"] = found.pop("start")
    free = [column for column in casting.free() if not column.says("aside")]
    free.sort(key=lambda c: (c.says("end", "updated"), min(c.rank("start"), c.rank("time"))))
    dates = [column for column in free if _holds_dates(column)]
    times = [column for column in free if column not in dates and _holds_times(column)]
    hours = [column for column in free if _holds_hours(column)]
    hours.sort(key=lambda column: (column.says("end"), column.is_numbers))
    casting.set_aside([*dates, *times, *hours])
    if not found.keys() & {"start", "date"}:
        starts = [time for time in times if not time.says("updated")]
        if starts and "hour" not in found and not (dates and hours and starts[0].says("end")):
            casting.cast("start", starts[0])
        elif dates:
            casting.cast("date", dates[0])
    if "start" not in found and "date" in found and hours and "hour" not in chosen:
        found.setdefault("hour", hours[0])
    ends = [c for c in (times if "start" in found else hours) if c not in found.values()]
    if (ends := [column for column in ends if column.says("end")]) and "end" not in chosen:
        casting.cast("end", ends[0])
    moment = np.zeros(casting.sample.rows, np.int64)
    for role in found.keys() & {"start", "date", "hour"}:
        moment = moment * len(found[role].text.values) + found[role].text.index
    return moment


def _holds_dates(column: Column) -> bool:
    """Dates alone, or at midnight where the heading does not say that they are times."""
    if column.is_numbers and not column.says("time", "day"):
        return False
    is_timed = column.mostly(r"\d[:h]\d\d") and not column.says("day")
    glanced = at_midnight(column.glance.by_row())
    is_midnights = column.text.matches(r"\d[:h]\d\d") == column.text.matches(r"[ T]00:00")
    if is_timed or not is_midnights.all():
        return False
    return is_most(np.isfinite(likely_seconds(glanced)))


def _holds_times(column: Column) -> bool:
    if column.is_numbers and not column.says("time", "start", "end"):
        return False
    return is_most(np.isfinite(likely_seconds(without_ends(column.glance.by_row()))))


def _holds_hours(column: Column) -> bool:
    if column.is_numbers:
        is_named = column.is_named("hour") or column.is_named("start", "end")
        return is_named and is_most(np.isfinite(read_hours(column.glance.by_row())[0]), 0.9)
    return column.mostly(HOURS) and not column.says("duration")


def _hours_are_ends(casting: Casting) -> bool:
    if (hour := casting.found.get("hour")) is None:
        return False
    minutes, lengths = read_hours(hour.values)
    if (minutes == 24 * 60).any() and not (minutes % 60 > 0).any() and (minutes != 0).all():
        casting.remember("hour_ending", hour)
    return casting.recalls("hour_ending", hour) and not lengths.any()


def _holds_counts(column: Column) -> bool:
    """A counter may have no data in the first rows, or only a word for that."""
    if column.mostly(POSITION) and not column.mostly(r"^\d{1,3},\d{3}$"):
        return False
    if column.mostly(_LONG_ID):
        return False
    is_number = column.text.matches(_NUMBER)
    words = np.unique(column.text.index[column.filled & ~is_number])
    is_silent = not len(words) or column.mostly(r"(?i)^(undefined|no ?data|missing|off\w*|err\w*)$")
    has_numbers = is_number.any() and (len(words) <= 3 or is_most(is_number[column.filled]))
    return bool(column.heading) and bool(is_silent or has_numbers)


def _cast_place(casting: Casting, free: list[Column], known: PlaceIndex, moment: Ints) -> None:
    def is_named(column: Column) -> bool:
        is_counter = column.is_named("user") and column.says("equipment")
        return is_counter or column.is_named("ap") or column.is_named("place", table="counts")

    def may_be_place(column: Column) -> bool:
        if column.says("attribute", "direction") or column.mostly(POSITION):
            return False
        if not _holds_counts(column):
            return is_named(column) or column.says("place", "counter", "name") or times_recur
        is_id = column.says("place", "counter") and column.says("code")
        is_row_number = len(column.distinct) == casting.sample.rows > 1 and not is_id
        return (
            is_named(column) or is_id or (column.says("code") and times_recur and not is_row_number)
        )

    times_recur = is_most(pd.Series(moment).duplicated().to_numpy(), 0.3)
    candidates = [column for column in free if may_be_place(column) and column.filled.any()]
    texts = [column for column in free if not _holds_counts(column) and column not in candidates]
    listed = best_matches([*candidates, *texts], known)

    def doubts(column: Column) -> tuple[object, ...]:
        # A site may have several counters, and only the finer of the two tells the rows apart.
        repeats = pd.DataFrame({"id": column.text.index, "moment": moment}).duplicated().to_numpy()
        return (
            not casting.recalls("ap", column),
            column not in listed,
            not (is_named(column) or column.says("place", "counter")),
            is_most(repeats, 0.2),
            not column.says("code"),
            column.rank("ap"),
        )

    if candidates := list(dict.fromkeys([*candidates, *listed])):
        casting.cast("ap", best := min(candidates, key=doubts))
        if len(candidates) > 1:
            casting.remember("ap", best)


def _cast_count(casting: Casting, counts: list[Column]) -> None:
    def doubts(column: Column) -> tuple[bool, bool, int]:
        is_sum = _is_sum(column, [other for other in counts if other is not column])
        return not (is_sum or column.says("total")), column.says("direction"), column.rank("count")

    if counts:
        best = min(counts, key=doubts)
        if rivals := [c for c in counts if c is not best and doubts(c) == doubts(best)]:
            casting.ask_which("count", "the count", [best, *rivals])
        casting.cast("count", best)


def _cast_direction(casting: Casting) -> None:
    named = [c for c in casting.free() if c.is_named("direction") and c.filled.any()]
    if named and "direction" not in casting.chosen:
        casting.cast("direction", min(named, key=lambda column: column.rank("direction")))


def _headed_by_a_place(columns: list[Column], known: PlaceIndex) -> set[Column]:
    at = known.find(pa.array([column.heading for column in columns], pa.string()))
    return {column for column, place in zip(columns, at, strict=True) if place != UNKNOWN}


def _counters(numbers: list[Column], known: PlaceIndex) -> list[Column]:
    """The columns of numbers that are places, without totals and without a place's own parts."""
    listed = _headed_by_a_place(numbers, known)
    counters = [
        column
        for column in numbers
        if column in listed
        or not (column.is_named("other", table="counts") or column.says("weather", "traffic"))
    ]
    words = {c: [w for w in words_of(c.heading) if w != "total"] for c in counters}
    left_out: set[Column] = set()
    for whole in counters:
        size = len(words[whole])
        parts = [c for c in counters if c is not whole and words[c][:size] == words[whole]]
        if size and not listed & {*parts} and _is_sum(whole, parts):
            left_out.update(parts)
        elif whole.says("total") and whole not in listed and len(counters) > 1:
            others = [c for c in counters if c is not whole]
            if not size or whole.is_named("total", table="counts") or _is_sum(whole, others):
                left_out.add(whole)
    return [column for column in counters if column not in left_out]


def _is_sum(whole: Column, parts: list[Column]) -> bool:
    if len(parts) < 2:
        return False
    total = read_counts(whole.values)
    added = np.nansum([read_counts(part.values) for part in parts], axis=0)
    return is_most((total == added)[total > 0], 0.9)
