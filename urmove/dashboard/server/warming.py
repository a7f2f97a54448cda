"""Work that the server does by itself on starting, so that the first clicks need not wait."""

from importlib import import_module
from itertools import islice, product

import numpy as np

from urmove.common.geometry import to_mercator
from urmove.dashboard.ui.opening import opening_bounds, opening_view
from urmove.dashboard.ui.view import midnights
from urmove.forecast.habits.kept_fits import turn_to_forecast
from urmove.forecast.models import DEFAULT_MODEL
from urmove.forecast.result import Forecast
from urmove.output import phrases
from urmove.store.places import LEVELS
from urmove.streets.style import ZOOMS
from urmove.workspace import Workspace, stored_state
from urmove.workspace.folder import stored_series

_TILES_IN_SIGHT = 3
_MOST_VISITS = 4_000_000
_EVENING_MINUTE = 18 * 60


def warm_up(city: Workspace) -> None:
    if not city.has_places:
        return
    _draw_first_tiles(city)
    for slow_to_load in ("geopandas", "networkx"):
        import_module(slow_to_load)
    phrases.language_name("en")
    load_series(city)
    if not city.has_wifi:
        return
    weeks, busiest = opening_view(city).four_weeks(city), city.manifest.totals.visits_by_utc_day
    if max(busiest.values()) * weeks.days <= _MOST_VISITS:
        for by in LEVELS:
            city.window(*midnights(weeks.day, weeks.days, city.timezone), by=by).people()
        # The model is fitted anew as the log grows, so the evening may need another fit.
        moments = [
            opening_view(city).moment(m, city.timezone)
            for m in (opening_view(city).minute, _EVENING_MINUTE)
        ]
        for moment, model in product(moments, (DEFAULT_MODEL, "markov")):
            with turn_to_forecast(stored_state(city), weeks.by, moment, is_viewer=False):
                _fit(city.forecast(moment, model, by=weeks.by), city.places(weeks.by).labels[0])


def _fit(forecast: Forecast, place: str) -> None:
    forecast.from_ap(place)
    forecast.crowd()


def load_series(city: Workspace) -> None:
    """Asking for one day reads them all, and judges when each place had no data."""
    series = stored_series(city)
    series.comparable(series.days[-1:])


def _draw_first_tiles(city: Workspace) -> None:
    if not (bounds := opening_bounds(city)) or not city.streets:
        return
    corners = to_mercator(np.array(bounds)[:, ::-1])
    tiles_across = np.ptp(corners, axis=0).max() * 2.0 ** np.array(ZOOMS)
    zoom = ZOOMS[int(np.abs(tiles_across - _TILES_IN_SIGHT).argmin())]
    (west, south), (east, north) = (corners * 2**zoom).astype(int).tolist()
    for x, y in islice(product(range(west, east + 1), range(north, south + 1)), 25):
        city.streets.tile("ground", "light", zoom, x, y)
        city.streets.tile("names", "light", zoom, x, y)
