"""The declaration of the Routes page."""

from dataclasses import replace
from typing import Any

from dash.development.base_component import Component

from urmove.dashboard.pages.closure import drawing as closure
from urmove.dashboard.pages.closure.panels import closure_fields
from urmove.dashboard.pages.closure.result import CLOSURE_DOWNLOADS
from urmove.dashboard.pages.districts import loading
from urmove.dashboard.pages.journeys import page as journeys
from urmove.dashboard.pages.questions import compare
from urmove.dashboard.pages.questions.controls import question_fields
from urmove.dashboard.pages.questions.downloads import DOWNLOADS, asks, of_window
from urmove.dashboard.pages.routes import drawing
from urmove.dashboard.pages.routes.view import ROUTE_VIEWS, RoutesView
from urmove.dashboard.ui.frames import Frame, Scene
from urmove.dashboard.ui.inputs import choice, place_picker, places_field
from urmove.dashboard.ui.page import MAP_FORMATS, Download, Page
from urmove.dashboard.ui.widgets import field
from urmove.errors import UrmoveError
from urmove.workspace import Workspace


def _scene(city: Workspace, view: RoutesView) -> Scene:
    if view.ask:
        return compare.scene(city, view)
    if view.is_of_journeys:
        return journeys.scene(city, view)
    if view.is_closure:
        return closure.scene(city, view)
    ends = {}
    if view.is_between and not view.has_ends:  # so that it never opens empty
        for route in view.window(city).top_routes(1)["route"]:
            ends = {"origin": route[0], "destination": route[-1]}
    view = replace(view, **ends)
    scene = drawing.scene(city, view)
    scene.kept, scene.camera = ends, "route"
    scene.subject = repr((view.show, view.rank, view.origin, view.destination))
    if view.show in ("top", "between"):
        counts = choice(view, "k", "Routes to list", {k: str(k) for k in (3, 5, 10)})
        scene.under_list = [field("Routes to list", counts)]
    return scene


def _frame(city: Workspace, view: RoutesView) -> Frame:
    if view.is_of_journeys:
        return journeys.frame(city, view)
    if view.is_closure:
        return closure.frame(city, view)
    return compare.frame(city, view) if view.ask else drawing.frame(city, view)


def _controls(city: Workspace, view: RoutesView) -> list[Component]:
    controls = question_fields(city, view)
    if not view.ask:
        controls.append(field("Show", choice(view, "show", "Show", ROUTE_VIEWS)))
    if view.is_of_journeys:
        return [*controls, *journeys.fields(city, view)]
    if view.is_closure:
        return [*controls, *closure_fields(city, view)]
    if view.is_between:
        prompts = {"origin": "A: from…", "destination": "B: to…"}
        pickers = [place_picker(city, view, name, prompt) for name, prompt in prompts.items()]
        controls.append(field("From A to B", *pickers))
    return [*controls, places_field(city, view, search=not view.is_between)]


def _top_routes(city: Workspace, view: RoutesView) -> Any:
    return city.top_routes(*view.span(city.timezone), view.k, by=view.by, where=view.where)


def _ways(city: Workspace, view: RoutesView) -> Any:
    if not (view.origin and view.destination):
        raise UrmoveError("Choose A and B first.")
    ends, span = (view.origin, view.destination), view.span(city.timezone)
    return city.routes_between(*ends, *span, view.k, by=view.by, where=view.where)


_DOWNLOADS: dict[str, Download[RoutesView]] = {
    "routes": Download(
        "Top routes", MAP_FORMATS, _top_routes, lambda view: view.show == "top" and not view.ask
    ),
    "ways": Download("From A to B", MAP_FORMATS, _ways, lambda view: view.is_between),
    "streets": Download("Street load", MAP_FORMATS, of_window("street_load"), asks(None)),
    "flows": Download("Flows", MAP_FORMATS, of_window("flows"), asks(None)),
    "graph": Download("Routable graph", {"graphml": "GraphML"}, of_window("graph"), asks(None)),
}
ROUTES = Page(
    "routes",
    "Routes",
    RoutesView,
    _scene,
    _controls,
    frame=_frame,
    downloads=DOWNLOADS | journeys.DOWNLOADS | CLOSURE_DOWNLOADS | _DOWNLOADS,
    act=loading.act,
    upload=loading.load,
)
