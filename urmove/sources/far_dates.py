"""Rows that lie years from all the others, as from a clock that was never set."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from urmove.common.arrays import Flags, Ints
from urmove.common.clock import DAY_US, NO_TIME, Spans

FAR = "it lies years from all the other rows"
FAR_DAYS = 2 * 365
_FAR_FROM_STORED_DAYS = 10 * 365  # a file may well be of another year than the workspace
_FEW_ROWS, _FEW_SHARE = 10, 0.01


def rows_by_day(start_us: Ints) -> Counter[int]:
    if not len(start_us):
        return Counter()
    day = start_us // DAY_US
    counts = np.bincount(day - (first := day.min()))
    return Counter({int(first + at): int(counts[at]) for at in np.flatnonzero(counts)})


def believable_spans(days: Counter[int], stored_days: Iterable[int], now_us: int) -> Spans:
    """Where a file's times may lie, from its rows on each day and the days of the workspace.

    A few rows far from the bulk are strays, unless the workspace has rows near them.
    """
    ordered, stored = np.array(sorted(days)), np.array(list(stored_days), np.int64)
    groups = np.split(ordered, np.flatnonzero(np.diff(ordered) > FAR_DAYS) + 1)
    sizes = [sum(days[day] for day in group.tolist()) for group in groups]
    kept = []
    for group, size in zip(groups, sizes, strict=True):
        apart = np.maximum(group[0] - stored, stored - group[-1]).min(initial=10**6)
        is_few = size < max(_FEW_ROWS, _FEW_SHARE * max(sizes))
        is_outnumbered = 2 * size <= max(sizes) and apart > FAR_DAYS
        is_recent = abs(group[-1] - now_us // DAY_US) <= FAR_DAYS
        is_alone = len(stored) and apart > _FAR_FROM_STORED_DAYS and not is_recent
        if not (is_few and (is_outnumbered or is_alone)):
            kept.append((group[0], group[-1] + FAR_DAYS))
    return Spans(*np.array(kept, np.int64).reshape(-1, 2).T * DAY_US)


def is_far(start_us: Ints, end_us: Ints, believable: Spans) -> Flags:
    has_far_end = (end_us != NO_TIME) & (believable.holding(end_us) < 0)
    return np.asarray((believable.holding(start_us) < 0) | has_far_end)
