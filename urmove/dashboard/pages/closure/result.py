"""The closure that a view asks for, and the files that go with it."""

from functools import partial
from typing import Any

import shapely

from urmove.dashboard.pages.closure.view import ClosureView, shapes_of
from urmove.dashboard.ui.page import MAP_FORMATS, Download
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View
from urmove.errors import UrmoveError
from urmove.mobility.closure import Closure
from urmove.workspace import Workspace


def closure_of(city: Workspace, view: ClosureView) -> Closure:
    if not view.closed:
        raise UrmoveError("Close a street first.")
    return _closure(city, view.question(), view.closed)


@remembered(4)
def _closure(city: Workspace, view: View, closed: str) -> Closure:
    shape = shapely.GeometryCollection(shapes_of(closed))
    return city.closure(shape, *view.span(city.timezone), by=view.by, where=view.where)


def _table(name: str, city: Workspace, view: ClosureView) -> Any:
    return getattr(closure_of(city, view), name)


_TABLES = {
    "closure-streets": ("Streets, before and after", "streets"),
    "detours": ("Each flow's detour", "flows"),
    "cut-off": ("Places cut off", "cut_off"),
}
CLOSURE_DOWNLOADS: dict[str, Download[Any]] = {
    name: Download(
        label,
        MAP_FORMATS,
        partial(_table, table),
        lambda view: view.is_closure and bool(view.closed),
    )
    for name, (label, table) in _TABLES.items()
}
