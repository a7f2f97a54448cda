"""Laasonen's predictor: the composite route that is most like the recent cells (slide 17)."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from urmove.cells.composite import Route, count_in_order, merge, once, spread
from urmove.cells.predicting import HISTORY_CELLS, Prediction, shares

MERGE_SIMILARITY = 0.7
_SHARPNESS = 4  # a route half as similar as the best gets at most 1/16 of its probability


class Match(NamedTuple):
    route: Route
    similarity: float


class RouteBook:
    """The routes between each pair of bases."""

    def __init__(self) -> None:
        self.routes: list[Route] = []
        self._through: dict[tuple[str, str], list[int]] = defaultdict(list)  # origin and cell

    def learn(self, origin: str, cells: list[str], destination: str) -> Route:
        """Merge a trip into the most similar route between its bases, or keep it as a new one."""
        trip = once([origin, *cells, destination])
        sharing = [self.routes[number] for number in self._sharing(origin, trip[1:] or trip)]
        similar = [
            (count_in_order(route.positions, trip) / len(trip), -route.number)
            for route in sharing
            if route.destination == destination
        ]
        similarity, oldest = max(similar, default=(0, 0))
        if similarity > MERGE_SIMILARITY:
            old = self.routes[-oldest]
            route = replace(old, positions=merge(old.positions, trip), trips=old.trips + 1)
            self.routes[route.number] = route
            trip = [cell for cell in trip if cell not in old.positions]
        else:
            route = Route(origin, destination, spread(trip), number=len(self.routes))
            self.routes.append(route)
        for cell in trip:
            self._through[origin, cell].append(route.number)
        return route

    def best(self, origin: str, history: list[str]) -> dict[str, list[Match]]:
        """For each base, the routes to it that are most similar to a history of distinct cells."""
        best: dict[str, list[Match]] = {}
        for number, shared in self._sharing(origin, history).most_common():
            route = self.routes[number]
            found = best.get(route.destination)
            if found and shared / len(history) < found[0].similarity:
                continue  # it cannot have more cells in order than it has at all
            match = Match(route, count_in_order(route.positions, history) / len(history))
            if not found or match.similarity > found[0].similarity:
                best[route.destination] = [match]
            elif match.similarity == found[0].similarity:
                found.append(match)
        return best

    def memory(self) -> int:
        return sum(3 + 2 * len(route.positions) for route in self.routes)

    def _sharing(self, origin: str, cells: Iterable[str]) -> Counter[int]:
        return Counter(chain.from_iterable(self._through.get((origin, c), ()) for c in cells))


@dataclass
class _Context:
    """When a route's trips were made, and how many of them passed each cell."""

    weekdays: Counter[int] = field(default_factory=Counter)
    start_hours: Counter[int] = field(default_factory=Counter)
    cells: Counter[str] = field(default_factory=Counter)
    cell_hours: dict[str, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))

    def memory(self) -> int:
        times = [self.weekdays, self.start_hours, *self.cell_hours.values()]
        return len(self.cells) + 2 * sum(map(len, times))


class Routes:
    """Laasonen's predictor C, which keeps the hours at each cell of a route.

    If `reduced`, it is his C', which keeps only the hours at which trips start.
    """

    def __init__(self, history_cells: int = HISTORY_CELLS, *, reduced: bool = False) -> None:
        self.book = RouteBook()
        # These describe the last prediction: the recent cells, and the best route to each base.
        self.history: list[str] = []
        self.matches: dict[str, Match] = {}
        self._history_cells = history_cells
        self._reduced = reduced
        self._contexts: dict[int, _Context] = defaultdict(_Context)
        self._from: dict[str, Counter[str]] = defaultdict(Counter)

    def leave(self, base: str, time: datetime) -> None:
        self._origin = base
        self._left = time
        self._cells: list[str] = []
        self._hours: dict[str, int] = {}

    def enter(self, cell: str, time: datetime) -> Prediction:
        self._cells.append(cell)
        self._hours.setdefault(cell, time.hour)
        self.history = once(self._cells[-self._history_cells :])
        self.matches = {}
        fits = {}
        for base, matches in self.book.best(self._origin, self.history).items():
            fit = [self._fit(match.route, cell, time) for match in matches]
            self.matches[base], fits[base] = matches[fit.index(max(fit))], sum(fit)
        if not fits:
            return shares(self.trips_from(self._origin))
        # Similarity picks the winner, and the context only breaks ties. The fit is capped so that
        # no other base gets a higher probability than the winner.
        top, top_fit = max((self.matches[base].similarity, fit) for base, fit in fits.items())
        return shares(
            {
                base: (self.matches[base].similarity / top) ** _SHARPNESS * min(fit / top_fit, 1)
                for base, fit in fits.items()
            }
        )

    def arrive(self, base: str, time: datetime) -> None:
        self._from[self._origin][base] += 1
        context = self._contexts[self.book.learn(self._origin, self._cells, base).number]
        context.weekdays[self._left.weekday()] += 1
        context.start_hours[self._left.hour] += 1
        context.cells.update(self._hours.keys())
        if not self._reduced:
            for cell, hour in self._hours.items():
                context.cell_hours[cell][hour] += 1

    def trips_from(self, origin: str) -> Counter[str]:
        return self._from.get(origin, Counter())

    def memory(self) -> int:
        contexts = sum(context.memory() for context in self._contexts.values())
        return self.book.memory() + contexts + sum(1 + 2 * len(to) for to in self._from.values())

    def _fit(self, route: Route, cell: str, time: datetime) -> float:
        """Naive Bayes on the cell, the hour and the weekday, each with some smoothing."""
        context = self._contexts[route.number]
        hours, hour, trips = context.start_hours, self._left.hour, route.trips
        if cell in context.cell_hours:
            hours, hour, trips = context.cell_hours[cell], time.hour, context.cells[cell]
        beside = hours.get((hour - 1) % 24, 0) + hours.get((hour + 1) % 24, 0)
        at_hour = (hours.get(hour, 0) + beside / 2 + 0.25) / (trips + 3)
        on_weekday = (context.weekdays.get(self._left.weekday(), 0) + 1) / (route.trips + 7)
        return (context.cells.get(cell, 0) + 0.5) * at_hour * on_weekday
