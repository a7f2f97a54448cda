"""The Dash app. One callback turns the viewer's state into a scene."""

import mimetypes
from collections.abc import Sequence
from typing import Any

import flask
from dash import ALL, ClientsideFunction, Dash, Input, Output

from urmove.common.bundled import ASSETS
from urmove.dashboard.pages.built_in import built_in_pages
from urmove.dashboard.server.access import guard
from urmove.dashboard.server.api import api
from urmove.dashboard.server.endpoints import add_endpoints
from urmove.dashboard.server.files import add_downloads, add_uploads
from urmove.dashboard.server.index_page import DashUnderAnyPath
from urmove.dashboard.server.live import Live
from urmove.dashboard.server.scenes import Site
from urmove.dashboard.server.sharing import add_sharing
from urmove.dashboard.server.tokens import Tokens
from urmove.dashboard.server.workspace_list import WorkspaceList
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.shell import SLOTS, layout
from urmove.dashboard.ui.tile_server import TileServer
from urmove.dashboard.ui.widgets import to_json
from urmove.dashboard.ui.wording import as_field
from urmove.errors import UrmoveError
from urmove.workspace import Workspace

_MOST_REQUEST_BYTES = 1 << 20  # An upload sets its own limit.
# Python takes these from Windows' registry, where other programs may have made them text/plain.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}


def create_app(
    first: Workspace,
    tokens: Tokens | None = None,
    *,
    pages: Sequence[Page[Any]] = (),
    network_roots: Sequence[str] = (),
    tiles: TileServer | None = None,
) -> Dash:
    """Makes the dashboard.

    Args:
        first: The workspace that it opens on.
        tokens: What a request must carry; by default, what URMOVE_TOKEN sets. With none, it
            answers only on loopback.
        pages: Pages of your own, to add to the built-in ones.
        network_roots: The addresses at which other machines reach it, for the Share panel.
        tiles: A tile server for the street map, from `urmove.dashboard.ui.tile_server`.
    """
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = DashUnderAnyPath(
        __name__,
        title="urmove",
        update_title=None,
        assets_folder=str(ASSETS),
        assets_path_ignore=["scripts"],  # They are ES modules, which main.js imports.
        health_endpoint="healthz",
        suppress_callback_exceptions=True,  # The pages' components come and go.
        add_log_handler=False,
    )
    app.layout = layout()

    workspaces, live = WorkspaceList(first), Live()
    if tokens := tokens or Tokens.from_setting():
        # A revoked link must stay dead on another workspace, and on this one on another machine.
        tokens.keep_revocations_in([workspaces.home, first.path])
    site = Site([*built_in_pages(workspaces), *pages], live, tiles)
    owners_paths = {f"/{page.name}" for page in site.pages.values() if page.is_owners}
    current = guard(app.server, workspaces, tokens, owners_paths)
    app.server.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    app.server.register_blueprint(api(workspaces.first))
    app.server.register_error_handler(UrmoveError, _explain)
    add_endpoints(app.server, current, site, live)
    add_downloads(app.server, current, site, live)
    add_uploads(app.server, current, site)
    add_sharing(app.server, workspaces, site, tokens, network_roots)

    @app.callback(Output("scene", "data"), Input("view", "data"), prevent_initial_call=True)
    def answer(asked: dict[str, Any]) -> str:
        # As text, which Dash passes on without walking through it.
        return to_json(site.answer(current, asked)).decode()

    _add_browser_callbacks(app)
    return app


def _explain(error: UrmoveError) -> flask.Response:
    return flask.Response(error.worded(as_field), 409, mimetype="text/plain")


def _add_browser_callbacks(app: Dash) -> None:
    """Each calls the function of its name in main.js."""
    wiring: dict[str, list[Any]] = {
        "fillSlots": [
            *(Output(slot, "children") for slot in SLOTS),
            Output("drawn", "data"),
            Input("scene", "data"),
        ],
        "showScene": [Input("drawn", "data")],
        "readBound": [Input({"parameter": ALL}, "value")],
    }
    for name, dependencies in wiring.items():
        function = ClientsideFunction("urmove", name)
        app.clientside_callback(function, *dependencies, prevent_initial_call=True)
