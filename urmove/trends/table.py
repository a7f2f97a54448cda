"""A series as a table, with a row for each place and step."""

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints, ratio, run_starts
from urmove.common.clock import (
    HOUR_US,
    NO_TIME,
    local_days,
    local_index,
    weekday_of,
)
from urmove.errors import UrmoveError
from urmove.privacy import WITHHELD
from urmove.trends.series import Grid, Series
from urmove.trends.slots import midnights_us, slot_starts_us

STEPS = ("hour", "day", "week", "month")
_MOST_ROWS = 50_000_000


def series_table(
    series: Series, from_us: int | None, to_us: int | None, every: str
) -> pd.DataFrame:
    """With no limit on a side, it has only the days that the series covers."""
    if every not in STEPS:
        raise UrmoveError(f"A step is an hour, a day, a week or a month, not {every!r}.")
    zone, places = series.zone, series.places
    first_us = series.extent_us[0] if from_us is None else from_us
    last_us = series.extent_us[1] if to_us is None else to_us
    days = local_days(first_us, last_us, zone) if last_us > first_us else series.days[:0]
    if from_us is None or to_us is None:
        days = days[np.isin(days, series.days)]
    if (cells := len(places) * len(days) * (24 if every == "hour" else 1)) > _MOST_ROWS:
        raise UrmoveError(
            f"That is {cells:,} counts, and the limit is {_MOST_ROWS:,}. Ask for a shorter period."
        )
    if not len(days):
        starts_us, grid = days, series.daily(days)
    elif every == "hour":
        starts_us, grid = _hours(series, days, first_us, last_us)
    elif every == "day":
        starts_us, grid = midnights_us(days, zone), series.daily(days)
    else:
        firsts, grid = means_by_step(series.daily(days), days, every)
        starts_us = midnights_us(firsts, zone)
    count = series.privacy.figures(grid.count, grid.people).astype(float)
    place = np.repeat(np.arange(len(places)), len(starts_us))
    table = pd.DataFrame(
        {
            "ap": places.labels[place],
            "time": local_index(np.tile(starts_us, len(places)), zone),
            "count": count.ravel(),
            "coverage": grid.coverage.astype(float).round(6).ravel(),
            "name": places.frame["name"].array.take(place),
        },
        copy=False,
    )
    withheld = int((np.isnan(count) & ~np.isnan(grid.count)).sum())
    table.attrs[WITHHELD] = series.privacy.admitted(withheld)
    return table


def step_limits(days: Ints, every: str) -> tuple[Ints, Ints]:
    """Give the first day of each day's step, and the step's length in days."""
    if every == "month":
        month = days.astype("datetime64[D]").astype("datetime64[M]")
        months = month, month + np.timedelta64(1, "M")
        first, after = (of.astype("datetime64[D]").astype(np.int64) for of in months)
        return first, after - first
    if every == "week":
        return days - weekday_of(days), np.full(len(days), 7)
    return days, np.ones(len(days), np.int64)


def means_by_step(grid: Grid, days: Ints, every: str) -> tuple[Ints, Grid]:
    """Give each week's or month's first day, and the mean of its whole days."""
    first, length = step_limits(days, every)
    starts = np.flatnonzero(run_starts(first))

    def sums(values: Floats) -> Floats:
        return np.add.reduceat(values, starts, axis=1, dtype=float)

    whole = grid.whole
    is_whole = ~np.isnan(whole)
    mean = ratio(sums(np.where(is_whole, whole, 0)), sums(is_whole))
    people = np.maximum.reduceat(np.where(is_whole, grid.people, 0), starts, axis=1)
    return first[starts], Grid(mean, people, sums(grid.coverage) / length[starts])


def _hours(series: Series, days: Ints, from_us: int, to_us: int) -> tuple[Ints, Grid]:
    starts_us = slot_starts_us(days, series.zone).ravel()
    slots = np.flatnonzero(
        (starts_us != NO_TIME) & (starts_us > from_us - HOUR_US) & (starts_us < to_us)
    )
    slots = slots[np.argsort(starts_us[slots])]
    values = vars(series.hourly(days)).values()
    return starts_us[slots], Grid(*(of.reshape(len(of), -1)[:, slots] for of in values))
