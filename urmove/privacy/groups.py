"""Exact figures about groups of people, such as those at each place or on each flow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints, factorize, ratio

# These are keys in a result's `attrs`.
WITHHELD = "withheld_rows"  # how many rows the rule held back
WITHHELD_SHARE = "withheld_share"  # the share of the moves that is on flows left out
ABOUT = "about"  # a round figure for each group that is withheld only to protect a smaller one


@dataclass(frozen=True)
class Users:
    """The user of each of some rows."""

    code: Ints  # numbered from 0
    pseudonym_of_code: Ints

    @staticmethod
    def of(pseudonyms: Ints) -> Users:
        return Users(*factorize(pseudonyms))

    def __getitem__(self, rows: Ints | Flags | slice) -> Users:
        return Users(self.code[rows], self.pseudonym_of_code)


class Groups:
    """Figures for each group, with NaN for those that are withheld.

    A group is a set of rows, such as the visits at one place. `Privacy.groups` makes these.
    """

    def __init__(
        self,
        people: Ints | Floats,
        too_few: Flags,
        group: Ints | None = None,
        rest_of: Callable[[Flags], Groups] | None = None,
    ) -> None:
        self.exact_people = people  # It is for the privacy rules only, and never for a result.
        self._group = np.zeros(0, np.int64) if group is None else group
        self._rest_of = rest_of
        self.is_shown = ~too_few

    @property
    def has_row(self) -> Flags:
        """Which groups a table may list, with or without their figures."""
        return self.exact_people > 0

    @property
    def withheld(self) -> int:
        """How many groups a result may say that it holds back."""
        return int((self.has_row & ~self.is_shown).sum())

    def people(self) -> Floats:
        return self._shown(self.exact_people)

    def usable_people(self) -> Floats | Ints:
        """Give counts from which to work out other figures, to be shown by `Privacy.figures`."""
        return self.exact_people

    def rows(self, per: Floats | Ints | None = None) -> Floats:
        """Count each group's rows. With `per`, such as a number of days, give the mean."""
        return self._shown(self._row_counts if per is None else ratio(self._row_counts, per))

    def mean(self, values: Floats | Ints) -> Floats:
        """Average a value that each row has. It must not be negative."""
        total = np.bincount(self._group, values, len(self.exact_people))
        return self._shown(ratio(total, self._row_counts))

    def quantile(self, ranked: Floats | Ints, share: float) -> Floats:
        """`ranked` holds the rows' values, in order of group and then of value."""
        return self._shown(self._at_share(ranked, share))

    def figure(self, values: Floats | Ints, *, effect: float | Floats, step: float) -> Floats:
        """Show figures that were worked out elsewhere, such as mean ages.

        One person typically moves a figure by `effect` divided by the group's people. A published
        figure is rounded to `step`.
        """
        return self._shown(values)

    def beside_people(self, values: Floats) -> Floats:
        """Show other numbers of the same people, such as the ends of an interval."""
        return self._shown(values)

    def count(self, values: Floats | Ints) -> Floats:
        """Show counts that were made elsewhere, to which each person adds about equally."""
        return self._shown(values)

    def counted(self, pool: Ints | None = None, pool_keys: Ints | None = None) -> Ints | slice:
        """Choose the rows that count in a total over the groups. `pool` is each group's total."""
        return slice(None)

    def rest(self) -> Groups:
        """Describe the rows of all the groups that have no figures as one group."""
        assert self._rest_of
        return self._rest_of(~self.is_shown[self._group])

    def share_left_out(self, counts: Ints | None = None) -> float:
        """Give the share of the rows, or of these `counts`, that is in groups with no figures."""
        counts = self._row_counts if counts is None else counts
        return float(counts[~self.is_shown].sum() / max(int(counts.sum()), 1))

    def listed(self, table: pd.DataFrame) -> pd.DataFrame:
        """Keep the rows of the groups that have figures, and count the others in `attrs`."""
        shown = table[self.has_row & self.is_shown].reset_index(drop=True)
        shown.attrs[WITHHELD] = self.withheld
        return shown

    @cached_property
    def _row_counts(self) -> Ints:
        return np.bincount(self._group, minlength=len(self.exact_people))

    def _at_share(self, ranked: Floats | Ints, share: float | Floats) -> Floats:
        counts = self._row_counts
        if not len(ranked):
            return np.full(len(counts), np.nan)
        at = np.cumsum(counts) - counts + share * (counts - 1)
        below = np.floor(at).astype(np.int64)
        low, high = (ranked[row.clip(0, len(ranked) - 1)] for row in (below, below + (at > below)))
        return np.where(counts > 0, low + (at - below) * (high - low), np.nan)

    def _shown(self, values: Floats | Ints) -> Floats:
        return np.where(self.is_shown, values, np.nan)
