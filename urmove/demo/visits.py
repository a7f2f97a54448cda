"""The table that the simulator's parts hand to each other, and its units of time."""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints

MINUTE_S = 60
HOUR_S = 3600
DAY_S = 86400


class Visits(NamedTuple):
    """Columns of visits. `who` is an index of the caller's; times count from the first midnight."""

    who: Ints
    ap: Ints
    start_s: Floats
    end_s: Floats

    def take(self, rows: Ints | Flags) -> Visits:
        return Visits(self.who[rows], self.ap[rows], self.start_s[rows], self.end_s[rows])


def join(parts: list[Visits]) -> Visits:
    """Put several tables of visits end to end."""
    return Visits(*(np.concatenate(column) for column in zip(*parts, strict=True)))
