"""What the Forecast page's views have in common."""

from datetime import date

from urmove.dashboard.pages.forecast.view import ForecastView
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import key
from urmove.forecast.result import Forecast
from urmove.mobility.durations import place_kinds
from urmove.output.colours import ARRIVING, DISTINCT, GREY
from urmove.workspace import Workspace

MODEL_NAMES = {"habits": "Habits", "markov": "Markov", "stay": "Stay", "hindsight": "Hindsight"}
MODEL_NOTES = {
    "habits": "What {people} last did from the same place, at this time and at others.",
    "markov": "The paper's chain: one matrix for each minute, estimated from the past.",
    "stay": "The baseline: nobody moves.",
    "hindsight": "A replay, not a forecast: it uses what {people} then did.",
}
MODEL_COLOURS = {"habits": DISTINCT[0], "markov": DISTINCT[1], "stay": GREY}
ACTUAL_KEY = key("outline", GREY, "What then happened")
KIND_KEYS = [key("hexagon", ARRIVING, "A place to stay"), key("dash", GREY, "Passed through")]


def forecast_of(city: Workspace, view: ForecastView, model: str | None = None) -> Forecast:
    at, _ = view.span(city.timezone)
    return _forecast(city, at.isoformat(), model or view.model, view.by)


def outcome_of(city: Workspace, view: ForecastView, forecast: Forecast) -> Forecast | None:
    """Real counts by the minute, which the read-only link does not get, and live has not yet."""
    return forecast.outcome if city.scope.has_single_minutes and not view.live else None


def minutes_logged(city: Workspace, forecast: Forecast) -> int:
    """Count the minutes from a forecast to the log's last arrival, which may be negative.

    A log lacks whoever came after that, so what it holds of later minutes is too few.
    """
    return int((city.newest.timestamp() - forecast.at.timestamp()) // 60)


def kinds_of_day(city: Workspace, view: ForecastView) -> dict[int, str]:
    return _kinds(city, view.day, view.by)


@remembered(16)
def _forecast(city: Workspace, at: str, model: str, by: str) -> Forecast:
    return city.forecast(at, model, by=by)


@remembered(16, coarse_version)
def _kinds(city: Workspace, day: date, by: str) -> dict[int, str]:
    kinds = place_kinds(View(day=day, by=by).whole_day().window(city).stats())
    kinds = kinds[kinds["kind"] != "mixed"]
    return dict(
        zip(city.places(by).labels.get_indexer(kinds["ap"]).tolist(), kinds["kind"], strict=True)
    )
