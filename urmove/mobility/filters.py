"""Which people and which hours a question is about."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np

from urmove.common.arrays import Flags
from urmove.common.clock import DAY_US, MINUTE_US, Spans, local_days, wall_to_utc_us, weekday_of
from urmove.errors import UrmoveError
from urmove.store.visits import LANGUAGES, Visits

WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
GENDER_NAMES = {"women": "women", "men": "men", "other": "other genders"}  # in the codes' order
OLDEST = 150
_DAY_MINUTES = DAY_US // MINUTE_US
_LANGUAGE_CODES = {code: number for number, code in enumerate(LANGUAGES.to_pylist())}


@dataclass(frozen=True, init=False)
class Filter:
    """A choice of people and hours, to pass as `where`.

    It keeps the visits that match every part given. Someone who stated no age matches no `age`, and
    likewise for gender and language.

    Args:
        language: Two-letter codes, like "en,sv" or ["en", "sv"].
        age: A range with both ends included, like "18-29", "60+" or (18, 29).
        gender: "women", "men" or "other".
        weekdays: Days like "mon-fri" or "sat,sun".
        hours: A stretch of the wall clock, like "7-9:30" or (7, 10). "22-2" passes midnight.

    Example:
        >>> commuters = urmove.Filter(weekdays="mon-fri", hours="7-9:30")
        >>> urmove.Workspace("angers").stats(where=commuters)
    """

    languages: tuple[str, ...]
    ages: tuple[int, int] | None  # both included
    gender: str | None
    weekdays: tuple[int, ...]  # Monday is 0
    minutes: tuple[int, int] | None  # on the clock; the end passes 1440 if it is the next day

    def __init__(
        self,
        *,
        language: str | Iterable[str] | None = None,
        age: str | tuple[int, int] | None = None,
        gender: str | None = None,
        weekdays: str | Iterable[str] | None = None,
        hours: str | tuple[int, int] | None = None,
    ) -> None:
        if gender not in (None, *GENDER_NAMES):
            raise UrmoveError(f"A gender is women, men or other, not {gender!r}.")
        vars(self).update(
            languages=() if language is None else _languages(_joined(language, ",")),
            ages=None if age is None else _ages(_joined(age, "-")),
            gender=gender,
            weekdays=() if weekdays is None else _weekdays(_joined(weekdays, ",")),
            minutes=None if hours is None else _minutes(_joined(hours, "-")),
        )

    @property
    def profiles(self) -> list[str]:
        """The parts of a profile (language, age, gender) that this filter tests."""
        asked = {"language": self.languages, "age": self.ages, "gender": self.gender}
        return [name for name, value in asked.items() if value]

    @property
    def who(self) -> tuple[object, ...]:
        """The parts that choose people, and not hours."""
        return self.languages, self.ages, self.gender

    def at_any_time(self) -> Filter:
        return Filter(language=self.languages or None, age=self.ages, gender=self.gender)

    def people(self, visits: Visits) -> Visits:
        if not self.profiles:
            return visits
        keep: Flags = np.ones(len(visits), bool)
        if self.languages:
            keep &= np.isin(visits.language, [_LANGUAGE_CODES[code] for code in self.languages])
        if self.ages:
            keep &= (visits.age >= self.ages[0]) & (visits.age <= self.ages[1])
        if self.gender:
            keep &= visits.gender == list(GENDER_NAMES).index(self.gender)
        return visits[np.flatnonzero(keep)]

    def days(self, from_us: int, to_us: int, zone: ZoneInfo) -> Spans:
        """Give a span for each chosen day that a period touches: that day's chosen hours.

        A span is not cut to the period, and it may run past its day's midnight.
        """
        day = local_days(from_us, to_us, zone)
        if self.weekdays:
            day = day[np.isin(weekday_of(day), self.weekdays)]
        edges = [day * DAY_US + minute * MINUTE_US for minute in self.minutes or (0, _DAY_MINUTES)]
        return Spans(*(wall_to_utc_us(edge, zone) for edge in edges))

    def spans(self, from_us: int, to_us: int, zone: ZoneInfo) -> Spans:
        """Give the unbroken stretches of a period that fall in the chosen days and hours."""
        if self.weekdays or self.minutes:
            return self.days(from_us - DAY_US, to_us, zone).within(from_us, to_us).joined()
        return Spans.one(from_us, to_us)


def _joined(given: object, separator: str) -> str:
    parts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return re.sub(r"\s", "", separator.join(map(str, parts))).lower().replace("–", "-")


def _languages(text: str) -> tuple[str, ...]:
    codes = text.split(",")
    if not _LANGUAGE_CODES.keys() >= set(codes):
        raise UrmoveError(f"Give languages as two-letter codes, like en or en,sv, not {text!r}.")
    return tuple(sorted(set(codes)))


def _ages(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"(\d{1,3})(?:\+|-(\d{1,3}))", text):
        youngest, oldest = int(found[1]), int(found[2] or OLDEST)
        if youngest <= oldest:
            return youngest, oldest
    raise UrmoveError(f"Give ages like 18-29 or 60+, not {text!r}.")


def _weekdays(text: str) -> tuple[int, ...]:
    number = {name[:size].lower(): day for day, name in enumerate(WEEKDAYS) for size in (3, 9)}
    days: set[int] = set()
    for part in text.split(","):
        first, _, last = part.partition("-")
        if first not in number or (last or first) not in number:
            raise UrmoveError(f"Give weekdays like mon-fri or sat,sun, not {text!r}.")
        count = (number[last or first] - number[first]) % 7 + 1
        days.update((number[first] + step) % 7 for step in range(count))
    return tuple(sorted(days))


def _minutes(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"(\d\d?)(?::([0-5]\d))?-(\d\d?)(?::([0-5]\d))?", text):
        start, end = (int(found[at]) * 60 + int(found[at + 1] or 0) for at in (1, 3))
        if start != end and start < _DAY_MINUTES and end <= _DAY_MINUTES:
            if end < start:  # it ends on the next day
                end += _DAY_MINUTES
            return start, end
    raise UrmoveError(f"Give hours like 7-10, 7:30-9 or 22-2, not {text!r}.")


EVERYONE = Filter()
