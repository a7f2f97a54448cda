"""Counting a log's visits into the cells of its series."""

import zlib
from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Flags, Ints, factorize, group_order, run_starts, scramble
from urmove.common.clock import DAY_US, HOUR_US, NO_TIME, hour_edges_us
from urmove.mobility.filters import EVERYONE, Filter
from urmove.store.series import SLOTS, Cells, Unit, block_days
from urmove.store.snapshot import Level, Snapshot, day_name
from urmove.store.visits import Visits
from urmove.trends.slots import slot_starts_us


def day_sources(snapshot: Snapshot, by: str) -> dict[int, int]:
    """Give each local day that may have visits a checksum of all that its cells follow from.

    Live rows leave the stored series as it is, and readers count again the days that then differ.
    """
    manifest, level = snapshot.manifest, snapshot.level(by)
    utc_days = np.array(level.utc_days)
    days = np.unique(utc_days[:, np.newaxis] + [-1, 0, 1])
    edges_us = hour_edges_us(days, snapshot.zone)
    rules = manifest.timezone, [block_days(unit, len(level.places)) for unit in ("hours", "days")]
    file_of = {day: manifest.tables[f"{by}/visits/{day_name(day)}"] for day in level.utc_days}
    sources = {}
    for day, first, last in zip(days, edges_us[:, 0], edges_us[:, -1] - 1, strict=True):
        files = [file_of.get(utc_day) for utc_day in range(first // DAY_US, last // DAY_US + 1)]
        if any(files):
            sources[int(day)] = zlib.crc32(repr((rules, files)).encode())
    return sources


class CountedDay(NamedTuple):
    cells: dict[Unit, Cells]
    people: list[float]  # in each slot, over all places


def count_day(snapshot: Snapshot, level: Level, day: int, where: Filter = EVERYONE) -> CountedDay:
    starts_us = slot_starts_us(np.array([day]), snapshot.zone)[0]
    slots = np.argsort(starts_us)[np.count_nonzero(starts_us == NO_TIME) :]
    from_us, to_us = hour_edges_us(np.array([day]), snapshot.zone)[0, [0, -1]].tolist()
    visits = where.people(level.visits(from_us, to_us))
    tally = Tally(visits, len(level.places), is_of_trips=snapshot.manifest.has_trips)
    first = ((tally.visits.start_us - from_us) // HOUR_US).clip(0)
    after = ((tally.visits.end_us - 1 - from_us) // HOUR_US + 1).clip(max=len(slots))
    people = np.zeros(SLOTS)
    people[slots] = tally.anywhere(first, after, len(slots))
    hours = tally.by_step(first, after, day * SLOTS + slots)
    return CountedDay({"hours": hours, "days": tally.in_all(day)}, people.tolist())


class Tally:
    """Counts the people of some visits at each place, or for trips the departures and arrivals."""

    def __init__(self, visits: Visits, places: int, *, is_of_trips: bool) -> None:
        user, pseudonyms = factorize(visits.user)
        order = group_order(visits.place.astype(np.int64) * len(pseudonyms) + user)
        self.visits = visits[order]  # by place, by user and then by start
        self._is_first: Flags = run_starts(self.visits.place, user[order])
        # Sums of 32-bit checksums are exact as floats, which `bincount` needs.
        self._checksum = scramble(pseudonyms).astype(np.uint32).astype(float)[user[order]]
        self._user, self._users = user[order], len(pseudonyms)
        self._places = places
        self._is_of_trips = is_of_trips

    def in_all(self, step: int) -> Cells:
        place, firsts = self.visits.place, self._is_first
        people = np.bincount(place[firsts], minlength=self._places)
        who = np.bincount(place[firsts], self._checksum[firsts], self._places)
        total = np.bincount(place, minlength=self._places) if self._is_of_trips else people
        return _cells(np.array([step]), *(of[:, np.newaxis] for of in (total, people, who)))

    def anywhere(self, first: Ints, after: Ints, steps: int) -> list[int]:
        """Count the distinct people in each step, over all places. A step is one bit."""
        present = np.zeros(self._users, np.int64)
        np.bitwise_or.at(present, self._user, (1 << after) - (1 << first))
        return [int(np.count_nonzero(present & (1 << step))) for step in range(steps)]

    def by_step(self, first: Ints, after: Ints, steps: Ints) -> Cells:
        """Each visit lasts from the step `first` to just before `after`, as indices in `steps`."""
        row = self.visits.place.astype(np.int64) * (len(steps) + 1)
        size = self._places * (len(steps) + 1)

        def running(begins: Ints, weights: np.ndarray | None = None) -> np.ndarray:
            change = np.bincount(row + begins, weights, size) - np.bincount(
                row + after, weights, size
            )
            return change.reshape(self._places, -1).cumsum(axis=1)[:, :-1]

        # A user's visits never overlap, so only the step in which the last one ended can repeat.
        anew = np.where(self._is_first, first, np.maximum(first, np.roll(after, 1)))
        people = running(anew)
        total = running(first) if self._is_of_trips else people
        return _cells(steps, total, people, running(anew, self._checksum))


def _cells(steps: Ints, total: np.ndarray, people: np.ndarray, who: np.ndarray) -> Cells:
    place, step = used = np.nonzero(people)
    checksums = who[used].astype(np.uint64).astype(np.uint32)
    return Cells(place, steps[step], total[used], people[used], checksums, np.ones(len(place)))
