"""From counts as they were given to a cell for each hour and day. See docs/definitions.md."""

from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints, factorize, group_order, run_starts
from urmove.common.clock import (
    DAY_US,
    HOUR_US,
    MINUTE_US,
    utc_to_wall_us,
    wall_to_utc_us,
)
from urmove.store.counts import DAY_MINUTES, converted
from urmove.store.manifest import CounterTotals
from urmove.store.series import REPEATED_SLOT, SLOTS, Cells

_SHORTEST_DAY_MINUTES = 23 * 60


class Counts(NamedTuple):
    place: Ints
    direction: Ints
    start_us: Ints
    minutes: Ints  # 0 where no length is stated
    passed: Floats
    batch: Ints
    origin: Ints  # the file that a count came from, or the same number for all live batches

    def pick(self, rows: Ints) -> Counts:
        return Counts(*(column[rows] for column in self))


def counter_cells(counts: Counts, zone: ZoneInfo) -> tuple[Cells, Cells, CounterTotals]:
    """Give the cells of hours and of days. Within a batch, the counts are in their file's order."""
    when, times_us = pd.factorize(counts.start_us, sort=True)
    directions = factorize(counts.direction)[0]
    lane = counts.place.astype(np.int64) * (directions.max() + 1) + directions
    order = group_order(counts.batch.max() - counts.batch)
    order = order[group_order((lane * len(times_us) + when)[order])]
    counts, lane, when = counts.pick(order), lane[order], when[order]
    wall_us = converted(partial(utc_to_wall_us, zone=zone), times_us)
    is_midnight = (wall_us % DAY_US == 0) | (times_us % DAY_US == 0)
    counts = counts._replace(minutes=_lengths_minutes(counts, lane, is_midnight[when]))
    is_second_pass = converted(partial(wall_to_utc_us, zone=zone), wall_us) < times_us
    slot = np.where(is_second_pass, REPEATED_SLOT, wall_us % DAY_US // HOUR_US)[when]
    is_daily = counts.minutes == DAY_MINUTES
    # A day that is written as midnight in UTC is still that day.
    is_utc_day = is_daily & (counts.start_us % DAY_US == 0) & (wall_us[when] % DAY_US > DAY_US // 2)
    day = wall_us[when] // DAY_US + is_utc_day
    step = day * SLOTS + slot

    # Where intervals of different lengths overlap, those as long as the latest batch's stand.
    kept = np.flatnonzero(_is_like_latest(is_daily, counts.batch, run_starts(lane, day)))
    hour = np.where(is_daily, day * SLOTS, step)
    is_first = run_starts(lane[kept], hour[kept])
    kept = kept[_is_like_latest(counts.minutes[kept], counts.batch[kept], is_first)]
    kept = kept[run_starts(lane[kept], np.where(is_daily, day, when)[kept])]

    short, daily = kept[~is_daily[kept]], kept[is_daily[kept]]
    hours = _by_hour(counts.pick(short), lane[short], step[short])
    whole_days = _summed(counts.place[daily], day[daily], counts.passed[daily], np.ones(len(daily)))
    days = Cells.join([_by_day(hours, zone), whole_days])
    days = _summed(days.place, days.step, days.total, days.coverage)
    edges_us = _hour_edges_us(np.unique(day[daily]), zone)
    starts_us = counts.start_us[short] // MINUTE_US * MINUTE_US
    ends_us = starts_us + counts.minutes[short].astype(np.int64) * MINUTE_US
    totals = CounterTotals(
        counts=len(kept),
        first_us=int(np.append(starts_us, edges_us[:, 0]).min()),
        last_us=int(np.append(ends_us, edges_us[:, -1]).max()),
        has_hours=bool(len(short)),
    )
    return hours, days._replace(coverage=days.coverage.clip(max=1)), totals


def usual_gaps_minutes(group: Ints, start_us: Ints, groups: int) -> Ints:
    """Each group's commonest time from one count to the next, or 0 if it has only one.

    A group's counts are together, and in order of time.
    """
    gaps = np.diff(start_us) // MINUTE_US
    follows = (group[1:] == group[:-1]) & (gaps > 0)
    seen = pd.Series(group[1:][follows].astype(np.int64) << 32 | gaps[follows]).value_counts()
    keys = seen.index.to_numpy()
    keys = keys[np.lexsort((keys, -seen.to_numpy(), keys >> 32))]
    keys = keys[run_starts(keys >> 32)]
    usual = np.zeros(groups, np.int64)
    usual[keys >> 32] = keys & 0xFFFFFFFF
    return usual


def _lengths_minutes(counts: Counts, lane: Ints, is_midnight: Flags) -> Ints:
    """A count with no stated length lasts until its counter's next one is due."""
    if counts.minutes.all():
        return counts.minutes
    group, groups = factorize(lane * (counts.origin.max() + 1) + counts.origin)
    order = group_order(group)
    gaps = usual_gaps_minutes(group[order], counts.start_us[order], len(groups))[group]
    overall = usual_gaps_minutes(lane, counts.start_us, int(lane.max()) + 1)[lane]
    gaps = np.where(gaps > 0, gaps, np.where(overall > 0, overall, 60))
    is_daily = (gaps >= _SHORTEST_DAY_MINUTES) & is_midnight
    usual = np.where(is_daily, DAY_MINUTES, gaps.clip(max=60))
    return np.where(counts.minutes > 0, counts.minutes, usual)


def _is_like_latest(values: Ints | Flags, batch: Ints, is_first: Flags) -> Flags:
    """Whether each row is of the latest batch in its run of rows, or has that batch's value."""
    first, run = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    is_latest = batch == np.maximum.reduceat(batch, first)[run]
    latest = np.maximum.reduceat(np.where(is_latest, values, 0), first)
    return np.asarray((values == latest[run]) | (is_latest & (values.dtype != bool)))


def _by_hour(counts: Counts, lane: Ints, step: Ints) -> Cells:
    """An hour is covered only as far as all the directions that its place has that day are."""
    by_lane = _summed(lane, step, counts.passed, counts.minutes / 60)
    place_of_lane = np.zeros(lane.max(initial=0) + 1, np.int64)
    place_of_lane[lane] = counts.place
    place, coverage = place_of_lane[by_lane.place], by_lane.coverage.clip(max=1)
    if np.array_equal(run_starts(place), run_starts(by_lane.place)):  # No place has two directions.
        return by_lane._replace(place=place, coverage=coverage)
    day = by_lane.days("hours")
    place_day = factorize(place << 32 | day)[0]
    lanes = np.bincount(place_day[run_starts(by_lane.place, day)])
    return _summed(place, by_lane.step, by_lane.total, coverage / lanes[place_day])


def _by_day(hours: Cells, zone: ZoneInfo) -> Cells:
    on_clock = hours.coverage * (hours.step % SLOTS != REPEATED_SLOT)
    days = _summed(hours.place, hours.days("hours"), hours.total, on_clock)
    which, distinct = factorize(days.step)
    existing = np.count_nonzero(np.diff(_hour_edges_us(distinct, zone)) > 0, axis=1)
    return days._replace(coverage=days.coverage / existing[which].clip(min=1))


def _hour_edges_us(days: Ints, zone: ZoneInfo) -> Ints:
    wall_us = days.astype(np.int64)[:, np.newaxis] * DAY_US + np.arange(25) * HOUR_US
    return converted(partial(wall_to_utc_us, zone=zone), wall_us.ravel()).reshape(-1, 25)


def _summed(place: Ints, step: Ints, total: Floats, coverage: Floats) -> Cells:
    if not len(place):
        return Cells.join([])
    order = group_order(place.astype(np.int64) * (step.max() + 1) + step)
    place, step = place[order], step[order]
    first = np.flatnonzero(run_starts(place, step))
    total, coverage = (np.add.reduceat(values[order], first) for values in (total, coverage))
    nobody = np.zeros(len(first), np.int32)
    return Cells(place[first], step[first], total, nobody, nobody, coverage)
