"""The tram timetable, and the best ride between any two access points.

`data/demo_tram_lines.csv` lists the stops of each line and direction, from the extract's routes.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints, expand
from urmove.common.bundled import DATA
from urmove.demo.places import Places
from urmove.demo.visits import DAY_S, HOUR_S, MINUTE_S, Visits

HEADWAY_S = 10 * MINUTE_S
SPEED_M_S = 4.5
DWELL_S = 25.0
MEAN_DELAY_S = 30.0
NIGHT_BREAK_H = (1.0, 5.5)


def running(time_s: Floats) -> Flags:
    """Whether trams are in service."""
    hour = time_s % DAY_S / HOUR_S
    return np.asarray((hour < NIGHT_BREAK_H[0]) | (hour >= NIGHT_BREAK_H[1]))


class Trams:
    """`board`, `alight` and `journey_s` describe the best ride, by [origin, destination]."""

    def __init__(self, places: Places, walk_s: Floats, rng: np.random.Generator) -> None:
        ids = pd.Index(places.table["ap"])
        table = pd.read_csv(DATA / "demo_tram_lines.csv")
        lines = [ids.get_indexer(stops.split()) for stops in table["stops"]]

        # A call is one line's halt at one stop. A line's calls are numbered consecutively.
        self._call_ap: Ints = np.concatenate(lines)
        self._call_at = np.full((len(places), len(lines)), -1)
        arrivals_s = []
        for line, stops in enumerate(lines):
            self._call_at[stops, line] = sum(map(len, lines[:line])) + np.arange(len(stops))
            hops_s = DWELL_S + places.apart_m[stops[:-1], stops[1:]] / SPEED_M_S
            arrivals_s.append(np.cumsum([rng.integers(10) * MINUTE_S, *hops_s]))
        self._call_s: Floats = np.concatenate(arrivals_s)
        # Delays are looked up by run number, so that everyone on one tram shares its delay.
        self._delay_s = rng.exponential(MEAN_DELAY_S, (len(lines), 997))

        self.journey_s = np.full(walk_s.shape, np.inf)
        self.board = np.zeros(walk_s.shape, dtype=np.int64)
        self.alight = np.zeros(walk_s.shape, dtype=np.int64)
        for board, alight in sorted({pair for stops in lines for pair in combinations(stops, 2)}):
            first, last, serves = self._calls(board, alight)
            ride_s = (self._call_s[last] - self._call_s[first])[serves].min()
            wait_s = HEADWAY_S / 2 / serves.sum()
            journey_s = walk_s[:, [board]] + wait_s + ride_s + walk_s[[alight], :]
            better = journey_s < self.journey_s
            self.journey_s[better] = journey_s[better]
            self.board[better], self.alight[better] = board, alight

    def _calls(self, board: Ints, alight: Ints) -> tuple[Ints, Ints, Flags]:
        """Each line's calls at the two stops, and whether it makes both, in that order."""
        first, last = self._call_at[board], self._call_at[alight]
        return first, last, (first >= 0) & (first < last)

    def ride(self, who: Ints, board: Ints, alight: Ints, ready_s: Floats) -> tuple[Visits, Floats]:
        """Wait for the first tram that will do and ride it: the visits, and when each gets off."""
        first, last, serves = self._calls(board, alight)
        runs = np.ceil((ready_s[:, None] - self._call_s[first]) / HEADWAY_S).astype(np.int64)
        line = np.where(serves, runs * HEADWAY_S + self._call_s[first], np.inf).argmin(axis=1)
        chosen = np.arange(len(who)), line
        first, last, run = first[chosen], last[chosen], runs[chosen]
        run_s = run * HEADWAY_S + self._delay_s[line, run % self._delay_s.shape[1]]

        rider, call = expand(first, last - first + 1)
        arrive_s = run_s[rider] + self._call_s[call]
        start_s = np.where(call == first[rider], ready_s[rider], arrive_s)
        visits = Visits(who[rider], self._call_ap[call], start_s, arrive_s + DWELL_S)
        return visits, run_s + self._call_s[last] + DWELL_S
