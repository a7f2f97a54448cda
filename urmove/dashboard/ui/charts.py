"""Plotly charts. Their text and grid take their colours from the style sheet, in either theme."""

from html import escape
from itertools import groupby
from typing import Any

import pandas as pd
from dash import dcc
from dash.development.base_component import Component

from urmove.common.arrays import Floats
from urmove.dashboard.ui.choices import STEP_MINUTES
from urmove.dashboard.ui.timeline import clock_labels, hour_ticks
from urmove.dashboard.ui.view import View
from urmove.output.colours import FLOW

# No toolbar: one of its buttons sends the chart to a cloud service.
_CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "showTips": False}
MINUTES_AHEAD = {"title": {"text": "Minutes ahead", "standoff": 4}, "tickvals": [0, 1, 5, 10, 15]}
_AXIS = {"fixedrange": True, "zeroline": False, "ticklabelstandoff": 3}


def day_curve(people: pd.Series, view: View, step_minutes: int, noun: str) -> Component:
    """People in each step of a day, with the window shaded."""
    minutes = [index * step_minutes for index in range(len(people))]
    trace = {
        "type": "bar",
        "x": minutes,
        "y": [None if pd.isna(value) else round(value, 1) for value in people],
        "text": clock_labels(people.index),
        "textposition": "none",
        "offset": 0,
        "width": step_minutes,
        "marker": {"color": FLOW},
        "hovertemplate": f"%{{text}}: %{{y:,}} {noun}<extra></extra>",
    }
    ticks = hour_ticks(people.index, step_minutes, every_hours=6)
    window = {
        "type": "rect",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"width": 0},
        "x0": view.minute,
        "x1": min(view.minute + max(view.minutes, STEP_MINUTES * 2), len(people) * step_minutes),
        "fillcolor": "rgba(253, 141, 60, 0.5)",
    }
    x_axis = {
        "tickvals": [minute for minute, _ in ticks],
        "ticktext": [label for _, label in ticks],
        "range": [0, len(people) * step_minutes],
    }
    return chart("day-curve", [trace], 120, x_axis, {"nticks": 4}, shapes=[window], hovermode="x")


def stacked_chances(bands: list[tuple[str, str, Floats]]) -> Component:
    """Name, colour and chance from minute 0, for states that together make up 1."""
    traces = [
        {
            "type": "scatter",
            "x": list(range(len(chances))),
            "y": [None if pd.isna(chance) else chance for chance in chances.round(5).tolist()],
            "name": escape(name, quote=False),  # Plotly reads tags in its text, but not &quot;
            "stackgroup": "all",
            "mode": "lines",
            "line": {"width": 0, "color": colour},
            "fillcolor": colour,
            "hovertemplate": "%{y:.1%}",
        }
        for name, colour, chances in bands
    ]
    y_axis = {"tickformat": ".0%", "range": [0, 1], "dtick": 0.25}
    return chart("chances", traces, 170, MINUTES_AHEAD, y_axis)


def line(name: str, colour: str, x: Any, y: Any, form: str, **more: Any) -> dict[str, Any]:
    """`form` is the d3 format of its values."""
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": list(x),
        "y": [None if pd.isna(value) else value for value in y],
        "line": {"color": colour, "width": 2},
        "marker": {"color": colour},
        "hovertemplate": f"%{{y:{form}}}",
        **more,
    }


def band(name: str, colour: str, x: Any, low: Any, high: Any, form: str) -> list[dict[str, Any]]:
    """`colour` is like #rrggbb."""
    edge = {"line": {"width": 0, "color": colour}}
    outline: list[tuple[Any, Any]] = []
    # A shape for each unbroken stretch, as Plotly would fill across the gaps.
    for is_gap, group in groupby(zip(x, low, high, strict=True), lambda point: pd.isna(point[1])):
        points = [] if is_gap else list(group)
        outline += [p[:2] for p in points] + [p[::2] for p in reversed(points)] + [(None, None)]
    fill = {"fill": "toself", "hoverinfo": "skip", "hovertemplate": None}
    fill["fillcolor"] = f"rgba({', '.join(map(str, bytes.fromhex(colour[1:])))}, 0.22)"
    return [
        line(name, colour, [p[0] for p in outline], [p[1] for p in outline], form, **edge, **fill),
        line(f"{name}, high", colour, x, high, form, **edge),
        line(f"{name}, low", colour, x, low, form, **edge),
    ]


def chart(
    name: str,
    traces: list[dict[str, Any]],
    height_px: int,
    x_axis: dict[str, Any],
    y_axis: dict[str, Any],
    **more: Any,
) -> Component:
    layout = {
        # Plotly draws a chart again for each margin that it must measure, so they are fixed.
        "margin": {"l": 40, "r": 8, "t": 8, "b": 38 if "title" in x_axis else 22},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "Inter, sans-serif", "size": 11},
        "hoverlabel": {"bgcolor": "#1d232d", "font": {"color": "#fff"}, "namelength": 24},
        "showlegend": False,
        "hovermode": "x unified",
        "xaxis": _AXIS | {"showgrid": False} | x_axis,
        "yaxis": _AXIS | {"rangemode": "tozero"} | y_axis,
        **more,
    }
    figure: Any = {"data": traces, "layout": layout}
    return dcc.Graph(
        id=name, figure=figure, config=_CONFIG, responsive=True, style={"height": height_px}
    )
