"""The `min_people` rule. Every figure that leaves the analytics passes through here."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.errors import UrmoveError

WITHHELD = "withheld_rows"  # the key in a result's `attrs` that counts what the rule held back


@dataclass(frozen=True)
class Privacy:
    min_people: int = DEFAULT_MIN_PEOPLE

    def __post_init__(self) -> None:
        if not isinstance(self.min_people, int | np.integer) or self.min_people < 1:
            raise UrmoveError(
                f"min_people must be a whole number, 1 or more, not {self.min_people!r}."
            )

    @property
    def withholds(self) -> bool:
        return self.min_people > 1

    def too_few(self, people: Ints | Floats) -> Flags:
        """Mark the counts that are below `min_people`. Zero reveals nobody, so it is not marked."""
        return (people > 0) & (people < self.min_people) & self.withholds

    def figures(self, values: Ints | Floats, people: Ints | Floats) -> Floats:
        """The values, with NaN for those that rest on too few people."""
        return np.where(self.too_few(people), np.nan, values)

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """Keep the rows that have enough `people`, and count the others in `attrs`."""
        hidden = self.too_few(table["people"].to_numpy())
        shown = table[~hidden].reset_index(drop=True)
        shown.attrs[WITHHELD] = int(hidden.sum())
        return shown

    def breakdown(self, counts: Ints, people: Ints | None = None) -> Floats:
        """Rows of groups that add up to a published total, with NaN for the groups withheld.

        `people` is needed when the counts are of something else, such as visits.
        """
        hidden = self.too_few(counts if people is None else people)
        groups = hidden.sum(axis=1)
        total = (counts * hidden).sum(axis=1)
        # One hidden group could be worked out from the total, and so could several that can only be
        # 1 each. In those rows, the next smallest group is hidden too.
        recoverable = (groups == 1) | ((groups > 1) & (total == groups))
        return np.where(_with_next_smallest(hidden, counts, recoverable), np.nan, counts)

    def pooled(self, people: Ints) -> Flags:
        """Mark the groups to pool in each row, so that no group left, nor the pool, is too few."""
        hidden = self.too_few(people)
        return _with_next_smallest(hidden, people, self.too_few((people * hidden).sum(axis=1)))


def _with_next_smallest(hidden: Flags, counts: Ints, in_rows: Flags) -> Flags:
    others = np.where(hidden | (counts == 0), np.inf, counts)
    rows = np.flatnonzero(in_rows & np.isfinite(others).any(axis=1))
    hidden[rows, others[rows].argmin(axis=1)] = True
    return hidden
