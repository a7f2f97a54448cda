"""What one viewer is looking at. The browser holds it, so viewers never affect each other."""

import math
from dataclasses import dataclass, fields, replace
from datetime import date, datetime, time, timedelta
from typing import Annotated, ClassVar, Self
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import AfterValidator

from urmove.common.clock import MINUTE_US, day_bounds_us, instant_us, local_time
from urmove.dashboard.ui import offers, outlines, typed_in
from urmove.dashboard.ui.choices import (
    MOST_DAYS,
    MOST_DAYS_OF_VISITS,
    PROFILES,
    QUESTIONS,
    STEP_MINUTES,
    WHOLE_DAY_MINUTES,
)
from urmove.dashboard.ui.parameters import Change, Parameters, one_of, within
from urmove.dashboard.ui.remembering import remembered
from urmove.errors import UrmoveError
from urmove.mobility.filters import Filter
from urmove.mobility.window import Window
from urmove.output import phrases
from urmove.store.places import LEVELS
from urmove.workspace import Workspace, stored_series

_CLOCK_MINUTES = 24 * 60
_TIME_PARAMETERS = {"day", "minute", "days", "weekdays", "ask"}  # A change of one ends live mode.


def _filter_of(name: str) -> AfterValidator:
    def check(text: str | None) -> str | None:
        try:
            return text if Filter(**{name: text}) else None
        except UrmoveError:
            return None

    return AfterValidator(check)


def _checked_outline(text: str | None) -> str | None:
    return text if text and outlines.from_text(text) else None


@dataclass(frozen=True)
class View(Parameters):
    """A window of the data. The dashboard opens it at the busiest time."""

    day: date = date.min
    minute: Annotated[int, within(0, WHOLE_DAY_MINUTES)] = 0  # its start, since midnight
    minutes: Annotated[int, within(STEP_MINUTES, WHOLE_DAY_MINUTES)] = 15  # its width
    by: Annotated[str, one_of(LEVELS)] = "ap"
    place: str | None = None

    # The window repeats on each of `days` days, for the people and weekdays that are chosen.
    days: Annotated[int, within(1, MOST_DAYS)] = 1
    weekdays: Annotated[str | None, _filter_of("weekdays")] = None
    language: Annotated[str | None, _filter_of("language")] = None
    age: Annotated[str | None, _filter_of("age")] = None
    gender: Annotated[str | None, _filter_of("gender")] = None
    ask: Annotated[str | None, one_of(QUESTIONS)] = None
    base_day: date | None = None  # the period to compare with
    base_days: Annotated[int, within(1, MOST_DAYS)] = 1
    area: Annotated[str | None, AfterValidator(_checked_outline)] = None  # see outlines.py
    live: Annotated[int, within(0, 1)] | None = None  # 1 to follow the newest rows

    has_width: ClassVar[bool] = True  # Otherwise the view is of one moment, and of everyone.
    questions: ClassVar[tuple[str, ...]] = ()  # The values of `ask` that the page answers.

    def can_follow(self, city: Workspace) -> bool:
        """Whether live mode is offered."""
        return self.has_width and (city.has_wifi or (city.has_log and city.manifest.has_live_rows))

    def most_days(self, city: Workspace) -> int:
        """The longest period. The series answers for years, but visits take too much memory."""
        return MOST_DAYS_OF_VISITS if city.has_log else MOST_DAYS

    def is_too_long_for_visits(self, city: Workspace) -> bool:
        return city.has_log and self.days > MOST_DAYS_OF_VISITS

    def fitted(self, city: Workspace) -> Self:
        scope = city.scope
        view = self if self.has_width else replace(self.unfiltered(), minutes=15)
        barred: Change = {name: None for name in PROFILES if name not in filters_of(city)}
        if not scope.has_areas:
            barred["area"] = None
        if not scope.allows_weekdays(view.weekdays):
            barred["weekdays"] = None
        if view.ask not in self.questions or (view.ask == "area" and not scope.has_areas):
            barred["ask"] = None
        if view.ask in offers.unanswered(city):
            barred["ask"] = None
        if view.live and view.can_follow(city):
            barred |= {"days": 1, "ask": None}
        else:
            barred["live"] = None
        view = replace(view, **barred, place=place_at_level(view.place, view.by, city))
        minutes = offers.width_minutes(city, view.minutes)
        view = replace(view, minutes=minutes)._within_log(city)
        minute = max(min(view.minute, view.day_minutes(city.timezone) - minutes), 0)
        return replace(view, minute=minute - minute % offers.stride_minutes(city, minutes))

    def after(self, city: Workspace, change: Change) -> Change:
        shown = self.fitted(city)
        periods = {"day": (shown.day, shown.days), "base_day": shown.base}
        change = typed_in.resolved(change, city.places(shown.by), city.days, periods)
        if "clicked" in change:
            change["place"] = change.pop("clicked")
        if _TIME_PARAMETERS & change.keys():
            change.setdefault("live", None)
        if change.get("weekdays") and not shown.repeats:  # One day has no weekdays to choose from.
            weeks = shown.four_weeks(city)
            change |= {"day": weeks.day, "days": weeks.days}
        if "minute" not in change and change.keys() & {"day", "days", "ask", "clock"}:
            clock = change.get("clock", replace(shown, minute=self.minute).clock(city.timezone))
            later = replace(self, **self.valid(change)).fitted(city)
            change["minute"] = (
                later.minute_at(clock, city.timezone) if isinstance(clock, int) else 0
            )
        return change

    def _within_log(self, city: Workspace) -> Self:
        most_days = self.most_days(city)
        day, days = _within(self.day, min(self.days, most_days), city)
        view = replace(self, day=day, days=days)
        if view.ask != "compare":
            return view if days > 1 else replace(view, weekdays=None)
        if not view.base_day and days > 1 and (day, day + timedelta(days - 1)) == city.days:
            view = replace(view, day=day + timedelta(days // 2), days=days - days // 2)
        base = (view.base_day, view.base_days) if view.base_day else _earlier(view, city)
        base_day, base_days = _within(base[0], min(base[1], most_days), city)
        return replace(view, base_day=base_day, base_days=base_days)

    def clock(self, zone: ZoneInfo) -> int:
        """The window's start in minutes on the clock, which differ on a day when clocks change."""
        if self.repeats:
            return self.minute
        start = self.moment(self.minute, zone)
        return start.hour * 60 + start.minute if start.date() == self.day else _CLOCK_MINUTES

    def minute_at(self, clock: int, zone: ZoneInfo) -> int:
        """The inverse of `clock`."""
        if self.repeats:
            return clock
        on_clock = timedelta(minutes=min(max(clock, 0), _CLOCK_MINUTES))
        start = datetime.combine(self.day, time(), zone) + on_clock
        return (instant_us(start, zone) - day_bounds_us(self.day, zone)[0]) // MINUTE_US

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
        return self.moment(self.minute, zone), self.moment(self.minute + self.minutes, zone)

    def window(self, city: Workspace) -> Window:
        return _window(city, self.question())

    def question(self) -> View:
        """Only what decides its visits, so that views of the same ones can share their work."""
        kept = {name: getattr(self, name) for name in ("by", "days", "weekdays", *PROFILES)}
        compared = {"ask": self.ask, "base_day": self.base_day, "base_days": self.base_days}
        kept |= compared if self.ask == "compare" else {}
        return View(day=self.day, minute=self.minute, minutes=self.minutes, **kept)

    def unfiltered(self) -> Self:
        return replace(self, days=1, ask=None, weekdays=None, language=None, age=None, gender=None)

    def whole_day(self) -> View:
        shared = {each.name: getattr(self, each.name) for each in fields(View)}
        return replace(View(**shared), minute=0, minutes=WHOLE_DAY_MINUTES)

    def four_weeks(self, city: Workspace) -> View:
        """The whole days around it, or the whole log if that is shorter."""
        if self.days >= 28:
            return self.whole_day()
        first, last = city.days
        start = max(min(self.day - timedelta(days=14), last - timedelta(days=27)), first)
        return replace(self.whole_day(), day=start, days=28)._within_log(city)

    def widened(self, minutes: int) -> View:
        """Around the same middle."""
        minute = max(self.minute - (minutes - self.minutes) // 2, 0)
        return replace(self, minute=minute - minute % 15, minutes=minutes)


def midnights(first: date, days: int, zone: ZoneInfo) -> tuple[datetime, datetime]:
    start, end = (datetime.combine(first + timedelta(days=n), time(), zone) for n in (0, days))
    return start, end


def filters_of(city: Workspace) -> list[str]:
    """The profiles that this viewer may filter by."""
    stated = city.profiles if city.scope.has_profile_filters else []
    return [name for name in PROFILES if name in stated]


@remembered(3)
def _window(city: Workspace, view: View) -> Window:
    return city.window(*view.span(city.timezone), by=view.by, where=view.where)


def _within(day: date, days: int, city: Workspace) -> tuple[date, int]:
    first, last = city.days
    day = min(max(day, first), last)
    start, days = city.scope.period(day, min(days, (last - day).days + 1))
    day = max(start, first)
    return day, min(days - (day - start).days, (last - day).days + 1)


def _earlier(view: View, city: Workspace) -> tuple[date, int]:
    """The same weekdays some weeks before if the log has them, else the days before, or after."""
    first, last = city.days
    logged = stored_series(city).days.astype("datetime64[D]")
    # The years of silence after a stray old row are nothing to compare with.
    after_gaps = logged[1:][np.diff(logged).astype(int) > 1].tolist()
    first = max([first, *(day for day in after_gaps if day <= view.day)])
    weeks = math.ceil(view.days / 7)
    for shift in (-7 * weeks, -view.days, 7 * weeks):
        if first <= (start := view.day + timedelta(days=shift)) <= last - timedelta(view.days - 1):
            return start, view.days
    before = (view.day - first).days
    return (first, before) if before else (view.day + timedelta(days=view.days), view.days)


def place_at_level(given: str | None, by: str, city: Workspace) -> str | None:
    """An access point that was chosen becomes its zone when the view turns to zones."""
    if given is None:
        return None
    if given in city.places(by).labels:
        return given
    aps = city.places()
    zone = aps.frame["zone"].iloc[aps.code(given)] if given in aps.labels else None
    return zone if isinstance(zone, str) else None
