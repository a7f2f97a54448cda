"""Which questions a viewer may ask.

Noise hides one person in one answer. Someone who could ask for any window, filter or area would
average it away, so the read-only link chooses from few questions.
"""

import calendar
import time
from dataclasses import dataclass
from datetime import date, timedelta

from urmove.common.clock import DAY_US, MINUTE_US
from urmove.errors import UrmoveError

QUARTER_MINUTES = 15
_QUARTER_US = QUARTER_MINUTES * MINUTE_US
_TILE_MINUTES = (QUARTER_MINUTES, 60, 180, 25 * 60)  # The last is the longest day.
_WEEKDAY_CHOICES = ("mon-fri", "sat,sun")
_WEEK_DAYS = 7


@dataclass(frozen=True)
class Scope:
    """The owner's scope has no limits.

    Attributes:
        is_narrow: There are no profile filters, areas or replays, and times are quarter hours.
        is_tiled: Windows of one width do not overlap, and there are only a few widths.
    """

    is_narrow: bool = False
    is_tiled: bool = False

    @staticmethod
    def of_link(min_people: int) -> Scope:
        return Scope(is_narrow=True, is_tiled=min_people > 1)

    @property
    def has_profile_filters(self) -> bool:
        return not self.is_narrow

    @property
    def has_areas(self) -> bool:
        return not self.is_narrow

    @property
    def has_single_minutes(self) -> bool:
        """Whether it includes replays, actual counts beside a forecast, and live scores."""
        return not self.is_narrow

    @property
    def step_minutes(self) -> int:
        return QUARTER_MINUTES if self.is_narrow else 5

    def check_areas(self) -> None:
        if not self.has_areas:
            raise UrmoveError("The read-only link does not get areas.")

    def check_filter(self, profiles: list[str], minutes: tuple[int, ...]) -> None:
        if self.is_narrow and (profiles or any(minute % QUARTER_MINUTES for minute in minutes)):
            raise UrmoveError("The read-only link filters only by weekday and quarter hour.")

    def width_minutes(self, minutes: int) -> int:
        """Give the narrowest width that is allowed and at least that wide."""
        if self.is_tiled:
            return next((tile for tile in _TILE_MINUTES if tile >= minutes), _TILE_MINUTES[-1])
        return minutes + -minutes % self.step_minutes

    def stride_minutes(self, width_minutes: int) -> int:
        """Give the least distance between two windows of that width."""
        return width_minutes if self.is_tiled else self.step_minutes

    def allows_weekdays(self, weekdays: str | None) -> bool:
        return not (self.is_tiled and weekdays) or weekdays in _WEEKDAY_CHOICES

    def period(self, first: date, days: int) -> tuple[date, int]:
        """Give the day, calendar week or calendar month that stands for those days."""
        if not self.is_tiled or days == 1:
            return first, days
        middle = first + timedelta((days - 1) // 2)
        if days <= _WEEK_DAYS:
            return middle - timedelta(middle.weekday()), _WEEK_DAYS
        return middle.replace(day=1), calendar.monthrange(middle.year, middle.month)[1]

    def snapped_us(self, from_us: int, to_us: int) -> tuple[int, int]:
        if not self.is_narrow:
            return from_us, to_us
        return whole_quarter_us(from_us), to_us + -to_us % _QUARTER_US


def last_whole_quarter_us(newest_us: int) -> int:
    """Give the time up to which live rows may be published.

    It follows the clock, since the time of the newest row is one person's. A log that is being
    replayed from another day has only its rows to go by.
    """
    now_us = time.time_ns() // 1000
    return whole_quarter_us(now_us if abs(now_us - newest_us) < DAY_US else newest_us)


def whole_quarter_us(time_us: int) -> int:
    return time_us - time_us % _QUARTER_US
