"""The typical week, hour by hour."""

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from urmove.dashboard.pages.trends.view import TrendsView
from urmove.dashboard.ui import estimated_people
from urmove.dashboard.ui.grids import Cell, grid
from urmove.dashboard.ui.inputs import choice
from urmove.dashboard.ui.widgets import hint, section
from urmove.output import sentences
from urmove.workspace import Workspace

_TITLE = "The typical week"
_LIMIT = "People are estimated only for one access point in one hour, so days stay as logged."


def week_section(city: Workspace, view: TrendsView, week: pd.DataFrame | None) -> Component:
    if week is None:
        return section(_TITLE, hint("These counts are of whole days, so they have no hours."))
    counts, unit = week.to_numpy(), ""
    if view.unit and (factor := estimated_people.factor_of(city)):
        counts, unit = counts * factor.factor, f" {estimated_people.label(factor)}"
    if not (most := float(np.nanmax(counts, initial=0))):
        return section(_TITLE, hint("No hour outside the holidays has a figure."))
    cells = []
    for (row, hour), count in np.ndenumerate(counts):
        is_known = not np.isnan(count)
        figure = sentences.amount(count) + unit if is_known else "no figure"
        tip = f"{week.index[row]}s at {hour:02}:00: {figure}"
        cells.append(Cell(row, hour, round(count / most, 2) if is_known else None, tip))
    drawn = grid(
        "trend-week",
        _TITLE,
        [weekday[:3] for weekday in week.index],
        [(hour, f"{hour:02}") for hour in range(0, 24, 3)],
        cells,
        columns=counts.shape[1],
        style="hours",
        prompt=f"Busiest on {cells[int(np.nanargmax(counts))].tip}.",
    )
    rests_on = f"Each hour's mean {sentences.when(*week.attrs['days'])}, without holidays."
    return section(_TITLE, drawn, hint(rests_on), *_unit_choice(city, view))


def _unit_choice(city: Workspace, view: TrendsView) -> list[Component]:
    if view.source != "log" or not (factor := estimated_people.factor_of(city)):
        return []
    if not view.is_of_one_access_point:
        return [hint("Choose one access point to see its hours as estimated people.")]
    notes = [estimated_people.basis(city, factor)] if view.unit else []
    return [choice(view, "unit", "Unit", estimated_people.UNITS), *notes, hint(_LIMIT)]
