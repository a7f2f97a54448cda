"""The Data page's sidebar: the list of workspaces, and what is withheld."""

from pathlib import Path

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.data.contents import facts_of
from urmove.dashboard.server.workspace_list import WorkspaceList, readable_manifest
from urmove.dashboard.ui.inputs import action, entry
from urmove.dashboard.ui.widgets import attributes, field, hint
from urmove.dashboard.ui.wording import as_field
from urmove.errors import UrmoveError
from urmove.workspace import Workspace


def sidebar(workspaces: WorkspaceList) -> list[Component]:
    opened = workspaces.opened.path
    buttons = [_workspace(folder, is_open=folder == opened) for folder in workspaces.folders()]
    return [
        field("Workspaces", html.Div(buttons, id="workspaces")),
        field("Privacy", *_privacy(workspaces)),
    ]


def _workspace(folder: Path, *, is_open: bool) -> Component:
    try:
        city = Workspace(folder)
        name, about, is_readable = city.manifest.name, _summary(city), True
    except UrmoveError as error:
        name, about, is_readable = folder.name, error.worded(as_field), False
    return action(
        [html.B(name), html.Span(about, className="hint")],
        "open",
        str(folder),
        title=str(folder),
        disabled=not is_readable,
        **attributes(aria_current=str(is_open).lower()),
    )


def _summary(city: Workspace) -> str:
    manifest = city.manifest
    facts = facts_of(city)
    if manifest.cell_logs:
        count = len(manifest.cell_logs)
        facts.append("1 cell log" if count == 1 else f"{count} cell logs")
    if manifest.simulated:
        facts.append("simulated")
    return " · ".join(facts)


def _privacy(workspaces: WorkspaceList) -> list[Component]:
    first = workspaces.first
    manifest = readable_manifest(first)
    parts = [
        entry(
            "min_people",
            "Withhold figures about fewer people than",
            workspaces.opened.min_people,
            acts=True,
            style="threshold",
            inputMode="numeric",
        ),
        hint(
            f"1 withholds nothing. The read-only link never goes below {first.min_people}, "
            f"and shows only {manifest.name if manifest else first.path.name}."
        ),
    ]
    if manifest:
        real_logs = [name for name, log in manifest.cell_logs.items() if not log.simulated]
        parts += [_sharing(name, is_shared=workspaces.is_shared(name)) for name in real_logs]
    return parts


def _sharing(cell_log: str, *, is_shared: bool) -> Component:
    state = "shown on" if is_shared else "hidden from"
    switch = action("Hide" if is_shared else "Share", "share", cell_log, className="chip")
    text = html.Span(f"Cell log {cell_log}: {state} the read-only link")
    return html.P([text, switch], className="sharing")
