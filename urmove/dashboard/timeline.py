"""The day that the timeline shows. The browser needs no time zone: it counts minutes."""

from datetime import date
from functools import lru_cache
from typing import Any

import pandas as pd

from urmove.clock import MINUTE_US
from urmove.dashboard.view import View, step_minutes
from urmove.store.places import Places
from urmove.workspace import Workspace


def day_of(city: Workspace, view: View) -> dict[str, Any]:
    return _day(city, city.places(), view.day)


def clock_labels(times: pd.DatetimeIndex) -> list[str]:
    return [f"{hour:02}:{minute:02}" for hour, minute in zip(times.hour, times.minute, strict=True)]


def hour_ticks(
    times: pd.DatetimeIndex, step_minutes: int, every_hours: int
) -> list[tuple[int, str]]:
    """Minutes since midnight, and what the clock then read."""
    on_the_hour = (times.minute == 0) & (times.hour % every_hours == 0)
    minutes = (on_the_hour.nonzero()[0] * step_minutes).tolist()
    return list(zip(minutes, clock_labels(times[on_the_hour]), strict=True))


@lru_cache(maxsize=64)
def _day(city: Workspace, _version: Places, day: date) -> dict[str, Any]:
    step = step_minutes(city)
    people = View(day, 0).whole_day().window(city).curve(step * MINUTE_US)
    return {
        "name": f"{day:%a} {day.day} {day:%b %Y}",
        "stepMinutes": step,
        "people": people.fillna(0).astype(int).tolist(),
        "clock": [*clock_labels(people.index), "24:00"],
        "ticks": hour_ticks(people.index, step, every_hours=3),
    }
