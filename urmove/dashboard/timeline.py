"""The day that the timeline shows. The browser needs no time zone: it counts minutes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from urmove.clock import MINUTE_US, day_bounds_us, local_index
from urmove.dashboard import words
from urmove.dashboard.remembering import remembered
from urmove.dashboard.view import View, step_minutes
from urmove.workspace import Workspace


def day_of(city: Workspace, view: View) -> dict[str, Any]:
    step = step_minutes(city)
    # Everyone, by access point, so that the curve stays put while the choices change.
    people = day_curve(city, replace(view, by="ap", language=None, age=None, gender=None), step)
    if view.live:  # past now, there is only the timeout of the open rows
        people = people.where(people.index <= city.newest, 0)
    return {
        "name": words.days(view.day, view.days),
        "what": "People connected" + " on the mean day" * (view.days > 1),
        "stepMinutes": step,
        "people": people.fillna(0).round().astype(int).tolist(),
        "clock": [*clock_labels(people.index), "24:00"],
        "ticks": hour_ticks(people.index, step, every_hours=3),
    }


def day_curve(
    city: Workspace, view: View, step_minutes: int, place: str | None = None
) -> pd.Series:
    """People in each step of the view's day, or of its mean day if it repeats."""
    return _curve(city, view.whole_day().question(), step_minutes * MINUTE_US, place)


def clock_labels(times: pd.DatetimeIndex) -> list[str]:
    return [f"{hour:02}:{minute:02}" for hour, minute in zip(times.hour, times.minute, strict=True)]


def hour_ticks(
    times: pd.DatetimeIndex, step_minutes: int, every_hours: int
) -> list[tuple[int, str]]:
    """Minutes since midnight, and what the clock then read."""
    on_the_hour = (times.minute == 0) & (times.hour % every_hours == 0)
    minutes = (on_the_hour.nonzero()[0] * step_minutes).tolist()
    return list(zip(minutes, clock_labels(times[on_the_hour]), strict=True))


@remembered(64)
def _curve(city: Workspace, view: View, step_us: int, place: str | None) -> pd.Series:
    window = view.window(city)
    if view.repeats:
        return window.mean_day(step_us, place)
    steps_us = np.arange(*day_bounds_us(view.day, city.timezone), step_us)
    # The read-only link's day may stop short.
    return window.curve(step_us, place).reindex(local_index(steps_us, city.timezone), fill_value=0)
