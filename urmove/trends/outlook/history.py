"""What was known on a morning: the series up to it, judged without any later day."""

from dataclasses import dataclass

import numpy as np

from urmove.common.arrays import Ints, blocks
from urmove.common.progress import OnProgress
from urmove.privacy import Privacy
from urmove.store.snapshot import Snapshot
from urmove.trends.outlook.features import HOURS, Past
from urmove.trends.series import CounterSeries, Series, series_within

DAYS_AHEAD = 8  # Seven days from noon end on the eighth.
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Source:
    """Which series an outlook is of."""

    snapshot: Snapshot
    by: str
    of: str
    privacy: Privacy
    may_fit: bool = True  # Otherwise a model that is not yet on disk raises UnfittedError.
    progress: OnProgress | None = None  # It hears how far a fit has come.

    def before(self, day: int, days_back: int) -> Series:
        return series_within(
            self.snapshot, self.by, self.of, self.privacy, range(day - days_back, day)
        )


def places_with_data(series: Series) -> Ints:
    return np.flatnonzero(np.isfinite(series.daily(series.days).count).any(axis=1))


def read_past(series: Series, codes: Ints, made: int) -> Past:
    """Give these places' hours, with room for the days that follow the morning `made`."""
    days = np.arange(series.days[0], made + DAYS_AHEAD + 1)
    counts = np.full((len(codes), len(days), HOURS), np.nan, np.float32)
    for some in blocks(len(series.days), max(_CELLS_AT_ONCE // (HOURS * len(series.places)), 1)):
        known = series.days[some]
        hours = series.hourly(known)[codes].whole[..., :HOURS]
        if isinstance(series, CounterSeries):
            hours[series.is_stuck(known)[codes]] = np.nan
        counts[:, known - days[0]] = hours
    return Past(counts, days, series.calendar.is_holiday(days))
