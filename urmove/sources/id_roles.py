"""Which of a log's columns names the place, and which the device."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import UNKNOWN, Flags, Floats, Ints
from urmove.sources.casting import Casting
from urmove.sources.event_columns import event_columns
from urmove.sources.faults import is_placeholder
from urmove.sources.place_ids import PlaceIndex
from urmove.sources.places import ids_in_path
from urmove.sources.roles import FILE_NAME
from urmove.sources.sample import Column, is_most
from urmove.sources.words import UNRANKED, VALUES

_IDS_LOOKED_UP = 2000
_AT_ONCE_S = 60
_CROWD_PLACES = 5  # an id that is at this many places at once is no device
HASH = r"(?i)^[0-9a-f-]{16,}$"


def cast_place(casting: Casting, known: PlaceIndex) -> str | None:
    """Gives the place's id if it is the file's name, and no column."""
    if casting.chosen.get("ap") == FILE_NAME:
        return (
            place_in_path(casting, known)
            or casting.source.name.rpartition("/")[2].partition(".")[0]
        )
    if "ap" in casting.chosen:
        return None
    free = casting.free()
    worded = [column for column in free if _says_place(column)]
    worded.sort(key=lambda column: (not is_most(column.filled), column.rank("ap")))
    matching = best_matches(worded, known)
    if not matching:
        # Numbers, such as channels, match a table's numbers by chance.
        others = [
            c for c in free if c not in worded and not (c.is_numbers and (worded or _says_other(c)))
        ]
        matching = best_matches([c for c in others if not c.is_named("user") or c.is_macs], known)
    candidates = (
        list(matching)
        or [c for c in worded if not c.is_numbers or c.says("identifier") or c.is_named("ap")]
        or worded
    )
    if not candidates:
        return place_in_path(casting, known)
    best = candidates[0]
    rivals = [
        c for c in candidates if c.rank("ap") == UNRANKED and not _are_alike(c, best, matching)
    ]
    if best.rank("ap") == UNRANKED and rivals:
        casting.ask_which("ap", "the access point", [best, *rivals])
    casting.cast("ap", best)
    casting.set_aside(matching)
    return None


def _says_place(column: Column) -> bool:
    is_place = column.says("place") and not column.says("attribute")
    return column.is_named("ap") or (is_place and not column.is_named("user"))


def _says_other(column: Column) -> bool:
    return column.says("attribute", "signal", "device", "account") or column.is_named(
        "age", "session"
    )


def best_matches(columns: list[Column], known: PlaceIndex) -> dict[Column, Ints]:
    """Those that name listed places on about as many rows as any does, with each row's place."""
    places = {}
    for column in columns if len(known) else []:
        found = np.full(len(column.text.values), UNKNOWN)
        looked_up = column.distinct[:_IDS_LOOKED_UP]
        found[looked_up] = known.find(column.text.values.take(looked_up))
        places[column] = found[column.text.index]
    matched = {column: np.count_nonzero(found != UNKNOWN) for column, found in places.items()}
    most = max(matched.values(), default=0)
    return {
        column: found
        for column, found in places.items()
        if matched[column] >= 0.9 * most and is_most(found != UNKNOWN, 0.2)
    }


def _are_alike(one: Column, other: Column, matching: dict[Column, Ints]) -> bool:
    """Whether the two tell the rows apart in the same way."""
    if matching:
        return is_most(matching[one] == matching[other], 0.9)
    pairs = len(set(zip(one.text.index, other.text.index, strict=True)))
    return pairs == len(set(one.text.index)) == len(set(other.text.index))


def place_in_path(casting: Casting, known: PlaceIndex) -> str | None:
    """The listed place that the file is named after. With no table, only a sensor's file is."""
    if (path := casting.source.path) is None:
        return None
    ids = ids_in_path(path.absolute())
    if len(known):
        found = known.find(pa.array(ids, pa.string()))
        return next(
            (name for name, place in zip(ids, found, strict=True) if place != UNKNOWN), None
        )
    is_in_folder = casting.source.is_in_folder and not re.search(r"\d{4}", ids[0])
    return ids[0] if is_in_folder and any(c.says("signal") for c in casting.free()) else None


def cast_user(casting: Casting, start_s: Floats, end_s: Floats) -> None:
    if "user" in casting.chosen:
        if casting.has_chosen("user"):
            casting.remember("user", casting.found["user"])
        return
    place = casting.found["ap"].text.index if "ap" in casting.found else np.zeros(len(start_s), int)
    rows = pd.DataFrame({"place": place, "start": start_s, "end": end_s})
    free = [column for column in casting.free() if not _says_place(column)]
    candidates = [c for c in free if _says_user(c) or casting.recalls("user", c)] or _unnamed_users(
        free, rows
    )
    if not candidates:
        return
    devices = [
        c for c in candidates if (c.is_macs or c.says("device")) and not _follows_place(c, place)
    ]

    def doubts(column: Column) -> tuple[bool, ...]:
        is_shared = _is_guests(column) or any(
            _covers(column, device, rows) for device in devices if device is not column
        )
        return (
            not is_most(_is_device(column)),
            column.is_shared,
            _follows_place(column, place),
            is_shared,
        )

    def usual(column: Column) -> float:
        is_unusual_mac = column.is_macs and not column.is_named("user")
        return 0.5 if is_unusual_mac else column.rank("user")

    ranked = {
        c: (doubts(c) if len(candidates) > 1 else (), not casting.recalls("user", c), usual(c))
        for c in candidates
    }
    best = min(candidates, key=ranked.__getitem__)
    rivals = [c for c in candidates if ranked[c] == ranked[best] and not _are_alike(c, best, {})]
    if rivals:
        casting.ask_which("user", "the device", [best, *rivals])
    elif not casting.recalls("user", best) and _is_crowd(best, rows):
        casting.ask(
            f"{best!r} seems to be an account that many devices share, and no other column names "
            "them. Export their MAC addresses too, or take each account for one person",
            ("user", best.heading),
        )
    elif best is not min(candidates, key=usual) or not _says_user(best):
        casting.remember("user", best)
    casting.cast("user", best)


def _says_user(column: Column) -> bool:
    if column.is_named("user"):
        return True
    is_id = column.is_macs or (column.says("device", "account") and bool(column.filled.any()))
    return (
        is_id and not column.says("attribute") and not column.is_named("age", "gender", "language")
    )


def _unnamed_users(free: list[Column], rows: pd.DataFrame) -> list[Column]:
    """Columns of hashes, or else those whose values move about as devices do."""
    roles = "age", "birth_year", "gender", "language", "session", "lat", "lon"
    events = event_columns(free)
    free = [
        c for c in free if not (c.says("attribute", "event") or c.is_named(*roles) or c in events)
    ]
    if hashes := [column for column in free if column.mostly(HASH)]:
        return hashes
    moving = [
        column
        for column in free
        if len(column.distinct) > 1
        and bool((rows["place"].groupby(column.text.index).nunique() > 1).any())
        and not is_most(_at_once(column, rows, 0)[1] >= 0, 0.2)
    ]
    return moving if len(free) == 1 else []


def _is_device(column: Column) -> Flags:
    return column.filled & ~is_placeholder(column.text)


def _is_guests(column: Column) -> bool:
    """Whether many rows are under a word such as 'guest'."""
    is_guest = column.text.is_any_case_of(*VALUES["shared_account"])
    return is_most(is_guest, 0.2)


def _follows_place(column: Column, place: Ints) -> bool:
    """Whether it is another id of the place: each of a few values is at one place, many times."""
    places = pd.Series(place).groupby(column.text.index).nunique()
    is_few = 1 < len(places) <= min(len(place) / 2, 4 * len(set(place.tolist())))
    return bool(is_few and (places == 1).all() and place.any())


def _at_once(column: Column, rows: pd.DataFrame, within_s: float) -> tuple[Ints, Ints]:
    """Each row, and the row before it under the same id if that had not yet ended, or else -1."""
    order = np.lexsort((rows["start"], column.text.index))
    ids = column.text.index[order]
    start_s, end_s = rows["start"].to_numpy()[order], rows["end"].to_numpy()[order]
    overlaps = (ids == np.roll(ids, 1)) & (start_s < np.roll(end_s, 1) + within_s)
    overlaps[:1] = False
    return order, np.where(overlaps & column.filled[order], np.roll(order, 1), -1)


def _covers(column: Column, device: Column, rows: pd.DataFrame) -> bool:
    """Whether one of the column's ids stands for several of those devices."""

    def clashes(one: Column, other: Column) -> int:
        row, before = _at_once(one, rows, _AT_ONCE_S)
        differs = other.text.index[row] != other.text.index[before]
        return int(np.count_nonzero((before >= 0) & differs))

    is_far_coarser = device.is_macs and len(device.distinct) >= 10 * len(column.distinct)
    is_far_coarser |= device.is_macs and len(column.distinct) == 1 < len(device.distinct)
    return is_far_coarser or clashes(column, device) > 2 * clashes(device, column)


def _is_crowd(column: Column, rows: pd.DataFrame) -> bool:
    """Whether its ids are guests in two places at once, or mostly at many places at once."""
    place, (row, before) = rows["place"].to_numpy(), _at_once(column, rows, 0)
    is_elsewhere = (before >= 0) & (place[row] != place[before])
    is_guest = column.text.is_any_case_of(*VALUES["shared_account"])
    if _is_guests(column) and (
        is_guest[row[is_elsewhere]].any() or is_guest.sum() >= 2 * _CROWD_PLACES
    ):
        return True
    if not is_most(is_elsewhere):
        return False
    stays = rows.assign(user=column.text.index).dropna().query("end > start")
    if len(stays) < 2 * _CROWD_PLACES or stays["place"].nunique() < _CROWD_PLACES:
        return False
    steps = pd.concat(
        [stays.assign(at=stays["end"], step=-1), stays.assign(at=stays["start"], step=1)]
    )
    steps = steps.sort_values("at", kind="stable")
    open_here = steps.groupby(["user", "place"])["step"].cumsum()
    arrived = (open_here > 0).astype(int) - (open_here - steps["step"] > 0)
    places = arrived.groupby(steps["user"].to_numpy()).cumsum()
    return is_most(places.to_numpy()[steps["step"] == 1] >= _CROWD_PLACES)
