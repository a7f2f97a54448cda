"""The current view as a file: its tables, the routable graph, or a report."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import flask
from dash import html
from dash.development.base_component import Component

from urmove.dashboard import outlines
from urmove.dashboard.access import CurrentCity
from urmove.dashboard.forecast.shared import forecast_of
from urmove.dashboard.opening import opening_view
from urmove.dashboard.questions import area, unusual
from urmove.dashboard.view import View, midnights
from urmove.dashboard.widgets import attributes, hint
from urmove.errors import UrmoveError
from urmove.files.headings import unaccented
from urmove.output.export import save
from urmove.workspace import Workspace

_TABLES = {"csv": "CSV", "xlsx": "Excel"}
_MAPS = _TABLES | {"geojson": "GeoJSON", "gpkg": "GeoPackage"}


class _Download(NamedTuple):
    label: str
    only: str  # the views that offer it
    formats: dict[str, str]
    make: Callable[[Workspace, View], Any]


def _asking(method: str) -> Callable[[Workspace, View], Any]:
    def ask(city: Workspace, view: View) -> Any:
        ends = [view.origin, view.destination] * (method == "routes_between")
        count = [view.k] * ("routes" in method)
        span = view.span(city.timezone)
        return getattr(city, method)(*ends, *span, *count, by=view.by, where=view.where)

    return ask


def _changes(table: str) -> Callable[[Workspace, View], Any]:
    def ask(city: Workspace, view: View) -> Any:
        before, after = midnights(*view.base, city.timezone), view.span(city.timezone)
        return getattr(city.compare(before, after, by=view.by, where=view.where), table)

    return ask


def _area_figures(city: Workspace, view: View) -> Any:
    return city.areas(area.use_of(city, view).outline, *view.span(city.timezone), where=view.where)


def _week(city: Workspace, view: View) -> Any:
    return area.use_of(city, replace(view, weekdays=None).four_weeks(city)).week


def _chances(city: Workspace, view: View) -> Any:
    return forecast_of(city, view).from_ap(view.place or "")


_ROUTES, _PERSON = "page=routes ask=", "page=forecast subject=person"
_DOWNLOADS = {
    "places": _Download("Places", "page=explore ask=", _MAPS, _asking("stats")),
    "routes": _Download("Top routes", f"{_ROUTES} show=top", _MAPS, _asking("top_routes")),
    "ways": _Download("From A to B", f"{_ROUTES} show=between", _MAPS, _asking("routes_between")),
    "streets": _Download("Street load", _ROUTES, _MAPS, _asking("street_load")),
    "flows": _Download("Flows", _ROUTES, _MAPS, _asking("flows")),
    "graph": _Download("Routable graph", _ROUTES, {"graphml": "GraphML"}, _asking("graph")),
    "changes": _Download("Changes at places", "ask=compare", _MAPS, _changes("places")),
    "street-changes": _Download("Changes on streets", "ask=compare", _MAPS, _changes("streets")),
    "flow-changes": _Download("Changes in flows", "ask=compare", _MAPS, _changes("flows")),
    "unusual": _Download("Places and hours", "ask=unusual", _MAPS, unusual.table_of),
    "area": _Download("The area's figures", "ask=area", _MAPS, _area_figures),
    "week": _Download("Its week", "ask=area", _TABLES, _week),
    "arrivals": _Download("Came from", "ask=area", _TABLES, lambda *a: area.use_of(*a).arrivals),
    "departures": _Download("Went to", "ask=area", _TABLES, lambda *a: area.use_of(*a).departures),
    "chances": _Download("Chances by minute", _PERSON, _TABLES, _chances),
    "crowd": _Download(
        "People expected",
        "page=forecast subject=crowd",
        _TABLES,
        lambda *a: forecast_of(*a).crowd(),
    ),
}


def download_menu(city: Workspace) -> Component:
    def line(label: str, only: str, files: dict[str, str]) -> Component:
        chips = [
            html.Button(text, className="chip", **attributes(data_download=file))
            for file, text in files.items()
        ]
        parts = [html.H3(label), html.Div(chips, className="chips")]
        return html.Div(parts, **attributes(data_only=only))

    lines = [line("The map, with its legend", "", {"map.png": "PNG"})]
    if city.has_wifi:
        report = {"report.html": "HTML"}
        lines.insert(0, line("A report to read or print", "page=explore,routes", report))
        lines += [
            line(label, only, {f"{name}.{suffix}": text for suffix, text in formats.items()})
            for name, (label, only, formats, _) in _DOWNLOADS.items()
        ]
    note = hint("To share this very view, copy the page's address.")
    status = html.P(id="saving", role="status")
    return html.Div([*lines, status, note], id="downloads", className="card", hidden=True)


def add_downloads(server: flask.Flask, current: CurrentCity) -> None:
    @server.get("/download/<name>.<suffix>")
    def download(name: str, suffix: str) -> flask.Response:
        city, is_report = current(), (name, suffix) == ("report", "html")
        if not (is_report or (name in _DOWNLOADS and suffix in _DOWNLOADS[name].formats)):
            flask.abort(404)
        city.places()  # says why, if it has no Wi-Fi log
        view = opening_view(city).updated(flask.request.args, city)
        if not is_report and "area" in _DOWNLOADS[name].only and not view.area:
            raise UrmoveError("Draw an area first.")
        with TemporaryDirectory() as folder:
            path = Path(folder, f"{name}.{suffix}")
            if is_report:
                _report(city, view, path)
            else:
                save(_DOWNLOADS[name].make(city, view), path)
            content = io.BytesIO(path.read_bytes())
        file_name = f"{file_stem(city, view)}-{path.name}"
        return flask.send_file(content, as_attachment=True, download_name=file_name)


def file_stem(city: Workspace, view: View) -> str:
    start, _ = view.span(city.timezone)
    words = re.findall("[a-z0-9]+", unaccented(city.manifest.name).lower())[:4]
    when = f"{start:%Y-%m-%d}" + f"-{start:%H%M}" * (not view.repeats and view.minute > 0)
    return "-".join([*words, *["simulated"] * city.manifest.simulated, when])


def _report(city: Workspace, view: View, path: Path) -> None:
    from urmove.output.report import write_report

    write_report(
        city,
        path,
        *view.span(city.timezone),
        by=view.by,
        where=view.where,
        compare_with=midnights(*view.base, city.timezone) if view.ask == "compare" else None,
        area=outlines.from_text(view.area) if view.area and view.ask == "area" else None,
    )
