"""What every page shares: the map, the timeline, and the slots that each scene fills."""

from collections.abc import Iterable
from typing import Any

import dash_leaflet as dl
from dash import dcc, html
from dash.development.base_component import Component

from urmove.dashboard.server.audience import Audience
from urmove.dashboard.ui import offers
from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.inputs import button_row, choice, switch
from urmove.dashboard.ui.layers import LAYERS
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.parameters import Parameters
from urmove.dashboard.ui.tour import other_city_button, stops_for
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import attributes, hint
from urmove.demo.sample import is_sample
from urmove.workspace import Workspace

SLOTS = ("masthead", "controls", "under-list", "legend", "details", "bar", "files-offered", "sheet")


def layout() -> Component:
    """The same for every workspace and viewer. The scripts fill what is not one of the SLOTS."""
    share = attributes(aria_label="Share this view")
    shell = html.Div(
        [
            *(dcc.Store(id=name) for name in ("view", "scene", "drawn")),
            html.Button("Skip to the timeline", id="skip", className="card"),
            _sidebar(),
            _stage(),
            html.Div(id="sheet"),
            html.Aside(id="details", **attributes(aria_label="Details")),
            html.Aside(id="step-panel", **attributes(aria_label="This step")),
            _timeline(),
            html.Div(id="share-panel", className="card", role="dialog", hidden=True, **share),
            html.P(id="refusal", role="alert"),
            html.Datalist(id="place-names"),
        ],
        id="app",
    )
    _stop_counting_clicks(shell)
    return shell


def _stop_counting_clicks(part: Any) -> None:
    """Dash would draw again each element with an id that a click passes through."""
    if isinstance(part, list):
        for each in part:
            _stop_counting_clicks(each)
    elif hasattr(part, "children"):
        if "disable_n_clicks" in part.available_properties:
            part.disable_n_clicks = True
        _stop_counting_clicks(part.children)


def masthead(
    city: Workspace, pages: Iterable[Page[Any]], current: str, *, is_visiting: bool = False
) -> list[Component]:
    is_audience, about = isinstance(city, Audience), [city.manifest.name]
    badges = []
    if city.manifest.simulated:
        badges.append(html.Span("simulated", className="badge", title="These people are made up."))
    if is_sample(city):
        badges.append(html.Span("real", className="badge real", title="These are real counts."))
    if is_audience:
        badges.append(html.Span("read-only", className="badge"))
    has_tour = bool(stops_for(city, is_visiting=is_visiting))
    links: list[Component] = [html.Button("Tour", id="start-tour")] if has_tour else []
    if not is_audience:
        links.append(html.Button("Share", id="open-share", **attributes(data_opens="share-panel")))
    tabs = []
    for page in (page for page in pages if page.has_tab):
        if page.is_owners and not is_audience:
            links.append(_tab(page, current))
        elif not page.is_owners and not page.lacks(city):
            tabs.append(_tab(page, current))
    name = html.P([*about, *badges, *other_city_button(city, is_visiting=is_visiting)])
    credit = [hint(city.credit)] if city.credit else []
    return [*_title(links), name, *credit, html.Nav(button_row("Page", tabs))]


def bare_masthead(city: Workspace, pages: Iterable[Page[Any]], current: str) -> list[Component]:
    """For a workspace that cannot be read. Its owner can still choose another."""
    owners = [page for page in pages if page.is_owners and not isinstance(city, Audience)]
    return _title([_tab(page, current) for page in owners if page.has_tab])


def bar(city: Workspace, scene: Scene) -> list[Component]:
    """The timeline's controls: the page's own, and those of any window."""
    view, parts = scene.view, list(scene.bar)
    if isinstance(view, View) and view.can_follow(city):
        change = {"live": None} if view.live else {"live": 1, "place": None}
        about = "Follow the newest rows"
        parts.append(switch("Live", change, is_on=bool(view.live), id="live", title=about))
    if isinstance(view, View) and view.has_width and offers.has_hours(city):
        parts.append(choice(view, "minutes", "Window", offers.widths(city)))
    return parts


def figure_notes(city: Workspace, view: Parameters) -> list[Component]:
    if not isinstance(view, View):
        return []
    notes = offers.limits_of_data(city)
    if city.privacy.blurs:
        notes.append("Published figures: blurred a little and rounded. Quiet places are left out.")
    elif count := int((~city.places().on_map).sum()):
        notes.append(f"{city.words.place.capitalize()}s counted but not on the map: {count:,}.")
    return list(map(hint, notes))


def files_offered(city: Workspace, page: Page[Any], view: Parameters) -> list[Component]:
    listed = [
        _offer(
            download.label,
            {f"{name}.{suffix}": text for suffix, text in download.formats.items()},
            *download.more_chips(city),
        )
        for name, download in page.downloads.items()
        if download.applies(view) and not (download.needs_exact and city.privacy.blurs)
        if city.has_log or not download.needs_log
    ]
    return [_offer("The map, with its legend", {"map.png": "PNG"}), *listed]


def _offer(label: str, files: dict[str, str], *more: Component) -> Component:
    chips = [
        html.Button(text, className="chip", **attributes(data_download=file))
        for file, text in files.items()
    ]
    return html.Div([html.H3(label), html.Div([*chips, *more], className="chips")])


def _tab(page: Page[Any], current: str) -> Component:
    return switch(page.title, {"page": page.name}, is_on=page.name == current)


def _title(links: list[Component]) -> list[Component]:
    theme = html.Button(id="theme", className="icon", **attributes(aria_label="Light or dark"))
    return [html.H1("urmove"), html.Div([*links, theme], className="links")]


def _sidebar() -> Component:
    column = [
        html.Div(id="controls"),
        html.P(id="narrowing"),
        html.Div(id="readout"),
        html.Div(id="under-list"),
        html.Div(id="notice", role="status"),
    ]
    parts = [html.Header(id="masthead"), html.Div(id="tour"), html.Div(column, id="column")]
    return html.Aside(parts, id="sidebar")


def _stage() -> Component:
    city_map = dl.MapContainer(
        dl.ScaleControl(position="bottomright", imperial=False),
        id="map",
        center=[0, 0],
        zoom=2,
        zoomSnap=0.25,
        zoomDelta=0.5,
        maxZoom=20,
        trackViewport=False,
    )
    downloads = [
        html.Div(id="files-offered"),
        html.P(id="saving", className="saving", role="status"),
        hint("To come back to this very view, keep the page's address."),
    ]
    unmapped = "No place has a position, so the map is empty. Add them on the Data page."
    return html.Main(
        [
            city_map,
            _map_buttons(),
            html.Div(downloads, id="downloads", className="card", hidden=True),
            _layer_switches(),
            html.Button(id="beyond", className="card", hidden=True),
            html.Div(id="sketch", className="card", role="status"),
            html.P(unmapped, id="unmapped", className="card", hidden=True),
            html.Div(id="banner", role="status"),
            html.Div(id="legend", className="card"),
            html.Div(id="tooltip", className="card", hidden=True),
        ]
    )


def _map_buttons() -> Component:
    labels = {"home": "Back to the centre", "share": "Download", "present": "Present (P)"}
    buttons = [
        html.Button(id=name, className="card", title=label, **attributes(aria_label=label))
        for name, label in labels.items()
    ]
    keys = "Space plays · ← → step · Page Down: next stop · Esc leaves"
    return html.Div([*buttons, html.Span(keys, id="keys", className="card")], id="tools")


def _layer_switches() -> Component:
    switches = [
        html.Button(
            label,
            className=f"key key-{shape}",
            style={"--colour": colour, "--width": "3px"},
            **attributes(data_layer=kind, aria_pressed="false"),
        )
        for kind, (label, colour, shape) in LAYERS.items()
    ]
    about = attributes(aria_label="Map layers")
    return html.Div(switches, id="layers", className="card", role="group", hidden=True, **about)


def _timeline() -> Component:
    return html.Footer(
        [
            html.Button(id="play", **attributes(aria_label="Play")),
            html.Button("1×", id="speed", title="Speed of play"),
            html.Div(id="days"),
            html.Output(id="clock"),
            *(html.Div(id=name) for name in ("steps", "bar", "ahead", "track", "step-track")),
        ],
        id="timeline",
    )
