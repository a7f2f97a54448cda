"""What Routes needs for its Journeys view: the scene, the controls and the downloads."""

from typing import Any

import pandas as pd
import shapely
from dash import html
from dash.development.base_component import Component
lazy from geopandas import GeoDataFrame

from urmove.dashboard.pages.districts import loading
from urmove.dashboard.pages.journeys import matrix
from urmove.dashboard.pages.journeys.counted import counted_for
from urmove.dashboard.pages.journeys.desire_lines import frame, legend, scale_for
from urmove.dashboard.pages.journeys.groups import focus_of, groups_of, level_of
from urmove.dashboard.pages.journeys.view import JourneysView
from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.inputs import choice
from urmove.dashboard.ui.page import MAP_FORMATS, TABLE_FORMATS, Download
from urmove.dashboard.ui.widgets import field, hint
from urmove.output.journey_groups import NOUNS, kinds_of
from urmove.workspace import Workspace

__all__ = ["DOWNLOADS", "fields", "frame", "scene"]


def scene(city: Workspace, view: JourneysView) -> Scene:
    view = view.with_groups_of(city)  # The demo's live copy may have other groups.
    groups = groups_of(city, view.groups)
    return Scene(
        view,
        [frame(city, view)],
        legend(city, view),
        matrix.panel(city, view),
        camera="fit",
        focus=focus_of(city, groups, scale_for(city, view).used, view.chosen_groups),
        level=level_of(city, groups),
        details_width="widest",
    )


def fields(city: Workspace, view: JourneysView) -> list[Component]:
    kinds, chips = kinds_of(city), loading.chips(city)
    parts = []
    if len(kinds) > 1:
        labels = {kind: f"{NOUNS[kind]}s".capitalize() for kind in kinds}
        parts.append(choice(view, "groups", "Between", labels))
    if view.groups == "clusters":
        text = f"Clusters of nearby {city.words.place}s, each named after its middle one."
        if chips and not city.has_districts:
            text += " Load your own districts to see the journeys between them."
        parts.append(hint(text))
    if chips and (view.groups == "districts" or not city.has_districts):
        parts.append(html.Div(chips, className="chips"))
    return [field("Between", *parts)]


def _journeys(city: Workspace, view: JourneysView) -> Any:

    counted = counted_for(city, view)
    table, groups = counted.table.copy(), counted.groups
    for position, end in [(1, "origin"), (3, "destination")]:
        table.insert(position, f"{end}_name", table[end].map(groups.names))
    lines = [
        shapely.LineString([points[:2], points[2:]]) if points else None
        for points in map(groups.line, table["origin"], table["destination"], strict=True)
    ]
    return GeoDataFrame(table, geometry=lines, crs=4326)


def _totals(city: Workspace, view: JourneysView) -> pd.DataFrame:
    counted = counted_for(city, view)
    totals = counted.totals.round(4).reset_index()
    totals.insert(1, "name", totals["id"].map(counted.groups.names))
    return totals


def _applies(view: JourneysView) -> bool:
    return view.is_of_journeys


DOWNLOADS: dict[str, Download[Any]] = {
    "journeys": Download("Journeys", MAP_FORMATS, _journeys, _applies),
    "journey-totals": Download("Journeys out, in and within", TABLE_FORMATS, _totals, _applies),
}
