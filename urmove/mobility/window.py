"""The results of one window, by access point or by zone, as plain tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
lazy import networkx as nx

from urmove.common.arrays import UNKNOWN, Floats, Ints, group_order, run_starts
from urmove.common.clock import DAY_US, NO_TIME, Spans, local_index, utc_to_wall_us
from urmove.common.tasks import in_parallel
from urmove.errors import UrmoveError
from urmove.mobility.durations import Durations, study_durations
from urmove.mobility.filters import Filter
from urmove.mobility.flows import Flows, Moves, count_flows, routable_graph, route_weights
from urmove.mobility.graph_routes import heaviest_paths, likeliest_paths
from urmove.mobility.grouping import Grouping
from urmove.mobility.routes import top_routes, travelled_routes
from urmove.mobility.stats import Census, Portrait, portrait
from urmove.mobility.steps import people_by_step
from urmove.privacy import EVERYWHERE, WITHHELD, WITHHELD_SHARE, Privacy, Users
from urmove.store.snapshot import Level
from urmove.store.visits import Visits

MOST_ROUTES = 1000
RANKINGS = [("travelled", "score"), ("travelled", "people"), ("graph", "score")]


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
        is_of_trips: bool,
    ) -> None:
        """`is_all` says that the window holds every visit. They are then read only if needed."""
        self.places = level.places
        self._level = level
        self._spans = spans
        self._where = where
        self._of_people = privacy.about(self.places.noun, where.who)
        self._privacy = self._of_people.about(list(spans))
        self._zone = zone
        self._is_of_trips = is_of_trips
        # The stored totals do not say who is in them, which published figures need.
        self._is_all = is_all and not privacy.blurs
        self._parts = None if is_all else self._picked(spans)

    def people(self) -> float:
        """Count the distinct users over all places; NaN if they are too few."""
        return float(self._privacy.everyone(self._users[self._counted]).people()[0])

    def portrait(self) -> Portrait:
        """Describe all the people in the window, over all places."""
        return portrait(self._visits[self._counted], EVERYWHERE, self._privacy, self._is_of_trips)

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

    def graph(self) -> nx.DiGraph:
        return routable_graph(self.flows(), self.places.frame)

    def flows_between(self, groups: Grouping) -> pd.DataFrame:
        """Count the moves between groups of these places, and within each, as `flows` does."""
        moves, privacy = self._moves, self._privacy.about("groups")
        return groups.between(moves.origin, moves.place, moves.users, privacy, "moves", pools=False)

    def people_in(self, groups: Grouping) -> Floats:
        """Count the distinct users in each group of these places; NaN if they are too few."""
        group = groups.of_place[self._visits.place]
        return self._privacy.about("groups").groups(group, self._users, groups.keys).people()

    def top_routes(self, k: int, method: str = "travelled", rank_by: str = "score") -> pd.DataFrame:
        if (method, rank_by) not in RANKINGS:
            raise UrmoveError(
                "Routes are the 'travelled' ones, by 'score' or by 'people', or those of the "
                f"'graph', by 'score'; not {method!r} by {rank_by!r}."
            )
        flows, keys = self._flows, self.places.keys
        weight = route_weights(self._moves, flows, keys, self._privacy)
        best: Sequence[tuple[list[int], int, int | None]]
        if method == "travelled":
            routes = travelled_routes(self._moves, flows, weight, keys, self._privacy)
            best, attrs = top_routes(routes, _checked(k), rank_by), routes.attrs
        else:
            shown = weight > 0
            ends = flows.origin[shown], flows.destination[shown]
            paths = heaviest_paths(*ends, weight[shown].astype(np.int64), _checked(k))
            best, attrs = [(stops, score, None) for stops, score in paths], self.flows().attrs
        table = pd.DataFrame(
            {
                "rank": np.arange(len(best)) + 1,
                "score": np.array([score for _, score, _ in best], np.int64),
                "route": pd.Series(
                    [tuple(self.places.labels[s]) for s, _, _ in best], dtype=object
                ),
                "people": pd.Series(
                    [people for _, _, people in best], dtype="Int64" if method == "graph" else int
                ),
            }
        )
        table.attrs = attrs
        return table

    def routes_between(self, origin: str, destination: str, k: int) -> pd.DataFrame:
        ends = self.places.code(origin), self.places.code(destination)
        if ends[0] == ends[1]:
            raise UrmoveError(f"A route needs two different {self.places.noun}s.")
        flows, labels = self.flows(), self.places.labels
        codes = (labels.get_indexer(flows[end]) for end in ("origin", "destination"))
        paths = likeliest_paths(
            next(codes), next(codes), flows["moves"].to_numpy(), ends, _checked(k)
        )
        found = [(tuple(labels[stops]), chance) for stops, chance in paths]
        table = pd.DataFrame(found, columns=["route", "probability"]).astype({"probability": float})
        table = table.assign(rank=table.index + 1)[["rank", "probability", "route"]]
        table.attrs = flows.attrs
        return table

    def durations(self) -> Durations:
        if self._is_of_trips:
            raise UrmoveError("Trips do not say how long anyone stayed at a station.")
        visits = self._visits[self._counted]
        begun = visits[self._spans.holding(visits.start_us) != UNKNOWN]
        return study_durations(begun, self.stats(), self._zone, self._privacy)

    def details(self, ap: str) -> Details:
        place = self.places.code(ap)
        flows = self._flows
        visits = Visits.join(self._picked(self._spans, place))
        here = portrait(visits, self.places.keys[[place]], self._privacy, self._is_of_trips)
        if here.stats is not None:
            here = replace(here, stats=pd.concat([self.places.frame.iloc[place], here.stats]))
        return Details(
            **vars(here),
            arrivals=flows.table(self.places, flows.destination == place),
            departures=flows.table(self.places, flows.origin == place),
        )

    @cached_property
    def _visits(self) -> Visits:
        return Visits.join(self._picked(self._spans) if self._parts is None else self._parts)

    @cached_property
    def _users(self) -> Users:
        return Users.of(self._visits.user)

    @cached_property
    def _census(self) -> Census:
        return Census(self._visits, self._users, self.places.keys, self._privacy, self._is_of_trips)

    @cached_property
    def _counted(self) -> Ints | slice:
        """The visits that count in a total over all places. Exact totals need no census for it."""
        return self._census.groups.counted() if self._privacy.blurs else slice(None)

    @cached_property
    def _moves(self) -> Moves:
        visits, spans = self._visits, self._spans
        first = np.searchsorted(visits.start_us, spans.extent[0])
        rows = first + np.flatnonzero(visits[first:].ends_move)
        rows = rows[group_order(self._users.code[rows])]
        continues = visits.continues[rows]
        if len(spans) > 1:  # a route does not go on from one morning to the next
            span = spans.holding(visits.start_us[rows])
            is_inside = span != UNKNOWN
            rows, continues = rows[is_inside], (continues & ~run_starts(span))[is_inside]
        return Moves(self._users[rows], visits.origin[rows], visits.place[rows], continues)

    @cached_property
    def _flows(self) -> Flows:
        return count_flows(self._moves, self.places.keys, self._privacy)

    @cached_property
    def _shown_flows(self) -> pd.DataFrame:
        if (stored := self._level.all_flows() if self._is_all else None) is None:
            flows, moves = self._flows, None
        else:
            origin, destination, moves, people = stored.to_numpy().T
            groups = self._privacy.counts(people, EVERYWHERE, EVERYWHERE)
            flows = Flows(origin, destination, groups.count(moves), groups, origin[:0])
        table = flows.table(self.places)
        table.attrs[WITHHELD_SHARE] = flows.groups.share_left_out(moves)
        return table

    def _steps(self, step_us: int, ap: str | None) -> tuple[Ints, Floats]:
        """Give each step's start, and its people as `Groups.usable_people` does."""
        place = None if ap is None else self.places.code(ap)
        privacy = self._of_people.about(step_us, place is not None and self.places.labels[place])
        starts_us = np.arange(*self._spans.extent, step_us)
        until_us = self._spans.extent[1]
        starts_us = starts_us[self._spans.overlaps(starts_us, starts_us + step_us)]

        def count(some_us: Ints) -> Floats | Ints:
            from_us, to_us = int(some_us[0]), min(int(some_us[-1]) + step_us, until_us)
            visits = Visits.join(self._picked(self._spans.within(from_us, to_us), place))
            steps = range(from_us, int(some_us[-1]) + step_us, step_us)
            people = people_by_step(visits, steps, self.places.keys, privacy)
            return people[(some_us - from_us) // step_us]

        # Only the days with visits are counted, so that years of silence cost nothing.
        midnights_us = np.array(self._level.utc_days, np.int64) * DAY_US
        is_logged = Spans(midnights_us, midnights_us + DAY_US).overlaps(
            starts_us, starts_us + step_us
        )
        logged_us = starts_us[is_logged]
        # A day at a time, which fits in the processor's cache.
        days = np.split(
            logged_us, np.flatnonzero(np.diff((logged_us - starts_us[:1]) // DAY_US)) + 1
        )
        counted = np.concatenate([starts_us[:0], *in_parallel(count, filter(len, days))])
        people = np.zeros(len(starts_us), counted.dtype)
        people[is_logged] = counted
        return starts_us, people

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
        census = self._census
        where = {name: column.array[census.place] for name, column in self.places.frame.items()}
        table = pd.DataFrame(where | census.table(), copy=False)
        if not census.groups.has_row.all():
            table = table[census.groups.has_row].reset_index(drop=True)
        table.attrs[WITHHELD] = census.groups.withheld
        return table


def _checked(k: int) -> int:
    if not isinstance(k, int | np.integer) or not 1 <= k <= MOST_ROUTES:
        raise UrmoveError(f"k must be a whole number from 1 to {MOST_ROUTES}, not {k!r}.")
    return k
