"""The results of one window, by access point or by zone, as plain tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from urmove.arrays import UNKNOWN, Ints, number
from urmove.clock import local_index
from urmove.errors import UrmoveError
from urmove.mobility.durations import Durations, study_durations
from urmove.mobility.flows import count_flows, likeliest_routes, routable_graph
from urmove.mobility.routes import top_routes, travelled_routes
from urmove.mobility.stats import Census, people_by_step
from urmove.privacy import WITHHELD, Privacy
from urmove.store.snapshot import Level
from urmove.store.visits import Visits

if TYPE_CHECKING:
    import networkx as nx

MOST_ROUTES = 1000


@dataclass(frozen=True)
class Details:
    """One place in one window. NaN stands for a figure withheld."""

    stats: pd.Series | None  # its row of the stats; None if nobody came
    decades: pd.Series  # people
    languages: pd.Series  # people, most first; withheld ones are not even named
    durations: pd.Series  # visits, by length in minutes
    arrivals: pd.DataFrame  # flows
    departures: pd.DataFrame


class Window:
    """Each result has the privacy rule applied, and counts the rows withheld in its `attrs`."""

    def __init__(
        self, level: Level, from_us: int, to_us: int, privacy: Privacy, zone: ZoneInfo
    ) -> None:
        self.places = level.places
        self._from_us, self._to_us, self._privacy, self._zone = from_us, to_us, privacy, zone
        self._visits = level.visits(from_us, to_us)

    def people(self) -> float:
        """Distinct users over all places; NaN if too few."""
        people = np.array(len(number(self._visits.user)[1]))
        return float(self._privacy.figures(people, people))

    def curve(self, step_us: int, ap: str | None = None) -> pd.Series:
        """Distinct users in each step of the window, at one place or at all."""
        visits = self._visits if ap is None else self._at(self.places.code(ap))
        starts_us = np.arange(self._from_us, self._to_us, step_us)
        people = people_by_step(visits, self._from_us, step_us, len(starts_us))
        index = local_index(starts_us, self._zone)
        return pd.Series(self._privacy.figures(people, people), index, name="people")

    def stats(self) -> pd.DataFrame:
        return self._stats(Census(self._visits.by_user(), self._privacy))

    def flows(self) -> pd.DataFrame:
        """Most moves first."""
        return self._flow_table(self._flows[0])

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
        begun = self._visits[int(np.searchsorted(self._visits.start_us, self._from_us)) :]
        return study_durations(begun, self.stats(), self._zone, self._privacy)

    def details(self, ap: str) -> Details:
        place = self.places.code(ap)
        census = Census(self._at(place).by_user(), self._privacy)
        stats = self._stats(census)
        has_figures = len(stats) and not stats["suppressed"].iloc[0]
        decades, languages, durations = (
            table.iloc[0] if has_figures else pd.Series(dtype=float)
            for table in (census.decades(), census.languages(), census.durations())
        )
        named = languages[languages > 0].sort_values(ascending=False, kind="stable")
        named.attrs[WITHHELD] = int(languages.isna().sum())
        flows = self._flows[0]
        return Details(
            stats.iloc[0] if len(stats) else None,
            decades,
            named,
            durations,
            arrivals=self._flow_table(flows[flows["destination"] == place]),
            departures=self._flow_table(flows[flows["origin"] == place]),
        )

    @cached_property
    def _moves(self) -> Visits:
        visits = self._visits
        arrivals = (visits.origin != UNKNOWN) & (visits.start_us >= self._from_us)
        return visits[np.flatnonzero(arrivals)].by_user()

    @cached_property
    def _flows(self) -> tuple[pd.DataFrame, Ints]:
        return count_flows(self._moves)

    def _at(self, place: int) -> Visits:
        return self._visits[np.flatnonzero(self._visits.place == place)]

    def _stats(self, census: Census) -> pd.DataFrame:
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
