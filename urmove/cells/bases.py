"""Locations, and the bases among them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from urmove.cells.clusters import STAY_S, find_clusters
from urmove.cells.log import NO_SERVICE, CellLog
from urmove.common.clock import DAY_US, SECOND_US, utc_to_wall_us

_COVERED_SHARE = 0.9
_AGEING_PER_DAY = 0.9
_DAY_S = DAY_US // SECOND_US


@dataclass(frozen=True)
class Locations:
    """A location is a cluster or a single cell, and has the id of its most stayed-in cell."""

    of_change: list[str]
    clusters: dict[str, tuple[str, ...]]
    bases: frozenset[str]
    arrival_s: float  # the stay at a base that counts as arriving


def find_locations(log: CellLog) -> Locations:
    if log.bases is not None:
        return Locations(log.cells, {}, frozenset(log.bases), 0)
    spent_s = pd.Series(log.stays_s).groupby(log.cells).sum().to_dict()
    ranked = [sorted(cells, key=lambda c: (-spent_s[c], c)) for cells in find_clusters(log)]
    location = {cell: cells[0] for cells in ranked for cell in cells}
    of_change = [location.get(cell, cell) for cell in log.cells]
    clusters = {cells[0]: tuple(cells) for cells in ranked}
    # A day with little logging promotes cells that were only passed; nobody can arrive at those.
    stayed_at = {place for place, _, _, stay_s in stays(log, of_change) if stay_s >= STAY_S}
    return Locations(of_change, clusters, _learn_bases(log, of_change) & stayed_at, STAY_S)


def stays(log: CellLog, locations: list[str]) -> Iterator[tuple[str, int, int, float]]:
    """Each run of changes in one location, the changes that begin and end it, and its length."""
    stays_s = log.stays_s.tolist()
    entered = 0
    for location, changes in groupby(locations):
        left = entered + len(list(changes))
        yield location, entered, left, sum(stays_s[entered:left])
        entered = left


def _learn_bases(log: CellLog, locations: list[str]) -> frozenset[str]:
    bases: set[str] = set()
    aged_s: dict[str, float] = defaultdict(float)
    today = None
    for day, location, spent_s in _stays_by_day(log, locations):
        if today is not None and day > today:
            bases.update(_covering(aged_s))
            ageing = _AGEING_PER_DAY ** (day - today)
            # Forgetting what is under a second keeps each midnight's work bounded.
            kept = {place: s * ageing for place, s in aged_s.items() if s * ageing >= 1}
            aged_s = defaultdict(float, kept)
        today = day
        if location != NO_SERVICE:
            aged_s[location] += spent_s
    return frozenset(bases)


def _stays_by_day(log: CellLog, locations: list[str]) -> Iterator[tuple[int, str, float]]:
    starts_s = (utc_to_wall_us(log.times_us, log.zone) / SECOND_US).tolist()
    for location, start_s, stay_s in zip(locations, starts_s, log.stays_s.tolist(), strict=True):
        day, into_day_s = divmod(start_s, _DAY_S)
        yield int(day), location, min(stay_s, _DAY_S - into_day_s)
        if into_day_s + stay_s >= _DAY_S:
            yield int(day) + 1, location, into_day_s + stay_s - _DAY_S


def _covering(spent_s: dict[str, float]) -> Iterator[str]:
    wanted_s = _COVERED_SHARE * sum(spent_s.values())
    for location in sorted(spent_s, key=lambda place: (-spent_s[place], place)):
        if wanted_s <= 0:
            return
        wanted_s -= spent_s[location]
        yield location
