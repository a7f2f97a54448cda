"""What the rows say about two columns of times, or about a time and a duration."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.files.headings import unit_seconds
from urmove.sources.sample import Column, is_most
from urmove.sources.time_columns import (
    TimeColumn,
    duration_seconds,
)

CLOCK_ERROR_S = 3
_SAME_MOMENT_S = 60  # two columns that differ by less tell of one moment
_UNITS_S = (1, 60, 0.001, 3600)


class Pair(NamedTuple):
    start: TimeColumn
    end: TimeColumn

    @property
    def lengths_s(self) -> Floats:
        """Of the rows that have both times."""
        lengths_s = self.end.seconds - self.start.seconds
        return np.asarray(lengths_s[np.isfinite(lengths_s)])

    @property
    def is_ordered(self) -> bool:
        """On one date, an end may come after midnight."""
        return not len(self.lengths_s) or is_most(self.lengths_s >= 0, 0.6)

    @property
    def is_one_moment(self) -> bool:
        """As when a time is given twice, perhaps once in UTC."""
        lengths_s = self.lengths_s
        if not len(lengths_s):
            return False
        offset_s = np.round(np.median(lengths_s) / 1800) * 1800 * (np.ptp(lengths_s) < 1)
        return is_most(np.abs(lengths_s - offset_s) < _SAME_MOMENT_S, 0.9)

    def unit_that_agrees(self, duration: Column) -> float | None:
        """The unit in which the column's numbers are the time between the two."""
        lengths_s, named = self.end.seconds - self.start.seconds, unit_seconds(duration.heading)
        for unit_s in [named] if named else _UNITS_S:
            stated_s = duration_seconds(duration, unit_s)
            both = np.isfinite(lengths_s + stated_s) & (lengths_s > CLOCK_ERROR_S)
            error_s = np.abs(lengths_s - stated_s)[both]
            if is_most(
                error_s <= np.minimum(max(unit_s, _SAME_MOMENT_S), lengths_s[both] / 4), 0.7
            ):
                return unit_s
        return None


def side_that_fits(user: Ints, time_s: Floats, length_s: Floats) -> str | None:
    """Whether a device's sessions follow each other better if the time is their start or end."""
    rows = pd.DataFrame({"user": user, "time": time_s, "length": length_s}).dropna()
    rows = rows.drop_duplicates().sort_values(["user", "time"])
    follows = rows["user"].diff().to_numpy() == 0
    waited_s, length_s = rows["time"].diff().to_numpy()[follows], rows["length"].to_numpy()
    gaps_s = {
        "start": waited_s - np.roll(length_s, 1)[follows],
        "end": waited_s - length_s[follows],
    }
    overlaps = {side: np.count_nonzero(gap < -_SAME_MOMENT_S) for side, gap in gaps_s.items()}
    joins = {side: np.count_nonzero(np.abs(gap) <= CLOCK_ERROR_S) for side, gap in gaps_s.items()}
    for side, other in permutations(gaps_s):
        if overlaps[side] * 2 < overlaps[other] and joins[side] >= joins[other]:
            return side
        if joins[side] > 2 * joins[other] and overlaps[side] <= overlaps[other]:
            return side
    return None
