"""The files that go with a question."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from urmove.dashboard.pages.questions import area
from urmove.dashboard.ui.page import MAP_FORMATS, TABLE_FORMATS, Download
from urmove.dashboard.ui.view import View, midnights
from urmove.workspace import Workspace


def of_window(method: str) -> Callable[[Workspace, View], Any]:
    """Calls that method of the workspace for the view's window."""

    def ask(city: Workspace, view: View) -> Any:
        return getattr(city, method)(*view.span(city.timezone), by=view.by, where=view.where)

    return ask


def asks(question: str | None) -> Callable[[View], bool]:
    return lambda view: view.ask == question


def _changes(table: str, city: Workspace, view: View) -> Any:
    before, after = midnights(*view.base, city.timezone), view.span(city.timezone)
    return getattr(city.compare(before, after, by=view.by, where=view.where), table)


def _area_figures(city: Workspace, view: View) -> Any:
    return city.areas(area.use_of(city, view).outline, *view.span(city.timezone), where=view.where)


def _week(city: Workspace, view: View) -> Any:
    return area.use_of(city, replace(view, weekdays=None).four_weeks(city)).week


def _area_flows(way: str, city: Workspace, view: View) -> Any:
    return getattr(area.use_of(city, view), way)


_COMPARED = {
    "changes": ("Changes at places", "places"),
    "street-changes": ("Changes on streets", "streets"),
    "flow-changes": ("Changes in flows", "flows"),
}
DOWNLOADS: dict[str, Download[Any]] = {
    **{
        name: Download(
            label,
            MAP_FORMATS,
            partial(_changes, table),
            asks("compare"),
            needs_log=table != "places",
        )
        for name, (label, table) in _COMPARED.items()
    },
    "left-out": Download(
        "Days left out", TABLE_FORMATS, partial(_changes, "left_out"), asks("compare")
    ),
    "unusual": Download("Places and hours", MAP_FORMATS, of_window("unusual"), asks("unusual")),
    "area": Download("The area's figures", MAP_FORMATS, _area_figures, asks("area")),
    "week": Download("Its week", TABLE_FORMATS, _week, asks("area")),
    **{
        way: Download(label, TABLE_FORMATS, partial(_area_flows, way), asks("area"))
        for way, label in [("arrivals", "Came from"), ("departures", "Went to")]
    },
}
