"""When the model is fitted again: each time the log has grown by a set share.

Checkpoints follow from the count of visits so far, so later rows never move one.
"""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from urmove.common.clock import DAY_US, HOUR_US, MINUTE_US
from urmove.store.snapshot import Snapshot

_FIRST_VISITS = 30
# Below this many visits each new fit gains much, so the model is refitted more often.
_YOUNG_VISITS = 60_000
_YOUNG_GROWTH = 1.25
_GROWTH = 2
_MOST_NEW_VISITS = 1_000_000
_MOST_DAYS_APART = 14
_HISTORY_VISITS = 1_500_000
_HISTORY_DAYS = 28


class Epoch(NamedTuple):
    """Forecasts made in [fitted, until) share one fit, and look back as far as `from_us`."""

    from_us: int
    fitted_us: int
    until_us: int


def epoch_at(snapshot: Snapshot, at_us: int) -> Epoch:
    totals = snapshot.manifest.totals
    days = np.array(list(totals.visits_by_utc_day), "datetime64[D]").astype(np.int64)
    before_day = np.cumsum([0, *totals.visits_by_utc_day.values()])

    def after_visit(count: int) -> int:
        """The first whole minute by which this many visits had begun."""
        day = np.searchsorted(before_day, count) - 1
        midnight_us = int(days[day]) * DAY_US
        starts_us = snapshot.level("ap").visits(midnight_us, midnight_us + DAY_US).start_us
        start_us = starts_us[np.searchsorted(starts_us, midnight_us) + count - before_day[day] - 1]
        return -int(-start_us // MINUTE_US) * MINUTE_US

    # Whole fortnights since the first day are checkpoints too, for logs that grow slowly.
    apart_us = _MOST_DAYS_APART * DAY_US
    first_us = int(days[0]) * DAY_US
    fitted_us = at_us - (at_us - first_us) % apart_us
    until_us = fitted_us + apart_us
    counts = _visit_counts(totals.visits)
    passed = bisect_right(counts, at_us, key=after_visit)
    if passed:
        fitted_us = max(fitted_us, after_visit(counts[passed - 1]))
    if passed < len(counts):
        until_us = min(until_us, after_visit(counts[passed]))

    today = np.searchsorted(days, fitted_us // DAY_US)
    enough = np.searchsorted(before_day, before_day[today] - _HISTORY_VISITS, side="right") - 1
    from_us = fitted_us - _HISTORY_DAYS * DAY_US
    from_us = max(from_us, min(int(days[max(enough, 0)]) * DAY_US, fitted_us))
    return Epoch(from_us - from_us % HOUR_US, fitted_us, until_us)


def _visit_counts(visits: int) -> list[int]:
    counts = []
    count = _FIRST_VISITS
    while count <= visits:
        counts.append(count)
        growth = _YOUNG_GROWTH if count < _YOUNG_VISITS else _GROWTH
        count = min(int(count * growth), count + _MOST_NEW_VISITS)
    return counts
