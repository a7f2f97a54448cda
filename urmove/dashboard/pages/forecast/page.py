"""The declaration of the Forecast page."""

from typing import Any

from dash.development.base_component import Component

from urmove.dashboard.pages.forecast import backtest, crowd, durations, person
from urmove.dashboard.pages.forecast.shared import MODEL_NAMES, MODEL_NOTES, forecast_of
from urmove.dashboard.pages.forecast.view import SUBJECTS, ForecastView
from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.inputs import choice, places_field
from urmove.dashboard.ui.page import TABLE_FORMATS, Download, Page, lacks_wifi
from urmove.dashboard.ui.widgets import field, hint
from urmove.forecast.models import MODELS
from urmove.workspace import Workspace

_SCENE_OF = {
    "person": person.scene,
    "crowd": crowd.scene,
    "backtest": backtest.scene,
    "durations": durations.scene,
}


def _scene(city: Workspace, view: ForecastView) -> Scene:
    scene = _SCENE_OF[view.subject](city, view)
    scene.details_width, scene.subject = "wide", view.subject
    if view.looks_ahead:
        scene.playback = "ahead"
        for minute, frame in enumerate(scene.frames):
            frame.label = f"+{minute} min"
    else:
        scene.playback = "day" if view.subject == "backtest" else None
    return scene


def _controls(city: Workspace, view: ForecastView) -> list[Component]:
    subjects = SUBJECTS | {"person": f"One {city.words.person}"}
    controls = [field("Show", choice(view, "subject", "Show", subjects))]
    if view.subject != "durations":
        replays = [] if view.can_replay(city) else [n for n in MODELS if MODELS[n].is_replay]
        off = dict.fromkeys(replays, "A replay is not offered here.")
        models = choice(view, "model", "Model", MODEL_NAMES, off)
        note = MODEL_NOTES[view.model].format(people=city.words.people)
        controls.append(field("Model", models, hint(note)))
    return [*controls, places_field(city, view, search=view.looks_ahead)]


def _chances(city: Workspace, view: ForecastView) -> Any:
    return forecast_of(city, view).from_ap(view.place or "")


def _crowd(city: Workspace, view: ForecastView) -> Any:
    return forecast_of(city, view).crowd()


_DOWNLOADS: dict[str, Download[ForecastView]] = {
    "chances": Download(
        "Chances by minute", TABLE_FORMATS, _chances, lambda view: view.subject == "person"
    ),
    "crowd": Download(
        "The crowd expected", TABLE_FORMATS, _crowd, lambda view: view.subject == "crowd"
    ),
}
FORECAST = Page(
    "forecast", "Forecast", ForecastView, _scene, _controls, lacks_wifi, downloads=_DOWNLOADS
)
