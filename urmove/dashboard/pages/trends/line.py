"""The line, with the year before, the holidays and what is estimated."""

import math
from collections.abc import Iterator
from html import escape
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.trends.figures import Figures
from urmove.dashboard.pages.trends.view import STEPS, TrendsView
from urmove.dashboard.ui import charts
from urmove.dashboard.ui.inputs import choice
from urmove.dashboard.ui.widgets import attributes, hint, key, keys
from urmove.output import phrases, sentences
from urmove.output.colours import FLOW, GREY
from urmove.output.sentences import NOTABLE_ESTIMATED_SHARE, is_estimated

_ESTIMATED_COLOUR = "#e8790c"
_HEIGHT_PX = 200
_MOST_POINTS_MARKED = 16
_DAY_MS = 86_400_000


def line_section(view: TrendsView, figures: Figures, counted: str, noun: str) -> Component:
    every = view.every or "day"
    table, days = figures.lines[every], figures.days
    holidays = days["time"][days["holiday"].notna()]
    drawn = [(_total(table, every), key("line", FLOW, "This period"))]
    if table["year_before"].notna().any():
        drawn.insert(0, (_year_before(table), key("line", GREY, "A year before", 1.5)))
    if is_estimated(table).any():
        drawn.append((_estimated(table), key("line", _ESTIMATED_COLOUR, "Partly estimated")))
    if len(holidays):
        drawn.append((_holidays(holidays), key("diamond", GREY, "Holiday")))
    x_axis: dict[str, Any] = {"type": "date", "nticks": 6, "tickangle": 0}
    if view.day_count < 7:  # Plotly would mark the hours.
        x_axis |= {"dtick": _DAY_MS, "tickformat": "%-d %b"}
    elif view.day_count < 100:
        x_axis["tickformat"] = "%-d %b"
    traces, entries = zip(*drawn, strict=True)
    y_axis = {"nticks": 5, "tickformat": "~s" if table["count"].max() >= 10 else ""}
    chart = charts.chart("trend-line", list(traces), _HEIGHT_PX, x_axis, y_axis, hovermode="x")
    title = f"{counted.capitalize()} a day"
    about = attributes(aria_label=f"{title}, by {every}. The calendar has each day's figure.")
    parts = [
        html.Div([html.H3(title), choice(view, "every", "Step", STEPS)], className="titled"),
        html.Div(chart, role="img", **about),
        keys(*entries),
    ]
    if estimated := sentences.estimated_days(days, noun):
        parts.append(hint(estimated))
    return html.Section(parts)


def rows_of(table: pd.DataFrame) -> Iterator[Any]:
    """Each `time` is a plain date, as pandas' own times are slow to make and to write."""
    yield from table.assign(time=table["time"].dt.date).itertuples()


def remarks(step: Any) -> list[str]:
    """What a reader should know of one row of a trend's line."""
    said = [step.holiday] if isinstance(step.holiday, str) else []
    if step.estimated >= NOTABLE_ESTIMATED_SHARE:
        said.append(f"{phrases.percent(step.estimated)} estimated")
    return said


def _dates(times: pd.Series) -> list[str]:
    return [str(day) for day in times.dt.date]


def _total(table: pd.DataFrame, every: str) -> dict[str, Any]:
    tips = []
    for step in rows_of(table):
        lines = [sentences.step_name(step.time, every), sentences.amount(step.count)]
        lines[1] += "" if every == "day" else f" a day, over {step.days} of its days"
        if not math.isnan(step.year_before):
            lines.append(f"A year before: {sentences.amount(step.year_before)}")
        tips.append("<br>".join(escape(text, quote=False) for text in [*lines, *remarks(step)]))
    known = table["count"].notna()
    # A point with no neighbour has no line to show it.
    is_alone = ~(known.shift(1, fill_value=False) | known.shift(-1, fill_value=False))
    sizes_px = 6 * (is_alone | (len(table) <= _MOST_POINTS_MARKED))
    return charts.line(
        "",
        FLOW,
        _dates(table["time"]),
        table["count"],
        "",
        mode="lines+markers",
        line={"color": FLOW, "width": 2.25 if len(table) < 200 else 1.25},
        marker={"color": FLOW, "size": sizes_px.tolist(), "opacity": 1, "line": {"width": 0}},
        text=tips,
        hovertemplate="%{text}<extra></extra>",
    )


def _unread(x: list[str], y: Any, **style: Any) -> dict[str, Any]:
    """The total's tip speaks for every trace."""
    return charts.line("", GREY, x, y, "", hoverinfo="skip", hovertemplate=None, **style)


def _year_before(table: pd.DataFrame) -> dict[str, Any]:
    style = {"color": GREY, "width": 1.25 if len(table) < 200 else 0.75}
    mode = "lines+markers" if len(table) <= _MOST_POINTS_MARKED else "lines"
    marker = {"color": GREY, "size": 4}
    return _unread(
        _dates(table["time"]), table["year_before"], line=style, mode=mode, marker=marker
    )


def _estimated(table: pd.DataFrame) -> dict[str, Any]:
    is_dense = len(table) >= 200
    return _unread(
        _dates(table["time"]),
        table["count"].where(is_estimated(table)),
        mode="lines+markers",
        line={"color": _ESTIMATED_COLOUR, "width": 1.25 if is_dense else 2.25},
        marker={"color": _ESTIMATED_COLOUR, "size": 3 if is_dense else 6},
    )


def _holidays(times: pd.Series) -> dict[str, Any]:
    marker = {"color": GREY, "symbol": "diamond", "size": 6}
    return _unread(_dates(times), [0] * len(times), mode="markers", marker=marker, cliponaxis=False)
