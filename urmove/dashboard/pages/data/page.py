"""The Data page's declaration, and what each of its actions does."""

from pathlib import Path
from typing import IO

from dash.development.base_component import Component

from urmove.dashboard.pages.data.import_form import ImportForm
from urmove.dashboard.pages.data.sheet import import_sheet, timezone_list
from urmove.dashboard.pages.data.sidebar import sidebar
from urmove.dashboard.pages.data.uploads import MOST_BYTES
from urmove.dashboard.server.workspace_list import WorkspaceList
from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.parameters import Change, Parameters
from urmove.errors import UrmoveError
from urmove.workspace import Workspace


def data_page(workspaces: WorkspaceList) -> Page[Parameters]:
    """The page of one server. All of the owner's windows share its dropped files and settings."""
    form = ImportForm(workspaces)

    def scene(_city: Workspace, view: Parameters) -> Scene:
        # This is read first, so that the browser asks again if the import ends meanwhile.
        is_importing = form.is_importing
        return Scene(view, playback=None, sheet=import_sheet(form), unfinished=is_importing)

    def controls(_city: Workspace, _view: Parameters) -> list[Component]:
        # The long list is here because the sheet is drawn again after every change to the form.
        return [*sidebar(workspaces), timezone_list()] if form.files else sidebar(workspaces)

    def act(_city: Workspace, _view: Parameters, name: str, value: str) -> Change | None:
        match name:
            case "open":
                return _open(form, Path(value))
            case "min_people":
                _set_min_people(workspaces, value)
            case "share":
                workspaces.switch_sharing(value)
            case "import":
                form.start()
            case "cancel":
                form.cancel()
            case "remove":
                form.remove(value)
            case _:
                form.correct(name, value)
        return None

    def upload(_city: Workspace, name: str, content: IO[bytes]) -> None:
        form.add(name, content)

    return Page(
        name="data",
        title="Data",
        view=Parameters,
        scene=scene,
        controls=controls,
        lacks=lambda city: None,
        act=act,
        upload=upload,
        most_upload_bytes=MOST_BYTES,
        is_owners=True,
    )


def _open(form: ImportForm, folder: Path) -> Change | None:
    if folder not in form.workspaces.folders():
        raise UrmoveError("That workspace is not in the list.")
    form.open_workspace(folder)
    city = form.workspaces.opened
    if city.has_wifi:
        return {"page": "explore"}
    return {"page": "cells"} if city.manifest.cell_logs else None


def _set_min_people(workspaces: WorkspaceList, text: str) -> None:
    try:
        min_people = int(text)
    except ValueError:
        min_people = 0
    if min_people < 1:
        raise UrmoveError("Give the fewest people as a whole number, 1 or more.")
    if min_people != workspaces.opened.min_people:
        workspaces.set_min_people(min_people)
