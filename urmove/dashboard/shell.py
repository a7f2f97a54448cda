"""What every page shares: the controls, the map, and empty slots for the rest."""

import zlib
from dataclasses import fields
from typing import Any

import dash_leaflet as dl
from dash import dcc, get_relative_path, html
from dash.development.base_component import Component

from urmove.dashboard.audience import Audience
from urmove.dashboard.cells import controls as cells
from urmove.dashboard.choices import PAGES, WIDTHS
from urmove.dashboard.controls import controls
from urmove.dashboard.downloads import download_menu
from urmove.dashboard.layers import LAYERS
from urmove.dashboard.opening import opening_bounds, usual_gap_m
from urmove.dashboard.remembering import coarse_version, remembered
from urmove.dashboard.tour import stops_for
from urmove.dashboard.view import View
from urmove.dashboard.widgets import attributes, baked, choice, to_json, toggle
from urmove.store.places import LEVELS, Places
from urmove.streets.style import ZOOMS
from urmove.workspace import Workspace

OSM_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
_OSM_CREDIT = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors'
_FIT = {"maxZoom": 17, "padding": [24, 24]}
# An address leaves these out while they are as the page opens. The others depend on the data.
_OPTIONAL = {field.name for field in fields(View)} - {"day", "minute", "minutes", "by"}
_NO_TILE = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


def layout(city: Workspace) -> Component:
    return html.Div(
        [
            dcc.Store(id="city", data=_facts(city)),
            dcc.Store(id="view"),
            dcc.Store(id="scene"),
            html.Button("Skip to the timeline", id="skip", className="card"),
            html.Aside([baked(_masthead(city)), html.Div(id="tour"), controls(city)], id="sidebar"),
            html.Main(
                [
                    _map(city),
                    baked(_map_buttons(), download_menu(city), _layer_switches(city)),
                    html.Button(id="beyond", className="card", hidden=True),
                    html.Div(id="sketch", className="card", role="status"),
                    _unmapped(city),
                    html.Div(id="banner", role="status"),
                    html.Div(id="legend", className="card"),
                    html.Div(id="tooltip", className="card", hidden=True),
                ]
            ),
            html.Aside(id="details", **attributes(aria_label="Details")),
            cells.step_panel(),
            baked(_timeline()),
        ],
        id="app",
    )


def edition(city: Workspace) -> int:
    """Changes with the places and days that a page was given, so that it knows to reload."""
    return _edition(city) if city.has_wifi else zlib.crc32(bytes(city.path))


@remembered(4, coarse_version)
def _edition(city: Workspace) -> int:
    return zlib.crc32(to_json([city.manifest.name, _levels(city), city.days]))


def _facts(city: Workspace) -> dict[str, Any]:
    if not city.has_wifi:
        return {
            "edition": edition(city),
            "hasWifi": False,
            "hasCells": bool(city.manifest.cell_logs),
            "name": city.manifest.name,
        }
    first, last = city.days
    # The name of the file changes with the extract, so a browser never keeps another city's tiles.
    version = city.manifest.tables.get("streets/edges", "")
    return {
        "edition": edition(city),
        "hasWifi": True,
        "levels": _levels(city),
        "firstDay": first.isoformat(),
        "lastDay": last.isoformat(),
        "name": city.manifest.name,
        "simulated": city.manifest.simulated,
        "tour": stops_for(city),
        "defaults": {name: value for name, value in vars(View).items() if name in _OPTIONAL},
        "bounds": opening_bounds(city),
        "fit": _FIT,
        "tiles": city.streets and "tiles/{layer}/{theme}/{z}/{x}/{y}.png?" + version,
    }


def _levels(city: Workspace) -> dict[str, Any]:
    return {by: _places(city.places(by)) for by in LEVELS}


def _places(places: Places) -> dict[str, Any]:
    return {
        "ids": places.labels.tolist(),
        "names": places.names,
        "points": places.fanned_lon_lat.round(7).ravel(),  # NaN becomes null
        "gapM": usual_gap_m(places),
    }


def _masthead(city: Workspace) -> Component:
    manifest = city.manifest
    badge = html.Span("simulated", className="badge", title="These people are made up.")
    theme = html.Button(id="theme", className="icon", **attributes(aria_label="Light or dark"))
    is_audience = isinstance(city, Audience)
    tour = [html.Button("Tour", id="start-tour")] if stops_for(city) else []
    data = [] if is_audience else [html.A("Data", href=get_relative_path("/data"))]
    limits = [html.Span("read-only", className="badge")] if is_audience else []
    return html.Header(
        [
            html.H1("urmove"),
            html.Div([*tour, *data, theme], className="links"),
            html.P([manifest.name, *([badge] if manifest.simulated else []), *limits]),
            html.Nav(choice("page", "Page", PAGES)),
        ]
    )


def _map(city: Workspace) -> Component:
    options: dict[str, Any] = {}
    opening = opening_bounds(city) if city.has_wifi else None
    if city.streets:
        west, south, east, north = city.streets.bounds
        covered = {"bounds": [[south, west], [north, east]], "maxNativeZoom": ZOOMS[-1]}
        covered |= {"minZoom": ZOOMS[0], "maxZoom": 20, "url": _NO_TILE}
        tiles = [
            dl.TileLayer(id="ground", attribution=_OSM_CREDIT, **covered),
            dl.Pane(dl.TileLayer(id="names", **covered), name="names", style={"zIndex": 420}),
        ]
        aps = city.places().bounds or city.streets.bounds
        if aps[0] >= west and aps[1] >= south and aps[2] <= east and aps[3] <= north:
            wide, tall = east - west, (north - south) / 2
            limits = [[south - tall, west - wide], [north + tall, east + wide]]
            options = {"maxBounds": limits, "minZoom": ZOOMS[0]}
    else:
        tiles = [
            dl.TileLayer(
                url=OSM_TILES if opening else _NO_TILE,
                attribution=_OSM_CREDIT,
                referrerPolicy="strict-origin-when-cross-origin",
                crossOrigin="anonymous",  # or the browser would refuse to save the map
                errorTileUrl=_NO_TILE,
                maxNativeZoom=19,
                maxZoom=20,
                className="online",
            )
        ]
    view: Component = dl.MapContainer(
        [*tiles, dl.ScaleControl(position="bottomright", imperial=False)],
        id="map",
        bounds=opening or [[-60, -120], [60, 120]],
        boundsOptions=_FIT,
        zoomSnap=0.25,
        zoomDelta=0.5,
        maxZoom=20,
        trackViewport=False,
        **options,
    )
    return view


def _map_buttons() -> Component:
    labels = {"home": "Back to the centre", "share": "Download", "present": "Present (P)"}
    buttons = [
        html.Button(id=name, className="card", title=label, **attributes(aria_label=label))
        for name, label in labels.items()
    ]
    keys = html.Span(
        "Space plays · ← → step · Page Down: next stop · Esc leaves", id="keys", className="card"
    )
    return html.Div([*buttons, keys], id="tools")


def _unmapped(city: Workspace) -> Component | None:
    if not city.has_wifi or city.places().bounds:
        return None
    text = "No access point has a position, so the map is empty. Add them on the Data page, or: "
    command = html.Code("urmove import … --access-points FILE")
    return html.P([text, command], id="unmapped", className="card")


def _layer_switches(city: Workspace) -> Component | None:
    switches = [
        html.Button(
            label,
            className=f"key key-{shape}",
            style={"--colour": colour, "--width": "3px"},
            **attributes(data_layer=kind, aria_pressed="false"),
        )
        for kind, (label, colour, shape) in LAYERS.items()
    ]
    group = attributes(aria_label="Map layers")
    return (
        html.Div(switches, id="layers", className="card", role="group", **group)
        if city.streets
        else None
    )


def _timeline() -> Component:
    return html.Footer(
        [
            html.Button(id="play", **attributes(aria_label="Play")),
            html.Button("1×", id="speed", title="Speed of play"),
            html.Div(id="days"),
            html.Output(id="clock"),
            toggle("Live", "live", 1, {"place": None}, id="live", title="Follow the newest rows"),
            html.Div(
                choice("minutes", "Window", WIDTHS), **attributes(data_only="page=explore,routes")
            ),
            html.Div(id="ahead", **attributes(data_only="page=forecast subject=person,crowd")),
            html.Div(id="track"),
            *cells.timeline_parts(),
        ],
        id="timeline",
    )
