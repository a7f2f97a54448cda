"""Locations and the bases among them, learnt one cell change at a time as a phone would."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from urmove.cells.clusters import STAY_S, find_flipping
from urmove.cells.log import NO_SERVICE, CellLog
from urmove.common.clock import DAY_US, SECOND_US, utc_to_wall_us

_COVERED_SHARE = 0.9
_AGEING_PER_DAY = 0.9
_DAY_S = DAY_US // SECOND_US


class Stop(NamedTuple):
    """A stay that ends a trip: at a base, or with no service."""

    location: str
    entered: int  # the log's change that began it
    left: int  # and the one that ended it


class Absorbed(NamedTuple):
    """When a base turned out to be part of another."""

    change: int  # the first one at which that was known
    into: str


@dataclass(frozen=True)
class Locations:
    """A location is a cluster or a single cell, and has the id of one of its cells.

    `clusters` and `bases` are as they stand at the end of the log. Each stop was judged by what was
    known when it ended.
    """

    stops: list[Stop]
    bases: frozenset[str]
    clusters: dict[str, tuple[str, ...]] = field(default_factory=dict)
    absorbed: dict[str, Absorbed] = field(default_factory=dict)

    def base_at(self, base: str, change: int) -> str:
        """The id that a base, or a former one, goes by at one of the log's changes."""
        while base in self.absorbed and self.absorbed[base].change <= change:
            base = self.absorbed[base].into
        return base


def name_among(cells: Iterable[str], names: Mapping[str, str]) -> str | None:
    """A base has the name of any of its cells, so a name lasts when a longer log changes ids."""
    return next((names[cell] for cell in cells if cell in names), None)


def find_locations(log: CellLog) -> Locations:
    if log.bases is None:
        return _learn_locations(log)
    ends = {*log.bases, NO_SERVICE}
    stops = [Stop(cell, index, index + 1) for index, cell in enumerate(log.cells) if cell in ends]
    return Locations(stops, frozenset(log.bases))


def _learn_locations(log: CellLog) -> Locations:
    known = _Known()
    starts_s = (utc_to_wall_us(log.times_us, log.zone) / SECOND_US).tolist()
    changes = zip(log.cells, starts_s, log.stays_s.tolist(), find_flipping(log), strict=True)
    stops = []
    entered, stayed_s = 0, 0.0
    # Each turn is the moment at which the phone leaves `cell`, for the change `left`.
    for left, (cell, start_s, stay_s, episodes) in enumerate(changes, 1):
        stayed_s += stay_s
        if stayed_s >= STAY_S:
            known.stayed_in.add(cell)
        known.spend(cell, start_s, stay_s)
        for cells in episodes:
            known.unite(cells, left)
        here = known.location(cell)
        if left < len(log) and known.location(log.cells[left]) == here:
            continue
        if here == NO_SERVICE or (here in known.bases and stayed_s >= STAY_S):
            stops.append(Stop(here, entered, left))
        entered, stayed_s = left, 0.0
    return Locations(stops, frozenset(known.bases), known.clusters, known.absorbed)


class _Known:
    """What the phone knows of its places so far."""

    def __init__(self) -> None:
        self.bases: set[str] = set()
        self.clusters: dict[str, tuple[str, ...]] = {}
        self.absorbed: dict[str, Absorbed] = {}
        self.stayed_in: set[str] = set()  # cells of the locations that have had a long stay
        self._location_of: dict[str, str] = {}
        self._spent_s: dict[str, float] = defaultdict(float)
        self._aged_s: dict[str, float] = defaultdict(float)
        self._today: int | None = None

    def location(self, cell: str) -> str:
        return self._location_of.get(cell, cell)

    def spend(self, cell: str, start_s: float, stay_s: float) -> None:
        """Count a stay of up to a day, and choose bases if a midnight has passed."""
        self._spent_s[cell] += stay_s
        day, into_day_s = divmod(start_s, _DAY_S)
        self._spend_on(int(day), cell, min(stay_s, _DAY_S - into_day_s))
        if into_day_s + stay_s >= _DAY_S:
            self._spend_on(int(day) + 1, cell, into_day_s + stay_s - _DAY_S)

    def unite(self, cells: frozenset[str], change: int) -> None:
        """Make one cluster of these cells and of the clusters that they are in."""
        parts = set(map(self.location, cells))
        if len(parts) == 1:
            return
        members = [cell for part in parts for cell in self.clusters.pop(part, (part,))]
        # A base keeps its id, since the predictors have learnt their routes by it.
        members.sort(key=lambda cell: (cell not in self.bases, -self._spent_s[cell], cell))
        first = members[0]
        self.clusters[first] = tuple(members)
        self._location_of |= dict.fromkeys(members, first)
        self.stayed_in.add(first)
        for base in (parts & self.bases) - {first}:
            self.bases.remove(base)
            self.absorbed[base] = Absorbed(change, first)

    def _spend_on(self, day: int, cell: str, spent_s: float) -> None:
        if self._today is not None and day > self._today:
            self._choose_bases()
            ageing = _AGEING_PER_DAY ** (day - self._today)
            # Forgetting what is under a second keeps each midnight's work bounded.
            kept = {each: s * ageing for each, s in self._aged_s.items() if s * ageing >= 1}
            self._aged_s = defaultdict(float, kept)
        self._today = day
        if cell != NO_SERVICE:
            self._aged_s[cell] += spent_s

    def _choose_bases(self) -> None:
        aged_s: dict[str, float] = defaultdict(float)
        for cell, spent_s in self._aged_s.items():
            aged_s[self.location(cell)] += spent_s
        # A day with little logging would promote cells that were only passed.
        self.bases.update(self.stayed_in.intersection(_covering(aged_s)))


def _covering(spent_s: Mapping[str, float]) -> Iterator[str]:
    wanted_s = _COVERED_SHARE * sum(spent_s.values())
    for location in sorted(spent_s, key=lambda place: (-spent_s[place], place)):
        if wanted_s <= 0:
            return
        wanted_s -= spent_s[location]
        yield location
