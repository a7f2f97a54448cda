"""The Data page's cards about the open workspace: its imports, its places and its name."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.data.contents import has_rows, own_places
from urmove.dashboard.pages.data.file_cards import problem
from urmove.dashboard.pages.data.upkeep import Upkeep, import_key
from urmove.dashboard.server.workspace_list import readable_manifest
from urmove.dashboard.ui.inputs import action, entry
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.widgets import attributes, button, hint, table
from urmove.dashboard.ui.wording import as_field
from urmove.demo.sample import is_sample
from urmove.errors import UrmoveError
from urmove.output import phrases
from urmove.workspace import Workspace

DELETING = "delete"
_MOST_IMPORTS = 20
_MOST_PLACES = 12
_MOST_FILES = 120  # characters of their names


def workspace_cards(upkeep: Upkeep, confirming: str | None) -> list[Component]:
    """`confirming` is DELETING, or the key of the import that is about to be undone."""
    city, job = upkeep.workspaces.opened, upkeep.job
    if job and job.is_running:
        return [html.Section([html.P(f"{job.stage}…"), html.Progress()], className="card")]
    manifest = readable_manifest(city)
    if not manifest or manifest.simulated or is_sample(city):
        return []
    cards = []
    if job and job.error:
        cards.append(problem(job.error.worded(as_field), role="alert"))
    elif job and job.result:
        cards.append(html.P(job.result, role="status"))
    try:
        cards += [*_imports(city, confirming), *_places(city)]
    except UrmoveError as error:  # A damaged workspace can still be deleted.
        cards.append(problem(error.worded(as_field)))
    return [*cards, *_name_and_deletion(upkeep, confirming)]


def _imports(city: Workspace, confirming: str | None) -> list[Component]:
    imports = _listed_imports(city)
    if imports.empty:
        return []
    latest = imports.tail(_MOST_IMPORTS)[::-1]
    rows = [_import_row(row) for _, row in latest.iterrows()]
    parts = [html.H2("Imports"), table(["", "When", "What", "Rows", "Period", ""], rows, "listing")]
    numbers = {import_key(row): row["number"] for _, row in latest.iterrows()}
    if confirming and confirming in numbers:
        question = (
            f"Undo import {numbers[confirming]}? Its rows, tables and settings are "
            "deleted for good."
        )
        parts.insert(
            1, _confirmation(question, action("Undo it", "undo", confirming, className="primary"))
        )
    if len(imports) > len(latest):
        parts.append(hint(f"These are the last {len(latest)} of {len(imports):,}."))
    return [html.Section(parts, id="imports", className="card")]


@remembered(2)
def _listed_imports(city: Workspace) -> pd.DataFrame:
    return city.imports()


def _import_row(row: pd.Series) -> list[object]:
    number = str(row["number"])
    about = attributes(aria_label=f"Undo import {number}")
    return [
        number,
        "–" if pd.isna(row["time"]) else f"{row['time']:%d %b %Y, %H:%M}",
        (row["files"] or row["settings"] or "–")[:_MOST_FILES],
        html.Td(f"{row['rows']:,}", style={"whiteSpace": "nowrap"}),
        "–" if pd.isna(row["from"]) else phrases.days(row["from"].date(), row["to"].date()),
        html.Td(button("Undo…", {"confirming": import_key(row)}, className="chip", **about)),
    ]


def _places(city: Workspace) -> list[Component]:
    parts: list[Component] = []
    for noun, levels in own_places(city).items():
        places = levels["ap"]
        unplaced = [n for n, is_on in zip(places.names, places.on_map, strict=True) if not is_on]
        zones = f"{len(levels['zone']):,}" if places.has_zones else "none"
        parts.append(html.P(f"{noun}: {len(places):,}. Zones: {zones}."))
        if unplaced:
            names = ", ".join(unplaced[:_MOST_PLACES]) + (", …" if unplaced[_MOST_PLACES:] else "")
            parts.append(
                hint(f"With no position, {len(unplaced):,}: {names}. Drop a table to place them.")
            )
    return (
        [html.Section([html.H2("Places"), *parts], id="places", className="card")] if parts else []
    )


def _name_and_deletion(upkeep: Upkeep, confirming: str | None) -> list[Component]:
    city = upkeep.workspaces.opened
    parts: list[Component] = []
    name = city.manifest.name
    if has_rows(city.manifest):
        field = entry("rename", "Rename it", name, acts=True, style="stacked")
        parts.append(html.Div(field, className="fields wide"))
    if upkeep.workspaces.can_delete and confirming == DELETING:
        question = f"Delete {name}, with all its rows? This cannot be undone."
        parts.append(_confirmation(question, action("Delete it", "delete", className="primary")))
    elif upkeep.workspaces.can_delete:
        parts.append(html.Div(button("Delete…", {"confirming": DELETING}, className="chip")))
    return [html.Section([html.H2("This workspace"), *parts], className="card")] if parts else []


def _confirmation(question: str, go_on: Component) -> Component:
    keep = button("Keep it", {"confirming": None}, className="chip")
    return html.Div([html.P(question), keep, go_on], className="problem actions", role="alert")
