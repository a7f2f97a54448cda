"""Whether a table is of trips, and which of its columns tell of each end."""

from itertools import product

import numpy as np

from urmove.common.arrays import pair_key
from urmove.files.positions import POSITION
from urmove.sources.casting import Casting
from urmove.sources.id_roles import best_matches
from urmove.sources.place_ids import PlaceIndex
from urmove.sources.sample import Column, is_most
from urmove.sources.time_columns import (
    TimeColumn,
    date_columns,
    date_for,
    holds_durations,
    holds_times,
    is_time_of_day,
    time_column,
)
from urmove.sources.time_pairs import Pair
from urmove.sources.trip_ends import ENDS, SQUARE_DECIMALS, STATION_DECIMALS
from urmove.sources.words import says

_WORDS_OF = {"origin": "leaving", "destination": "reaching", "start": "leaving", "end": "reaching"}
_PROFILE_WORDS = {"age": "age", "birth_year": "birth", "gender": "gender"}


def may_be_trips(header: list[str]) -> bool:
    """A quick look at the headings alone, which spares most Wi-Fi logs the rest."""
    return all(any(says(heading, _WORDS_OF[end]) for heading in header) for end in ENDS)


def has_both_ends(casting: Casting) -> bool:
    ways = ("", "_lat", "_position")
    return all(any(end + way in casting.found for way in ways) for end in ENDS)


def wifi_sign(casting: Casting) -> Column | None:
    """A column that a Wi-Fi log would have, and a table of trips would not."""
    for column in casting.sample:
        is_event = column.is_named("event") or column.is_named("ap", "signal")
        if is_event or column.says("wifi") or column.is_macs:
            return column
    ends = {column for role, column in casting.found.items() if role.startswith(ENDS)}
    places = (c for c in casting.free() if c.says("place") and not c.says("leaving", "reaching"))
    has_stations = any(column.says("station") or column.is_named(*ENDS) for column in ends)
    return None if has_stations else next(places, None)


def cast_trips(casting: Casting, known: PlaceIndex) -> None:
    _cast_times(casting)
    for end in ENDS:
        _cast_position(casting, end)
    _cast_places(casting, known)
    for role, meaning in _PROFILE_WORDS.items():
        named = [c for c in casting.free() if c.is_named(role) or c.says(meaning)]
        if named and role not in casting.found and role not in casting.chosen:
            casting.cast(role, min(named, key=lambda column: column.rank(role)))
    riders = [column for column in casting.free() if _says_rider(column)]
    if riders and "user" not in casting.chosen:
        casting.cast("user", min(riders, key=lambda c: (not is_most(c.filled), c.rank("user"))))


def position_decimals(casting: Casting) -> int:
    """How finely positions name places: they are stations if they have no ids and recur."""
    found = casting.found
    if found.keys() & ENDS or not has_both_ends(casting):
        return SQUARE_DECIMALS
    first = found.get("origin_lat") or found["origin_position"]
    last = found.get("origin_lon") or first
    spots = len(np.unique(pair_key(first.text.index, last.text.index)))
    # Every later file or batch must name its places as the first did.
    are_stations = casting.recalls("stations", first) or (
        not casting.recalls("squares", first) and 2 * spots <= casting.sample.rows
    )
    casting.remember("stations" if are_stations else "squares", first)
    return STATION_DECIMALS if are_stations else SQUARE_DECIMALS


def _tells_of(column: Column, role: str) -> bool:
    own = _WORDS_OF[role]
    other = "reaching" if own == "leaving" else "leaving"
    return column.says(own) and not column.says(other)


def _cast_times(casting: Casting) -> None:
    free, found = casting.free(), casting.found
    dates = [found[role] for role in ("date", "end_date") if role in found]
    if "date" not in casting.chosen and any(map(is_time_of_day, casting.sample)):
        dates += date_columns(free)
    read = [holds_times(c, date_for(c, dates), casting.zone) for c in free if c not in dates]
    times = [time for time in read if time and _is_of_times(time)]
    casting.set_aside([*dates, *(time.column for time in times)])

    def candidates(role: str) -> list[TimeColumn]:
        if role in casting.chosen:
            chosen = [found[role]] if role in found else []
            return [time_column(c, date_for(c, dates), casting.zone) for c in chosen]
        return [time for time in times if _tells_of(time.column, role)]

    starts, ends = candidates("start"), candidates("end")
    neutral = [time for time in times if time not in starts + ends]
    starts = starts or ([] if "start" in casting.chosen else neutral)
    pairs = [Pair(*two) for two in product(starts, ends)] or [
        pair
        for pair in (Pair(*two) for two in product(starts, neutral))
        if "end" not in casting.chosen and pair.is_ordered and not pair.is_one_moment
        if pair.start is not pair.end
    ]
    pair = min(pairs, key=lambda pair: not pair.is_ordered, default=None)
    sides = pair._asdict() if pair else {"start": starts[0]} if starts else {}
    for role, time in (sides or ({"end": ends[0]} if ends else {})).items():
        casting.cast_time(role, time)

    durations = [column for column in casting.free() if _is_duration(column)]
    casting.set_aside(durations)
    if "duration" in casting.chosen:
        return
    for duration in sorted(durations, key=lambda column: column.rank("duration")):
        casting.duration_unit_s = pair and pair.unit_that_agrees(duration)
        if casting.duration_unit_s or not pair:
            casting.cast("duration", duration)
            break


def _is_of_times(time: TimeColumn) -> bool:
    """A column called `from` may hold places. One called `start_time` holds times, however bad."""
    column = time.column
    is_for_times = column.says("time") and not holds_durations(column) and bool(time.side)
    is_sided = column.says("leaving", "reaching")
    return bool(np.isfinite(time.seconds).any()) or (is_for_times and is_sided)


def _is_duration(column: Column) -> bool:
    if column.says("trip_duration"):
        return True
    return not column.says("leaving", "reaching", "distance") and holds_durations(column)


def _cast_position(casting: Casting, end: str) -> None:
    own = [column for column in casting.free() if _tells_of(column, end)]
    for axis, across in [("lat", "lon"), ("lon", "lat")]:
        axes = [c for c in own if _says_axis(c, axis) and not _says_axis(c, across)]
        casting.set_aside(axes)
        if axes and f"{end}_{axis}" not in casting.chosen:
            casting.cast(f"{end}_{axis}", axes[0])
    if {f"{end}_lat", f"{end}_lon"} <= casting.found.keys():
        return
    for axis in ("lat", "lon"):
        casting.found.pop(f"{end}_{axis}", None)
    whole = [column for column in own if column.mostly(POSITION)]
    if whole and f"{end}_position" not in casting.chosen:
        casting.cast(f"{end}_position", whole[0])


def _says_axis(column: Column, axis: str) -> bool:
    return column.says(axis, f"joined_{axis}")


def _cast_places(casting: Casting, known: PlaceIndex) -> None:
    """Both ends must be named in the same way, so the two columns are chosen as a pair."""
    free = [c for c in casting.free() if not c.says("attribute", "not_station", "time")]
    sides: list[list[Column | None]] = []
    for end in ENDS:
        own = [] if end in casting.chosen else [c for c in free if _tells_of(c, end)]
        sides.append([*own] if own else [casting.found.get(end)])
    listed = {c for side in sides for c in best_matches([c for c in side if c], known)}

    def doubts(pair: tuple[Column | None, ...]) -> tuple[int, ...]:
        both = [column for column in pair if column]
        return (
            -sum(casting.recalls(end, c) for end, c in zip(ENDS, pair, strict=True) if c),
            -sum(column in listed for column in both),
            len({(column.says("name"), column.says("code")) for column in both}),
            -sum(column.says("station") or column.is_named(*ENDS) for column in both),
            -sum(is_most(column.filled, 0.3) for column in both),
            -sum(column.says("code") for column in both),
            sum(column.says("name") for column in both),
        )

    best = min(product(*sides), key=doubts)
    for end, column, side in zip(ENDS, best, sides, strict=True):
        if column is None:
            continue
        casting.cast(end, column)
        if len(side) > 1:
            casting.remember(end, column)
        names = [c for c in casting.free() if c in side and not (c.is_numbers or c.says("code"))]
        names = [c for c in names if c.says("name", "station")]
        if names and f"{end}_name" not in casting.chosen:
            casting.cast(f"{end}_name", min(names, key=lambda name: not name.says("name")))


def _says_rider(column: Column) -> bool:
    """A bicycle is no rider, and nor is a kind of rider such as `member` or `casual`."""
    if column.says("attribute", "not_rider") or column.mostly(r"(?i)^(member|casual|subscriber)$"):
        return False
    is_id = column.says("rider", "account") and column.says("code", "name")
    return column.is_named("user") or is_id or column.is_named("rider", table="trips")
