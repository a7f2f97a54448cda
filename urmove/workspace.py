"""The one door to the analytics, for Python, the command line and the pages."""

from typing import TYPE_CHECKING

import shapely

from urmove.common.clock import Moment, instant_us
from urmove.common.progress import OnProgress
from urmove.common.tasks import THREADS, on_cluster, on_this_machine
from urmove.errors import UrmoveError
from urmove.forecast.backtest import Backtest, Models, choose_models, choose_moments, run_backtest
from urmove.forecast.models import DEFAULT_MODEL, MODELS, find_model
from urmove.forecast.result import Forecast
from urmove.mobility.area import AreaUse, summary_table
from urmove.mobility.comparison import Comparison
from urmove.mobility.durations import Durations
from urmove.mobility.filters import EVERYONE, Filter
from urmove.mobility.shapes import Shapes, located
from urmove.mobility.unusual import find_unusual
from urmove.mobility.window import Details, Window
from urmove.opened import Opened, from_one_state
from urmove.privacy import WITHHELD

if TYPE_CHECKING:
    import networkx as nx
    from geopandas import GeoDataFrame

    from urmove.sources.areas import Areas


class Workspace(Opened):
    """A city's data. It follows later imports by itself, and threads may share it.

    A window is [start, end) on the workspace's clock; leave either out for no limit. `by` is "ap"
    or "zone", and `where` a `Filter`. `attrs["withheld_rows"]` of each table counts what
    `min_people` held back.
    """

    @from_one_state
    def window(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> Window:
        """All of a window's results as plain DataFrames, sharing their work."""
        snapshot = self._wifi(where)
        spans = where.spans(*self._limits_us(start, end), snapshot.zone)
        totals, (from_us, to_us) = snapshot.manifest.totals, spans.extent
        is_all = where == EVERYONE and from_us <= totals.first_us and to_us >= totals.last_us
        return Window(snapshot.level(by), spans, where, self._privacy, snapshot.zone, is_all=is_all)

    @from_one_state
    def shapes(self, by: str = "ap", *, fanned: bool = False) -> Shapes:
        """Geometry for results; `fanned` draws places that share a position apart."""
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
    ) -> "GeoDataFrame":
        """People, visits, durations, age, gender and language at each place with a visit."""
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
    ) -> "GeoDataFrame":
        """`moves` and `people` from each `origin` to each `destination`."""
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
    ) -> "GeoDataFrame":
        """The flows summed on each street segment."""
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
    ) -> "nx.DiGraph":
        """The routable graph: the flows, with `weight` = moves."""
        return self.window(start, end, by=by, where=where).graph()

    @from_one_state
    def top_routes(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        k: int = 5,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> "GeoDataFrame":
        """The best-scoring routes that people travelled; `route` is a tuple of ids."""
        table = self.window(start, end, by=by, where=where).top_routes(k)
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
    ) -> "GeoDataFrame":
        """The likeliest ways through the routable graph from one place to another."""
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
        """One place's decades, languages, durations, arrivals and departures."""
        return self.window(start, end, by=by, where=where).details(ap)

    @from_one_state
    def compare(
        self,
        before: tuple[Moment | None, Moment | None],
        after: tuple[Moment | None, Moment | None],
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
        fanned: bool = False,
    ) -> Comparison:
        """What changed from one period to another, per day: `places`, `flows` and `streets`."""
        if not all(
            isinstance(period, tuple | list) and len(period) == 2 for period in (before, after)
        ):
            raise UrmoveError(
                "Give each period as (start, end), like ('2015-10-03', '2015-10-05')."
            )
        periods = (
            self._limits_us(*before, whole_days=True),
            self._limits_us(*after, whole_days=True),
        )
        return Comparison(
            self._wifi(where), by, periods, where, self._privacy, self.shapes(by, fanned=fanned)
        )

    @from_one_state
    def unusual(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> "GeoDataFrame":
        """Each place's `people` in each `hour` beside the `usual`, most unusual first."""
        snapshot = self._wifi(where)
        table = find_unusual(snapshot, by, *self._limits_us(start, end), where, self._privacy)
        return located(table, self.shapes(by).points(table["ap"]))

    @from_one_state
    def area(
        self,
        outline: "Areas",
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> AreaUse:
        """Who uses a polygon, and how. `by` groups the places that they come from and go to."""
        from urmove.sources.areas import read_areas

        whole = shapely.union_all(read_areas(outline)["geometry"].to_numpy())
        if not (use := self._area_use(whole, start, end, by, where)).aps:
            raise UrmoveError("No access point lies inside that area, so nothing is known of it.")
        return use

    @from_one_state
    def areas(
        self,
        outlines: "Areas",
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        where: Filter = EVERYONE,
    ) -> "GeoDataFrame":
        """A row of figures for each polygon of a file or a GeoDataFrame."""
        from urmove.sources.areas import read_areas

        named = read_areas(outlines)
        uses = (self._area_use(shape, start, end, "ap", where) for shape in named["geometry"])
        table = named[["name"]].join(summary_table(uses))
        table.attrs[WITHHELD] = int((table["people"].isna() & (table["access_points"] > 0)).sum())
        return located(table, named["geometry"].to_numpy())

    @from_one_state
    def forecast(self, at: Moment, model: str | None = None, *, by: str = "ap") -> Forecast:
        """Minutes 1 to 15 after `at`, by `habits` (default), `markov`, `stay` or `hindsight`."""
        snapshot, name = self._wifi(), model or DEFAULT_MODEL
        made = find_model(name)(snapshot, by, instant_us(at, snapshot.zone))
        return Forecast(made, name, self._privacy)

    @from_one_state
    def backtest(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        models: Models | None = None,
        every_minutes: int | None = None,
        scheduler: str | None = None,
        progress: OnProgress | None = None,
    ) -> Backtest:
        """Score forecasts made from `start` to `end` against what then happened.

        By default: the last 24 hours, every true forecast model, and every minute unless that is
        more than about 700 forecasts or 30,000 arrivals. `stay` is always scored. `models` may
        hold names, and functions of your own: see `urmove.Known`.
        """
        snapshot = self._wifi()
        from_us, to_us = (None if t is None else instant_us(t, snapshot.zone) for t in (start, end))
        moments_us = choose_moments(snapshot, by, from_us, to_us, every_minutes)
        chosen = choose_models(models)
        # Someone's own model may not expect threads.
        threads = THREADS if set(chosen.values()) <= set(MODELS.values()) else 1
        with on_cluster(scheduler, self.path) if scheduler else on_this_machine(threads) as workers:
            return run_backtest(snapshot, by, moments_us, chosen, self._privacy, progress, workers)

    @from_one_state
    def durations(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> Durations:
        """The paper's preliminary study of how long the visits that start in a window last."""
        return self.window(start, end, by=by, where=where).durations()

    def _area_use(
        self,
        shape: shapely.Geometry,
        start: Moment | None,
        end: Moment | None,
        by: str,
        where: Filter,
    ) -> AreaUse:
        snapshot = self._wifi(where)
        spans = where.spans(*self._limits_us(start, end), snapshot.zone)
        return AreaUse(snapshot, by, shape, spans, where, self._privacy)
