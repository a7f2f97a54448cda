"""A report's chart of how many there were in each step of its period."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from urmove.common.clock import DAY_US, HOUR_US, MINUTE_US
from urmove.mobility.window import Window
from urmove.output import phrases
from urmove.output.colours import FLOW
from urmove.trends.count_window import CountWindow
from urmove.workspace import Workspace, stored_series

_STEPS = {15 * MINUTE_US: "quarter of an hour", HOUR_US: "hour", DAY_US: "24 hours"}
_MOST_STEPS = 800
_LONGEST_GAP_DAYS = 366
_SHORTENED_GAP_STEPS = 3


def course_of(
    city: Workspace, window: Window | CountWindow, first: datetime, last: datetime
) -> dict[str, Any] | None:
    length_us = (last - first).total_seconds() * 1e6
    series = stored_series(city)
    finest_us = 0 if city.has_log else HOUR_US if series.has_hours else DAY_US
    fitting = (step for step in _STEPS if step >= finest_us and length_us / step <= _MOST_STEPS)
    step_us = next(fitting, DAY_US)
    if step_us == DAY_US and isinstance(window, CountWindow):
        curve, step, clock = window.by_day().dropna(), "day", ""
    else:
        curve, step, clock = window.curve(step_us).dropna(), _STEPS[step_us], " %H:%M"
    if length_us > _LONGEST_GAP_DAYS * DAY_US:
        days = curve.index.tz_localize(None).to_numpy("datetime64[D]").astype(int)
        curve = curve[np.isin(days, series.days) | (curve > 0)]
    if len(curve) < 3:
        return None
    # Years of silence after a stray old row would squeeze all the data into a corner.
    gaps = np.diff((curve.index - curve.index[0]) / pd.Timedelta(microseconds=step_us), prepend=0)
    is_shortened = gaps * step_us > _LONGEST_GAP_DAYS * DAY_US
    offset = np.where(is_shortened, _SHORTENED_GAP_STEPS, gaps).cumsum()
    ticks = np.unique(np.linspace(0, len(curve), 6, endpoint=False).astype(int))
    form = "%d %b %Y" if step_us == DAY_US else "%H:%M" if length_us <= DAY_US else "%a %d %b %H:%M"
    return {
        "step": step,
        "bars": list(zip(offset, curve / max(curve.max(), 1), strict=True)),
        "steps": offset[-1] + 1,
        "ticks": [(offset[at], curve.index[at].strftime(form)) for at in ticks],
        "peak": (curve.max(), phrases.day(curve.idxmax()) + curve.idxmax().strftime(clock)),
        "is_shortened": is_shortened.any(),
        "colour": FLOW,
    }
