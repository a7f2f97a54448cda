"""How some places' count has gone over a span of days. See docs/trends.md."""

from functools import cached_property
from itertools import groupby
from operator import itemgetter

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints, blocks, ratio, run_starts
from urmove.common.clock import local_index, weekday_of
from urmove.errors import UrmoveError
from urmove.mobility.filters import WEEKDAYS
from urmove.store.series import REPEATED_SLOT
from urmove.trends.series import WHOLE, CounterSeries, Series
from urmove.trends.slots import midnights_us
from urmove.trends.table import step_limits

YEAR_DAYS = 364  # It is 52 weeks, so that weekdays match.
_LEAST_COUNTED_SHARE = 1 / 3
_WEEK_CELLS = 8_000_000  # The typical week rests on as many of the last weeks as this allows.
_CELLS_AT_ONCE = 1_000_000


class Trend:
    """The total of some places, day by day.

    Where a place has no data, its part is estimated from its usual share and the others' counts. So
    a new or a broken counter is not growth or decline. NaN is no data, or a withheld figure.
    """

    def __init__(self, series: Series, codes: Ints, days: Ints) -> None:
        if not len(days):
            raise UrmoveError("There is no data in that period.")
        self._series, self._codes, self._days = series, codes, days
        self._rows: Ints | slice = slice(None) if len(codes) == len(series.places) else codes
        both = np.union1d(days - YEAR_DAYS, days)
        both = both[np.isin(both, series.days) | np.isin(both, days)]
        daily = series.daily(both)[self._rows]
        self._counts, self._people, self._coverage = daily.whole, daily.people, daily.coverage
        if isinstance(series, CounterSeries):
            is_stuck = series.is_stuck(both)[self._rows]
            self._counts[is_stuck], self._coverage[is_stuck] = np.nan, 0
        self._now = np.searchsorted(both, days)
        self._before = np.searchsorted(both, days - YEAR_DAYS)
        self._has_before = both[self._before] == days - YEAR_DAYS

    @cached_property
    def days(self) -> pd.DataFrame:
        """Each day's `time`, `count`, `year_before`, share `estimated` and `holiday`."""
        return self.line("day").drop(columns="days")

    def line(self, every: str = "day") -> pd.DataFrame:
        """Give `days`, or their means by "week" or "month", with the number of `days` in each."""
        if every not in ("day", "week", "month"):
            raise UrmoveError(f"A trend goes by day, week or month, not by {every!r}.")
        first, _ = step_limits(self._days, every)
        line, zone = self._means(first), self._series.zone
        line.insert(0, "time", local_index(midnights_us(line.index.to_numpy(), zone), zone))
        names = zip(first, self._series.calendar.names(self._days), strict=True)
        in_steps = groupby(filter(itemgetter(1), names), itemgetter(0))
        joined = {step: ", ".join(str(name) for _, name in pairs) for step, pairs in in_steps}
        return line.assign(holiday=pd.Series(joined, dtype="str")).reset_index(drop=True)

    @cached_property
    def mean(self) -> float:
        """The mean count per day."""
        return float(self._means(np.zeros_like(self._days))["count"].iloc[0])

    def _means(self, step: Ints) -> pd.DataFrame:
        """A quiet day is part of its step's mean, even if its own figure would be withheld."""
        total, estimated, people = self._totals
        earlier = np.where(self._has_before, total[self._before], np.nan)
        each = {
            "count": total[self._now],
            "year_before": earlier,
            "estimated": estimated[self._now],
        }
        steps = pd.DataFrame(each).groupby(step)
        means = steps.mean().round({"count": 1, "year_before": 1, "estimated": 3})
        for name, columns in [("count", self._now), ("year_before", self._before)]:
            most = pd.Series(people[columns]).groupby(step).max().to_numpy()
            means[name] = self._series.privacy.figures(means[name].to_numpy(), most)
        return means.assign(days=steps["count"].count())

    @cached_property
    def _totals(self) -> tuple[Floats, Floats, Floats]:
        """Give each day's total, the share of it that is estimated, and the people behind it."""
        is_known = np.isfinite(self._counts)
        counted = is_known.all(axis=0).astype(float)
        if not counted.all():
            level = self._series.levels[self._rows]
            # A scheme that has since grown many times over is totalled as it then was.
            if (level @ is_known.any(axis=1)) < level.sum() / 2:
                level = level * is_known.any(axis=1)
            counted = (
                (level @ is_known / level.sum()).round(5) if level.any() else is_known.any(axis=0)
            )
        counted = np.where(counted >= _LEAST_COUNTED_SHARE, counted, np.nan).astype(float)
        total = np.fmax(self._counts, 0).sum(axis=0, dtype=float) / counted
        return total, 1 - counted, self._people.max(axis=0)

    @cached_property
    def change_percent(self) -> float:
        """The change on the year before, over the places and days that have data in both."""
        now, before = self._in_both_years
        is_shown = np.isfinite(self.mean)
        return float(100 * (ratio(now.sum(), before.sum()) - 1)) if is_shown else np.nan

    @cached_property
    def places(self) -> pd.DataFrame:
        """Each place's mean `count` per day, `change_percent` on the year before and `coverage`."""
        privacy, counts = self._series.privacy, self._counts.take(self._now, axis=1)
        days = np.isfinite(counts).sum(axis=1)
        mean = ratio(np.fmax(counts, 0).sum(axis=1, dtype=float), days)
        now, before = self._in_both_years
        people = self._people.take(self._now, axis=1).max(axis=1)
        earlier = self._people.take(self._before[self._has_before], axis=1).max(axis=1, initial=0)
        change = privacy.figures(100 * (ratio(now, before) - 1), np.minimum(people, earlier))
        table = self._series.places.frame.take(self._codes).reset_index(drop=True)
        return table.assign(
            count=privacy.figures(mean, people).round(1),
            change_percent=change.round(1),
            coverage=days / len(self._days),
        )

    @cached_property
    def week(self) -> pd.DataFrame:
        """The mean count in each hour (columns) of each weekday, without holidays.

        `attrs["days"]` gives the first and the last of the days that it rests on.
        """
        series = self._series
        days = self._days[np.isin(self._days, series.days)]
        days = days[~series.calendar.is_holiday(days)]
        days = days[-max(_WEEK_CELLS // (24 * len(series.places)), 7) :]
        total, known, people = np.zeros((3, 7, len(self._codes), REPEATED_SLOT))
        for some in blocks(len(days), max(_CELLS_AT_ONCE // (24 * len(series.places)), 1)):
            hours = series.hourly(days[some])[self._rows, :, :REPEATED_SLOT]
            is_used = np.isfinite(series.comparable(days[some])[self._rows])[..., np.newaxis]
            is_used = is_used & (hours.coverage >= WHOLE)
            counts = np.where(is_used, hours.count, 0)
            for weekday in np.unique(weekday_of(days[some])):
                own = weekday_of(days[some]) == weekday
                total[weekday] += counts[:, own].sum(axis=1)
                known[weekday] += is_used[:, own].sum(axis=1)
                people[weekday] = np.maximum(people[weekday], hours.people[:, own].max(axis=1))
        mean = np.where(known.any(axis=1), (total / known.clip(1)).sum(axis=1), np.nan)
        shown = series.privacy.figures(mean, people.max(axis=1)).round(1)
        table = pd.DataFrame(shown, pd.Index(WEEKDAYS, name="weekday"))
        table.attrs["days"] = days[[0, -1]].astype("datetime64[D]").tolist() if len(days) else []
        return table

    def coverage(self, every: str = "week") -> pd.DataFrame:
        """Give the share of each step (columns) in which each place (rows) had usable data.

        A counter's days of nothing but 0, where many were expected, are not usable.
        """
        series = self._series
        covered = self._coverage.take(self._now, axis=1)
        first, _ = step_limits(self._days, every)
        starts = np.flatnonzero(run_starts(first))
        shares = np.add.reduceat(covered, starts, axis=1) / np.diff(starts, append=len(first))
        times = local_index(midnights_us(first[starts], series.zone), series.zone)
        return pd.DataFrame(shares.round(3), series.places.labels[self._codes].rename("ap"), times)

    @cached_property
    def _in_both_years(self) -> tuple[Floats, Floats]:
        """Sum each place's days that have data in both years."""
        now, before = (
            self._counts.take(of[self._has_before], axis=1) for of in (self._now, self._before)
        )
        is_paired: Flags = np.isfinite(now + before)
        now, before = (np.where(is_paired, of, 0).sum(axis=1, dtype=float) for of in (now, before))
        return now, before
