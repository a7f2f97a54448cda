"""The one door to the analytics, for Python, the command line and the pages."""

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
    """Answer from one manifest throughout, and from the next if its files are taken away."""

    @wraps(query)
    def answer(self: _Self, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        for _ in range(0 if self._is_pinned else _MOST_RETRIES):
            with suppress(OutdatedError):
                return query(self.pinned(), *args, **kwargs)
        return query(self.pinned(), *args, **kwargs)

    return answer


class Workspace:
    """A city's data. It follows later imports by itself, and threads may share it.

    A window is [start, end) on the workspace's clock; leave either out for no limit. `by` is "ap"
    or "zone", and `where` a `Filter`. `attrs["withheld_rows"]` of each table counts what
    `min_people` held back.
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
        return self._privacy.min_people

    @property
    def manifest(self) -> Manifest:
        return self._current().snapshot.manifest

    @property
    def version(self) -> tuple[int, ...]:
        """It changes with every change to the workspace."""
        return self._current().stamp

    @property
    def has_wifi(self) -> bool:
        """False if it holds only cell logs."""
        return self.manifest.has_wifi

    @property
    def cell_logs(self) -> CellLogs:
        """By name; `urmove.cells.add` adds one."""
        return CellLogs(self.path, self.manifest)

    @property
    def timezone(self) -> ZoneInfo:
        return self._current().snapshot.zone

    @property
    def period(self) -> tuple[datetime, datetime]:
        """From the first visit's start to the last one's end."""
        totals, zone = self._wifi().manifest.totals, self.timezone
        return local_time(totals.first_us, zone), local_time(totals.last_us, zone)

    @property
    def days(self) -> tuple[date, date]:
        """The first and last with data, without one that only the last visits' tails reach."""
        first, last = self.period
        settled = max(last - _TAIL, first).date()
        return first.date(), settled if settled == last.date() else max(settled, self.newest.date())

    @property
    def newest(self) -> datetime:
        """When the latest visit began: the present, for a live log."""
        return self._newest()

    def limits(
        self, start: Moment | None = None, end: Moment | None = None
    ) -> tuple[datetime, datetime]:
        """When a window starts and ends, on the workspace's clock."""
        from_us, to_us = self._limits_us(start, end)
        return local_time(from_us, self.timezone), local_time(to_us, self.timezone)

    @property
    def streets(self) -> Streets | None:
        return self._current().streets

    @from_one_state
    def places(self, by: str = "ap") -> Places:
        return self._current().snapshot.level(by).places

    @from_one_state
    def listed_places(self) -> pa.Table:
        """The access points as the user's tables gave them, whether or not there are rows yet."""
        return self._current().snapshot.tables.get("access_points", pa.table({}))

    @from_one_state
    def info(self) -> dict[str, object]:
        manifest = self.manifest
        cell_logs = {"cell_logs": list(manifest.cell_logs)} if manifest.cell_logs else {}
        if not manifest.has_wifi:
            return {"name": manifest.name, "timezone": manifest.timezone, "rows": 0, **cell_logs}
        aps = self.places()
        totals, (first, last) = manifest.totals, self.period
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

    @from_one_state
    def _newest(self) -> datetime:
        return local_time(self._wifi().newest_us, self.timezone)

    def _limits_us(
        self, start: Moment | None, end: Moment | None, *, whole_days: bool = False
    ) -> tuple[int, int]:
        """A limit left out is the data's, or with `whole_days` the midnight beyond that."""
        totals, zone = self._wifi().manifest.totals, self.timezone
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
        for absent in set(where.profiles) - set(snapshot.manifest.totals.profiles):
            raise UrmoveError(f"This log has no {absent} to filter by.")
        return snapshot

    def at(self, path: Path) -> Self:
        """Another workspace, with this one's limits."""
        other = copy(self)
        other.path, other._opened = path, None
        return other

    def pinned(self) -> Self:
        """A copy that keeps to the data as it is now, for as long as those files are there."""
        pinned = copy(self)
        pinned._opened, pinned._is_pinned = self._current(), True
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
    """The stored visits and tables, under no privacy rule. It is for urmove's own analytics."""
    return city._wifi()


def _streets(snapshot: Snapshot, earlier: _State | None) -> Streets | None:
    """The same ones if they are unchanged, with the tiles that they have drawn."""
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
