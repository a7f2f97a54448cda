"""The workspace's districts as areas to ask about."""

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.districts import loading
from urmove.dashboard.pages.districts.outlines import districts_version
from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.inputs import select
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import button, hint
from urmove.workspace import Workspace


@remembered(4, districts_version)
def _areas(city: Workspace) -> list[tuple[str, str]]:
    """The name and the outline of each district that holds a place and fits in an address."""
    districts, places = city.districts(), city.places()
    texts = (
        (name, outlines.to_text(shape, places))
        for name, shape in zip(districts["name"], districts["geometry"], strict=True)
        if places.inside(shape).any()
    )
    return [(name, text) for name, text in texts if text]


def chosen_area(city: Workspace, view: View, change: Change) -> Change:
    """What follows from a choice in the list. Just after a load, that is the first district."""
    is_loaded = change.get(loading.LOADED) and view.ask == "area"
    number = "0" if is_loaded else change.get("loaded_area")
    if number is None or not (city.scope.has_areas and city.has_districts):
        return {}
    listed = {str(index): outline for index, (_, outline) in enumerate(_areas(city))}
    return {"area": listed[str(number)], "place": None} if str(number) in listed else {}


def area_fields(city: Workspace, view: View) -> Component:
    chips = [button("Draw a new area", {"area": None, "place": None}, className="chip")]
    parts: list[Component] = [html.Div([*chips, *loading.chips(city)], className="chips")]
    if city.has_districts:
        areas = _areas(city)
        names = {"": "Choose a district…"} | {str(n): name for n, (name, _) in enumerate(areas)}
        chosen = next((n for n, (_, text) in enumerate(areas) if text == view.area), None)
        parts.append(select("loaded_area", "Loaded areas", names, chosen, style="bare"))
        parts += map(hint, _left_out(city))
    return html.Div(parts, id="areas", className="panel")


@remembered(4, districts_version)
def _left_out(city: Workspace) -> list[str]:
    places = city.places()
    holds_places = [places.inside(shape).any() for shape in city.districts()["geometry"]]
    counts = {
        f"no {city.words.place}": len(holds_places) - sum(holds_places),
        "too many corners": sum(holds_places) - len(_areas(city)),
    }
    return [f"Left out, with {why}: {count}." for why, count in counts.items() if count]
