"""The map of a study: the places that changed, their controls by weight, and their neighbours."""

from typing import Any

import numpy as np
from dash.development.base_component import Component

from urmove.dashboard.pages.trends.effect_sections import VERDICT_COLOURS
from urmove.dashboard.pages.trends.selection import SelectionView
from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.frames import Frame, Notice, Row, dots
from urmove.dashboard.ui.widgets import hint, key, keys
from urmove.output import phrases
from urmove.output.colours import FLOW, WITHIN_CHANCE
from urmove.output.selection import Selection
from urmove.output.sentences import verdict, with_interval
from urmove.store.places import Places
from urmove.trends.effect import Effect

_CONTROL_COLOUR = "#00a884"
_ROLE_COLOURS = {
    "Changed": FLOW,
    "Control": _CONTROL_COLOUR,
    **{f"Neighbour: {said.lower()}": colour for said, colour in VERDICT_COLOURS.items()},
    "Not used": WITHIN_CHANCE,
}
# Each is a dot's area, as a share of the heaviest control's.
_CHANGED_AREA, _NEIGHBOUR_AREA, _CHOOSABLE_AREA, _LEAST_AREA = 0.3, 0.12, 0.08, 0.015
_LARGEST_AREA = 1.6
_MOST_ROWS = 6
_MOST_LABELS = 12


def draw(
    view: SelectionView, places: Places, selection: Selection, effect: Effect | None
) -> tuple[Frame, list[Component]]:
    """Every place has a dot, so that it can be chosen. One that is not used tells nothing."""
    frame = Frame([])
    found = effect if effect and not effect.reason else None
    roles = ["Not used"] * len(places)
    areas = np.full(len(places), _LEAST_AREA if found else _CHOOSABLE_AREA)
    tips: list[list[str]] = [[] for _ in roles]
    row: Any
    if found:
        controls = found.controls[found.controls["weight"] > 0]
        heaviest = float(controls["weight"].max())
        frame.title = "Controls, by weight"
        for row in controls.itertuples():
            code, weight = places.code(row.ap), phrases.percent(row.weight)
            roles[code], areas[code] = "Control", max(row.weight / heaviest, _LEAST_AREA)
            tips[code].append(f"Control, with {weight} of the weight")
            frame.rows.append(Row(row.name, weight, row.weight / heaviest, _CONTROL_COLOUR))
        del frame.rows[_MOST_ROWS:]
        for row in found.neighbours.itertuples():
            code, role = places.code(row.ap), f"Neighbour: {verdict(row).lower()}"
            # A neighbour that is also a control is drawn as one, unless it clearly changed.
            if roles[code] != "Control" or row.low > 0 or row.high < 0:
                roles[code], areas[code] = role, max(areas[code], _NEIGHBOUR_AREA)
            tips[code].append(f"{role}, {with_interval(row)}")
    chosen = [] if selection.ids is None else selection.codes.tolist()
    for code in chosen:
        roles[code], areas[code], tips[code] = "Changed", _CHANGED_AREA, ["Changed"]
    frame.dots = dots(
        np.arange(len(places)),
        np.array([list(_ROLE_COLOURS).index(role) for role in roles]),
        areas,
        _LARGEST_AREA,
        [" · ".join(parts) or "Click to add it to the study" for parts in tips],
        list(_ROLE_COLOURS.values()),
    )
    frame.labels = chosen[:_MOST_LABELS]
    if view.outline:
        frame.outline = outlines.rings_of(outlines.from_text(view.outline))
    if not places.bounds:
        frame.notice = Notice(f"No {places.noun} has a position.", urgent=True)
    if not found:
        return frame, []
    entries = [key("dot", colour, role) for role, colour in _ROLE_COLOURS.items() if role in roles]
    return frame, [keys(*entries), hint("Larger controls have more weight.")]
