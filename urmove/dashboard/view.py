"""What one viewer is looking at. The browser holds it, so viewers never affect each other."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from urmove.common.clock import MINUTE_US, day_bounds_us, local_time
from urmove.dashboard import outlines
from urmove.dashboard.audience import QUARTER_MINUTES, Audience
from urmove.dashboard.choices import (
    CHOICES,
    PROFILES,
    RANGES,
    STEP_MINUTES,
    WHOLE_DAY_MINUTES,
)
from urmove.dashboard.remembering import remembered
from urmove.errors import UrmoveError
from urmove.forecast.models import DEFAULT_MODEL, MODELS
from urmove.mobility.filters import Filter
from urmove.mobility.window import Window
from urmove.output import phrases
from urmove.workspace import Workspace

_CLOCK_MINUTES = 24 * 60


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

    # The window repeats on each of `days` days, for the people and weekdays that are chosen.
    days: int = 1
    weekdays: str | None = None
    language: str | None = None
    age: str | None = None
    gender: str | None = None
    ask: str | None = None  # one of QUESTIONS
    base_day: date | None = None  # the period to compare with
    base_days: int = 1
    area: str | None = None  # as outlines.py writes it
    live: int | None = None  # 1 to follow the newest rows
    visitor: str = "tourist"
    weather: str = "sun"
    lesson: str = "try"
    taught: str | None = None  # the viewer's answers to recommendations

    def updated(self, raw: Mapping[str, Any], city: Workspace) -> "View":
        """With what the browser sent. Anyone can edit an address, so nonsense is passed over."""
        given: dict[str, Any] = {
            name: raw[name] for name, choices in CHOICES.items() if str(raw.get(name)) in choices
        }
        for name, (least, most) in RANGES.items():
            with suppress(KeyError, ValueError, TypeError):
                given[name] = min(max(int(raw[name]), least), most)
        for name in ("day", "base_day"):
            with suppress(KeyError, ValueError, TypeError):
                given[name] = date.fromisoformat(raw[name])
        if given.get("page") == "recommend":  # services are near an access point
            given["by"] = "ap"
        for name in ("place", "origin", "destination"):
            given[name] = _place(raw.get(name), given.get("by", self.by), city)
        for name in ("weekdays", *filters_of(city)):
            with suppress(KeyError, UrmoveError):
                if isinstance(raw[name], str) and Filter(**{name: raw[name]}):
                    given[name] = raw[name]
        with suppress(KeyError, ValueError):
            if isinstance(raw["area"], str) and outlines.from_text(raw["area"]):
                given["area"] = raw["area"]
        if isinstance(raw.get("taught"), str):
            given["taught"] = raw["taught"][:1000]
        return replace(self, **given).fitted(city)

    def fitted(self, city: Workspace) -> "View":
        """Within what the page, the data and the viewer's link allow."""
        view = self
        if isinstance(city, Audience):
            model = DEFAULT_MODEL if MODELS[view.model].is_replay else view.model
            view = replace(
                view, model=model, area=None, ask=None if view.ask == "area" else view.ask
            )
        if view.page not in ("explore", "routes"):
            view = view.unfiltered()
        if view.live:
            forecasts = view.subject in ("person", "crowd") and not isinstance(city, Audience)
            can_follow = view.page in ("explore", "routes") or (
                view.page == "forecast" and forecasts
            )
            model = DEFAULT_MODEL if MODELS[view.model].is_replay else view.model
            view = replace(view, days=1, ask=None, model=model, live=1 if can_follow else None)
        if view.page != "recommend":
            view = replace(view, taught=None)
        if view.page == "routes" and view.ask != "compare":
            view = replace(view, ask=None)
        day, days = _within(view.day, view.days, city)
        view = replace(
            view,
            day=day,
            days=days,
            weekdays=view.weekdays if days > 1 or view.ask == "compare" else None,
        )
        if view.ask == "compare":
            if not view.base_day and days > 1 and (day, day + timedelta(days - 1)) == city.days:
                view = replace(view, day=day + timedelta(days // 2), days=days - days // 2)
            base = (view.base_day, view.base_days) if view.base_day else _earlier(view, city)
            base_day, base_days = _within(*base, city)
            overlay = "duration" if view.overlay == "duration" else "density"
            view = replace(view, base_day=base_day, base_days=base_days, overlay=overlay)
        step = step_minutes(city)
        view = replace(view, minutes=view.minutes + -view.minutes % step)
        latest = view.day_minutes(city.timezone) - view.width_minutes
        minute = max(min(view.minute, latest), 0)
        return replace(view, minute=minute - minute % step)

    def to_json(self) -> dict[str, Any]:
        days = {"day": self.day, "base_day": self.base_day}
        return asdict(self) | {name: day and day.isoformat() for name, day in days.items()}

    @property
    def width_minutes(self) -> int:
        return 15 if self.page in ("forecast", "recommend") else self.minutes

    @property
    def repeats(self) -> bool:
        """Then its minutes are those on the clock, since they must mean the same on every day."""
        return self.days > 1 or self.ask == "compare"

    @property
    def base(self) -> tuple[date, int]:
        return self.base_day or self.day, self.base_days

    @property
    def where(self) -> Filter:
        start, end = self.minute, min(self.minute + self.minutes, _CLOCK_MINUTES)
        is_part = self.repeats and (start, end) != (0, _CLOCK_MINUTES)
        return Filter(
            language=self.language,
            age=self.age,
            gender=self.gender,
            weekdays=self.weekdays,
            hours=f"{phrases.clock(start)}-{phrases.clock(end)}" if is_part else None,
        )

    def day_minutes(self, zone: ZoneInfo) -> int:
        from_us, to_us = day_bounds_us(self.day, zone)
        return _CLOCK_MINUTES if self.repeats else (to_us - from_us) // MINUTE_US

    def moment(self, minute: int, zone: ZoneInfo) -> datetime:
        from_us, to_us = day_bounds_us(self.day, zone)
        return local_time(min(from_us + minute * MINUTE_US, to_us), zone)

    def span(self, zone: ZoneInfo) -> tuple[datetime, datetime]:
        """If it repeats, the whole days, of which `where` keeps a part."""
        if self.repeats:
            return midnights(self.day, self.days, zone)
        return self.moment(self.minute, zone), self.moment(self.minute + self.width_minutes, zone)

    def window(self, city: Workspace) -> Window:
        return _window(city, self.question())

    def question(self) -> "View":
        """Only what decides its visits, so that views of the same ones can share their work."""
        kept = {name: getattr(self, name) for name in ("by", "days", "weekdays", *PROFILES)}
        compared = {"ask": self.ask, "base_day": self.base_day, "base_days": self.base_days}
        kept |= compared if self.ask == "compare" else {}
        return View(self.day, self.minute, self.width_minutes, **kept)

    def unfiltered(self) -> "View":
        return replace(self, days=1, ask=None, weekdays=None, language=None, age=None, gender=None)

    def whole_day(self) -> "View":
        return replace(self, page="explore", minute=0, minutes=WHOLE_DAY_MINUTES)

    def four_weeks(self, city: Workspace) -> "View":
        """The whole days around it, or the whole log if that is shorter."""
        if self.days >= 28:
            return self.whole_day()
        first, last = city.days
        start = max(min(self.day - timedelta(days=14), last - timedelta(days=27)), first)
        return replace(self.whole_day(), day=start, days=28).fitted(city)

    def widened(self, minutes: int) -> "View":
        """Around the same middle."""
        minute = max(self.minute - (minutes - self.minutes) // 2, 0)
        return replace(self, minute=minute - minute % 15, minutes=minutes)


def step_minutes(city: Workspace) -> int:
    return QUARTER_MINUTES if isinstance(city, Audience) else STEP_MINUTES


def midnights(first: date, days: int, zone: ZoneInfo) -> tuple[datetime, datetime]:
    start, end = (datetime.combine(first + timedelta(days=n), time(), zone) for n in (0, days))
    return start, end


def filters_of(city: Workspace) -> list[str]:
    """The profiles that this viewer may filter by."""
    stated = [] if isinstance(city, Audience) else city.manifest.totals.profiles
    return [name for name in PROFILES if name in stated]


@remembered(3)
def _window(city: Workspace, view: View) -> Window:
    return city.window(*view.span(city.timezone), by=view.by, where=view.where)


def _within(day: date, days: int, city: Workspace) -> tuple[date, int]:
    first, last = city.days
    day = min(max(day, first), last)
    return day, min(days, (last - day).days + 1)


def _earlier(view: View, city: Workspace) -> tuple[date, int]:
    """The same weekdays some weeks before if the log has them, else the days before, or after."""
    first, last = city.days
    weeks = -(-view.days // 7)
    for shift in (-7 * weeks, -view.days, 7 * weeks):
        if first <= (start := view.day + timedelta(days=shift)) <= last - timedelta(view.days - 1):
            return start, view.days
    before = (view.day - first).days
    return (first, before) if before else (view.day + timedelta(days=view.days), view.days)


def _place(given: object, by: str, city: Workspace) -> str | None:
    """An access point that was chosen becomes its zone when the view turns to zones."""
    if not isinstance(given, str):
        return None
    if given in city.places(by).labels:
        return given
    aps = city.places()
    zone = aps.frame["zone"].iloc[aps.code(given)] if given in aps.labels else None
    return zone if isinstance(zone, str) else None
