"""Where the dashboard opens: the busiest time, at a level of detail that has something to show."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from urmove.common.arrays import Flags
from urmove.common.clock import HOUR_US, MINUTE_US, day_bounds_us, instant_us
from urmove.dashboard.ui.choices import WHOLE_DAY_MINUTES, WIDTHS
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.view import View
from urmove.store.places import Places
from urmove.workspace import Workspace, stored_series

_FINEST_FIRST = [("ap", 15), ("ap", 60), *(("zone", minutes) for minutes in WIDTHS)]
# Stations are far apart and trips are few, so a wider window helps more than zones do.
_NARROWEST_FIRST = [("ap", minutes) for minutes in WIDTHS]
_ENOUGH_ROUTES = 3
_ENOUGH_FLOWS = 20
_RECENT_DAYS = 365
_OPENING = ("day", "minute", "minutes", "by")  # Their defaults depend on the data.


def opening_choices(city: Workspace, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters of the window that the viewer starts with, unless they have chosen others."""
    view = opening_view(city)
    choices = {name: getattr(view, name) for name in _OPENING}
    if chosen.keys() & {"day", "days", "minute", "minutes"} or not _has_too_few_trips(city):
        return choices
    weeks = view.four_weeks(city)
    return {name: getattr(weeks, name) for name in (*_OPENING, "days")}


@remembered(4, coarse_version)
def _has_too_few_trips(city: Workspace) -> bool:
    """Whether one day's trips leave Routes nearly blank."""
    return city.manifest.has_trips and len(opening_view(city).window(city).flows()) < _ENOUGH_FLOWS


@remembered(4, coarse_version)
def opening_view(city: Workspace) -> View:
    if not city.has_log:
        return _busiest_count(city)
    visits = city.manifest.totals.visits_by_utc_day
    midnight = pd.Timestamp(max(visits, key=visits.__getitem__), tz="UTC")
    people = city.window(midnight, midnight + pd.Timedelta(days=1)).curve(15 * MINUTE_US)
    peak = people.fillna(1).idxmax() if len(people) else midnight  # withheld is more than nobody
    since_midnight_us = (
        instant_us(peak, city.timezone) - day_bounds_us(peak.date(), city.timezone)[0]
    )
    busiest = View(day=peak.date(), minute=since_midnight_us // MINUTE_US)

    def merit(view: View) -> tuple[bool, bool, int]:
        window = view.window(city)
        stats = window.stats()
        shown = ~stats["suppressed"]
        # Published stats have no row for what they withhold, so the people tell how much that is.
        is_most = shown.mean() >= 0.5 and stats["people"].sum() >= 0.5 * window.people()
        return bool(shown.any()), bool(is_most), len(window.top_routes(_ENOUGH_ROUTES))

    best, best_merit = busiest, (False, False, 0)
    do_zones_help = city.has_wifi and city.places().has_zones
    for by, minutes in _FINEST_FIRST if do_zones_help else _NARROWEST_FIRST:
        view = replace(busiest.widened(minutes), by=by).fitted(city)
        if (view_merit := merit(view)) > best_merit:
            best, best_merit = view, view_merit
        if best_merit == (True, True, _ENOUGH_ROUTES):
            break
    return best


def _busiest_count(city: Workspace) -> View:
    """The busiest hour of the busiest day, in the last year that has counts."""
    series = stored_series(city)
    days = series.days[-_RECENT_DAYS:]
    busiest = days[np.nansum(series.daily(days).count, axis=0).argmax()]
    day = View(day=np.datetime64(int(busiest), "D").item(), minutes=WHOLE_DAY_MINUTES)
    if not series.has_hours:
        return day
    hours = day.window(city).curve(HOUR_US).fillna(-1)
    since_us = instant_us(hours.idxmax(), city.timezone) - day_bounds_us(day.day, city.timezone)[0]
    return replace(day, minute=since_us // MINUTE_US, minutes=60).fitted(city)


@remembered(4, coarse_version)
def opening_bounds(city: Workspace) -> list[list[float]] | None:
    """South-west and north-east."""
    stats = replace(opening_view(city).whole_day(), by="ap").window(city).stats()
    box = city.places().busy_bounds(stats)
    return box and [[box[1], box[0]], [box[3], box[2]]]


def in_opening_sight(city: Workspace, by: str) -> Flags:
    """The places that a page may choose for the viewer without moving the map."""
    lat_lon, bounds = city.places(by).fanned_lon_lat[:, ::-1], opening_bounds(city)
    if bounds is None:
        return np.ones(len(lat_lon), bool)
    return np.asarray(((lat_lon >= bounds[0]) & (lat_lon <= bounds[1])).all(axis=1))


def usual_gap_m(places: Places) -> float:
    """The median distance to the nearest other place, which sets the size of the dots."""
    points = shapely.points(places.fanned_lon_lat[places.on_map] * places.metres_per_degree)
    _, gaps_m = shapely.STRtree(points).query_nearest(points, return_distance=True, exclusive=True)
    return float(np.median(gaps_m)) if len(gaps_m) else 100
