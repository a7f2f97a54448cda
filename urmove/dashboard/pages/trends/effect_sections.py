"""What a study rests on: its days, its earlier runs and its neighbours."""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.ui import charts
from urmove.dashboard.ui.widgets import attributes, hint, key, keys, section, table
from urmove.output.colours import DIVERGING, FLOW, GREY
from urmove.output.sentences import earlier_findings, expected_label, verdict, with_interval
from urmove.trends.effect import Effect

VERDICT_COLOURS = {"Gained": DIVERGING[-2], "Lost": "#8f6bff", "No clear change": "#5f6b7c"}
_COURSE_HEIGHT_PX, _RUNS_HEIGHT_PX = 170, 110
_DATE_AXIS = {"type": "date", "nticks": 6, "tickangle": 0, "hoverformat": "%a %-d %b %Y"}


def course(effect: Effect, counted: str) -> Component:
    days, on = effect.series, str(effect.on)
    dates = _dates(days["time"])
    otherwise = expected_label(effect)
    traces = [
        _daily(otherwise, GREY, dates, days["expected"], 1.5),
        _daily("What happened", FLOW, dates, days["actual"], 2.25),
    ]
    upright = {"yref": "paper", "y0": 0, "y1": 1, "x0": on, "layer": "below"}
    shade = {"fillcolor": "rgba(139, 147, 161, 0.12)", "line": {"width": 0}}
    label = {"text": f"{effect.on.day} {effect.on:%b}", "showarrow": False, "font": {"color": GREY}}
    chart = charts.chart(
        "effect-course",
        traces,
        _COURSE_HEIGHT_PX,
        _DATE_AXIS | {"tickformat": "%-d %b", "range": [dates[0], dates[-1]]},
        {"nticks": 5, "tickformat": "~s" if days["actual"].max() >= 10 else ""},
        shapes=[
            upright | shade | {"type": "rect", "x1": dates[-1]},
            upright | {"type": "line", "x1": on, "line": {"color": GREY, "width": 1}},
        ],
        annotations=[label | {"x": on, "yref": "paper", "y": 1, "yanchor": "bottom"}],
        margin={"l": 40, "r": 8, "t": 18, "b": 22},
    )
    entries = [key("line", FLOW, "What happened"), key("line", GREY, otherwise, 1.5)]
    if days["actual"].isna().any():
        entries.append(html.Span("Gaps are holidays, or days with no figure."))
    title = f"{counted.capitalize()} a day"
    return section(title, _described(chart, f"{title}, before and after {on}."), keys(*entries))


def earlier_runs(effect: Effect) -> Component:
    runs = effect.earlier
    reach = {"array": [effect.high - effect.percent], "arrayminus": [effect.percent - effect.low]}
    interval = reach | {"symmetric": False, "color": FLOW, "thickness": 2, "width": 4}
    tip = {"mode": "markers", "hovertemplate": "From %{x}: %{y:+.0f}%<extra></extra>"}
    traces = [
        charts.line("", GREY, _dates(runs["time"]), runs["percent"], "", **tip)
        | {"marker": {"color": GREY, "size": 5 if len(runs) < 100 else 3}},
        charts.line("", FLOW, [str(effect.on)], [effect.percent], "", **tip)
        | {"marker": {"color": FLOW, "size": 9}, "error_y": interval},
    ]
    zero = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 0, "layer": "below"}
    chart = charts.chart(
        "effect-earlier",
        traces,
        _RUNS_HEIGHT_PX,
        _DATE_AXIS,
        {"nticks": 5, "ticksuffix": "%"},
        hovermode="closest",
        shapes=[zero | {"line": {"color": GREY, "width": 1}}],
    )
    found, source = earlier_findings(effect)
    return section(
        "The same study, before the change",
        _described(chart, found),
        keys(key("dot", GREY, "An earlier run"), key("dot", FLOW, "This result, and its interval")),
        hint(f"{found} {source}"),
    )


def neighbours(effect: Effect, noun: str) -> Component:
    title = "The neighbours"
    if effect.neighbours.empty:
        return section(title, hint(f"No other {noun} nearby could be studied."))
    rows = []
    near: Any
    for near in effect.neighbours.itertuples():
        said = key("dot", VERDICT_COLOURS[verdict(near)], verdict(near))
        rows.append([near.name, f"{near.distance_m:,.0f} m", with_interval(near), html.Td(said)])
    header = [noun.capitalize(), "Away", "Effect (90% interval)", "Verdict"]
    return section(title, table(header, rows, "neighbours"))


def _daily(
    name: str, colour: str, dates: list[str], counts: pd.Series, width_px: float
) -> dict[str, Any]:
    known = counts.notna()
    # A day between two gaps has no line to show it.
    is_alone = ~(known.shift(1, fill_value=False) | known.shift(-1, fill_value=False))
    marker = {"color": colour, "size": (4 * is_alone).tolist(), "opacity": 1, "line": {"width": 0}}
    style = {"mode": "lines+markers", "line": {"color": colour, "width": width_px}}
    return charts.line(name, colour, dates, counts, ",.0f", marker=marker, **style)


def _dates(times: pd.Series) -> list[str]:
    return [str(day) for day in times.dt.date]


def _described(chart: Component, description: str) -> Component:
    return html.Div(chart, role="img", **attributes(aria_label=description))
