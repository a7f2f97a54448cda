"""Areas that the owner loads from a file. They are kept until the server stops."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from dash import html
from dash.development.base_component import Component
from werkzeug.utils import secure_filename

from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.inputs import select
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import attributes, button, hint
from urmove.errors import UrmoveError
from urmove.workspace import Workspace


class _Loaded(NamedTuple):
    areas: list[tuple[str, str]]  # each name and outline
    empty: int  # how many held no access point


_loaded: dict[Path, _Loaded] = {}


def load(city: Workspace, name: str, content: IO[bytes]) -> Change:
    from urmove.sources.areas import read_areas

    with TemporaryDirectory() as folder:
        with (path := Path(folder, secure_filename(f"areas{Path(name).suffix[:10]}"))).open(
            "wb"
        ) as file:
            shutil.copyfileobj(content, file)
        areas, places, listed = read_areas(path), city.places(), []
    for area_name, shape in areas.itertuples(index=False):
        if places.inside(shape).any():
            if not (text := outlines.to_text(shape, places)):
                raise UrmoveError(f"The outline of {area_name} has too many corners. Simplify it.")
            listed.append((area_name, text))
    if not listed:
        raise UrmoveError(f"No {city.words.place} lies inside any area of that file.")
    _loaded[city.path] = _Loaded(listed, len(areas) - len(listed))
    return {"ask": "area", "area": listed[0][1], "place": None}


def chosen_outline(city: Workspace, number: object) -> str | None:
    """The outline that the list's choice stands for."""
    if not city.scope.has_areas or city.path not in _loaded:
        return None
    areas = _loaded[city.path].areas
    return {str(index): outline for index, (_, outline) in enumerate(areas)}.get(str(number))


def area_fields(city: Workspace, view: View) -> Component:
    chips = [
        button("Draw a new area", {"area": None, "place": None}, className="chip"),
        html.Button("Load zones…", className="chip", **attributes(data_upload="")),
    ]
    parts: list[Component] = [html.Div(chips, className="chips")]
    if loaded := _loaded.get(city.path):
        names = {"": "Choose a zone…"} | {str(n): name for n, (name, _) in enumerate(loaded.areas)}
        chosen = next((n for n, (_, text) in enumerate(loaded.areas) if text == view.area), None)
        parts.append(select("loaded_area", "Loaded areas", names, chosen, style="bare"))
        if loaded.empty:
            parts.append(hint(f"Left out, with no {city.words.place}: {loaded.empty}."))
    return html.Div(parts, id="areas", className="panel")
