"""Who was last in the same state, and where they were 1 to 15 minutes later."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints, blocks, expand, factorize, run_starts
from urmove.common.tasks import in_parallel
from urmove.forecast.habits.history import History, is_weekend
from urmove.forecast.model import MINUTES

# A visit is observed when it has lasted this many minutes. Each mark opens a class of dwell.
_DWELL_MARKS = np.array(
    [0, 1, 2, 3, 5, 7, 10, 14, 20, 28, 40, 60, 90, 130, 190, 270, 380, 540, 1440]
)
_BLOCK_M = 100
_BLOCK_ROWS = 65_536
_SETTLED_MINUTES = 5


class States(NamedTuple):
    """People at a moment, in the terms that they are matched on."""

    minute: Ints
    dwell: Ints  # a class
    place: Ints
    block: Ints  # of the map, which nearby places share
    time_of_day: Ints  # the half hour, on weekdays or at weekends
    previous: Ints  # the place before, from 1; 0 for none
    user: Ints


class Source(NamedTuple):
    """The last `depth` observations with the same dwell and the same `key`."""

    name: str
    key: Callable[[States, int], Ints]  # given the number of places
    depth: int
    prior_weight: float  # the estimate so far counts as this many observations
    lag_minutes: int = MINUTES  # by then, all of an observation's outcome is known
    votes: int = 1  # of each observation, for the places worth a slot


def _by_place(states: States, _places: int) -> Ints:
    return states.place


# From the most general to the most particular.
SOURCES = [
    Source("nearby places", lambda s, _: s.block, 12, 1),
    Source("this place", _by_place, 48, 4, votes=3),
    Source("this time on earlier days", lambda s, n: s.time_of_day * n + s.place, 20, 30, 60, 3),
    Source("the last minutes", _by_place, 12, 40, 1),
    Source("the same previous place", lambda s, n: s.previous * n + s.place, 16, 8, votes=8),
    Source("this person anywhere", lambda s, _: s.user, 24, 20, 1),
    Source("this person here", lambda s, n: s.user * n + s.place, 8, 3, 1, 12),
]
NEARBY, THIS_PLACE = 0, 1
IMPERSONAL = 4  # the first sources, which need nothing of the person


class Found(NamedTuple):
    """A row for each precedent of each case."""

    case: Ints
    source: Ints
    observation: Ints
    ahead: Ints  # its state at each minute, as if it had been at the case's place


class Precedents:
    """Past observations, numbered in time order. `visit`, `minute` and `dwell` describe each."""

    def __init__(self, history: History) -> None:
        self._history = history
        self.unknown = history.offline + 1  # the state at a minute that had not come yet
        self._marks = np.unique(-(-_DWELL_MARKS // history.slot_minutes) * history.slot_minutes)
        self._time_of_day = history.wall_minute % 1440 // 30 * 2 + is_weekend(history.wall_minute)
        places = history.places
        corner = np.nan_to_num(places.lon_lat * places.metres_per_degree // _BLOCK_M)
        self._block, _ = factorize(corner.astype(np.int64) @ [1 << 32, 1])

        self.visit, self.minute, self.dwell, twins = self._observe()
        # Twins are observations with the same minute and fingerprint. Only their pseudonyms could
        # order them, so a lookup takes all of them or none.
        self._first_twin = np.maximum.accumulate(np.arange(len(twins), dtype=np.int32) * twins)

        # A table is sorted numbers: the key in the high bits, and the observation in the low ones.
        self._shift = len(twins).bit_length()
        self._mask = (1 << self._shift) - 1
        self._tables = self._tables_of(SOURCES[:IMPERSONAL])
        settled = history.last[self.visit] - self.minute >= _SETTLED_MINUTES
        settled = settled[self._tables[THIS_PLACE] & self._mask]
        self._settled = np.cumsum(np.append(False, settled), dtype=np.int32)

    def add_personal_sources(self) -> None:
        """Index the sources about the person, which only a forecast for a known user needs."""
        self._tables[IMPERSONAL:] = self._tables_of(SOURCES[IMPERSONAL:])

    def states(self, visit: Ints, minute: Ints) -> States:
        lasted = np.maximum(minute - self._history.began[visit], 0)
        return self._states(visit, minute, np.searchsorted(self._marks, lasted, side="right") - 1)

    def newcomers(self, place: Ints, minute: int) -> States:
        """Describe someone unknown who has just connected, at each of these places."""
        minutes, none = np.full(len(place), minute), np.zeros(len(place), np.int64)
        time_of_day = self._time_of_day[minutes]
        return States(minutes, none, none + place, self._block[place], time_of_day, none, none)

    def find(self, cases: States, sources: Sequence[Source] = SOURCES) -> Found:
        """Look up each case's precedents. `sources` are the first of SOURCES, at any depth."""
        found = []
        for index, source in enumerate(sources):
            key = self._key(source, cases)
            table = self._tables[index]
            first, after = self._known(table, key, cases.minute - source.lag_minutes)
            deep = np.flatnonzero(after - first > source.depth)
            oldest = self._first_twin[table[after[deep] - source.depth] & self._mask]
            first[deep] = np.searchsorted(table, key[deep] | oldest)
            case, row = expand(first, after - first)
            found.append((case, np.full(len(case), index), table[row] & self._mask))
        case, source_index, observation = map(np.concatenate, zip(*found, strict=True))

        history = self._history
        visit = self.visit[observation]
        then = self.minute[observation]
        ahead = history.ahead[history.offset(visit, then)]
        ours = cases.place[case].astype(ahead.dtype)
        theirs = history.place[visit]
        # If a precedent was at another place, staying there counts as staying at the case's place.
        away = np.flatnonzero(ours != theirs)
        ahead[away] = np.where(ahead[away] == theirs[away, None], ours[away, None], ahead[away])
        elapsed = cases.minute[case] - then
        young = np.flatnonzero(elapsed < MINUTES)
        has_come = np.arange(MINUTES) < elapsed[young, None]
        ahead[young] = np.where(has_come, ahead[young], self.unknown)
        return Found(case, source_index, observation, ahead)

    def arrivals(self, place: Ints, minute: Ints) -> tuple[Ints, Ints]:
        """How many had arrived at each place, and how many of them stayed some minutes."""
        key = place * len(self._marks) << self._shift
        first, after = self._known(self._tables[THIS_PLACE], key, minute - MINUTES)
        return after - first, self._settled[after] - self._settled[first]

    def _observe(self) -> tuple[Ints, Ints, Ints, Flags]:
        """Each observation's visit, minute and dwell, and whether it is the first of its twins."""
        history = self._history
        passed = np.searchsorted(self._marks, history.first - history.began)
        reached = np.searchsorted(self._marks, history.last - history.began, side="right")
        visit, dwell = expand(passed, np.maximum(reached - passed, 0))
        visit = visit.astype(np.int32)
        dwell = dwell.astype(np.int8)
        tie_break = (history.fingerprint >> np.uint64(24)).view(np.int64)
        rank = ((history.began << 40) | tie_break)[visit]
        rank += (self._marks << 40)[dwell]
        order = np.argsort(rank)
        rank = rank[order]
        return visit[order], rank >> 40, dwell[order], run_starts(rank)

    def _tables_of(self, sources: Sequence[Source]) -> list[Ints]:
        """Make a table for each source. Sources with the same key share one."""
        distinct = {source.key: source for source in sources}
        tables = np.empty((len(distinct), len(self.visit)), np.int64)

        def fill(rows: slice) -> None:
            states = self._states(self.visit[rows], self.minute[rows], self.dwell[rows])
            observation = rows.start + np.arange(len(states.minute))
            for table, source in zip(tables, distinct.values(), strict=True):
                table[rows] = self._key(source, states) | observation

        in_parallel(fill, blocks(len(self.visit), _BLOCK_ROWS))
        in_parallel(np.ndarray.sort, tables)
        return [tables[list(distinct).index(source.key)] for source in sources]

    def _known(self, table: Ints, key: Ints, until_minute: Ints) -> tuple[Ints, Ints]:
        known = np.searchsorted(self.minute, until_minute, side="right")
        return np.searchsorted(table, key), np.searchsorted(table, key | known)

    def _states(self, visit: Ints, minute: Ints, dwell: Ints) -> States:
        history = self._history
        place = history.place[visit]
        previous = history.previous[visit] + 1
        time_of_day = self._time_of_day[minute]
        user = history.user[visit]
        return States(minute, dwell, place, self._block[place], time_of_day, previous, user)

    def _key(self, source: Source, states: States) -> Ints:
        key = source.key(states, self._history.offline)
        return (key * len(self._marks) + states.dwell) << self._shift


def blend(counts: Floats, stay: Floats) -> Floats:
    """Chances from counts by source (first axis) and state (last axis).

    Each source's counts are added to the estimate so far, which begins as `stay`.
    """
    chances = stay
    for source, counted in zip(SOURCES, counts, strict=False):
        total = counted @ np.ones((counted.shape[-1], 1), counted.dtype) + source.prior_weight
        chances = (counted + source.prior_weight * chances) / total
    return chances
