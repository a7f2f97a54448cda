"""The `Workspace`, through which Python, the command line and the pages ask every question."""

import os
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from datetime import date, datetime, timedelta
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, Self, TypeVar
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from urmove.cells import CellLogs
from urmove.common.clock import Moment, instant_us, local_time
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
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
from urmove.privacy import WITHHELD, Privacy
from urmove.store.layout import MANIFEST_FILE, check_manifest_not_lost
from urmove.store.manifest import Manifest
from urmove.store.places import Places
from urmove.store.snapshot import Snapshot
from urmove.store.tables import OutdatedError
from urmove.streets import Streets

if TYPE_CHECKING:
    import networkx as nx
    from geopandas import GeoDataFrame

    from urmove.sources.areas import Areas
    from urmove.sources.report import ImportReport

_MOST_RETRIES = 3
_TAIL = timedelta(hours=3)
_Arguments = ParamSpec("_Arguments")
_Self = TypeVar("_Self", bound="Workspace")
_Result = TypeVar("_Result")


class _State(NamedTuple):
    stamp: tuple[int, ...]
    snapshot: Snapshot
    streets: Streets | None


def from_one_state(
    query: Callable[Concatenate[_Self, _Arguments], _Result],
) -> Callable[Concatenate[_Self, _Arguments], _Result]:
    """Make a query read one manifest throughout, and retry if a change deletes its files."""

    @wraps(query)
    def answer(self: _Self, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        retries = 0 if self._is_pinned else _MOST_RETRIES
        for _ in range(retries):
            with suppress(OutdatedError):
                return query(self.pinned(), *args, **kwargs)
        return query(self.pinned(), *args, **kwargs)

    return answer


class Workspace:
    """A city's imported data, and every question that can be asked of it.

    It follows later imports by itself, and threads may share it. A window is [start, end). A time
    is a datetime or ISO 8601 text, on the workspace's clock unless it has an offset. Geometry is in
    EPSG:4326, and is None for what is not on the map. `attrs["withheld_rows"]` of each table counts
    what `min_people` held back.

    "The paper" is Gutowski, Amghar, Camp and Hammoudi (2017), "A Framework for Context-Aware
    Service Recommendation for Mobile Users: A Focus on Mobility in Smart Cities".
    docs/definitions.md defines each figure.

    Args:
        path: The folder that `import_logs` made.
        min_people: Figures that rest on fewer people are withheld. 1 withholds nothing.

    Example:
        >>> city = urmove.Workspace("angers")
    """

    def __init__(self, path: str | PathLike[str], *, min_people: int = DEFAULT_MIN_PEOPLE) -> None:
        self.path = Path(path).absolute()
        self.import_report: ImportReport | None = None  # set by `import_logs`
        self._privacy = Privacy(min_people)
        self._opened: _State | None = None
        self._is_pinned = False
        self._current()

    def __getstate__(self) -> dict[str, object]:
        """Another process gets the path and settings, and opens the files itself."""
        return vars(self) | {"_opened": None, "import_report": None}

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r}, min_people={self.min_people})"

    @property
    def min_people(self) -> int:
        """The fewest people that a figure must rest on to be shown."""
        return self._privacy.min_people

    @property
    def manifest(self) -> Manifest:
        """The workspace's settings, its totals and the list of its files."""
        return self._current().snapshot.manifest

    @property
    def version(self) -> tuple[int, ...]:
        """A value that changes with every change to the workspace, for use as a cache key."""
        return self._current().stamp

    @property
    def has_wifi(self) -> bool:
        """Whether the workspace holds Wi-Fi rows; it may hold only cell logs."""
        return self.manifest.has_wifi

    @property
    def cell_logs(self) -> CellLogs:
        """The workspace's cell logs by name, to which `urmove.cells.add` adds one."""
        return CellLogs(self.path, self.manifest)

    @property
    def timezone(self) -> ZoneInfo:
        """The time zone of the workspace's clock."""
        return self._current().snapshot.zone

    @property
    def period(self) -> tuple[datetime, datetime]:
        """The time at which the first visit starts, and the time at which the last one ends."""
        totals = self._wifi().manifest.totals
        zone = self.timezone
        return local_time(totals.first_us, zone), local_time(totals.last_us, zone)

    @property
    def days(self) -> tuple[date, date]:
        """The first and the last day with data.

        A final day is left out if it only holds the ends of visits that began the day before.
        """
        first, last = self.period
        settled = max(last - _TAIL, first).date()
        if settled == last.date():
            return first.date(), settled
        return first.date(), max(settled, self.newest.date())

    @property
    def newest(self) -> datetime:
        """The time at which the latest visit began, which is the present for a live log."""
        return self._newest()

    def limits(
        self, start: Moment | None = None, end: Moment | None = None
    ) -> tuple[datetime, datetime]:
        """Work out when a window starts and ends.

        Args:
            start: When the window starts, or None for the start of the data.
            end: When the window ends, or None for the end of the data.

        Returns:
            The start and the end, as datetimes on the workspace's clock.

        Example:
            >>> start, end = city.limits("2015-10-03")
        """
        from_us, to_us = self._limits_us(start, end)
        return local_time(from_us, self.timezone), local_time(to_us, self.timezone)

    @property
    def streets(self) -> Streets | None:
        """The walking graph, venues and basemap, or None if no street extract was imported."""
        return self._current().streets

    @from_one_state
    def places(self, by: str = "ap") -> Places:
        """List the access points or the zones that results are about.

        Args:
            by: "ap" for access points, or "zone" for zones.

        Returns:
            The places. Their `frame` is a DataFrame of `ap`, `name`, `zone`, `lat` and `lon`.

        Example:
            >>> city.places().frame
        """
        return self._current().snapshot.level(by).places

    @from_one_state
    def listed_places(self) -> pa.Table:
        """List the access points as the imported tables gave them, even if there are no rows yet.

        Returns:
            An Arrow table of `ap`, `name`, `zone`, `lat`, `lon` and `aliases`. It has no columns if
            no table was imported.

        Example:
            >>> city.listed_places().to_pandas()
        """
        return self._current().snapshot.tables.get("access_points", pa.table({}))

    @from_one_state
    def info(self) -> dict[str, object]:
        """Say what the workspace holds.

        Returns:
            A dict of `name`, `simulated`, `timezone`, `from`, `to`, `rows`, `people`, `visits`,
            `moves`, `moves_by_zone`, `access_points`, `zones`, `not_on_the_map`, `profiles`,
            `streets`, `timeout_s` and `bounce_s`, with `cell_logs` if there are any. Without Wi-Fi
            rows, it has only `name`, `timezone`, `rows` and any `cell_logs`.

        Example:
            >>> city.info()["visits"]
        """
        manifest = self.manifest
        cell_logs = {"cell_logs": list(manifest.cell_logs)} if manifest.cell_logs else {}
        if not manifest.has_wifi:
            return {"name": manifest.name, "timezone": manifest.timezone, "rows": 0, **cell_logs}
        aps = self.places()
        totals = manifest.totals
        (first, last) = self.period
        too_few = self._privacy.too_few(np.array(totals.people))
        return {
            "name": manifest.name,
            "simulated": manifest.simulated,
            "timezone": manifest.timezone,
            "from": first,
            "to": last,
            "rows": totals.rows,
            "people": f"fewer than {self.min_people}" if too_few else totals.people,
            "visits": totals.visits,
            "moves": totals.moves,
            "moves_by_zone": totals.zone_moves,
            "access_points": len(aps),
            "zones": len(self.places("zone")),
            "not_on_the_map": aps.labels[~aps.on_map].tolist(),
            "profiles": totals.profiles,
            "streets": self.streets is not None,
            "timeout_s": manifest.timeout_s,
            "bounce_s": manifest.bounce_s,
            **cell_logs,
        }

    @from_one_state
    def imports(self) -> pd.DataFrame:
        """List the imports that `urmove.undo` can take back, the oldest first.

        Returns:
            A DataFrame of `number`, `time`, `files`, `rows`, `from`, `to` and the `settings` that
            were given. The rows and their period leave out what was forgotten. A workspace of
            format 1 has one import, with no time and no files.

        Example:
            >>> city.imports()
        """
        # It is imported here so that other queries do not load the readers of logs.
        from urmove.sources.import_list import list_imports

        return list_imports(self._current().snapshot)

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
        snapshot = self._wifi(where)
        spans = where.spans(*self._limits_us(start, end), snapshot.zone)
        totals = snapshot.manifest.totals
        (from_us, to_us) = spans.extent
        is_all = where == EVERYONE and from_us <= totals.first_us and to_us >= totals.last_us
        return Window(snapshot.level(by), spans, where, self._privacy, snapshot.zone, is_all=is_all)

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
    ) -> "GeoDataFrame":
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
            has no figures.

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
    ) -> "GeoDataFrame":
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
    ) -> "GeoDataFrame":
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
    ) -> "nx.DiGraph":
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
        by: str = "ap",
        where: Filter = EVERYONE,
    ) -> "GeoDataFrame":
        """Rank the routes of one to four moves that people travelled (the paper's section 4.2).

        A route's score is the sum of the moves on its segments. A route is skipped if more than
        half of its segments are in better ones.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            k: The most routes to list, up to 1,000.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A line for each route, with `rank`, `score`, `route` (a tuple of ids) and `people`.

        Example:
            >>> city.top_routes("2015-10-03 16:00", "2015-10-03 18:00", k=3)
        """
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
    def compare(
        self,
        before: tuple[Moment | None, Moment | None],
        after: tuple[Moment | None, Moment | None],
        *,
        by: str = "ap",
        where: Filter = EVERYONE,
        fanned: bool = False,
    ) -> Comparison:
        """Measure what changed from one period to another, per day.

        The periods are whole days, or are equally long and at most a day.

        Args:
            before: The first period, as (start, end).
            after: The second period, as (start, end).
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.
            fanned: Draw places that share a position slightly apart.

        Returns:
            A `Comparison` with the GeoDataFrames `places` (people per day), `flows` and `streets`
            (moves per day). Each has `status`, `before`, `after`, `change` and `change_percent`,
            with the largest change first.

        Example:
            >>> city.compare(("2015-10-01", "2015-10-02"), ("2015-10-02", "2015-10-03")).places
        """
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
        """Find the places and hours that differ most from the same hour on similar days.

        Args:
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" for access points, or "zone" for zones.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A point for each place and hour, most unusual first, with `ap`, `name`, `zone`, `lat`,
            `lon`, `hour`, `people`, `usual` and `score`. Chance alone gives scores of about ±1.

        Example:
            >>> city.unusual("2015-10-03", "2015-10-04").head()
        """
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
        """Describe who uses an area and how, taking the access points in it as one place.

        Args:
            outline: A shapely polygon, a GeoDataFrame or a map file. Several polygons are united.
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            by: "ap" or "zone", for the places that people come from and go to.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            An `AreaUse`. It has `aps`, the ids inside; `people`; `portrait`, their age, gender and
            language; `stays` (passing, short, long); `visitors` (new, returning); `week`, the mean
            people by weekday and hour; and `arrivals` and `departures`, with `ap`, `name`, `moves`
            and `people`.

        Example:
            >>> city.area("districts.geojson", "2015-10-03", "2015-10-04").visitors
        """
        from urmove.sources.areas import read_areas

        whole = shapely.union_all(read_areas(outline)["geometry"].to_numpy())
        use = self._area_use(whole, start, end, by, where)
        if not use.aps:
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
        """Count the people and the stays in each of several areas.

        Args:
            outlines: A GeoDataFrame or a map file of polygons.
            start: When the window starts, or None for no limit.
            end: When the window ends, or None for no limit.
            where: A `Filter` of people, weekdays or hours.

        Returns:
            A row for each polygon, with `name`, `access_points`, `people`, `new`, `returning`,
            `passing_stays`, `short_stays` and `long_stays`.

        Example:
            >>> city.areas("districts.geojson", "2015-10-03", "2015-10-04")
        """
        from urmove.sources.areas import read_areas

        named = read_areas(outlines)
        uses = (self._area_use(shape, start, end, "ap", where) for shape in named["geometry"])
        table = named[["name"]].join(summary_table(uses))
        table.attrs[WITHHELD] = int((table["people"].isna() & (table["access_points"] > 0)).sum())
        return located(table, named["geometry"].to_numpy())

    @from_one_state
    def forecast(self, at: Moment, model: str | None = None, *, by: str = "ap") -> Forecast:
        """Forecast where people will be 1 to 15 minutes after a moment.

        Args:
            at: When the forecast is made.
            model: "habits" (the default); "markov", the chain of the paper's section 4.2; "stay",
                in which nobody moves; or "hindsight", which replays what then happened.
            by: "ap" for access points, or "zone" for zones.

        Returns:
            A `Forecast`. Its `from_ap`, `for_user` and `crowd` give a row for each minute ahead.

        Example:
            >>> city.forecast("2015-10-03 16:00").from_ap("a406")
        """
        snapshot = self._wifi()
        name = model or DEFAULT_MODEL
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
        """Make forecasts at past moments, and score them against what then happened.

        Args:
            start: When the forecasts begin; by default, 24 hours before the end.
            end: When they end; by default, 15 minutes before the log's last arrival.
            by: "ap" for access points, or "zone" for zones.
            models: Names of models, and functions of your own (see `urmove.Known`), as a list or as
                a dict by name. By default, all but "hindsight". "stay" is always scored.
            every_minutes: The time between forecasts. By default it is one minute, unless that
                gives more than about 700 forecasts or 30,000 arrivals.
            scheduler: The address of a Dask cluster to run on.
            progress: Called with a stage and the share done.

        Returns:
            A `Backtest`, with `summary()` and the tables `scores`, `calibration` and `places`.

        Example:
            >>> city.backtest("2015-10-03 16:00", "2015-10-03 18:00", models=["markov"]).summary()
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

    @from_one_state
    def _newest(self) -> datetime:
        return local_time(self._wifi().newest_us, self.timezone)

    def _limits_us(
        self, start: Moment | None, end: Moment | None, *, whole_days: bool = False
    ) -> tuple[int, int]:
        """A missing limit is that of the data, widened to midnight if `whole_days` is set."""
        totals = self._wifi().manifest.totals
        zone = self.timezone
        from_us, to_us = totals.first_us, totals.last_us
        if whole_days:
            from_us, to_us = EVERYONE.days(from_us, to_us, zone).extent
        from_us = from_us if start is None else instant_us(start, zone)
        to_us = to_us if end is None else instant_us(end, zone)
        if start is not None and end is not None and to_us <= from_us:
            raise UrmoveError(f"The window must end after it starts: {start} to {end}.")
        return from_us, to_us

    def _wifi(self, where: Filter = EVERYONE) -> Snapshot:
        snapshot = self._current().snapshot
        snapshot.require_wifi()
        if not isinstance(where, Filter):
            raise UrmoveError("Give `where` as a filter, like urmove.Filter(language='en').")
        if absent := set(where.profiles) - set(snapshot.manifest.totals.profiles):
            raise UrmoveError(f"This log has no {absent.pop()} to filter by.")
        return snapshot

    def at(self, path: Path) -> Self:
        """Open another folder with this workspace's privacy settings.

        Args:
            path: The other workspace's folder.

        Returns:
            A copy of this workspace that reads that folder.

        Example:
            >>> demo = city.at(urmove.demo_workspace())
        """
        other = copy(self)
        other.path = path
        other._opened = None
        return other

    def pinned(self) -> Self:
        """Hold the data still, so that several answers agree while rows arrive.

        Returns:
            A copy that ignores later changes. It works for as long as its files are there.

        Example:
            >>> now = city.pinned()
            >>> stats, flows = now.stats(), now.flows()
        """
        pinned = copy(self)
        pinned._opened = self._current()
        pinned._is_pinned = True
        return pinned

    def _current(self) -> _State:
        if self._opened and self._is_pinned:
            return self._opened
        try:
            status = os.stat(f"{self.path}/{MANIFEST_FILE}")  # noqa: PTH116  (a page asks 100 times)
        except OSError:
            with suppress(OSError):
                check_manifest_not_lost(self.path)
            raise UrmoveError(
                f"There is no workspace at {self.path}. Importing a log makes one."
            ) from None
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        if self._opened is None or self._opened.stamp != stamp:
            snapshot = Snapshot(self.path, self._opened and self._opened.snapshot)
            self._opened = _State(stamp, snapshot, _streets(snapshot, self._opened))
        return self._opened


def stored_state(city: Workspace) -> Snapshot:
    """Give urmove's own analytics the stored visits and tables, with no privacy rule applied."""
    return city._wifi()


def _streets(snapshot: Snapshot, earlier: _State | None) -> Streets | None:
    """Open the streets, or reuse the earlier ones with their cached tiles if they are unchanged."""
    tables = snapshot.tables.under("streets/")
    if not (tables and snapshot.manifest.has_wifi):  # they only wait for the first rows
        return None
    if (
        earlier
        and earlier.streets
        and earlier.snapshot.tables.under("streets/").files == tables.files
    ):
        return earlier.streets
    return Streets(tables)
