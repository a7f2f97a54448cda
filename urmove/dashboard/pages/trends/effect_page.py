"""Did it work? The scene and the downloads of a study of a change."""

from functools import partial

import pandas as pd
from dash import html
from dash.development.base_component import Component
lazy import geopandas as gpd

from urmove.dashboard.pages.trends import effect_map, effect_sections, place_map
from urmove.dashboard.pages.trends.selection import noun_of, selection_of
from urmove.dashboard.pages.trends.view import TrendsView
from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.page import MAP_FORMATS, TABLE_FORMATS, Download
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.widgets import heading
from urmove.errors import UrmoveError
from urmove.output import sentences
from urmove.output.selection import Selection
from urmove.trends.effect import FEWEST_DAYS, Effect
from urmove.workspace import Workspace

_METHOD = (
    "A new crossing, a closed street, a market: urmove sets the places that changed against "
    "others that did not, and says how far they lay from what would have happened."
)
_FIGURES = "on", "days", "percent", "low", "high", "elsewhere_percent", "is_citywide", "reason"


def scene(city: Workspace, view: TrendsView) -> Scene:
    selection, noun = selection_of(city, view), noun_of(city, view)
    effect, caption = None, ""
    details: list[Component]
    if request := _request(view, selection, noun):
        notes = [_METHOD]
        if (day_count := len(view.series(city).days)) < FEWEST_DAYS:
            notes.append(f"That takes {FEWEST_DAYS} days of data, and there are {day_count} here.")
        details = [html.Div(heading(request, notes, None), id="answer")]
    else:
        effect = _effect_of(city, view)
        caption = f"{selection.name}, {sentences.study_period(effect)}"
        details = _details(effect, f"{caption}.", selection, noun)
    frame, legend = effect_map.draw(view, view.series(city).places, selection, effect)
    return place_map.beside(city, view, frame, legend, details, caption)


def _request(view: TrendsView, selection: Selection, noun: str) -> str | None:
    """Ask for what the study still lacks."""
    if selection.ids is None:
        return f"Where was the change? Choose its {noun}s on the map, or by name."
    if not selection.ids:
        return f"No {noun} lies inside this area."
    return None if view.changed else "When was the change? Give its first day."


def _details(effect: Effect, asked: str, selection: Selection, noun: str) -> list[Component]:
    answer = [heading(str(effect), [asked], None)]
    if effect.reason:
        return [html.Div(answer, id="answer")]
    answer.append(effect_sections.course(effect, selection.words.counted))
    evidence = [effect_sections.earlier_runs(effect), effect_sections.neighbours(effect, noun)]
    return [html.Div(answer, id="answer"), html.Div(evidence, id="patterns")]


def _effect_of(city: Workspace, view: TrendsView) -> Effect:
    selection = selection_of(city, view)
    if request := _request(view, selection, noun_of(city, view)):
        raise UrmoveError(request)
    ids = tuple(selection.ids or ())
    return _effect(city, ids, str(view.changed), view.study_days, view.by, view.source)


@remembered(8)
def _effect(city: Workspace, ids: tuple[str, ...], on: str, days: int, by: str, of: str) -> Effect:
    return city.effect(ids, on, days, by=by, of=of)


def _answer_row(city: Workspace, view: TrendsView) -> pd.DataFrame:
    effect = _effect_of(city, view)
    row = {"answer": str(effect), "places": "; ".join(effect.places)}
    return pd.DataFrame([row | {name: getattr(effect, name) for name in _FIGURES}])


def _table(name: str, city: Workspace, view: TrendsView) -> pd.DataFrame:
    effect = _effect_of(city, view)
    if effect.reason:
        raise UrmoveError(str(effect))
    table: pd.DataFrame = getattr(effect, name)
    if "lat" not in table:
        return table

    points = gpd.points_from_xy(table["lon"], table["lat"])
    return gpd.GeoDataFrame(table, geometry=points, crs="EPSG:4326")


def _is_asked(view: TrendsView) -> bool:
    return view.study == "effect" and bool(view.changed and (view.places or view.outline))


DOWNLOADS: dict[str, Download[TrendsView]] = {
    "effect": Download("The answer", TABLE_FORMATS, _answer_row, _is_asked),
    **{
        f"effect-{name}": Download(label, formats, partial(_table, name), _is_asked)
        for name, label, formats in [
            ("series", "What happened, and what would have", TABLE_FORMATS),
            ("controls", "The controls", MAP_FORMATS),
            ("neighbours", "The neighbours", MAP_FORMATS),
            ("earlier", "The earlier runs", TABLE_FORMATS),
        ]
    },
}
