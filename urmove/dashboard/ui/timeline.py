"""The day that the timeline shows. The browser needs no time zone: it counts minutes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from urmove.common.arrays import Ints
from urmove.common.clock import MINUTE_US, day_bounds_us, local_index
from urmove.dashboard.ui import offers, words
from urmove.dashboard.ui.choices import MOST_DAYS_OF_VISITS
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View
from urmove.output import phrases
from urmove.workspace import Workspace

_CLOCK = [phrases.clock(minute) for minute in range(1440)]


def day_of(city: Workspace, view: View) -> dict[str, Any]:
    step = offers.step_minutes(city)
    # By access point, so that the curve stays put when the level changes.
    people = day_curve(city, replace(view, by="ap"), step)
    if view.live:  # past now, there is only the timeout of the open rows
        people = people.where(people.index <= city.newest, 0)
    return {
        "limits": city.days,
        "name": words.days(view.day, view.days),
        "what": f"{city.words.people} in {step} min" + mean_day_note(city, view),
        "blank": _blank_day(city),
        "stepMinutes": step,
        "strideMinutes": offers.stride_minutes(city, view.minutes),
        "people": people.fillna(0).round().astype(int).tolist(),
        "clock": [*clock_labels(people.index), "24:00"],
        "ticks": hour_ticks(people.index, step, every_hours=3),
    }


def mean_day_note(city: Workspace, view: View) -> str:
    if view.is_too_long_for_visits(city):
        return f", on the mean of the first {MOST_DAYS_OF_VISITS} days"
    return ", on the mean day" * (view.days > 1)


def _blank_day(city: Workspace) -> str:
    if city.has_log:
        return f"Too few {city.words.people} to draw this day"
    return "No counts to draw this day" if offers.has_hours(city) else "Counts of whole days"


def day_curve(
    city: Workspace, view: View, step_minutes: int, place: str | None = None
) -> pd.Series:
    """People in each step of the view's day, or of its mean day if it repeats."""
    if view.is_too_long_for_visits(city):
        view = replace(view, days=MOST_DAYS_OF_VISITS)
    return _curve(city, view.whole_day().question(), step_minutes * MINUTE_US, place)


def clock_labels(times: pd.DatetimeIndex) -> list[str]:
    return [_CLOCK[minute] for minute in _minutes_on_clock(times).tolist()]


def hour_ticks(
    times: pd.DatetimeIndex, step_minutes: int, every_hours: int
) -> list[tuple[int, str]]:
    """Minutes since midnight, and what the clock then read."""
    minutes = _minutes_on_clock(times)
    steps = np.flatnonzero(minutes % (60 * every_hours) == 0).tolist()
    return [(step * step_minutes, _CLOCK[minutes[step]]) for step in steps]


def _minutes_on_clock(times: pd.DatetimeIndex) -> Ints:
    return np.asarray(times.tz_localize(None).to_numpy("datetime64[m]").astype(int) % 1440)


@remembered(64)
def _curve(city: Workspace, view: View, step_us: int, place: str | None) -> pd.Series:
    window = view.window(city)
    if view.repeats:
        return window.mean_day(step_us, place)
    steps_us = np.arange(*day_bounds_us(view.day, city.timezone), step_us)
    # The read-only link's day may stop short.
    return window.curve(step_us, place).reindex(local_index(steps_us, city.timezone), fill_value=0)
