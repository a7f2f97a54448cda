"""The chosen place or area through the coming hours: a sentence, a chart and strips."""

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from urmove.common.arrays import Floats
from urmove.dashboard.pages.forecast.outlook.limits import CHANCE_COLOURS
from urmove.dashboard.ui import charts
from urmove.dashboard.ui.widgets import key, keys
from urmove.output.colours import FLOW, HEAT

EMPTY_STEP = "#8b93a122"


def course_chart(course: pd.DataFrame, capacity: float | None) -> list[Component]:
    times = course.index.strftime("%Y-%m-%d %H:%M")
    traces = charts.band("80%", FLOW, times, course["low"], course["high"], ",.0f")
    traces.append(_line("Forecast", FLOW, times, course["expected"]))
    entries = [key("line", FLOW, "Forecast"), key("line", FLOW + "44", "80% interval", 10)]
    if course["actual"].notna().any():
        traces.append(_line("Actual", HEAT[3], times, course["actual"]))
        entries.append(key("line", HEAT[3], "Actual"))
    if capacity:
        colour = CHANCE_COLOURS["likely"]
        dashed = {"color": colour, "width": 1.5, "dash": "dash"}
        traces.append(
            charts.line("Limit", colour, times, [capacity] * len(times), ",", line=dashed)
        )
        entries.append(key("dashed", colour, "Limit"))
    is_one_day = len(times) <= 25
    x_axis = {
        "type": "date",
        "range": [times[0], times[-1]],
        "tickformat": "%H:%M" if is_one_day else "%a %e",
        "dtick": (6 if is_one_day else 24) * 3_600_000,
        "hoverformat": "%a %e %b, %H:%M",
    }
    chart = charts.chart("outlook-course", traces, 190, x_axis, {"nticks": 5, "tickformat": "~s"})
    return [chart, keys(*entries)]


def strips(course: pd.DataFrame, over: pd.DataFrame) -> list[tuple[str, list[str]]]:
    most = float(np.nanmax(course[["expected", "actual"]].to_numpy(), initial=1))
    rows = [("Forecast", _shades(course["expected"].to_numpy() / most, FLOW))]
    if course["actual"].notna().any():
        rows.append(("Actual", _shades(course["actual"].to_numpy() / most, HEAT[3])))
    if len(over):
        worst = over.groupby("time")["chance"].min().reindex(course.index)
        rows.append(("Over a limit", [CHANCE_COLOURS.get(each, EMPTY_STEP) for each in worst]))
    return rows


def _line(name: str, colour: str, times: pd.Index, counts: pd.Series) -> dict[str, object]:
    """An hour between two gaps has no line, so it needs a marker."""
    is_alone = counts.notna() & counts.shift().isna() & counts.shift(-1).isna()
    marker = {"color": colour, "size": (5 * is_alone).tolist(), "line": {"width": 0}}
    return charts.line(name, colour, times, counts, ",.0f", mode="lines+markers", marker=marker)


def _shades(shares: Floats, colour: str) -> list[str]:
    return [
        EMPTY_STEP if np.isnan(share) else f"{colour}{int(30 + 225 * share):02x}"
        for share in shares
    ]
