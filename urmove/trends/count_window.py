"""One window of a workspace that holds only counts."""

from collections.abc import Iterator
from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints
from urmove.common.clock import DAY_US, HOUR_US, NO_TIME, Spans, local_days, local_index
from urmove.errors import UrmoveError
from urmove.privacy import WITHHELD
from urmove.trends.series import Grid, Series
from urmove.trends.slots import midnights_us, slot_starts_us

FOLLOWS_NOBODY = "Counters only count who passes, so they give no moves, visits or profiles."
_DAYS_AT_ONCE = 64


class CountWindow:
    """It answers as a `Window` does, where counts can. An hour that the window touches counts
    whole.
    """

    def __init__(self, series: Series, spans: Spans) -> None:
        self.places = series.places
        self._series = series
        self._spans = spans.within(*series.extent_us)

    def people(self) -> float:
        """Sum the counts over all places. Someone who passes two counters is counted twice."""
        return float(np.nansum(self._sums.count))

    def stats(self) -> pd.DataFrame:
        """Give each place with data its `count`, which is also its `people`, and its `coverage`."""
        sums = self._sums
        table = self.places.frame.assign(
            suppressed=False,
            people=pd.array(sums.count.round(), "Int64"),
            count=sums.count,
            coverage=sums.coverage.astype(float).round(6),
        )
        table = table[sums.coverage > 0].reset_index(drop=True)
        table.attrs[WITHHELD] = 0
        return table

    def curve(self, step_us: int, ap: str | None = None) -> pd.Series:
        """Give each step the count of the hour that it begins in, at one place or at all."""
        starts_us = np.arange(*self._spans.extent, step_us)
        starts_us = starts_us[self._spans.overlaps(starts_us, starts_us + step_us)]
        hours = self._by_hour(ap)
        index = local_index(starts_us, self._series.zone)
        return (
            hours.reindex(starts_us, method="ffill", tolerance=HOUR_US - 1)
            .set_axis(index)
            .rename("people")
        )

    def mean_day(self, step_us: int, ap: str | None = None) -> pd.Series:
        curve = self.curve(step_us, ap)
        on_clock = curve.index.tz_localize(None).as_unit("us").asi8 % DAY_US
        mean = curve.groupby(on_clock).mean().reindex(range(0, DAY_US, step_us))
        return mean.set_axis(pd.to_datetime(mean.index, unit="us"))

    def by_day(self) -> pd.Series:
        """Sum each day's counts over the places that have data on it."""
        index = local_index(midnights_us(self._days, self._series.zone), self._series.zone)
        return pd.Series(_total(self._daily.count), index, name="people")

    def _refuse(self, *_: object) -> NoReturn:
        raise UrmoveError(FOLLOWS_NOBODY)

    flows = flows_between = graph = top_routes = routes_between = durations = details = portrait = (
        _refuse
    )

    @cached_property
    def _touched_days(self) -> Ints:
        zone, spans = self._series.zone, self._spans
        if not len(spans):
            return self._series.days[:0]
        days = local_days(*spans.extent, zone)
        return days[spans.overlaps(midnights_us(days, zone), midnights_us(days + 1, zone))]

    @cached_property
    def _days(self) -> Ints:
        """Those of the window's days that the series covers. Only they take time and memory."""
        return np.intersect1d(self._touched_days, self._series.days)

    def _hours(self) -> Iterator[tuple[Ints, Grid]]:
        """Give the hours' starts and counts, for some days at a time."""
        for first in range(0, len(self._days), _DAYS_AT_ONCE):
            days = self._days[first : first + _DAYS_AT_ONCE]
            yield slot_starts_us(days, self._series.zone), self._series.hourly(days)

    def _by_hour(self, ap: str | None) -> pd.Series:
        rows = slice(None) if ap is None else [self.places.code(ap)]
        parts = [pd.Series(index=pd.Index([], np.int64), dtype=float)]
        for starts_us, hours in self._hours():
            exists = starts_us != NO_TIME
            parts.append(pd.Series(_total(hours.count[rows])[exists], starts_us[exists]))
        return pd.concat(parts).sort_index()

    @cached_property
    def _daily(self) -> Grid:
        """Each place's count in the window's part of each day."""
        series, spans, days = self._series, self._spans, self._touched_days
        whole_us = midnights_us(days + 1, series.zone) - midnights_us(days, series.zone)
        is_whole = (spans.to_us - spans.from_us).sum() > whole_us.sum() - HOUR_US
        if is_whole or not len(self._days):
            return series.daily(self._days)
        series.require_hours()
        counts, hours_with_data = [], []
        for starts_us, hours in self._hours():
            is_in = self._holds(starts_us)
            counts.append(np.nansum(hours.count * is_in, axis=2, dtype=float))
            hours_with_data.append((hours.coverage * is_in).sum(axis=2))
        # Each day weighs as much as the hours that are asked of it.
        asked = self._holds(slot_starts_us(days, series.zone)).sum() / len(days)
        coverage = np.hstack(hours_with_data) / asked
        return Grid(np.where(coverage > 0, np.hstack(counts), np.nan), 0 * coverage, coverage)

    def _holds(self, starts_us: Ints) -> Flags:
        return np.asarray(
            (starts_us != NO_TIME) & self._spans.overlaps(starts_us, starts_us + HOUR_US)
        )

    @cached_property
    def _sums(self) -> Grid:
        coverage = self._daily.coverage.sum(axis=1, dtype=float) / max(len(self._touched_days), 1)
        return Grid(_total(self._daily.count.T), np.zeros(len(coverage)), coverage)


def _total(counts: Floats) -> Floats:
    """Sum along the first axis. With no data at all, the sum is NaN."""
    return np.where(np.isnan(counts).all(axis=0), np.nan, np.nansum(counts, axis=0, dtype=float))
