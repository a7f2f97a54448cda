"""The Cells page's part of the shell. cells.js fills the empty slots."""

import json

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.cells.looks import MODEL_NAMES, MODEL_NOTES
from urmove.dashboard.cells.view import HISTORY_RANGE, TABS
from urmove.dashboard.widgets import attributes, choice, field


def fields(*, can_name: bool) -> list[Component]:
    notes = [
        html.P(note, className="hint", **attributes(data_only=f"predictor={model}"))
        for model, note in MODEL_NOTES.items()
    ]
    return [
        field("Log", html.Div(id="cell-log"), choice("tab", "Show", TABS), only="page=cells"),
        field(
            "Name of the chosen base",
            html.Div(id="cell-name"),
            only="page=cells tab=bases" if can_name else "page=none",
        ),
        field(
            "Model",
            choice("predictor", "Model", MODEL_NAMES),
            *notes,
            _setting("threshold", "Threshold", 0, 1, 0.05),
            _setting("history", "History, in cells", *HISTORY_RANGE, 1),
            only="page=cells tab=trip,scores",
        ),
    ]


def timeline_parts() -> list[Component]:
    only = attributes(data_only="page=cells")
    return [html.Div(id=f"cell-{name}", **only) for name in ("steps", "trip", "track")]


def step_panel() -> Component:
    return html.Aside(id="cell-step", **attributes(aria_label="This step"))


def _setting(name: str, label: str, least: float, most: float, step: float) -> Component:
    slider = {"name": name, "min": least, "max": most, "step": step, "ariaLabel": label}
    return html.Div(label, **attributes(data_setting=json.dumps(slider)))
