"""What one viewer is looking at. The browser holds it, so viewers never affect each other."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from urmove.clock import MINUTE_US, day_bounds_us, local_time
from urmove.dashboard.audience import QUARTER_MINUTES, Audience
from urmove.forecast.models import DEFAULT_MODEL, MODELS
from urmove.mobility.window import Window
from urmove.store.places import LEVELS
from urmove.workspace import Workspace

STEP_MINUTES = 5
WHOLE_DAY_MINUTES = 25 * 60  # the longest day; a window is cut to the day that it is in

PAGES = {"explore": "Explore", "routes": "Routes", "forecast": "Forecast", "cells": "Cells"}
OVERLAYS = {
    "density": "Density",
    "duration": "Duration",
    "language": "Language",
    "age": "Age",
    "gender": "Gender",
}
ROUTE_VIEWS = {"top": "Top routes", "streets": "Street load", "graph": "Graph", "between": "A to B"}
SUBJECTS = {
    "person": "One person",
    "crowd": "Crowd",
    "backtest": "Backtest",
    "durations": "Durations",
}
MEASURES = {
    "brier": "Brier",
    "top_1": "Top 1",
    "top_3": "Top 3",
    "movers": "Movers",
    "crowd": "Crowd",
}
WIDTHS = {15: "15 min", 60: "1 h", 180: "3 h", WHOLE_DAY_MINUTES: "Day"}

_CHOICES: dict[str, Mapping[str, object]] = {
    "page": PAGES,
    "by": LEVELS,
    "overlay": OVERLAYS,
    "show": ROUTE_VIEWS,
    "subject": SUBJECTS,
    "model": MODELS,
    "measure": MEASURES,
}
_RANGES = {
    "minute": (0, WHOLE_DAY_MINUTES),
    "minutes": (STEP_MINUTES, WHOLE_DAY_MINUTES),
    "k": (1, 10),
    "rank": (1, 10),
    "step": (1, 15),
}


@dataclass(frozen=True)
class View:
    day: date
    minute: int  # the window's start, in minutes since midnight
    minutes: int = 15  # the window's width
    page: str = "explore"
    by: str = "ap"
    place: str | None = None
    overlay: str = "density"
    show: str = "top"
    k: int = 5
    rank: int = 1
    origin: str | None = None
    destination: str | None = None
    subject: str = "person"
    model: str = DEFAULT_MODEL
    measure: str = "brier"
    step: int = 1  # the minutes that the transition matrix spans

    def updated(self, raw: Mapping[str, Any], city: Workspace) -> "View":
        """With what the browser sent. Anyone can edit an address, so nonsense is passed over."""
        given: dict[str, Any] = {
            name: raw[name] for name, choices in _CHOICES.items() if str(raw.get(name)) in choices
        }
        for name, (least, most) in _RANGES.items():
            with suppress(KeyError, ValueError, TypeError):
                given[name] = min(max(int(raw[name]), least), most)
        with suppress(KeyError, ValueError, TypeError):
            first, last = days_of(city)
            given["day"] = min(max(date.fromisoformat(raw["day"]), first), last)
        for name in ("place", "origin", "destination"):
            given[name] = _place(raw.get(name), given.get("by", self.by), city)
        view = replace(self, **given)
        if isinstance(city, Audience) and MODELS[view.model].is_replay:
            view = replace(view, model=DEFAULT_MODEL)
        step = step_minutes(city)
        view = replace(view, minutes=view.minutes + -view.minutes % step)
        latest = view.day_minutes(city.timezone) - view.width_minutes
        minute = max(min(view.minute, latest), 0)
        return replace(view, minute=minute - minute % step)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"day": self.day.isoformat()}

    @property
    def width_minutes(self) -> int:
        return 15 if self.page == "forecast" else self.minutes

    def day_minutes(self, zone: ZoneInfo) -> int:
        from_us, to_us = day_bounds_us(self.day, zone)
        return (to_us - from_us) // MINUTE_US

    def moment(self, minute: int, zone: ZoneInfo) -> datetime:
        from_us, to_us = day_bounds_us(self.day, zone)
        return local_time(min(from_us + minute * MINUTE_US, to_us), zone)

    def span(self, zone: ZoneInfo) -> tuple[datetime, datetime]:
        return self.moment(self.minute, zone), self.moment(self.minute + self.width_minutes, zone)

    def window(self, city: Workspace) -> Window:
        return city.window(*self.span(city.timezone), by=self.by)

    def whole_day(self) -> "View":
        return replace(self, page="explore", minute=0, minutes=WHOLE_DAY_MINUTES)

    def widened(self, minutes: int) -> "View":
        """Around the same middle."""
        minute = max(self.minute - (minutes - self.minutes) // 2, 0)
        return replace(self, minute=minute - minute % 15, minutes=minutes)


def step_minutes(city: Workspace) -> int:
    return QUARTER_MINUTES if isinstance(city, Audience) else STEP_MINUTES


def days_of(city: Workspace) -> tuple[date, date]:
    first, _ = city.period
    return first.date(), local_time(city.manifest.totals.last_us - 1, city.timezone).date()


def _place(given: object, by: str, city: Workspace) -> str | None:
    """An access point that was chosen becomes its zone when the view turns to zones."""
    if not isinstance(given, str):
        return None
    if given in city.places(by).labels:
        return given
    aps = city.places()
    zone = aps.frame["zone"].iloc[aps.code(given)] if given in aps.labels else None
    return zone if isinstance(zone, str) else None
