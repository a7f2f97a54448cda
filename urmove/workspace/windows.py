"""The questions about one window: who was where, and how they moved."""

from typing import cast

lazy import networkx as nx
lazy from geopandas import GeoDataFrame

from urmove.common.clock import Moment
from urmove.mobility.durations import Durations
from urmove.mobility.filters import EVERYONE, Filter
from urmove.mobility.shapes import Shapes, located
from urmove.mobility.window import Details, Window
from urmove.trends.count_window import CountWindow
from urmove.workspace.folder import WorkspaceFolder, from_one_state


class WindowQuestions(WorkspaceFolder):
    @from_one_state
    def window(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> Window:
        """Select a window once, so that several questions about it share their work.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A `Window`. Its `stats`, `flows`, `graph`, `top_routes`, `routes_between`, `details` and
            `durations` answer as the workspace's do, but without geometry.

        Example:
            >>> window = city.window("2015-10-03 16:00", "2015-10-03 18:00")
            >>> stats, flows = window.stats(), window.flows()
        """
        snapshot = self._data(where)
        spans = where.spans(*self._limits_us(start, end), snapshot.zone)
        if snapshot.manifest.counters and not self.has_log:
            return cast(Window, CountWindow(self._series(by, None), spans))
        totals = self._log().manifest.totals
        (from_us, to_us) = spans.extent
        is_all = where == EVERYONE and from_us <= totals.first_us and to_us >= totals.last_us
        return Window(
            snapshot.level(by),
            spans,
            where,
            self.privacy,
            snapshot.zone,
            is_all=is_all,
            is_of_trips=snapshot.manifest.has_trips,
        )

    @from_one_state
    def shapes(self, by: str = "ap", *, fanned: bool = False) -> Shapes:
        """Get the geometry for results that have none, such as those of `window`.

        Args:
            by: "ap" for access points, or "zone" for zones.
            fanned: Draw places that share a position slightly apart.

        Returns:
            A `Shapes`, whose `points`, `lines` and `routes` turn ids into shapely geometries, and
            whose `street_load` sums flows on the streets.

        Example:
            >>> city.shapes().lines(["a406"], ["b"])
        """
        _, snapshot, streets = self._current()
        return Shapes(snapshot.level(by), streets, fanned=fanned)

    @from_one_state
    def stats(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> GeoDataFrame:
        """Count who was at each place, and for how long (the paper's section 4.1).

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A point for each place with a visit in the window. The columns are `ap`, `name`, `zone`,
            `lat`, `lon`, `suppressed`, `people`, `visits`, `mean_duration_s`, `median_duration_s`,
            `mean_age`, `women`, `men`, `other_gender`, `unknown_gender`, `main_gender`,
            `main_language` and `timeout_share`. A place with too few people is `suppressed`, and
            has no figures. Trips have `departures` and `arrivals`, and no durations. Counters have
            only `people`, which is their `count`, and `coverage`.

        Example:
            >>> city.stats("2015-10-03 16:00", "2015-10-03 18:00").nlargest(3, "people")
        """
        table = self.window(start, end, by=by, where=where).stats()
        return located(table, self.shapes(by).points(table["ap"]))

    @from_one_state
    def flows(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> GeoDataFrame:
        """Count the moves from each place to each other one.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A line for each flow, most moves first, with `origin`, `destination`, `moves` and
            distinct `people`.

        Example:
            >>> city.flows(where=urmove.Filter(hours="7-9:30"))
        """
        table = self.window(start, end, by=by, where=where).flows()
        return located(table, self.shapes(by).lines(table["origin"], table["destination"]))

    @from_one_state
    def street_load(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> GeoDataFrame:
        """Sum the flows on each street segment, both directions together.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A line for each segment, most moves first, with `name`, `moves` and `direct`. A `direct`
            line runs straight between two places that no known street joins.

        Example:
            >>> city.street_load("2015-10-03 16:00", "2015-10-03 18:00")
        """
        table = self.shapes(by).street_load(self.window(start, end, by=by, where=where).flows())
        return located(table, table["geometry"].to_numpy())

    @from_one_state
    def graph(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> nx.DiGraph:
        """Build the routable graph of the flows (the paper's section 4.1).

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A `networkx.DiGraph`. Its nodes are ids, with `name`, `lat` and `lon`. Its edges have
            `weight`, which is the number of moves, and `people`.

        Example:
            >>> city.graph("2015-10-03 16:00", "2015-10-03 18:00").edges(data="weight")
        """
        return self.window(start, end, by=by, where=where).graph()

    @from_one_state
    def top_routes(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        k: int = 5,
        *,
        method: str = "travelled",
        rank_by: str = "score",
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> GeoDataFrame:
        """Rank routes of one to four moves (the paper's section 4.2).

        A route's score is the sum of the moves on its segments. A route is skipped if more than
        half of its segments are in better ones.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            k: The most routes to list, up to 1,000.
            method: "travelled" for routes that enough people went all along, or "graph" for the
                heaviest paths through the flows, which have no `people`.
            rank_by: "score", or for travelled routes "people".
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A line for each route, with `rank`, `score`, `route` (a tuple of ids) and `people`.

        Example:
            >>> city.top_routes("2015-10-03 16:00", "2015-10-03 18:00", k=3)
        """
        table = self.window(start, end, by=by, where=where).top_routes(k, method, rank_by)
        return located(table, self.shapes(by).routes(table["route"]))

    @from_one_state
    def routes_between(
        self,
        origin: str,
        destination: str,
        start: Moment | None = None,
        end: Moment | None = None,
        k: int = 5,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> GeoDataFrame:
        """Find the likeliest paths through the routable graph from one place to another.

        A path's probability multiplies each step's share of the moves out of its place. Nobody need
        have travelled the whole path.

        Args:
            origin: The id of the place to start from.
            destination: The id of the place to reach.
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            k: The most paths to list, up to 1,000.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A line for each path, with `rank`, `probability` and `route` (a tuple of ids).

        Example:
            >>> city.routes_between("a406", "b", k=3)
        """
        table = self.window(start, end, by=by, where=where).routes_between(origin, destination, k)
        return located(table, self.shapes(by).routes(table["route"]))

    @from_one_state
    def details(
        self,
        ap: str,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> Details:
        """Describe the people at one place, and the flows into it and out of it.

        Args:
            ap: The id of the access point or zone.
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A `Details`. It has `people`; `stats`, the place's row of `stats()` or None if nobody
            came; the Series `decades` and `languages`, which count people; the Series `durations`,
            which counts visits by their length in minutes; and `arrivals` and `departures`, with
            `origin`, `destination`, `moves` and `people`.

        Example:
            >>> city.details("a406", "2015-10-03 16:00", "2015-10-03 18:00").arrivals
        """
        return self.window(start, end, by=by, where=where).details(ap)

    @from_one_state
    def durations(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> Durations:
        """Study how long the visits that start in a window last (the paper's figures 5 to 7).

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A `Durations`, in which each length is capped at 24 h:

            - `summary`: `visits`, `mean_s`, `median_s`, `deviation_s`, and the `pearson` and
              `spearman` correlations of length with the time of day.
            - `distribution`: `from_s`, `to_s` and `visits`.
            - `over_time` and `by_hour`: `time` or `hour`, then `visits`, `mean_s`, `p10_s`,
              `median_s` and `p90_s`.
            - `places`: `ap`, `name`, `people`, `mean_duration_s`, `median_duration_s`, `kind`
              (stay, pass or mixed) and `timeout_share`.

        Example:
            >>> city.durations("2015-10-03", "2015-10-04").by_hour
        """
        return self.window(start, end, by=by, where=where).durations()
