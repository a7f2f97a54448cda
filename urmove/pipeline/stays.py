"""Rows and stays as columns of arrays, and what every cleaning rule does with them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Ints, group_order
from urmove.common.clock import MINUTE_US, NO_TIME, SECOND_US

LONGEST_BREAK_US = 15 * MINUTE_US  # a longer silence ends a trip


class Rows(NamedTuple):
    """A log's rows. store/rows.py describes the columns from `event` to `session`."""

    user: Ints
    place: Ints
    start_us: Ints
    end_us: Ints  # NO_TIME if the row has none
    event: Ints
    lot: Ints
    signal: Ints
    session: Ints
    destination: Ints  # of a trip, whose `place` is its origin; 0 in any other row


class Stays(NamedTuple):
    """Stretches of time that a user spent at a place."""

    user: Ints  # numbered from 0
    place: Ints
    start_us: Ints
    end_us: Ints
    is_open: Flags  # whether the timeout gave the end
    lot: Ints


def as_stays(rows: Rows, timeout_us: int) -> Stays:
    """Rule 1: a row with no end lasts the timeout, and every row at least a second."""
    is_open = rows.end_us == NO_TIME
    end_us = np.where(is_open, rows.start_us + timeout_us, rows.end_us)
    np.maximum(end_us, rows.start_us + SECOND_US, out=end_us)
    return Stays(rows.user, rows.place, rows.start_us, end_us, is_open, rows.lot)


def pick[Columns: (Rows, Stays)](columns: Columns, rows: Ints | Flags) -> Columns:
    picked: list[Any] = [column[rows] for column in columns]
    return type(columns)(*picked)


def join[Columns: (Rows, Stays)](parts: Sequence[Columns]) -> Columns:
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def in_order[Columns: (Rows, Stays)](columns: Columns) -> Columns:
    """By user, and then by start."""
    rows = pick(columns, group_order(columns.user))
    steps_back = (rows.user[1:] == rows.user[:-1]) & (rows.start_us[1:] < rows.start_us[:-1])
    # Most logs come in order of time, so only a few users need a second sort.
    if len(mixed := rows_of_groups(rows.user, np.flatnonzero(steps_back))):
        by_start = mixed[np.argsort(rows.start_us[mixed])]
        order = by_start[group_order(rows.user[by_start])]
        for column in rows:
            column[mixed] = column[order]
    return rows


def rows_of_groups(group: Ints, some_rows: Ints) -> Ints:
    """Every row of the groups that those rows are in."""
    is_chosen = np.zeros(group.max(initial=0) + 1, bool)
    is_chosen[group[some_rows]] = True
    return np.flatnonzero(is_chosen[group]) if len(some_rows) else some_rows


def reach_so_far_us(end_us: Ints, begins: Flags) -> Ints:
    """The latest end up to each row, in each run of rows."""
    if not len(inside := np.flatnonzero(~begins[1:] & (end_us[1:] < end_us[:-1]))):
        return end_us
    run, reach_us = np.cumsum(begins, dtype=np.int64), end_us.copy()
    rows = rows_of_groups(run, inside)
    reach_us[rows] = pd.Series(end_us[rows]).groupby(run[rows], sort=False).cummax()
    return reach_us


def spell_starts(stays: Stays, begins: Flags, break_us: int) -> Flags:
    """The starts of runs, and each stay that follows a longer break than this in its run."""
    after_break = stays.start_us[1:] > reach_so_far_us(stays.end_us, begins)[:-1] + break_us
    return np.append(begins[:1], begins[1:] | after_break)
