"""One window of a workspace that holds only counts."""

from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats
from urmove.common.clock import DAY_US, HOUR_US, NO_TIME, Spans, local_days, local_index
from urmove.errors import UrmoveError
from urmove.privacy import WITHHELD
from urmove.trends.filtered import sum_of_hours
from urmove.trends.series import Grid, Series
from urmove.trends.slots import midnights_us, slot_starts_us

FOLLOWS_NOBODY = "Counters only count who passes, so they give no moves, visits or profiles."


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
        return hours.reindex(starts_us, method="ffill").set_axis(index).rename("people")

    def mean_day(self, step_us: int, ap: str | None = None) -> pd.Series:
        curve = self.curve(step_us, ap)
        on_clock = curve.index.tz_localize(None).as_unit("us").asi8 % DAY_US
        mean = curve.groupby(on_clock).mean().reindex(range(0, DAY_US, step_us))
        return mean.set_axis(pd.to_datetime(mean.index, unit="us"))

    def _refuse(self, *_: object) -> NoReturn:
        raise UrmoveError(FOLLOWS_NOBODY)

    flows = graph = top_routes = routes_between = durations = details = portrait = _refuse

    def _by_hour(self, ap: str | None) -> pd.Series:
        if not len(self._spans):
            return pd.Series(dtype=float)
        days = local_days(*self._spans.extent, self._series.zone)
        count: Floats = self._series.hourly(days).count
        count = count if ap is None else count[[self.places.code(ap)]]
        total = np.where(np.isnan(count).all(axis=0), np.nan, np.nansum(count, axis=0))
        starts_us = slot_starts_us(days, self._series.zone)
        exists = starts_us != NO_TIME
        return pd.Series(total[exists], starts_us[exists], dtype=float).sort_index()

    @cached_property
    def _sums(self) -> Grid:
        series, spans = self._series, self._spans
        if not len(spans):
            return Grid(np.full(len(self.places), np.nan), *np.zeros((2, len(self.places))))
        days = local_days(*spans.extent, series.zone)
        from_us, to_us = (midnights_us(days + shift, series.zone) for shift in (0, 1))
        is_touched = spans.overlaps(from_us, to_us)
        asked_us = (spans.to_us - spans.from_us).sum()
        if series.has_hours and asked_us <= (to_us - from_us)[is_touched].sum() - HOUR_US:
            return sum_of_hours(series, spans)
        grid = series.daily(days[is_touched])
        coverage = grid.coverage.mean(axis=1)
        count = np.where(coverage > 0, np.nansum(grid.count, axis=1, dtype=float), np.nan)
        return Grid(count, np.zeros(len(count)), coverage)
