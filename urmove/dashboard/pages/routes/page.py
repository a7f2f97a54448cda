"""The declaration of the Routes page."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
from dash.development.base_component import Component

from urmove.dashboard.pages.closure import drawing as closure
from urmove.dashboard.pages.closure.panels import closure_fields
from urmove.dashboard.pages.closure.result import CLOSURE_DOWNLOADS
from urmove.dashboard.pages.districts import loading
from urmove.dashboard.pages.journeys import page as journeys
from urmove.dashboard.pages.questions import compare
from urmove.dashboard.pages.questions.controls import question_fields
from urmove.dashboard.pages.questions.downloads import DOWNLOADS, asks, of_window
from urmove.dashboard.pages.routes import clusters, drawing, flow_map
from urmove.dashboard.pages.routes.view import RANKINGS, ROUTE_VIEWS, RoutesView
from urmove.dashboard.ui import offers
from urmove.dashboard.ui.frames import Frame, Scene
from urmove.dashboard.ui.inputs import button_row, choice, place_picker, places_field, switch
from urmove.dashboard.ui.page import MAP_FORMATS, TABLE_FORMATS, Download, Page
from urmove.dashboard.ui.widgets import field
from urmove.errors import UrmoveError
from urmove.output.place_names import with_names
from urmove.workspace import Workspace

_ARROW_COUNTS = (20, 50, 150, 500)
_Table = Callable[[Workspace, RoutesView], pd.DataFrame]


def _scene(city: Workspace, view: RoutesView) -> Scene:
    if view.ask:
        return compare.scene(city, view)
    if view.is_flow_map:
        return flow_map.scene(city, view)
    if view.is_of_journeys:
        return journeys.scene(city, view)
    if view.is_closure:
        return closure.scene(city, view)
    ends = {}
    if view.is_between and not view.has_ends:  # so that it never opens empty
        for route in drawing.ranked_routes(replace(view, k=1), view.window(city))[0]["route"]:
            ends = {"origin": route[0], "destination": route[-1]}
    view = replace(view, **ends)
    scene = drawing.scene(city, view)
    scene.kept, scene.camera = ends, "route"
    scene.subject = repr((view.show, view.ranking, view.rank, view.origin, view.destination))
    if view.show in ("top", "between"):
        counts = choice(view, "k", "Routes to list", {k: str(k) for k in (3, 5, 10)})
        scene.under_list = [field("Routes to list", counts)]
    return scene


def _frame(city: Workspace, view: RoutesView) -> Frame:
    if view.is_flow_map:
        return flow_map.frame(city, view)
    if view.is_of_journeys:
        return journeys.frame(city, view)
    if view.is_closure:
        return closure.frame(city, view)
    return compare.frame(city, view) if view.ask else drawing.frame(city, view)


def _controls(city: Workspace, view: RoutesView) -> list[Component]:
    controls = question_fields(city, view)
    if not view.ask:
        controls.append(field("Show", choice(view, "show", "Show", ROUTE_VIEWS)))
    if view.is_flow_map:
        counts = choice(view, "arrows", "Flows to draw", {n: str(n) for n in _ARROW_COUNTS})
        return [*controls, _flow_places_field(city, view), field("Flows to draw", counts)]
    if view.show == "top" and not view.ask and not city.manifest.has_trips:
        rankings = RANKINGS | {"people": city.words.people.capitalize()}
        controls.append(field("Rank by", choice(view, "ranking", "Rank by", rankings)))
    if view.is_of_journeys:
        return [*controls, *journeys.fields(city, view)]
    if view.is_closure:
        return [*controls, *closure_fields(city, view)]
    if view.is_between:
        prompts = {"origin": "A: from…", "destination": "B: to…"}
        pickers = [place_picker(city, view, name, prompt) for name, prompt in prompts.items()]
        controls.append(field("From A to B", *pickers))
    return [*controls, places_field(city, view, search=not view.is_between)]


def _flow_places_field(city: Workspace, view: RoutesView) -> Component:
    levels = [switch("Clusters", {"clusters": 1}, is_on=bool(view.clusters))]
    for by, label in offers.levels(city, view.by).items():
        is_on = not view.clusters and view.by == by
        levels.append(switch(label, {"clusters": 0, "by": by}, is_on=is_on))
    search = place_picker(city, view, "place", "Search by name…")
    return field("Places", button_row("Level", levels, "choice-by"), search)


def _named(make: _Table) -> _Table:
    def named(city: Workspace, view: RoutesView) -> pd.DataFrame:
        table = make(city, view)
        # The credit's column is older than the names', and keeps its position too.
        credited = table.assign(credit=city.credit) if city.credit else table
        return with_names(credited, city.places(view.by))

    return named


def _cluster_flows(city: Workspace, view: RoutesView) -> pd.DataFrame:
    view = replace(view, show="flows", clusters=1, ask=None).fitted(city)
    flows = clusters.flows_of(city, view)
    return with_names(flows.table, flows.groups)


def _top_routes(city: Workspace, view: RoutesView) -> Any:
    _, ranking = drawing.ranked_routes(view, view.window(city))
    how = {"method": "graph"} if ranking == "graph" else {"rank_by": ranking}
    return city.top_routes(*view.span(city.timezone), view.k, by=view.by, where=view.where, **how)


def _ways(city: Workspace, view: RoutesView) -> Any:
    if not (view.origin and view.destination):
        raise UrmoveError("Choose A and B first.")
    ends, span = (view.origin, view.destination), view.span(city.timezone)
    return city.routes_between(*ends, *span, view.k, by=view.by, where=view.where)


_DOWNLOADS: dict[str, Download[RoutesView]] = {
    "routes": Download(
        "Top routes",
        MAP_FORMATS,
        _named(_top_routes),
        lambda view: view.show == "top" and not view.ask,
    ),
    "ways": Download("From A to B", MAP_FORMATS, _named(_ways), lambda view: view.is_between),
    "streets": Download("Street load", MAP_FORMATS, of_window("street_load"), asks(None)),
    "flows": Download("Flows", MAP_FORMATS, _named(of_window("flows")), asks(None)),
    "cluster-flows": Download(
        "Flows between clusters",
        TABLE_FORMATS,
        _cluster_flows,
        lambda view: view.is_flow_map and bool(view.clusters),
    ),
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
