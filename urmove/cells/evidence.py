"""What past trips say about each base, at one cell of the trip under way.

Each feature is a row with a column for each candidate base, scaled to be about 0 to 1.
"""

from collections.abc import Hashable
from datetime import datetime
from math import log1p

import numpy as np

from urmove.cells.precedents import Passages, Tally
from urmove.cells.routes import Routes
from urmove.common.arrays import Floats

_MOST_BASES = 64  # the most recently visited are the candidates, which bounds a step's work
_TRAIL_KEPT_PER_CELL = 0.7
_CELL, _FROM_CELL, _BACK = 0, 2, -3  # rows of the contexts in `enter`


class Evidence:
    """Goes through a predictor's phases, but gives features in place of probabilities."""

    def __init__(self, history_cells: int) -> None:
        self.candidates: dict[str, int] = {}  # base -> column, for the trip under way
        self._routes = Routes(history_cells)
        self._tally = Tally()
        self._forwards = Passages()
        self._backwards = Passages()
        self._last_left: dict[str, datetime] = {}  # the most recent comes last
        self._came_from = ""
        self._arrived: tuple[str, datetime] | None = None

    def leave(self, base: str, time: datetime) -> None:
        self._routes.leave(base, time)
        self._last_left.pop(base, None)
        self._last_left[base] = time
        while len(self._last_left) > _MOST_BASES:
            del self._last_left[next(iter(self._last_left))]
        self.candidates = {each: column for column, each in enumerate(self._last_left)}
        self._origin = base
        self._left = time
        self._entered = time
        self._cells: list[str] = []
        self._distinct: set[str] = set()
        self._longest_pause_min = 0.0
        self._trail = np.zeros((3, len(self.candidates)), np.float32)

        at, arrived = self._arrived or (base, time)
        stay_min = _minutes(arrived, time) if at == base else 0
        self._start: list[Hashable] = [
            ("from", base),
            ("from at", base, time.hour // 3, time.weekday() >= 5),
            ("from after", base, self._came_from),
            ("from stay", base, int(log1p(stay_min) / 1.5)),
        ]
        self._contexts = dict.fromkeys(self._start)

        self._is_origin = np.array([each == base for each in self.candidates], np.float32)
        travelled = self._routes.trips_from(base)
        trips = np.array(
            [0 if each == base else travelled.get(each, 0) for each in self.candidates]
        )
        away_h = np.array([_minutes(left, time) for left in self._last_left.values()]) / 60
        self._is_usual = (np.minimum(trips, 3) / 3).astype(np.float32)
        self._of_trip = np.array(
            [
                self._is_usual,
                np.log1p(trips) / 3,
                [each == self._came_from for each in self.candidates],
                np.log1p(away_h) / 4,
                np.exp(-away_h / 3) - self._is_origin,
            ],
            np.float32,
        )

    def enter(self, cell: str, time: datetime) -> Floats:
        origin = self._origin
        before = self._cells[-1] if self._cells else self._origin
        is_repeat = cell in self._distinct
        self._cells.append(cell)
        self._distinct.add(cell)
        self._longest_pause_min = max(self._longest_pause_min, _minutes(self._entered, time))
        self._entered = time
        distinct = len(self._distinct)

        length = distinct.bit_length()
        onward: list[Hashable] = [
            ("cell", cell),
            ("pair", before, cell),
            ("from cell", origin, cell),
            ("from pair", origin, before, cell),
            ("from length", origin, length),
            ("length at", length > 2, time.hour // 3),
            ("length", length),
        ]
        self._contexts |= dict.fromkeys(onward)
        reverse = [("back", cell), ("back pair", before, cell), ("beside", cell)]
        counts = self._tally.table([*onward, *self._start, *reverse], self.candidates)
        totals = counts.sum(axis=1, keepdims=True)
        shares = counts / (totals + 0.5)
        if not is_repeat:  # so that one unknown cell does not wipe out what the last ones said
            self._trail += (1 - _TRAIL_KEPT_PER_CELL) * (
                shares[[_CELL, _FROM_CELL, _BACK]] - self._trail
            )

        routes = self._match_routes(cell, time)
        similarity = float(routes[0].max())
        passages = [
            way.table(cell, self._routes.history, self.candidates)
            for way in (self._forwards, self._backwards)
        ]
        votes = np.concatenate([shares, self._trail, routes, *passages])
        # How a trip has gone so far says most about whether it will just come back.
        progress = [
            1,
            1 / distinct,
            log1p(distinct) / 2,
            log1p(len(self._cells)) / 2,
            log1p(_minutes(self._left, time)) / 3,
            log1p(self._longest_pause_min) / 3,
            is_repeat,
            totals[_CELL, 0] == 0,
            totals[_FROM_CELL, 0] == 0,
            similarity,
        ]
        return np.concatenate(
            [
                votes,
                # When to trust a vote: for a usual destination, early on, or on a known route.
                votes * self._is_usual,
                votes / distinct,
                votes * (similarity - 0.5),
                np.log1p(30 * shares) / 3,
                self._of_trip,
                np.array(progress, np.float32)[:, None] * self._is_origin,
            ]
        )

    def arrive(self, base: str, time: datetime) -> None:
        self._routes.arrive(base, time)
        origin = self._origin
        cells = self._cells
        for context in self._contexts:
            self._tally.add(context, base)
        # Made backwards, the trip would lead to its origin.
        pairs = zip([*cells[1:], base], cells, strict=False)
        reverse = [*(("back", cell) for cell in cells), *(("back pair", *pair) for pair in pairs)]
        for context in dict.fromkeys(reverse):
            self._tally.add(context, origin)
        if cells:
            self._tally.add(("beside", cells[0]), origin)
            self._tally.add(("beside", cells[-1]), base)
        self._forwards.add(cells, base)
        self._backwards.add(cells[::-1], origin)
        self._last_left.setdefault(base, time)
        self._came_from = origin if origin != base else self._came_from
        self._arrived = base, time

    def memory(self) -> int:
        parts = self._routes, self._tally, self._forwards, self._backwards
        return sum(part.memory() for part in parts) + 2 * len(self._last_left)

    def _match_routes(self, cell: str, time: datetime) -> Floats:
        """Give four rows of features from the model `routes`, the first being similarity."""
        table = np.zeros((4, len(self.candidates)), np.float32)
        prediction = self._routes.enter(cell, time)
        for base, (route, similarity) in self._routes.matches.items():
            if base in self.candidates:
                table[:, self.candidates[base]] = (
                    similarity,
                    similarity**2 * log1p(route.trips),
                    prediction[base],
                    prediction[base] * similarity,
                )
        return table


def _minutes(start: datetime, end: datetime) -> float:
    return max((end - start).total_seconds() / 60, 0)
