"""The places and hours that differ most from the usual. See docs/trends.md."""

from functools import lru_cache

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints, known_median
from urmove.common.clock import HOUR_US, NO_TIME, Spans, local_index, weekday_of
from urmove.errors import UrmoveError
from urmove.mobility.filters import Filter
from urmove.privacy import WITHHELD, Privacy
from urmove.store.snapshot import Snapshot
from urmove.trends.filtered import hours_of_people
from urmove.trends.holidays import SATURDAY, SUNDAY
from urmove.trends.series import CounterSeries, Series
from urmove.trends.slots import clock_hours, follows_skipped_hour, slot_starts_us

NOTABLE_SCORE = 4  # chance alone gives a few scores of 3 in every thousand hours
FEWEST_DAYS = 2  # One other day is not what happens usually.
_ENOUGH_DAYS = 3
_MOST_DAYS = 4
_FARTHEST_DAYS = 120
_DAYS_IN_MEMORY = 48


def find_unusual(
    snapshot: Snapshot, series: Series, by: str, asked: Spans, where: Filter
) -> pd.DataFrame:
    privacy = series.privacy
    if len(series.days) < 2:
        raise UrmoveError("To know what is usual, the log needs at least two days.")
    if not series.has_hours:
        raise UrmoveError("These counts are of whole days, so no hour can stand out.")
    logged = series.days[series.daily(series.days).coverage.any(axis=0)]
    starts_us = slot_starts_us(logged, series.zone)
    is_asked = (starts_us != NO_TIME) & asked.overlaps(starts_us, starts_us + HOUR_US)
    if isinstance(series, CounterSeries):  # That hour also holds what was written for the gap.
        is_asked &= ~follows_skipped_hour(starts_us)
    hour_of_slot = clock_hours(starts_us)
    holidays = series.calendar.names(logged)
    is_holiday = np.array([name is not None for name in holidays], bool)

    @lru_cache(_DAYS_IN_MEMORY)
    def counts(row: int) -> Floats:
        """Give a day's counts and their people, by place and slot."""
        day = logged[[row]]
        grid = hours_of_people(snapshot, series, by, day, where)
        count = grid.whole
        if isinstance(series, CounterSeries):
            count[series.is_stuck(day)] = np.nan
        return np.stack([count[:, 0], grid.people[:, 0]])

    parts, withheld = [np.zeros((7, 0))], 0
    for row in np.flatnonzero(is_asked.any(axis=1)).tolist():
        # Nobody in an hour of a log may be a fault. A counter's 0 is a count.
        least = 0 if isinstance(series, CounterSeries) else 1
        place, slot = np.nonzero((counts(row)[0] >= least) & is_asked[row])
        now, hour = counts(row)[:, place, slot], hour_of_slot[row, slot]
        scored = [
            _score(now, np.stack([counts(day)[:, place, hour] for day in days], axis=2), privacy)
            for days in _baselines(logged, is_holiday, row)
        ]
        if scored:
            usual, usual_people, days, score = _least_unusual(scored)
            is_known = days >= FEWEST_DAYS
            is_shown = is_known & (np.maximum(now[1], usual_people) >= privacy.min_people * least)
            withheld += int((is_known & ~is_shown).sum())
            shown = privacy.figures(*now), privacy.figures(usual, usual_people)
            found = [place, np.full(len(place), row), slot, *shown, days, score]
            parts.append(np.array(found)[:, is_shown])
    place, row_of, slot_of, now, usual, days, score = np.hstack(parts)
    hour_us = starts_us[row_of.astype(int), slot_of.astype(int)]
    order = np.lexsort([place, hour_us, -np.abs(score)])
    table = series.places.frame.take(place[order].astype(int)).reset_index(drop=True)
    table = table.assign(
        hour=local_index(hour_us[order], series.zone),
        people=pd.array(now[order].round(), "Int64"),
        usual=usual[order],
        score=score[order].round(2),
        usual_days=days[order].astype(int),
        holiday=pd.array(holidays, "str").take(row_of[order].astype(int)),
    )
    table.attrs[WITHHELD] = privacy.admitted(withheld)
    return table


def _baselines(logged: Ints, is_holiday: np.ndarray, row: int) -> list[list[int]]:
    """Choose the sets of days to compare a day with: the nearest ones of its kind.

    A holiday is set against Sundays, and against its own weekday. A day with too few of its kind
    is also set against the nearest of any kind.
    """
    near = np.flatnonzero((np.abs(logged - logged[row]) <= _FARTHEST_DAYS) & ~is_holiday)
    near = near[near != row]
    near = near[np.argsort(np.abs(logged[near] - logged[row]), kind="stable")]
    weekday = weekday_of(logged[near])
    own = int(weekday_of(logged[[row]])[0])
    found = []
    for like in dict.fromkeys([SUNDAY, own] if is_holiday[row] else [own]):
        same, alike = near[weekday == like], near[(weekday >= SATURDAY) == (like >= SATURDAY)]
        enough = [days for days in (same, alike) if len(days) >= _ENOUGH_DAYS]
        found += enough[:1] or [alike, near]
    return [days[:_MOST_DAYS].tolist() for days in found if len(days)]


def _score(now: Floats, others: Floats, privacy: Privacy) -> Floats:
    """Give the usual count, its people and its days, and how far `now` lies from it.

    Both come as counts and then people. The score compares 2·√count, which has a standard
    deviation of about 1 under Poisson noise.
    """
    is_known = np.isfinite(others[0])
    usual_people = known_median(np.where(is_known, others[1], np.nan))
    # A withheld count is replaced by `min_people`, or the usual and the score would reveal it.
    count, counts = (
        np.where(privacy.too_few(of[1]) & np.isfinite(of[0]), privacy.min_people, of[0]).astype(
            float
        )
        for of in (now, others)
    )
    usual = np.where(privacy.too_few(usual_people), privacy.min_people, known_median(counts))
    deviation = known_median(np.abs(2 * np.sqrt(counts) - 2 * np.sqrt(usual)[:, np.newaxis]))
    score = 2 * (np.sqrt(count) - np.sqrt(usual)) / (1.4826 * deviation).clip(1)
    return np.array([usual, usual_people, is_known.sum(axis=1), score])


def _least_unusual(scored: list[Floats]) -> Floats:
    """Take the smallest score, with the nearest usual that rests on enough days.

    A single similar day is no usual, but an hour that is just like it is not unusual either.
    """
    options = np.array(scored)
    size = np.nan_to_num(np.abs(options[:, 3]), nan=np.inf)
    each = np.arange(options.shape[2])
    chosen = options[np.where(options[:, 2] >= FEWEST_DAYS, size, np.inf).argmin(axis=0), :, each].T
    smallest = size.min(axis=0)
    chosen[3] = np.sign(chosen[3]) * np.where(np.isfinite(smallest), smallest, np.nan)
    return np.asarray(chosen)
