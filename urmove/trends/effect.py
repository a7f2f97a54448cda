"""The effect of a change at some places, measured against places that it did not touch.

docs/effects.md has the method.
"""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints, known_median, ratio
from urmove.common.clock import local_index
from urmove.errors import UrmoveError
from urmove.store.words import PASSERS_BY, Words
from urmove.trends.series import Series
from urmove.trends.slots import midnights_us
from urmove.trends.study import BEFORE_DAYS, Study, control_weights, level_jump, middle_mean

DAYS_ALLOWED = range(7, 367)
_LEAST_BEFORE_DAYS = 14
_HISTORY_DAYS = 364
_MOST_RUNS, _FEWEST_RUNS = 52, 8
# The shortest study needs its own days, and a history in which the earlier runs fit.
FEWEST_DAYS = 2 * DAYS_ALLOWED[0] + _LEAST_BEFORE_DAYS + _FEWEST_RUNS
_NEAR_M = 100  # Places this close may be touched by the change, so they are never controls.
_NEIGHBOUR_M = 300
_MOST_NEIGHBOURS = 8
_MOST_CONTROLS, _FEWEST_CONTROLS = 100, 2
_CITYWIDE_LOG = np.log(1.4)
_UNSEEN_DRIFT_LOG = 0.065
_SHOWN_BEFORE_DAYS = max(BEFORE_DAYS)


def _no_rows(*columns: str) -> pd.DataFrame:
    return pd.DataFrame(columns=list(columns))


@dataclass(frozen=True)
class Effect:
    """How far some places' count lay above what it would have been without a change.

    If the study cannot be trusted, `reason` says why, and the figures are NaN.

    Attributes:
        places: The ids of the places that changed.
        on: The first day of the change.
        days: How many days from then are studied. It is fewer if the data ends sooner.
        percent, low, high: The effect and its 90% interval, in percent.
        controls: The `ap`, `name`, `lat`, `lon`, `distance_m` and `weight` of each control place.
        series: Each day's `time`, the `actual` count, and the one `expected` without the change.
        earlier: The `time` and `percent` of the same study on earlier dates, when nothing changed.
        neighbours: The `ap`, `name`, `lat`, `lon`, `distance_m`, `percent`, `low` and `high` of the
            places nearby.
        elsewhere_percent: How much the controls themselves changed from before.
        is_citywide: Whether that is so much that the change must have hit every place.
        reason: Why nothing is claimed, or None.
        measure: What the sentence calls the count, such as "footfall".
    """

    places: list[str]
    on: date
    days: int
    percent: float = np.nan
    low: float = np.nan
    high: float = np.nan
    controls: pd.DataFrame = field(default_factory=lambda: _no_rows("ap", "name", "weight"))
    series: pd.DataFrame = field(default_factory=lambda: _no_rows("time", "actual", "expected"))
    earlier: pd.DataFrame = field(default_factory=lambda: _no_rows("time", "percent"))
    neighbours: pd.DataFrame = field(default_factory=lambda: _no_rows("ap", "name", "percent"))
    elsewhere_percent: float = np.nan
    is_citywide: bool = False
    reason: str | None = None
    measure: str = "footfall"

    def __str__(self) -> str:
        if self.reason:
            return f"No effect can be given: {self.reason}."
        size, low, high = (round(value) for value in (self.percent, self.low, self.high))
        interval = f"(90% interval {low}% to {high}%)".replace("-", "−")
        level = f"{abs(size)}% {'higher' if size > 0 else 'lower'} than" if size else "the same as"
        is_clear = self.low > 0 or self.high < 0
        if self.is_citywide:
            way = "rose" if self.elsewhere_percent > 0 else "fell"
            return (
                f"Something changed every place then: {self.measure} elsewhere {way} by "
                f"{abs(self.elsewhere_percent):.0f}%. Beyond that, {self.measure} here was "
                f"{level} elsewhere's {interval}, so "
                + ("these places stand out." if is_clear else "no local effect can be told apart.")
            )
        doubt = "" if is_clear else " That is within what happens with no change."
        return f"{self.measure.capitalize()} was {level} it would have been {interval}.{doubt}"


class _CannotTellError(Exception):
    """Its text completes the sentence "No effect can be given"."""


def find_effect(
    series: Series, codes: Ints, on: int, days: int, words: Words = PASSERS_BY
) -> Effect:
    """`on` is the day of the change, counted from 1970."""
    if not isinstance(days, int | np.integer) or days not in DAYS_ALLOWED:
        raise UrmoveError(
            f"A study lasts {DAYS_ALLOWED[0]} to {DAYS_ALLOWED[-1]} days, not {days!r}."
        )
    days = int(np.clip(series.days[-1] + 1 - on, 0, days))
    asked = series.places.labels[codes].tolist(), np.datetime64(on, "D").item(), days
    measure = "footfall" if words.kind == "counts" else f"the number of {words.counted}"
    try:
        return Effect(*asked, measure=measure, **_Enquiry(series, codes, on, days).findings())
    except _CannotTellError as why:
        return Effect(*asked, measure=measure, reason=str(why))


class _Enquiry:
    def __init__(self, series: Series, codes: Ints, on: int, length: int) -> None:
        if length < DAYS_ALLOWED[0]:
            raise _CannotTellError(
                f"it needs at least {DAYS_ALLOWED[0]} days of data from that date"
            )
        self._series, self._codes, self._length = series, codes, length
        first = max(on - length - _HISTORY_DAYS - max(BEFORE_DAYS), int(series.days[0]))
        self._days = np.arange(min(first, on), on + length)
        self._on = on - int(self._days[0])
        self._counts = series.comparable(self._days).astype(float)
        self._counts[:, series.calendar.is_holiday(self._days)] = np.nan
        self._people = series.daily(self._days).people
        # The earlier studies end before the change, and have their own days before.
        latest = self._on - length
        step = 7 if latest - _LEAST_BEFORE_DAYS >= 7 * _MOST_RUNS // 2 else 1
        self._earlier = np.arange(latest, _LEAST_BEFORE_DAYS - 1, -step)[: 7 * _MOST_RUNS // step]
        places = series.places
        everyone = np.arange(len(places))[:, np.newaxis]
        self._distance_m = places.distance_m(everyone, codes).min(axis=1)
        self._is_other = ~np.isin(np.arange(len(places)), codes)

    def findings(self) -> dict[str, Any]:
        treated = self._counts[self._codes].sum(axis=0)
        self._check_data(treated)
        controls = self._choose_controls(treated)
        control_counts = self._counts[controls]
        for code in self._codes.tolist():
            self._check_level(code, control_counts)
        study, weights, effect, earlier = self._studied(treated, control_counts)
        least_margin = 0.0
        changes = study.own_changes(self._on)
        elsewhere = float(middle_mean(changes[:, np.newaxis], weights)[0])
        if is_citywide := abs(elsewhere) > _CITYWIDE_LOG:
            # Such a change hits places unevenly, by far more than ordinary weeks do.
            least_margin = float(np.nanquantile(np.abs(changes - elsewhere), 0.9, method="higher"))
        margin = max(self._margin(earlier), least_margin)
        is_run = np.isfinite(earlier)
        return _in_percent(effect, margin) | {
            "controls": self._table(controls)
            .assign(weight=weights.round(4))
            .sort_values("weight", ascending=False, kind="stable", ignore_index=True),
            "series": self._course(treated, study.expected(self._on, weights, effect)),
            "earlier": pd.DataFrame(
                {"time": self._times(self._earlier[is_run]), "percent": _percent(earlier[is_run])}
            )[::-1].reset_index(drop=True),
            "neighbours": self._neighbours(controls, least_margin),
            "elsewhere_percent": float(_percent(elsewhere)),
            "is_citywide": is_citywide,
        }

    def _studied(self, treated: Floats, controls: Floats) -> tuple[Study, Floats, float, Floats]:
        study = Study(treated, controls, self._length)
        effects = study.effects(np.append(self._on, self._earlier))
        weights = control_weights(effects[:, 1:]) * np.isfinite(effects[:, 0])
        found = middle_mean(effects, weights)
        if np.isfinite(found[1:]).sum() < _FEWEST_RUNS or np.isnan(found[0]):
            raise _CannotTellError(self._too_little_history())
        return study, weights / weights.sum(), float(found[0]), found[1:]

    def _margin(self, earlier: Floats) -> float:
        """Runs that overlap are not separate trials, so a short history widens the interval.

        So does the chance of a drift that the earlier runs happened not to meet.
        """
        days = self._earlier[np.isfinite(earlier)]
        separate_runs = (np.ptp(days) + self._length) / (self._length + _LEAST_BEFORE_DAYS)
        seen = np.nanquantile(np.abs(earlier), 0.9) * (1 + separate_runs**-2)
        return float(np.hypot(seen, _UNSEEN_DRIFT_LOG))

    def _too_little_history(self) -> str:
        needed = self._length + _LEAST_BEFORE_DAYS + _FEWEST_RUNS
        return f"there is too little history, as it needs {needed} days of data before that date"

    def _check_data(self, treated: Floats) -> None:
        if len(self._earlier) < _FEWEST_RUNS:
            raise _CannotTellError(self._too_little_history())
        for when, days in self._windows().items():
            if np.isfinite(treated[days]).mean() < 0.5:
                raise _CannotTellError(f"the chosen places lack data on most of the days {when}")
            people = self._people[self._codes, days].max()
            if self._series.privacy.too_few(people):
                raise _CannotTellError(f"the days {when} have {self._series.privacy.few_people}")
        if not np.nansum(treated[self._windows()["before"]]):
            raise _CannotTellError("the chosen places counted nobody in the days before")

    def _windows(self) -> dict[str, slice]:
        return {
            "before": slice(self._on - _LEAST_BEFORE_DAYS, self._on),
            "after": slice(self._on, None),
        }

    def _choose_controls(self, treated: Floats) -> Ints:
        is_usable = self._is_other & (self._distance_m > _NEAR_M)
        for days in self._windows().values():
            counts = self._counts[:, days]
            is_usable &= np.isfinite(counts + treated[days]).mean(axis=1) >= 0.5
            is_usable &= ~self._series.privacy.too_few(self._people[:, days].max(axis=1))
            is_usable &= np.nansum(counts, axis=1) > 0
        usable = np.flatnonzero(is_usable)
        if len(usable) < _FEWEST_CONTROLS:
            raise _CannotTellError(
                f"it needs {_FEWEST_CONTROLS} control places with data, over {_NEAR_M} m away"
            )
        size = np.nansum(self._counts[usable, : self._on], axis=1)
        return np.sort(usable[np.argsort(-size, kind="stable")[:_MOST_CONTROLS]])

    def _check_level(self, code: int, controls: Floats) -> None:
        levels = ratio(controls, np.nanmean(controls, axis=1, keepdims=True))
        against = np.log(ratio(self._counts[code] + 1, known_median(levels.T)))
        for first, after in [(max(self._on - 28, 0), self._on), (self._on, len(self._days))]:
            if jump := level_jump(against[first:after]):
                day = np.datetime64(int(self._days[first + jump[0]]), "D").item()
                noun = self._series.places.noun
                raise _CannotTellError(
                    f"the level at {self._series.places.names[code]} "
                    f"{'rose' if jump[1] > 0 else 'fell'} by {abs(_percent(jump[1])):.0f}% around "
                    f"{day.day} {day:%B %Y} while the others' did not, as it does when "
                    f"{'an' if noun[0] in 'aeiou' else 'a'} {noun} is moved or fails"
                )

    def _neighbours(self, controls: Ints, least_margin: float) -> pd.DataFrame:
        near = np.flatnonzero(self._is_other & (self._distance_m <= _NEIGHBOUR_M))
        near = near[np.argsort(self._distance_m[near], kind="stable")][:_MOST_NEIGHBOURS]
        found = {}
        for code in near.tolist():
            if self._series.privacy.too_few(self._people[code, self._on :].max()):
                continue
            try:
                others = self._counts[controls[controls != code]]
                _, _, effect, earlier = self._studied(self._counts[code], others)
            except _CannotTellError:
                continue
            found[code] = _in_percent(effect, max(self._margin(earlier), least_margin))
        figures = pd.DataFrame(found.values(), columns=["percent", "low", "high"])
        return self._table(np.array(list(found), int)).join(figures)

    def _course(self, treated: Floats, expected: Floats) -> pd.DataFrame:
        shown = np.arange(max(self._on - _SHOWN_BEFORE_DAYS, 0), len(self._days))
        people = self._people[self._codes].max(axis=0)
        return pd.DataFrame(
            {
                "time": self._times(shown),
                "actual": self._series.privacy.figures(treated, people)[shown],
                "expected": expected[shown].round(1),
            }
        )

    def _table(self, codes: Ints) -> pd.DataFrame:
        table = self._series.places.frame[["ap", "name", "lat", "lon"]].take(codes)
        return table.assign(distance_m=self._distance_m[codes].round()).reset_index(drop=True)

    def _times(self, columns: Ints) -> pd.DatetimeIndex:
        zone = self._series.zone
        return local_index(midnights_us(self._days[columns], zone), zone)


def _percent(log_ratio: Floats | float) -> Floats:
    return np.asarray(100 * np.expm1(log_ratio)).round(2)


def _in_percent(effect: float, margin: float) -> dict[str, Any]:
    ends = {"percent": effect, "low": effect - margin, "high": effect + margin}
    return {name: float(_percent(value)) for name, value in ends.items()}
