"""Grouping on NumPy arrays: what a window needs, without a DataFrame's overhead."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[Any]  # 32 or 64 bits
Flags = NDArray[np.bool_]

UNKNOWN = -1  # in any array of codes


def number(values: Ints) -> tuple[Ints, Ints]:
    """A code from 0 up for each value, and the distinct values in the codes' order."""
    codes, distinct = pd.factorize(values)
    return codes, distinct


def group_order(codes: Ints) -> Ints:
    """The stable order that sorts codes in [0, 2**31)."""
    # Sorting packed values is vectorised, and several times as fast as a stable argsort.
    packed = (codes.astype(np.int64) << 32) | np.arange(len(codes))
    packed.sort()
    return packed & 0xFFFFFFFF


def run_starts(*columns: Ints | Flags) -> Flags:
    """True where any column differs from the row before."""
    starts = np.zeros(len(columns[0]), dtype=bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def run_ends(starts: Flags) -> Flags:
    return np.roll(starts, -1)


def count_people(group: Ints, user: Ints, groups: int) -> Ints:
    """Distinct users in each group; `user` holds codes in [0, 2**31)."""
    pairs = np.sort((group.astype(np.int64) << 32) | user)
    return np.bincount(pairs[run_starts(pairs)] >> 32, minlength=groups)


def sum_rows(values: Floats, group: Ints, groups: int) -> Floats:
    """The sum of each group's rows."""
    sums = np.zeros((groups, *values.shape[1:]))
    for row, code in zip(values, group.tolist(), strict=True):  # np.add.at is slower on whole rows
        sums[code] += row
    return sums


def expand(first: Ints, count: Ints) -> tuple[Ints, Ints]:
    """Unroll ranges: for each of first[i], first[i] + 1, … give i and that value."""
    owner = np.repeat(np.arange(len(count)), count)
    return owner, np.arange(len(owner)) - (np.cumsum(count) - count - first)[owner]
