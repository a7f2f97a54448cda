"""The Data page's declaration, and what each of its actions does."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.data.contents import has_rows
from urmove.dashboard.pages.data.import_form import ImportForm
from urmove.dashboard.pages.data.sheet import import_sheet, timezone_list
from urmove.dashboard.pages.data.sidebar import sidebar
from urmove.dashboard.pages.data.upkeep import Upkeep
from urmove.dashboard.pages.data.uploads import MOST_BYTES
from urmove.dashboard.pages.data.workspace_cards import workspace_cards
from urmove.dashboard.server.workspace_list import WorkspaceList
from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.parameters import Change, Parameters
from urmove.errors import UrmoveError
from urmove.workspace import Workspace


@dataclass(frozen=True)
class DataView(Parameters):
    confirming: str | None = None  # what the owner is being asked to confirm

    def after(self, city: Workspace, change: Change) -> Change:
        return {"confirming": None} | change


def data_page(workspaces: WorkspaceList) -> Page[DataView]:
    """The page of one server. All of the owner's windows share its dropped files and settings."""
    form, upkeep = ImportForm(workspaces), Upkeep(workspaces)

    def scene(_city: Workspace, view: DataView) -> Scene:
        # This is read first, so that the browser asks again if the import ends meanwhile.
        is_busy = form.is_importing or upkeep.is_busy
        cards = import_sheet(form)
        if not form.files:
            cards += workspace_cards(upkeep, view.confirming)
        sheet: list[Component] = [html.Div(cards, id="import-sheet")]
        return Scene(view, playback=None, sheet=sheet, unfinished=is_busy)

    def controls(_city: Workspace, _view: Parameters) -> list[Component]:
        # The long list is here because the sheet is drawn again after every change to the form.
        return [*sidebar(workspaces), timezone_list()] if form.files else sidebar(workspaces)

    def act(_city: Workspace, _view: Parameters, name: str, value: str) -> Change | None:
        match name:
            case "open":
                upkeep.job = None
                return _open(form, Path(value))
            case "undo":
                form.forget_last_import()
                upkeep.undo(value)
            case "rename":
                upkeep.rename(value)
            case "delete":
                form.forget_last_import()
                upkeep.delete()
            case "min_people":
                _set_min_people(workspaces, value)
            case "share":
                workspaces.switch_sharing(value)
            case "import":
                upkeep.job = None
                form.start()
            case "cancel":
                form.cancel()
            case "remove":
                form.remove(value)
            case _:
                form.correct(name, value)
        return {"confirming": None}

    def upload(_city: Workspace, name: str, content: IO[bytes]) -> None:
        form.add(name, content)

    return Page(
        name="data",
        title="Data",
        view=DataView,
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
    if has_rows(city.manifest):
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
