"""The calendar, on which a day leads to Explore."""

import math
from datetime import date, timedelta

import pandas as pd
from dash.development.base_component import Component

from urmove.dashboard.pages.trends.line import remarks, rows_of
from urmove.dashboard.pages.trends.view import TrendsView
from urmove.dashboard.ui.grids import Cell, grid
from urmove.dashboard.ui.widgets import section
from urmove.mobility.filters import WEEKDAYS
from urmove.output import phrases, sentences
from urmove.workspace import Workspace

_MOST_DAYS_IN_WEEKS = 62
_MONTH_COLUMNS = 37  # A month of 31 days may begin on a Sunday.


def calendar_section(city: Workspace, view: TrendsView, days: pd.DataFrame) -> Component:
    """A short span has a row for each week, and a long one for each month. Weekdays line up."""
    in_weeks = view.day_count <= _MOST_DAYS_IN_WEEKS
    first, last = city.days
    rows: dict[date, int] = {}
    cells = []
    shaded = zip(rows_of(days), _shades(days["count"]), sentences.is_estimated(days), strict=True)
    for step, shade, is_partly_estimated in shaded:
        day = step.time
        start = day - timedelta(day.weekday()) if in_weeks else day.replace(day=1)
        figure = "no figure" if shade is None else sentences.amount(step.count)
        marks = ["holiday"] * isinstance(step.holiday, str) + ["estimated"] * is_partly_estimated
        cells.append(
            Cell(
                rows.setdefault(start, len(rows)),
                start.weekday() + (day - start).days,
                shade,
                " · ".join([f"{phrases.day(day)}: {figure}", *remarks(step)]),
                " ".join(marks),
                str(day.day) if in_weeks else "",
                {"open_day": day} if first <= day <= last else None,
            )
        )
    columns = len(WEEKDAYS) if in_weeks else _MONTH_COLUMNS
    drawn = grid(
        "trend-calendar",
        "Calendar",
        [f"{start.day} {start:%b}" if in_weeks else f"{start:%b %Y}" for start in rows],
        [(column, WEEKDAYS[column % 7][: 3 if in_weeks else 1]) for column in range(columns)],
        cells,
        columns=columns,
        style="roomy" if in_weeks else "",
        prompt="Stronger is busier. Choose a day to open it on Explore.",
    )
    return section("Day by day", drawn)


def _shades(counts: pd.Series) -> list[float | None]:
    """A few extreme days would leave all the others alike."""
    low, high = counts.quantile([0.02, 0.98])
    low = min(low, 0.7 * high)  # Days that hardly differ should look alike.
    shades = ((counts - low) / max(high - low, 1e-9)).clip(0, 1).round(2)
    return [None if math.isnan(shade) else shade for shade in shades.tolist()]
