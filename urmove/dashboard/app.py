"""The Dash app: one callback turns a view into a scene."""

from typing import Any

import flask
from dash import ClientsideFunction, Dash, Input, Output, html
from dash.development.base_component import Component

from urmove.common.bundled import ASSETS
from urmove.dashboard import words
from urmove.dashboard.access import Tokens, guard
from urmove.dashboard.api import api
from urmove.dashboard.cells import page as cells
from urmove.dashboard.data.page import data_page
from urmove.dashboard.downloads import add_downloads, file_stem
from urmove.dashboard.endpoints import add_endpoints
from urmove.dashboard.library import Library
from urmove.dashboard.live import Live
from urmove.dashboard.opening import opening_view
from urmove.dashboard.pages import page_of
from urmove.dashboard.questions.area import add_area_files
from urmove.dashboard.shell import edition, layout
from urmove.dashboard.timeline import day_of
from urmove.dashboard.widgets import to_json
from urmove.errors import UrmoveError
from urmove.store.tables import OutdatedError
from urmove.workspace import Workspace

_Answer = tuple[dict[str, Any], list[Component], list[Component]]  # drawing, legend and details

_MOST_TRIES = 3  # live rows may replace a file while it is wanted
_MOST_REQUEST_BYTES = 1 << 20


def create_app(first: Workspace, tokens: Tokens | None = None) -> Dash:
    """With no `tokens`, it answers only on loopback."""
    app = Dash(
        __name__,
        title="urmove",
        update_title=None,
        assets_folder=str(ASSETS),
        assets_path_ignore=["data"],  # the Data page's own
        health_endpoint="healthz",
        suppress_callback_exceptions=True,  # or Dash builds and sends the layout twice
        add_log_handler=False,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    library, live = Library(first), Live()
    current = guard(app.server, library, tokens)
    app.server.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES  # but for uploads
    app.server.register_blueprint(data_page(library))
    app.server.register_blueprint(api(library.first))
    app.server.register_error_handler(
        UrmoveError, lambda error: flask.Response(str(error), 409, mimetype="text/plain")
    )

    def shown() -> Workspace:
        followed = flask.request.args.get("live") and live.follow(current())
        return followed.city if followed else current()

    def pulse() -> flask.Response:
        text = live.pulse(current(), is_live="live" in flask.request.args)
        return flask.Response(text, mimetype="text/plain", headers={"Cache-Control": "no-store"})

    app.server.add_url_rule("/pulse", view_func=pulse)
    add_endpoints(app.server, current)
    add_downloads(app.server, shown)
    add_area_files(app.server, current)
    cells.add_naming(app.server, current)

    def shell() -> Component:
        try:
            return layout(current())
        except UrmoveError as error:
            link = html.A("Choose a workspace", href=app.get_relative_path("/data"))
            return html.P([str(error), " ", link], id="unopened")

    app.layout = shell

    @app.callback(Output("scene", "data"), Input("view", "data"), prevent_initial_call=True)
    def answer(asked: dict[str, Any]) -> str:
        drawing, legend, details = _answer(current(), asked, live)
        # As text, which Dash passes on without walking through it.
        panels = {"legend": legend, "details": details, "request": asked.get("request")}
        return to_json(drawing | panels).decode()

    app.clientside_callback(ClientsideFunction("urmove", "start"), Input("city", "data"))
    app.clientside_callback(
        ClientsideFunction("urmove", "show"), Input("scene", "data"), prevent_initial_call=True
    )
    app.clientside_callback(
        ClientsideFunction("urmove", "pick"),
        *(Input(f"pick-{name}", "value") for name in ("place", "origin", "destination")),
        prevent_initial_call=True,
    )
    return app


def _answer(city: Workspace, asked: dict[str, Any], live: Live) -> _Answer:
    tries = 0
    while True:
        try:
            pulse = live.pulse(city, is_live=bool(asked.get("live")))  # first, so none is missed
            if asked.get("page") != "cells" and city.has_wifi:
                drawing, legend, details = _wifi_answer(city, asked, live)
            else:
                drawing, legend, details = cells.answer(city, asked | {"live": None})
            return drawing | {"edition": edition(city), "pulse": pulse}, legend, details
        except UrmoveError as error:
            tries += 1
            if tries == _MOST_TRIES or not isinstance(error, OutdatedError):
                return {"error": str(error)}, [], []


def _wifi_answer(city: Workspace, asked: dict[str, Any], live: Live) -> _Answer:
    view = opening_view(city).updated(asked, city)
    city, scene = live.scene(city, view) if view.live else (city, page_of(view).scene(city, view))
    drawing = {
        "view": scene.view.to_json(),
        "caption": words.caption(scene.view, city),
        "fileStem": file_stem(city, scene.view),
        "day": day_of(city, scene.view),
        "frames": scene.frames,
        "marks": list(scene.marks.items()),
        "unfinished": scene.unfinished,
    }
    return drawing, scene.legend, scene.details
