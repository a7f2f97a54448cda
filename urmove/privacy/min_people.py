"""The `min_people` rule, under which the owner sees exact figures."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints, count_people
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.errors import UrmoveError
from urmove.privacy.groups import Groups, Users
from urmove.privacy.keys import EVERYWHERE

_ROUGH_STEP = 10


class Breakdown(NamedTuple):
    """A row of groups for each total."""

    counts: Floats  # NaN if withheld
    about: Floats  # a round figure if it is withheld only to protect a smaller group, else NaN
    usable: Floats | Ints  # from which a majority may be named


@dataclass(frozen=True)
class Privacy:
    """Every figure that leaves the analytics passes through one of these."""

    min_people: int = DEFAULT_MIN_PEOPLE

    blurs: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if not isinstance(self.min_people, int | np.integer) or self.min_people < 1:
            raise UrmoveError(
                f"min_people must be a whole number, 1 or more, not {self.min_people!r}."
            )

    @property
    def withholds(self) -> bool:
        return self.min_people > 1

    @property
    def unlisted_count(self) -> float:
        """The count of whatever has no row in a table."""
        return 0

    @property
    def few(self) -> str:
        """What a withheld count may be said to be."""
        return f"<{self.min_people}"

    @property
    def few_people(self) -> str:
        return self.few_of("people")

    def few_of(self, people: str) -> str:
        """Say how many are behind a withheld figure. `people` is what they are called."""
        return f"fewer than {self.min_people} {people}"

    def about(self, *question: object) -> Self:
        """Narrow the rule to one question. Its parts must have a `repr` that never changes."""
        return self

    def too_few(self, people: Ints | Floats) -> Flags:
        """Mark the counts that are below `min_people`. Zero reveals nobody, so it is not marked."""
        return (people > 0) & (people < self.min_people) & self.withholds

    def figures(self, values: Ints | Floats, people: Ints | Floats) -> Floats:
        """Withhold figures that were worked out from `Groups.usable_people`."""
        return np.where(self.too_few(people), np.nan, values)

    def has_row(self, shown: Floats) -> Flags:
        """Say which of these counts, as a result gives them, get a mark on a map."""
        return np.asarray(shown != 0)

    def stand_in(self, mean: Floats) -> Floats:
        """Give a figure to use in place of a withheld mean per day, which is no less than it.

        It is NaN if there is none, since a few people can make many moves.
        """
        most = self.min_people - 1
        return np.where(mean <= most, most, np.nan)

    def admitted(self, withheld: int) -> int:
        """Say how many of the things that a result holds back it may count."""
        return withheld

    def groups(self, group: Ints, users: Users, keys: Ints, people: Ints | None = None) -> Groups:
        """Describe rows by their group. The distinct `people` may be given if they are known."""
        people = count_people(group, users.code, len(keys)) if people is None else people
        return Groups(people, self.too_few(people), group, lambda rows: self.everyone(users[rows]))

    def everyone(self, users: Users) -> Groups:
        """Describe all these rows as one group."""
        people = np.array([np.count_nonzero(np.bincount(users.code))])
        return self.groups(np.zeros(len(users.code), np.int64), users, EVERYWHERE, people)

    def counts(self, people: Ints | Floats, who: Ints, keys: Ints) -> Groups:
        """Describe groups that are counted already. `who` is each one's `checksums`."""
        return Groups(people, self.too_few(people))

    def breakdown(
        self, cell: Ints, users: Users, keys: tuple[Ints, Ints], *, is_of_people: bool = False
    ) -> Breakdown:
        """Count rows in groups that add up to totals which are shown.

        `keys` are those of the totals and of their groups, and a `cell` is numbered row by row.
        """
        shape = len(keys[0]), len(keys[1])
        counts = np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape)
        people = counts if is_of_people else count_people(cell, users.code, counts.size)
        small = self.too_few(people.reshape(shape))
        groups = small.sum(axis=1)
        total = (counts * small).sum(axis=1)
        # One hidden group could be worked out from the total, and so could several that can only be
        # 1 each. In those rows, the next smallest group is hidden too.
        recoverable = (groups == 1) | ((groups > 1) & (total == groups))
        hidden = _with_next_smallest(small.copy(), counts, recoverable)
        rough: np.ndarray = counts
        if is_of_people:
            # It is taken from what the total leaves over, so it says nothing of the small groups.
            rough = counts + (total - groups * self.min_people / 2)[:, np.newaxis]
        is_large = hidden & ~small & (rough >= 4 * self.min_people)
        about = np.where(is_large, np.round(rough / _ROUGH_STEP) * _ROUGH_STEP, np.nan)
        return Breakdown(np.where(hidden, np.nan, counts), about, counts)

    def pooled(self, groups: Groups, shape: tuple[int, int]) -> Flags:
        """Mark the groups to pool in each row, so that no group left, nor the pool, is too few."""
        people = groups.exact_people.reshape(shape)
        hidden = self.too_few(people)
        return _with_next_smallest(hidden, people, self.too_few((people * hidden).sum(axis=1)))

    def chances(
        self, chances: Floats, is_shown: Flags, basis: Groups, keys: Ints
    ) -> tuple[Floats, Floats]:
        """Split chances, by minute and state, into those shown and each minute's pool.

        A chance that goes into the pool is NaN, so 0 always means no chance. `basis` is the one
        group of the people that they rest on.
        """
        is_pooled = ~is_shown & (chances > 0)
        return np.where(is_pooled, np.nan, chances), (chances * ~is_shown).sum(axis=1)


def _with_next_smallest(hidden: Flags, counts: Ints | Floats, in_rows: Flags) -> Flags:
    others = np.where(hidden | (counts == 0), np.inf, counts)
    rows = np.flatnonzero(in_rows & np.isfinite(others).any(axis=1))
    hidden[rows, others[rows].argmin(axis=1)] = True
    return hidden
