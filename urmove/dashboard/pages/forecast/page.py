"""The declaration of the Forecast page."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from dash.development.base_component import Component

from urmove.dashboard.pages.forecast import backtest, crowd, durations, person
from urmove.dashboard.pages.forecast.outlook import scene as outlook
from urmove.dashboard.pages.forecast.outlook.scores import scores_table
from urmove.dashboard.pages.forecast.outlook.tables import outlook_table, over_limits
from urmove.dashboard.pages.forecast.outlook.view import OUTLOOK, OutlookView
from urmove.dashboard.pages.forecast.shared import MODEL_NAMES, MODEL_NOTES, forecast_of
from urmove.dashboard.pages.forecast.view import SUBJECTS, ForecastView
from urmove.dashboard.ui import offers
from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.inputs import choice, places_field
from urmove.dashboard.ui.page import TABLE_FORMATS, Download, Page, lacks_places, lacks_wifi
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.widgets import field, hint
from urmove.errors import UrmoveError
from urmove.forecast.habits.kept_fits import turn_to_forecast
from urmove.forecast.models import MODELS
from urmove.workspace import Workspace, stored_state

_SCENE_OF = {
    "person": person.scene,
    "crowd": crowd.scene,
    "backtest": backtest.scene,
    "durations": durations.scene,
}


def _lacks(city: Workspace) -> str | None:
    if not offers.has_hours(city):
        return "This page needs hours, and these counts are of whole days."
    return lacks_places(city)


def _scene(city: Workspace, view: OutlookView) -> Scene:
    if not isinstance(view, ForecastView):
        return outlook.scene(city, view)
    at, _ = view.span(city.timezone)
    with turn_to_forecast(stored_state(city), view.by, at) if view.looks_ahead else nullcontext():
        scene = _SCENE_OF[view.subject](city, view)
    scene.details_width, scene.subject = "wide", view.subject
    if view.looks_ahead:
        scene.playback = "ahead"
        for minute, frame in enumerate(scene.frames):
            frame.label = f"+{minute} min"
    else:
        scene.playback = "day" if view.subject == "backtest" else None
    return scene


def _controls(city: Workspace, view: OutlookView) -> list[Component]:
    if not city.has_wifi:
        kind = city.words.kind.capitalize()
        why = f"Forecasts by the minute need a Wi-Fi log. {kind} give the days ahead."
        return [*outlook.controls(city, view), hint(why)]
    subjects = SUBJECTS | {"person": f"One {city.words.person}"}
    controls = [field("Show", choice(view, "subject", "Show", subjects))]
    if not isinstance(view, ForecastView):
        return [*controls, *outlook.controls(city, view)]
    if view.subject != "durations":
        replays = [] if view.can_replay(city) else [n for n in MODELS if MODELS[n].is_replay]
        off = dict.fromkeys(replays, "A replay is not offered here.")
        models = choice(view, "model", "Model", MODEL_NAMES, off)
        note = MODEL_NOTES[view.model].format(people=city.words.people)
        controls.append(field("Model", models, hint(note)))
    return [*controls, places_field(city, view, search=view.looks_ahead)]


def _act(city: Workspace, view: OutlookView, name: str, value: str) -> Change:
    return outlook.act(city, _as_outlook(city, view), name, value)


def _as_outlook(city: Workspace, view: OutlookView) -> OutlookView:
    """An address may ask for the file of one subject while it names another."""
    return view.as_outlook().fitted(city) if isinstance(view, ForecastView) else view


def _by_minute(city: Workspace, view: OutlookView) -> ForecastView:
    if not isinstance(view, ForecastView):
        raise UrmoveError(lacks_wifi(city) or "Days ahead has no forecast by the minute.")
    return view


def _of_outlook(
    label: str, make: Callable[[Workspace, OutlookView], Any], *, is_scored: bool = False
) -> Download[OutlookView]:
    return Download(
        label,
        TABLE_FORMATS,
        lambda city, view: make(city, _as_outlook(city, view)),
        lambda view: view.subject == OUTLOOK and (bool(view.scored) or not is_scored),
    )


def _chances(city: Workspace, view: OutlookView) -> Any:
    view = _by_minute(city, view)
    return forecast_of(city, view).from_ap(view.place or "")


def _crowd(city: Workspace, view: OutlookView) -> Any:
    return forecast_of(city, _by_minute(city, view)).crowd()


_DOWNLOADS: dict[str, Download[OutlookView]] = {
    "chances": Download(
        "Chances by minute", TABLE_FORMATS, _chances, lambda view: view.subject == "person"
    ),
    "crowd": Download(
        "The crowd expected", TABLE_FORMATS, _crowd, lambda view: view.subject == "crowd"
    ),
    "outlook": _of_outlook("Each place's hours", outlook_table),
    "over-capacity": _of_outlook("The hours over a limit", over_limits),
    "outlook-backtest": _of_outlook("The error of past outlooks", scores_table, is_scored=True),
}
FORECAST = Page[OutlookView](
    "forecast", "Forecast", ForecastView, _scene, _controls, _lacks, downloads=_DOWNLOADS, act=_act
)
