"""Live mode's marks on the places that have passed their limit, or soon will."""

from collections.abc import Hashable
from datetime import datetime

import pandas as pd

from urmove.dashboard.pages.forecast.outlook.limits import CHANCE_COLOURS, codes_of_limits
from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.widgets import key, keys, section, table
from urmove.trends.capacity import TYPED
from urmove.workspace import Workspace

_NOW, _SOON = CHANCE_COLOURS["likely"], CHANCE_COLOURS["possible"]
_MOST_ROWS = 6


def mark_crowded(city: Workspace, scene: Scene, by: str) -> None:
    """With no limit it costs a look at the manifest, and with one a forecast each minute."""
    if not _has_limits(city):
        return
    crowded = _crowded(city, city.newest.replace(second=0, microsecond=0))
    if crowded.empty:
        return
    codes, colours, rows = codes_of_limits(city, by), dict[int, str](), []
    for level, ap, name, capacity, minute, count in crowded.to_numpy():
        colour = _SOON if minute else _NOW
        for code in codes.get((level, ap), []):
            colours.setdefault(code, colour)
        when = f"in {minute} min" if minute else "now"
        rows.append([key("dot", colour, name), when, f"{count:,.0f}", f"{capacity:,.12g}"])
    for frame in scene.frames:
        frame.pins = [*frame.pins, *((code, "!", colour) for code, colour in colours.items())]
    labels = {_NOW: "Over its limit", _SOON: "Over it within 15 min"}
    entries = [key("dot", c, label) for c, label in labels.items() if c in colours.values()]
    scene.legend = [*scene.legend, keys(*entries)]
    listed = table(["", "When", "Count", "Limit"], rows[:_MOST_ROWS], "scores")
    over = section(f"Over a limit: {len(rows):,}", listed)
    scene.details = [*scene.details[:1], over, *scene.details[1:]]


def _limits_version(city: Workspace) -> Hashable:
    return tuple(city.manifest.tables.get(name) for name in (TYPED, "access_points", "ap/places"))


@remembered(8, _limits_version)
def _has_limits(city: Workspace) -> bool:
    return not city.capacities().empty


@remembered(8, _limits_version)
def _crowded(city: Workspace, minute: datetime) -> pd.DataFrame:
    return city.crowded(minute)
