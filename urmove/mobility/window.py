"""The results of one window, by access point or by zone, as plain tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from urmove.common.arrays import UNKNOWN, Ints, group_order, run_starts
from urmove.common.clock import DAY_US, NO_TIME, Spans, local_index, utc_to_wall_us
from urmove.common.tasks import in_parallel
from urmove.errors import UrmoveError
from urmove.mobility.durations import Durations, study_durations
from urmove.mobility.filters import Filter
from urmove.mobility.flows import Moves, count_flows, likeliest_routes, routable_graph
from urmove.mobility.routes import top_routes, travelled_routes
from urmove.mobility.stats import Census, Portrait, people_by_step, portrait
from urmove.privacy import WITHHELD, Privacy
from urmove.store.snapshot import Level
from urmove.store.visits import Visits

if TYPE_CHECKING:
    import networkx as nx

MOST_ROUTES = 1000


@dataclass(frozen=True)
class Details(Portrait):
    """One place in one window, with the flows into it and out of it."""

    arrivals: pd.DataFrame
    departures: pd.DataFrame


class Window:
    """Each result has the privacy rule applied, and counts the rows withheld in its `attrs`."""

    def __init__(
        self,
        level: Level,
        spans: Spans,
        where: Filter,
        privacy: Privacy,
        zone: ZoneInfo,
        *,
        is_all: bool,
    ) -> None:
        """`is_all` says that the window holds every visit. They are then read only if needed."""
        self.places = level.places
        self._level = level
        self._spans = spans
        self._where = where
        self._privacy = privacy
        self._zone = zone
        self._is_all = is_all
        self._parts = None if is_all else self._picked(spans)

    def people(self) -> float:
        """Count the distinct users over all places; NaN if they are too few."""
        people = np.array(self._visits.user.max(initial=-1) + 1)
        return float(self._privacy.figures(people, people))

    def portrait(self) -> Portrait:
        """Describe all the people in the window, over all places."""
        return portrait(self._visits, self._privacy)

    def curve(self, step_us: int, ap: str | None = None) -> pd.Series:
        """Distinct users in each step of the window, at one place or at all."""
        starts_us, people = self._steps(step_us, ap)
        index = local_index(starts_us, self._zone)
        return pd.Series(self._privacy.figures(people, people), index, name="people")

    def mean_day(self, step_us: int, ap: str | None = None) -> pd.Series:
        """Average `curve` over the days, for each time of day. The index is dated 1970-01-01."""
        starts_us, people = self._steps(step_us, ap)
        by_clock = pd.Series(people).groupby(utc_to_wall_us(starts_us, self._zone) % DAY_US)
        figures = by_clock.agg(["mean", "max"]).reindex(range(0, DAY_US, step_us), fill_value=0)
        shown = self._privacy.figures(figures["mean"].to_numpy(), figures["max"].to_numpy())
        return pd.Series(shown, pd.to_datetime(figures.index, unit="us"), name="people")

    def stats(self) -> pd.DataFrame:
        return self._stats.copy(deep=False)

    def flows(self) -> pd.DataFrame:
        """Count the moves and people between each two places, most moves first."""
        return self._shown_flows.copy(deep=False)

    def graph(self) -> "nx.DiGraph":
        return routable_graph(self.flows(), self.places.frame)

    def top_routes(self, k: int) -> pd.DataFrame:
        flows, flow_of_move = self._flows
        routes = travelled_routes(self._moves, flow_of_move, flows["moves"].to_numpy())
        routes = self._privacy.rows(routes)
        best = top_routes(routes, _checked(k))
        table = pd.DataFrame(
            {
                "rank": np.arange(len(best)) + 1,
                "score": np.array([score for _, score, _ in best], np.int64),
                "route": pd.Series(
                    [tuple(self.places.labels[s]) for s, _, _ in best], dtype=object
                ),
                "people": np.array([people for _, _, people in best], np.int64),
            }
        )
        table.attrs = routes.attrs
        return table

    def routes_between(self, origin: str, destination: str, k: int) -> pd.DataFrame:
        origin, destination = (
            self.places.labels[self.places.code(place)] for place in (origin, destination)
        )
        if origin == destination:
            raise UrmoveError(f"A route needs two different {self.places.noun}s.")
        graph = self.graph()
        found = likeliest_routes(graph, origin, destination, _checked(k))
        table = pd.DataFrame(found, columns=["route", "probability"]).astype({"probability": float})
        table = table.assign(rank=table.index + 1)[["rank", "probability", "route"]]
        table.attrs = graph.graph
        return table

    def durations(self) -> Durations:
        begun = self._visits[self._spans.holding(self._visits.start_us) != UNKNOWN]
        return study_durations(begun, self.stats(), self._zone, self._privacy)

    def details(self, ap: str) -> Details:
        place = self.places.code(ap)
        flows = self._flows[0]
        here = portrait(Visits.join(self._picked(self._spans, place)), self._privacy)
        stats = here.stats
        return Details(
            None if stats is None else pd.concat([self.places.frame.iloc[place], stats]),
            here.decades,
            here.languages,
            here.durations,
            arrivals=self._flow_table(flows[flows["destination"] == place]),
            departures=self._flow_table(flows[flows["origin"] == place]),
        )

    @cached_property
    def _visits(self) -> Visits:
        return Visits.join(
            self._picked(self._spans) if self._parts is None else self._parts
        ).numbered()

    @cached_property
    def _moves(self) -> Moves:
        visits = self._visits.begun_from(self._spans.extent[0])
        spans = self._spans
        rows = np.flatnonzero(visits.origin != UNKNOWN)
        rows = rows[group_order(visits.user[rows])]
        continues = visits.continues[rows]
        if len(spans) > 1:  # a route does not go on from one morning to the next
            span = spans.holding(visits.start_us)[rows]
            rows, continues = (of[span != UNKNOWN] for of in (rows, continues & ~run_starts(span)))
        return Moves(visits.user[rows], visits.origin[rows], visits.place[rows], continues)

    @cached_property
    def _flows(self) -> tuple[pd.DataFrame, Ints]:
        return count_flows(self._moves)

    @cached_property
    def _shown_flows(self) -> pd.DataFrame:
        counted = self._level.all_flows() if self._is_all else None
        return self._flow_table(self._flows[0] if counted is None else counted)

    def _steps(self, step_us: int, ap: str | None) -> tuple[Ints, Ints]:
        place = None if ap is None else self.places.code(ap)
        starts_us = np.arange(*self._spans.extent, step_us)
        until_us = self._spans.extent[1]
        starts_us = starts_us[self._spans.overlaps(starts_us, starts_us + step_us)]

        def count(some_us: Ints) -> Ints:
            from_us, to_us = int(some_us[0]), min(int(some_us[-1]) + step_us, until_us)
            visits = self._picked(self._spans.within(from_us, to_us), place)
            step = (some_us - from_us) // step_us
            return people_by_step(Visits.join(visits), from_us, step_us, step[-1] + 1)[step]

        # A day at a time, which fits in the processor's cache.
        days = np.split(
            starts_us, np.flatnonzero(np.diff((starts_us - starts_us[:1]) // DAY_US)) + 1
        )
        return starts_us, np.concatenate([starts_us[:0], *in_parallel(count, filter(len, days))])

    def _picked(self, spans: Spans, place: int | None = None) -> list[Visits]:
        parts = []
        counted_us = NO_TIME
        for from_us, to_us in spans:
            # A visit that began by the end of the last span was counted there.
            parts += [part.begun_from(counted_us) for part in self._level.parts(from_us, to_us)]
            counted_us = to_us
        if place is not None:
            parts = [part[np.flatnonzero(part.place == place)] for part in parts]
        return [self._where.people(part) for part in parts]

    @cached_property
    def _stats(self) -> pd.DataFrame:
        census = Census(self._visits, self._privacy)
        where = {name: column.array[census.place] for name, column in self.places.frame.items()}
        table = pd.DataFrame(where | census.table(), copy=False)
        table.attrs[WITHHELD] = int(table["suppressed"].sum())
        return table

    def _flow_table(self, flows: pd.DataFrame) -> pd.DataFrame:
        shown = self._privacy.rows(flows)
        origin, destination, moves, people = shown.to_numpy().T
        order = np.lexsort([destination, origin, -moves])
        table = pd.DataFrame(
            {
                "origin": self.places.labels[origin[order]],
                "destination": self.places.labels[destination[order]],
                "moves": moves[order],
                "people": people[order],
            }
        )
        table.attrs = shown.attrs
        return table


def _checked(k: int) -> int:
    if not isinstance(k, int | np.integer) or not 1 <= k <= MOST_ROUTES:
        raise UrmoveError(f"k must be a whole number from 1 to {MOST_ROUTES}, not {k!r}.")
    return k
