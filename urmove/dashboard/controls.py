"""The sidebar's controls. Each shows only on the views that it applies to."""

from dash import dcc, html
from dash.development.base_component import Component

from urmove.dashboard.audience import Audience
from urmove.dashboard.cells import controls as cells
from urmove.dashboard.choices import LESSONS, OVERLAYS, ROUTE_VIEWS, SUBJECTS, WEATHERS
from urmove.dashboard.forecast.shared import MODEL_NAMES, MODEL_NOTES
from urmove.dashboard.questions import controls as questions
from urmove.dashboard.recommend.visitors import VISITORS
from urmove.dashboard.widgets import attributes, baked, choice, field, hint, select
from urmove.store.places import LEVELS
from urmove.workspace import Workspace


def controls(city: Workspace) -> Component:
    absent = [
        name for name in ("language", "age", "gender") if name not in city.manifest.totals.profiles
    ]
    off = {name: f"This log has no {name}." for name in absent}
    why_off = [hint(f"Not in this log: {', '.join(absent)}.")] if absent else []
    levels = choice("by", "Level", {by: f"{noun}s".capitalize() for by, noun in LEVELS.items()})
    model_notes = [
        html.P(note, className="hint", **attributes(data_only=f"model={model}"))
        for model, note in MODEL_NOTES.items()
    ]
    no_replay = {"hindsight": "Not on the read-only link."} if isinstance(city, Audience) else {}
    off_map = int((~city.places().on_map).sum()) if city.has_wifi else 0
    return html.Div(
        [
            baked(
                *questions.fields(city),
                field(
                    "Colour by",
                    choice("overlay", "Overlay", OVERLAYS, off),
                    *why_off,
                    only="page=explore ask=,area",
                ),
                field("Show", choice("show", "Show", ROUTE_VIEWS), only="page=routes ask="),
            ),
            field(
                "From A to B",
                _picker("origin", "A: from…"),
                _picker("destination", "B: to…"),
                only="page=routes ask= show=between",
            ),
            baked(
                field("Show", choice("subject", "Show", SUBJECTS), only="page=forecast"),
                field(
                    "Model",
                    choice("model", "Model", MODEL_NAMES, no_replay),
                    *model_notes,
                    only="page=forecast subject=person,crowd,backtest",
                ),
                html.Div(
                    [
                        choice("lesson", "Show", LESSONS),
                        select(
                            "visitor", "Visitor", {name: v.label for name, v in VISITORS.items()}
                        ),
                        select("weather", "Weather", WEATHERS),
                    ],
                    className="panel",
                    **attributes(data_only="page=recommend"),
                ),
                *cells.fields(can_name=not isinstance(city, Audience)),
            ),
            field("Places", levels, html.Div(_picker("place", "Search by name…"), id="search")),
            html.Div(id="readout"),
            field(
                "Routes to list",
                choice("k", "Routes to list", {k: str(k) for k in (3, 5, 10)}),
                only="page=routes ask= show=top,between",
            ),
            html.Div(id="notice", role="status"),
            *([hint(f"Access points counted but not on the map: {off_map:,}.")] if off_map else []),
        ],
        id="controls",
    )


def _picker(name: str, placeholder: str) -> Component:
    return dcc.Dropdown(id=f"pick-{name}", options=[], placeholder=placeholder, maxHeight=320)
