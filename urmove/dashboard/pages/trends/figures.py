"""The tables behind the page. They are kept, and the large arrays that gave them are not."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from urmove.dashboard.pages.trends.selection import selection_of
from urmove.dashboard.pages.trends.view import STEPS, TrendsView
from urmove.dashboard.ui.remembering import remembered
from urmove.trends.trend import Trend
from urmove.workspace import Workspace

_MOST_COVERAGE_COLUMNS = 62


class Figures(NamedTuple):
    mean: float
    change_percent: float
    days: pd.DataFrame
    lines: dict[str, pd.DataFrame]  # There is one for each step.
    places: pd.DataFrame
    week: pd.DataFrame | None  # Counts of whole days have none.
    coverage: pd.DataFrame
    coverage_step: str


def figures_of(city: Workspace, view: TrendsView) -> Figures:
    return _figures(city, _question(view))


def every_place(city: Workspace, view: TrendsView) -> pd.DataFrame:
    """The map shows all places, whichever are chosen, so that others can be added."""
    if view.places or view.outline:
        return _places(city, replace(_question(view), places=None, outline=None))
    return figures_of(city, view).places


def _question(view: TrendsView) -> TrendsView:
    """Only what decides the figures, so that views of the same ones share their work."""
    return replace(view, span=None, every=None, drawing=None, unit=None, changed=None)


def _trend(city: Workspace, view: TrendsView) -> Trend:
    ids = selection_of(city, view).ids
    return city.trend(*view.limits, places=ids, by=view.by, of=view.source)


@remembered(8)
def _places(city: Workspace, view: TrendsView) -> pd.DataFrame:
    return _trend(city, view).places


@remembered(8)
def _figures(city: Workspace, view: TrendsView) -> Figures:
    trend, weeks = _trend(city, view), view.day_count / 7
    step = "week" if weeks <= _MOST_COVERAGE_COLUMNS else "month"
    step = "day" if view.day_count <= _MOST_COVERAGE_COLUMNS else step
    return Figures(
        trend.mean,
        trend.change_percent,
        trend.days,
        {every: trend.line(every) for every in STEPS},
        trend.places,
        trend.week if view.series(city).has_hours else None,
        trend.coverage(step),
        step,
    )
