"""The Cells page's controls: those of the sidebar, and the timeline's choice of a trip."""

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.cells.cell_map import CellMap
from urmove.dashboard.pages.cells.style import MODEL_NAMES, MODEL_NOTES
from urmove.dashboard.pages.cells.trip import day_name
from urmove.dashboard.pages.cells.view import HISTORY_RANGE, TABS, CellsView
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.ui.inputs import choice, entry, select
from urmove.dashboard.ui.widgets import attributes, button, field, hint
from urmove.workspace import Workspace

NAME_BASE = "name_base"
_LISTED_TRIPS = 20  # on each side of the chosen one; more would slow every click


def controls(city: Workspace, view: CellsView) -> list[Component]:
    logs = {
        name: f"{name} (simulated)" if log.simulated else name
        for name, log in city.manifest.cell_logs.items()
    }
    log_list = select("log", "Log", logs, view.log, style="bare")
    parts = [field("Log", log_list, choice(view, "tab", "Show", TABS))]
    if view.tab in ("trip", "scores"):
        settings = [
            choice(view, "predictor", "Model", MODEL_NAMES),
            hint(MODEL_NOTES[view.predictor]),
            _slider("threshold", "Threshold", view.threshold, (0, 1), 0.05),
        ]
        if not isinstance(city, Audience):  # Each length is another replay.
            settings.append(_slider("history", "History, in cells", view.history, HISTORY_RANGE, 1))
        parts.append(field("Model", *settings))
    return parts


def trip_picker(cell_map: CellMap, chosen: int) -> Component:
    """The trips near the chosen one, and an even spread of the rest."""
    trips = cell_map.study.trips[["start", "origin", "destination", "steps"]]
    spacing = max(len(trips) // _LISTED_TRIPS, 1)
    is_listed = (abs(trips.index - chosen) <= _LISTED_TRIPS) | (trips.index % spacing == 0)
    names = {
        number: f"{day_name(start)}, {start:%H:%M} · {cell_map.between(*ends)} ({steps:,})"
        for number, start, *ends, steps in trips[is_listed].itertuples()
    }

    def turn(text: str, label: str, key: str, to: int) -> Component:
        about = attributes(aria_label=label, aria_keyshortcuts=key)
        return button(text, {"trip": to}, className="icon", disabled=to not in trips.index, **about)

    parts = [
        turn("‹", "Trip before", "PageUp", chosen - 1),
        select("trip", "Trip", names, chosen, style="bare"),
        turn("›", "Trip after", "PageDown", chosen + 1),
    ]
    return html.Div(parts, id="cell-trip")


def naming(name: str | None) -> Component:
    prompt = "Name it, like Home"
    typed = entry(
        NAME_BASE,
        "Name of the base",
        name,
        acts=True,
        style="bare",
        placeholder=prompt,
        maxLength=60,
    )
    # Leaving the field saves it, so the button needs to do no more.
    save = button("Save", {}, className="chip")
    return html.Div([typed, save], id="cell-name")


def _slider(name: str, label: str, value: float, limits: tuple[int, int], step: float) -> Component:
    least, most = limits
    return entry(
        name, label, f"{value:g}", style="setting", type="range", min=least, max=most, step=step
    )
