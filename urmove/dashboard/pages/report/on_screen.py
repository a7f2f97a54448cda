"""What each page's view asks of a report, so that it begins with what was on screen."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import shapely

from urmove.dashboard.pages.closure.view import shapes_of
from urmove.dashboard.pages.explore.page import ExploreView
from urmove.dashboard.pages.forecast.outlook.view import OutlookView
from urmove.dashboard.pages.questions.view import QuestionView
from urmove.dashboard.pages.routes.drawing import ranked_routes
from urmove.dashboard.pages.routes.view import RoutesView
from urmove.dashboard.pages.trends.selection import SelectionView, selection_of
from urmove.dashboard.pages.trends.view import TrendsView
from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.choices import PROFILES, WHOLE_DAY_MINUTES
from urmove.dashboard.ui.view import View, midnights
from urmove.errors import UrmoveError
from urmove.output.report.brief import Brief
from urmove.output.report.choices import Ahead, Ends, Journeys, Picked, Study
from urmove.workspace import Workspace

_DAY = timedelta(days=1)


def of_explore(city: Workspace, view: ExploreView) -> Brief:
    asked: dict[str, Any] = {}
    if view.ask == "compare":
        asked["duration-changes" if view.overlay == "duration" else "changes"] = None
    elif view.ask == "unusual":
        asked["unusual"] = None
    elif view.ask == "area" and view.area:
        asked["area"] = outlines.from_text(view.area).wkt
    elif view.is_shaded:
        asked["districts"] = None
    elif view.overlay == "duration":
        asked["durations"] = None
    elif view.overlay in PROFILES and city.profiles:
        asked["who"] = None
    else:
        asked["places"] = None
    return _of_window(city, view, asked)


def of_routes(city: Workspace, view: RoutesView) -> Brief:
    if view.ask == "compare":
        return _of_window(city, view, {"changes": None})
    if view.is_of_journeys:
        journeys = Journeys(view.groups, view.from_group, view.to_group)
        return _of_window(city, view, {"journeys": journeys})
    if view.is_closure and view.closed and city.streets:
        shape = shapely.GeometryCollection(shapes_of(view.closed))
        return _of_window(city, view, {"closure": shape.wkt})
    if view.is_between and view.origin and view.destination:
        brief = _of_window(city, view, {"between": Ends(view.origin, view.destination, view.by)})
        return replace(brief, route_count=view.k)
    brief = _of_window(city, view, {"routes": None})
    if view.show != "top":
        return brief
    return replace(brief, ranking=ranked_routes(view, view.window(city))[1], route_count=view.k)


def of_trends(city: Workspace, view: TrendsView) -> Brief:
    picked = _picked(city, view)
    if view.study and view.changed and picked.ids:
        study = Study(picked, view.changed, view.study_days)
        last = view.changed + (view.study_days - 1) * _DAY
        return _of_days(city, view, view.changed, last, {"effect": study})
    brief = _of_days(city, view, *view.days, {"trends": picked})
    return replace(brief, trend_period=view.limits, trend_step=view.every)


def of_outlook(city: Workspace, view: OutlookView) -> Brief:
    """Its other sections are of the week before the outlook."""
    if isinstance(view, View):
        raise UrmoveError("Of the forecasts, only Days ahead has a report.")
    asked = {"outlook": Ahead(_picked(city, view), view.ahead_days)}
    last = min(view.first_day - _DAY, city.days[1])
    brief = _of_days(city, view, last - 6 * _DAY, last, asked)
    return replace(brief, outlook_from=str(view.first_day))


def _of_window(city: Workspace, view: QuestionView, asked: dict[str, Any]) -> Brief:
    before = midnights(*view.base, city.timezone) if view.ask == "compare" else None
    return Brief(view.span(city.timezone), view.by, view.where, asked, before)


def _of_days(
    city: Workspace, view: SelectionView, first: date, last: date, asked: dict[str, Any]
) -> Brief:
    """The period is fitted as Explore's is, so that it is no longer or finer than is allowed."""
    days = min((last - max(first, city.days[0])).days + 1, View().most_days(city))
    days = max(days, 1)
    window = View(day=last - (days - 1) * _DAY, days=days, minutes=WHOLE_DAY_MINUTES).fitted(city)
    return Brief(midnights(window.day, window.days, city.timezone), view.by, asked=asked)


def _picked(city: Workspace, view: SelectionView) -> Picked:
    selection = selection_of(city, view)
    if not len(selection.codes):
        raise UrmoveError("No place lies inside this area, so there is nothing to report.")
    return Picked(tuple(selection.ids or ()), view.by, view.source)
