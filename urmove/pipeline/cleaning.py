"""The rules that turn rows into visits, and visits into moves. See docs/definitions.md.

Every function takes each user's rows together, in start order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import UNKNOWN, Flags, Ints, group_order, run_ends, run_starts
from urmove.common.clock import DAY_US, MINUTE_US, NO_TIME, SECOND_US

LONGEST_BREAK_US = 15 * MINUTE_US


class Stays(NamedTuple):
    user: Ints  # numbered from 0
    place: Ints
    start_us: Ints
    end_us: Ints

    def pick(self, rows: Ints | Flags) -> "Stays":
        return Stays(*(column[rows] for column in self))

    @staticmethod
    def join(parts: Sequence["Stays"]) -> "Stays":
        none = Stays(*np.zeros((2, 0), np.int32), *np.zeros((2, 0), np.int64))
        return Stays(*map(np.concatenate, zip(none, *parts, strict=True)))

    def in_order(self) -> "Stays":
        """By user, and then by start."""
        rows = self.pick(group_order(self.user))
        steps_back = (rows.user[1:] == rows.user[:-1]) & (rows.start_us[1:] < rows.start_us[:-1])
        # Most logs come in order of time, so few users need more than that.
        if len(mixed := _rows_of(rows.user, np.flatnonzero(steps_back))):
            by_start = mixed[np.argsort(rows.start_us[mixed])]
            order = by_start[group_order(rows.user[by_start])]
            for column in rows:
                column[mixed] = column[order]
        return rows


def _rows_of(group: Ints, some_rows: Ints) -> Ints:
    """Every row of the groups that those rows are in."""
    is_chosen = np.zeros(group.max(initial=0) + 1, bool)
    is_chosen[group[some_rows]] = True
    return np.flatnonzero(is_chosen[group]) if len(some_rows) else some_rows


def full_ends_us(rows: Stays, timeout_us: int) -> Ints:
    """Rule 1. A row with no end has NO_TIME there."""
    end_us = np.where(rows.end_us == NO_TIME, rows.start_us + timeout_us, rows.end_us)
    return np.asarray(end_us.clip(rows.start_us + SECOND_US, rows.start_us + DAY_US))


def reach_so_far_us(end_us: Ints, begins: Flags) -> Ints:
    """The latest end up to each row, in each run of rows."""
    if not len(inside := np.flatnonzero(~begins[1:] & (end_us[1:] < end_us[:-1]))):
        return end_us
    run, reach_us = np.cumsum(begins, dtype=np.int64), end_us.copy()
    rows = _rows_of(run, inside)
    reach_us[rows] = pd.Series(end_us[rows]).groupby(run[rows], sort=False).cummax()
    return reach_us


def one_row_for_each_start(rows: Stays, timeout_us: int) -> Stays:
    """Rules 1 and 2, on rows in any order."""
    rows = rows.in_order()
    is_open = rows.end_us == NO_TIME
    rows = rows._replace(end_us=full_ends_us(rows, timeout_us))

    first = run_starts(rows.user, rows.start_us)
    tied = np.flatnonzero(~(first & run_ends(first)))
    ranks = (rows.place[tied], -rows.end_us[tied], is_open[tied], np.cumsum(first[tied]))
    best_first = np.arange(len(first))
    best_first[tied] = tied[np.lexsort(ranks)]
    return rows.pick(best_first[first]) if len(tied) else rows


def merge(rows: Stays) -> Stays:
    """Rules 3 and 4: join what touches at one place, and end each visit by the next one's start."""
    begins = run_starts(rows.user, rows.place)
    reach_us = reach_so_far_us(rows.end_us, begins)
    begins[1:] |= rows.start_us[1:] > reach_us[:-1]
    first, end_us = np.flatnonzero(begins), reach_us[run_ends(begins)]
    user, place, start_us = rows.user[first], rows.place[first], rows.start_us[first]
    np.minimum(end_us[:-1], start_us[1:], out=end_us[:-1], where=user[1:] == user[:-1])
    return Stays(user, place, start_us, end_us)


def find_moves(visits: Stays, bounce_us: int) -> tuple[Ints, Flags]:
    """For each visit, the origin of the move that it ends, and whether that continues a trip."""
    user, place, start_us, end_us = visits
    bounce = np.zeros(len(user), bool)
    bounce[1:-1] = (
        (user[:-2] == user[2:])
        & (place[:-2] == place[2:])
        & (place[:-2] != place[1:-1])
        & (start_us[2:] - end_us[:-2] < bounce_us)
    )
    real = np.flatnonzero(~bounce)
    user, place, start_us, end_us = visits.pick(real)
    new_trip = run_starts(user)
    new_trip[1:] |= start_us[1:] - end_us[:-1] > LONGEST_BREAK_US
    arrivals = np.flatnonzero(~new_trip & run_starts(place))

    origin, continues = np.full(len(bounce), UNKNOWN, np.int32), np.zeros(len(bounce), bool)
    origin[real[arrivals]] = place[arrivals - 1]
    continues[real[arrivals]] = ~run_starts(np.cumsum(new_trip)[arrivals])
    return origin, continues


def latest_stated(rows: Stays, values: Ints, users: int) -> tuple[Ints, Ints]:
    """Each user's last known value, the smallest on a tie, and its time. Rows are in any order."""
    user, start_us = rows.user, np.where(values == UNKNOWN, NO_TIME, rows.start_us)
    latest_us = np.full(users, NO_TIME)
    np.maximum.at(latest_us, user, start_us)
    last = np.flatnonzero(start_us == latest_us[user])
    smallest = np.full(users, np.iinfo(values.dtype).max, values.dtype)
    np.minimum.at(smallest, user[last], values[last])
    return np.where(latest_us == NO_TIME, UNKNOWN, smallest).astype(np.int16), latest_us
