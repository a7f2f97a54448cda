"""A series for only some people or some hours. It shares the whole one's judgement of no data."""

from dataclasses import replace

import numpy as np

from urmove.common.arrays import Ints
from urmove.common.clock import DAY_US, HOUR_US, NO_TIME, Spans, local_days, utc_to_wall_us
from urmove.common.tasks import in_parallel
from urmove.mobility.filters import Filter
from urmove.store.series import Cells
from urmove.store.snapshot import Snapshot
from urmove.trends.counting import Tally, count_day
from urmove.trends.series import CounterSeries, Grid, Series
from urmove.trends.slots import midnights_us, slot_starts_us


def hours_of_people(snapshot: Snapshot, series: Series, by: str, days: Ints, where: Filter) -> Grid:
    grid = series.hourly(days)
    if not where.profiles:
        return grid
    level = snapshot.level(by)
    parts = [count_day(snapshot, level, day, where).cells["hours"] for day in days.tolist()]
    return _with_coverage(
        series.laid_out(parts, "hours", days, where.who), _of_rows(series, days, grid.coverage)
    )


def counts_in_spans(
    snapshot: Snapshot, series: Series, by: str, spans: Spans, where: Filter
) -> Grid:
    """Count by place in each span, which is at most a day long."""
    days = utc_to_wall_us(spans.from_us, series.zone) // DAY_US
    is_whole = (spans.from_us == midnights_us(days, series.zone)) & (
        spans.to_us == midnights_us(days + 1, series.zone)
    )
    if is_whole.all():
        grid = series.daily(days)
    else:
        series.require_hours()
        columns = [sum_of_hours(series, Spans.one(*span)) for span in spans]
        grid = Grid(
            *(np.stack(of, axis=1) for of in zip(*(vars(c).values() for c in columns), strict=True))
        )
    if isinstance(series, CounterSeries):
        return _with_coverage(grid, np.where(series.is_stuck(days), 0, grid.coverage))
    if is_whole.all() and not where.profiles:
        return grid
    level = snapshot.level(by)

    def count(number: int) -> Cells:
        span = int(spans.from_us[number]), int(spans.to_us[number])
        visits = where.people(level.visits(*span))
        tally = Tally(visits, len(level.places), is_of_trips=snapshot.manifest.has_trips)
        return tally.in_all(int(days[number]))

    hours = where.minutes or (spans.from_us[0] % DAY_US, spans.to_us[0] % DAY_US)
    question = where.who, tuple(map(int, hours))
    counted = series.laid_out(in_parallel(count, range(len(spans))), "days", days, *question)
    return _with_coverage(counted, _of_rows(series, days, grid.coverage))


def sum_of_hours(series: Series, spans: Spans) -> Grid:
    """Sum each place's hours that the spans touch. `people` is the most in any one of them."""
    days = local_days(*spans.extent, series.zone)
    starts_us = slot_starts_us(days, series.zone)
    is_in = (starts_us != NO_TIME) & spans.overlaps(starts_us, starts_us + HOUR_US)
    hours = series.hourly(days)[:, is_in]
    coverage = hours.coverage.sum(axis=1) / max(is_in.sum(), 1)
    total = Grid(
        np.nansum(hours.count, axis=1, dtype=float), hours.people.max(axis=1, initial=0), coverage
    )
    return _with_coverage(total, coverage)


def _of_rows(series: Series, days: Ints, coverage: np.ndarray) -> np.ndarray:
    """What is counted anew from the rows has no data on the days that retention has forgotten."""
    coverage = coverage.copy()
    coverage[:, np.isin(days, series.kept_days)] = 0
    return coverage


def _with_coverage(grid: Grid, coverage: np.ndarray) -> Grid:
    return replace(grid, count=np.where(coverage > 0, grid.count, np.nan), coverage=coverage)
