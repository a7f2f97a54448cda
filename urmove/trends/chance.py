"""How much a count changes from one period to the next by chance. See docs/trends.md."""

import numpy as np

from urmove.common.arrays import Floats, Ints, known_median, ratio
from urmove.common.clock import weekday_of
from urmove.trends.holidays import SATURDAY
from urmove.trends.series import Series

Z_95 = 1.96
_DAYS_AROUND = 56
_PRIOR_PAIRS = 4
_PRIOR_SPREAD = 1.3  # It is for a log too short to show its own.
# Days in a row share their weather and their regulars, so a mean of them is less sure than it
# seems.
_DAY_CORRELATION = 0.1
_MAD_TO_DEVIATION = 1.4826


def daily_spread(series: Series, firsts: tuple[int, int]) -> Floats:
    """Give each place's standard deviation of 2·√count between like days, which is 1 for Poisson.

    `firsts` are the first days of the two periods. No pair of days spans the later one, or the very
    change that is being judged would count as chance.
    """
    days = series.days[(np.abs(series.days[:, np.newaxis] - firsts) <= _DAYS_AROUND).any(axis=1)]
    days = days[~series.calendar.is_holiday(days)]
    roots = 2 * np.sqrt(series.comparable(days))
    earlier, later = _pairs(days, 7, max(firsts))
    if len(earlier) < _PRIOR_PAIRS:
        earlier, later = _pairs(days, 1, max(firsts))
    if not len(earlier):
        return np.full(len(series.places), _PRIOR_SPREAD)
    misses = np.abs(roots[:, later] - roots[:, earlier]) / np.sqrt(2)
    own = np.fmax(_MAD_TO_DEVIATION * known_median(misses), 1)
    pairs = np.isfinite(misses).sum(axis=1)
    pooled = np.median(own[pairs > 0]) if pairs.any() else _PRIOR_SPREAD
    # One event is cut down, so that it does not hide every later change.
    squares = np.nansum(np.minimum(misses, 3 * own[:, np.newaxis]) ** 2, axis=1)
    return np.asarray(
        np.sqrt((squares + _PRIOR_PAIRS * pooled**2) / (pairs + _PRIOR_PAIRS)).clip(1)
    )


def change_interval(
    before: Floats, after: Floats, days: tuple[Ints, Ints], spread: Floats | float
) -> tuple[Floats, Floats]:
    """Give the 95% interval of the change in a mean per day."""
    shares = sum(ratio(1 + _DAY_CORRELATION * (count - 1), count) for count in days)
    # The count's variance is spread² times its mean, taken between the two on the scale of roots.
    margin = Z_95 * spread * np.sqrt(shares) * (np.sqrt(before + 0.25) + np.sqrt(after + 0.25)) / 2
    return after - before - margin, after - before + margin


def _pairs(days: Ints, apart: int, split: int) -> tuple[Ints, Ints]:
    is_paired = np.isin(days + apart, days) & ((days >= split) == (days + apart >= split))
    if apart == 1:
        is_paired &= weekday_of(days) < SATURDAY - 1
    earlier = np.flatnonzero(is_paired)
    return earlier, np.searchsorted(days, days[earlier] + apart)
