"""The declaration of the Trends page."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.trends import effect_page, place_map, sentences
from urmove.dashboard.pages.trends.calendar_grid import calendar_section
from urmove.dashboard.pages.trends.controls import controls
from urmove.dashboard.pages.trends.coverage_grid import coverage_section
from urmove.dashboard.pages.trends.figures import every_place, figures_of
from urmove.dashboard.pages.trends.line import line_section
from urmove.dashboard.pages.trends.selection import EVERYWHERE, Selection, noun_of, selection_of
from urmove.dashboard.pages.trends.view import TrendsView
from urmove.dashboard.pages.trends.week_grid import week_section
from urmove.dashboard.ui.estimated_people import factor_of, with_factor
from urmove.dashboard.ui.frames import Notice, Scene, saying
from urmove.dashboard.ui.page import TABLE_FORMATS, Download, Page
from urmove.dashboard.ui.widgets import heading
from urmove.errors import UrmoveError
from urmove.workspace import Workspace

_NO_PLACES = (
    "This page needs a Wi-Fi log, trips or counts, and this workspace has none yet. Its owner can "
    "drop some on the Data page."
)


def _scene(city: Workspace, view: TrendsView) -> Scene:
    if view.study:
        return effect_page.scene(city, view)
    if (until := city.shown_until) and view.days[0] >= until.date():
        return saying(view, "A day appears here when it is over.", ("Show all", {"span": "all"}))
    selection = selection_of(city, view)
    frame, legend = place_map.draw(city, view, selection, every_place(city, view))
    details = _details(city, view, selection) if len(selection.codes) else []
    if not details and not view.drawing:
        text = f"No {noun_of(city, view)} lies inside this area."
        actions = [("Draw another", EVERYWHERE | {"drawing": 1}), ("Show all", EVERYWHERE)]
        frame.notice = Notice(text, actions, urgent=True)
    caption = f"{selection.words.counted.capitalize()} a day {sentences.when(*view.days)}"
    return place_map.beside(city, view, frame, legend, details, caption)


def _details(city: Workspace, view: TrendsView, selection: Selection) -> list[Component]:
    figures, noun = figures_of(city, view), noun_of(city, view)
    notes = [sentences.small_print(selection, figures, noun)]
    privacy = view.series(city).privacy
    if pd.isna(figures.mean) and privacy.withholds:
        notes.append(f"A day with {privacy.few_people} has none.")
    answer = [heading(sentences.answer(selection, figures, view.days), notes, None)]
    patterns = [coverage_section(figures, noun)]
    if pd.notna(figures.mean):
        answer.append(line_section(view, figures, selection.words.counted, noun))
        patterns[:0] = [
            calendar_section(city, view, figures.days),
            week_section(city, view, figures.week),
        ]
    return [html.Div(answer, id="answer"), html.Div(patterns, id="patterns")]


def _line(city: Workspace, view: TrendsView) -> pd.DataFrame:
    return figures_of(city, view).lines[view.every or "day"]


def _series(city: Workspace, view: TrendsView) -> pd.DataFrame:
    table = city.series(*view.limits, every=view.every or "day", by=view.by, of=view.source)
    ids = selection_of(city, view).ids
    return table if ids is None else table[table["ap"].isin(ids)]


def _week(city: Workspace, view: TrendsView) -> pd.DataFrame:
    if (week := figures_of(city, view).week) is None:
        raise UrmoveError("These counts are of whole days, so they have no typical week.")
    if view.unit and (factor := factor_of(city)):
        return with_factor((week * factor.factor).round(1).assign(unit="estimated people"), factor)
    return week


def _is_trend(view: TrendsView) -> bool:
    return not view.study


TRENDS = Page[TrendsView](
    "trends",
    "Trends",
    TrendsView,
    _scene,
    controls,
    lacks=lambda city: None if city.has_places or city.manifest.kept else _NO_PLACES,
    downloads={
        "line": Download("The line", TABLE_FORMATS, _line, _is_trend),
        "series": Download("Each place's series", TABLE_FORMATS, _series, _is_trend),
        "typical-week": Download("The typical week", TABLE_FORMATS, _week, _is_trend),
        **effect_page.DOWNLOADS,
    },
)
