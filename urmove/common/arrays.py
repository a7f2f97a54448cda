"""Grouping on NumPy arrays: what a window needs, without a DataFrame's overhead."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[Any]  # 32 or 64 bits
type Flags = NDArray[np.bool_]

UNKNOWN = -1  # in any array of codes


def factorize(values: Ints) -> tuple[Ints, Ints]:
    """A code from 0 up for each value, and the distinct values in the codes' order."""
    size_hint = min(len(values), 1 << 14)  # the hash table grows as needed
    codes, distinct = pd.factorize(values, size_hint=size_hint)
    return codes, distinct


def pair_key(first: Ints, second: Ints) -> Ints:
    """Two codes in [0, 2**31) as one number, which sorts as the pair does."""
    return np.asarray(np.left_shift(first, 32, dtype=np.int64) | second)


def split_pair_key(key: Ints) -> tuple[Ints, Ints]:
    return key >> 32, key & 0xFFFFFFFF


def group_order(codes: Ints) -> Ints:
    """Give the order that sorts the codes, keeping equal ones in their order."""
    # Sorting values packed with their rows is vectorised, and far faster than an argsort.
    values = codes - (codes.min() if len(codes) else 0)
    bits = int(values.max(initial=0)).bit_length()
    row_bits = len(values).bit_length()
    if bits + row_bits > 64:
        return np.argsort(values, kind="stable")
    kind: Any = np.uint32 if bits + row_bits <= 32 else np.uint64
    packed = values.astype(kind)
    packed <<= kind(row_bits)
    packed |= np.arange(len(values), dtype=kind)
    packed.sort()
    packed &= kind((1 << row_bits) - 1)
    return np.asarray(packed, np.int64)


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
    users = int(user.max(initial=0)) + 1
    # The narrower type sorts twice as fast.
    kind: Any = np.uint32 if groups * users < 2**32 else np.uint64
    pairs = group.astype(kind)
    pairs *= kind(users)
    pairs += user.astype(kind)
    pairs.sort()
    limits = np.arange(groups + 1, dtype=kind) * kind(users)
    return np.asarray(np.diff(np.searchsorted(pairs[run_starts(pairs)], limits)))


def sum_rows(values: Floats, group: Ints, groups: int) -> Floats:
    """The sum of each group's rows."""
    sums = np.zeros((groups, *values.shape[1:]))
    for row, code in zip(values, group.tolist(), strict=True):  # np.add.at is slower on whole rows
        sums[code] += row
    return sums


def known_median(values: Floats) -> Floats:
    """Take the median along the second axis, ignoring NaNs.

    NumPy's `nanmedian` is slow, and warns if all the values are NaN.
    """
    ranked = np.sort(values, axis=1)
    known = np.isfinite(values).sum(axis=1, keepdims=True)
    low, high = (np.take_along_axis(ranked, (known - step) // 2, 1)[:, 0] for step in (1, 0))
    return np.asarray((low + high) / 2)


def expand(first: Ints, count: Ints) -> tuple[Ints, Ints]:
    """Unroll ranges: for each of first[i], first[i] + 1, … give i and that value."""
    owner = np.repeat(np.arange(len(count)), count)
    return owner, np.arange(len(owner)) - (np.cumsum(count) - count - first)[owner]


def blocks(rows: int, size: int) -> list[slice]:
    """Cut rows into slices of `size`, so that work on each fits in the processor's cache."""
    return [slice(first, first + size) for first in range(0, rows, size)]


def scramble(values: Ints) -> Ints:
    """SplitMix64's finaliser: a fixed, even-handed order for samples and for ties."""
    mixed = values.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def ratio(total: Floats | Ints, count: Floats | Ints) -> Floats:
    """Divide, with NaN where the count is not above 0."""
    return np.asarray(total / np.where(count > 0, count, np.nan))


def distinct_pairs(group: Ints, user: Ints) -> tuple[Ints, Ints]:
    """List each pair of codes once, in order of group."""
    pairs = np.sort(pair_key(group, user))
    return split_pair_key(pairs[run_starts(pairs)])
