"""The owner's controls that load, replace and remove the workspace's districts."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from dash import html
from dash.development.base_component import Component
from werkzeug.utils import secure_filename

from urmove.dashboard.server.audience import Audience
from urmove.dashboard.ui.inputs import action
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import attributes
from urmove.errors import UrmoveError
from urmove.workspace import Workspace
lazy from urmove.pipeline.districts import store_districts

# It is the key of the change that follows a load, so that each view can turn to the districts.
LOADED = "loaded_districts"

_REMOVE = "remove_districts"
_PATIENCE_S = 3


def load(city: Workspace, name: str, content: IO[bytes]) -> Change:
    with TemporaryDirectory() as folder:
        path = Path(folder, secure_filename(f"areas{Path(name).suffix[:10]}"))
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        _store(city, path)
    return {LOADED: True}


def act(city: Workspace, _view: View, name: str, _value: str) -> None:
    if name == _REMOVE:
        _store(city, None)


def chips(city: Workspace) -> list[Component]:
    """The read-only link has none, since the server would refuse what they ask."""
    if isinstance(city, Audience):
        return []
    label = "Replace districts…" if city.has_districts else "Load districts…"
    about = "GeoJSON, a GeoPackage or a zipped shapefile. The workspace keeps them."
    loader = html.Button(label, className="chip", title=about, **attributes(data_upload=""))
    if not city.has_districts:
        return [loader]
    return [loader, action("Remove districts", _REMOVE, className="chip")]


def _store(city: Workspace, path: Path | None) -> None:

    deadline_s: float | None = None

    def give_up_in_time() -> None:
        """An import may hold the workspace for minutes, and the page would hang as long."""
        nonlocal deadline_s
        deadline_s = deadline_s or time.monotonic() + _PATIENCE_S
        if time.monotonic() > deadline_s:
            raise UrmoveError("The workspace is being changed. Try again when that is over.")

    store_districts(city, path, give_up_in_time)
