"""The one judgement of when silence is a fault and not an empty street. See docs/trends.md."""

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints, ratio, run_starts, sum_rows
from urmove.trends.holidays import HOLIDAY, SATURDAY, SUNDAY

# If this many are expected, chance alone gives none only once in 20,000 times.
_TELLING_COUNT = 10
# Hours differ far more than chance explains, so those inside a log need more to be called out.
_TELLING_COUNT_IN_HOURS = 100
_ENOUGH_DAYS = 3
_LEAST_OPEN_SHARE = 0.4
_QUIET_SHARE = 0.5
_SMALL_LOG_COUNT = 1000  # in a day


def place_coverage(count: Floats, days: Ints, weekday: Ints, zone: Ints) -> Floats:
    """Give the share of each day, by place, on which the place was working.

    It is 0 where the place counted nobody although many were expected. A very quiet day just before
    or after that is the day on which it failed or came back.
    """
    is_silent = count == 0
    coverage = np.ones(count.shape, np.float32)
    some = np.flatnonzero(is_silent.any(axis=1))
    if not len(some):
        return coverage
    # Less is expected on a quiet day, and in a building that is nearly empty that day.
    in_zones = sum_rows(count, zone, int(zone.max()) + 1).astype(np.float32)
    busy = np.minimum(
        _busy(in_zones.sum(axis=0, keepdims=True), days, weekday), _busy(in_zones, days, weekday)
    )
    # Only days with someone make up the usual, which is half a person too high where few come.
    expected = (_usual(count[some], days, weekday) - 0.5).clip(0) * busy[zone[some]]
    is_out = _run_sums(is_silent[some], expected) >= _TELLING_COUNT - 0.5
    own = np.where(is_out, np.float32(0), np.float32(1))
    beside = np.pad(is_out, [(0, 0), (1, 1)])
    edge = np.nonzero((beside[:, :-2] | beside[:, 2:]) & ~is_silent[some])
    share = ratio(count[some[edge[0]], edge[1]], expected[edge])
    own[edge] = np.where(share < _QUIET_SHARE, share, 1)
    coverage[some] = own
    return coverage


def log_coverage(totals: Floats, exists: Flags, days: Ints, weekday: Ints) -> Flags:
    """Mark the hours, by day and slot, that the log as a whole covers.

    `totals` are over all places, and `exists` says which slots are real hours.
    """
    in_day = totals.sum(axis=1)
    is_silent = (totals == 0) & exists
    # A small log may be closed at the weekend. A city's is never empty for a whole day.
    may_close = (weekday >= SATURDAY) & (np.median(in_day[in_day > 0]) < _SMALL_LOG_COUNT)
    is_closed = may_close & (_usual(in_day[np.newaxis], days, weekday)[0] == 0)
    is_out = (in_day == 0) & ~is_closed

    low, high = np.zeros((2, *totals.shape))
    for kind in np.unique(weekday.clip(SATURDAY - 1)):
        is_kind = weekday.clip(SATURDAY - 1) == kind
        if len(alike := np.sort(totals[is_kind & (in_day > 0)], axis=0)):
            high[is_kind] = alike[len(alike) // 2]
            low[is_kind] = alike[len(alike) // 4] if len(alike) > _ENOUGH_DAYS else 0
    # Before the log begins and after it ends, less evidence is needed.
    before, after = (np.cumsum(of, axis=1) == 0 for of in (totals, totals[:, ::-1]))
    is_break = np.diff(days) > 1
    follows_gap = np.append(True, is_out[:-1] | is_break)[:, np.newaxis]
    precedes_gap = np.append(is_out[1:] | is_break, True)[:, np.newaxis]
    at_edge = ((before & follows_gap) | (after[:, ::-1] & precedes_gap)) & (in_day > 0)[:, None]
    is_missing = _run_sums(at_edge, high) >= _TELLING_COUNT
    is_missing |= _run_sums(is_silent & (in_day > 0)[:, None], low) >= _TELLING_COUNT_IN_HOURS
    return np.asarray(exists & ~is_missing & ~is_out[:, np.newaxis])


def _usual(count: Floats, days: Ints, weekday: Ints) -> Floats:
    """Give each row's median over the like days on which it counted anyone.

    It is 0 if the row counts nobody on most such days, as an office does on Sundays. Weeks that are
    silent throughout do not enter into that, or a long outage would pass for a habit.
    """
    is_open = count > 0
    starts_week = run_starts((days + 3) // 7)
    in_use = np.logical_or.reduceat(is_open, np.flatnonzero(starts_week), axis=1)
    in_use = in_use[:, np.cumsum(starts_week) - 1]
    usual = np.zeros(count.shape, np.float32)
    for own in np.unique(weekday):
        alike = weekday == min(own, SUNDAY)  # A holiday is expected to be like a Sunday.
        if alike.sum() < _ENOUGH_DAYS and own < SATURDAY:
            alike = weekday < SATURDAY
            if alike.sum() == 1:  # A holiday is then the only sign of what a workday should have.
                alike |= weekday == HOLIDAY
        if not alike.any():
            continue
        ranked = np.sort(np.where(is_open[:, alike], count[:, alike], np.inf), axis=1)
        open_days = is_open[:, alike].sum(axis=1)
        median = ranked[np.arange(len(ranked)), (open_days - 1).clip(0) // 2]
        is_usual = open_days >= np.maximum(_LEAST_OPEN_SHARE * in_use[:, alike].sum(axis=1), 1)
        usual[:, weekday == own] = np.where(is_usual, median, 0)[:, np.newaxis]
    # One busy day among many is an event, and shows no habit.
    usual[is_open.sum(axis=1) < min(2, len(days) - 1)] = 0
    return usual


def _busy(count: Floats, days: Ints, weekday: Ints) -> Floats:
    """Give the count as a share of the usual, up to 1.

    No count at all gives 1, since that silence may be the very outage that is looked for.
    """
    share = ratio(count, _usual(count, days, weekday))
    return np.where(share > 0, share.clip(max=1), np.float32(1))


def _run_sums(is_in_run: Flags, values: Floats) -> Floats:
    """Give each cell of a run along a row the sum of the run's values, and the others 0."""
    row, column = cells = np.nonzero(is_in_run)
    run = np.cumsum(run_starts(row, column - np.arange(len(row)))) - 1
    sums = np.zeros(is_in_run.shape, np.float32)
    sums[cells] = np.bincount(run, values[cells])[run]
    return sums
