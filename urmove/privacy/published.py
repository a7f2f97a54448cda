"""Published figures, for other people's eyes. docs/privacy.md gives the rules and the measures.

The two layers of noise and the cap on the largest contributor follow Diffix (Francis et al., 2017).
"""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
lazy from scipy.special import ndtri

from urmove.common.arrays import (
    Flags,
    Floats,
    Ints,
    pair_key,
    ratio,
    run_starts,
    scramble,
    split_pair_key,
)
from urmove.privacy.groups import Groups, Users
from urmove.privacy.keys import joint_key
from urmove.privacy.min_people import Breakdown, Privacy

COUNT_STEP = 5
_LAYER_DEVIATION = 1.5  # in people
# With no margin, exactly `min_people` would be shown half the time, and one fewer never.
_THRESHOLD_MARGIN = 1.5
_CHANCE_STEP = 0.01
# Each use of noise has its own draw, or one figure would reveal the noise in another.
_THRESHOLD, _COUNT, _MEAN, _RANK, _FIGURE, _POOL = range(6)


@dataclass(frozen=True)
class Published(Privacy):
    """Few and none look alike, and every figure carries noise that the `secret` fixes."""

    secret: bytes = field(default=b"", repr=False)
    question: bytes = field(default=b"", repr=False)

    blurs: ClassVar[bool] = True

    @property
    def unlisted_count(self) -> float:
        return np.nan

    @property
    def few(self) -> str:
        return "few"

    def few_of(self, people: str) -> str:
        return f"too few {people} to show"

    def about(self, *question: object) -> Self:
        digest = hashlib.blake2b(self.question + repr(question).encode(), digest_size=16).digest()
        return replace(self, question=digest)

    def too_few(self, people: Ints | Floats) -> Flags:
        return people < self.min_people

    def has_row(self, shown: Floats) -> Flags:
        return shown > 0

    def stand_in(self, mean: Floats) -> Floats:
        """It is the same whoever was there, and so is only a rough limit."""
        return np.where(np.isnan(mean), np.nan, self.min_people)

    def admitted(self, withheld: int) -> int:
        return 0

    def groups(self, group: Ints, users: Users, keys: Ints, people: Ints | None = None) -> Groups:
        return _OfRows(self, group, users, keys)

    def counts(self, people: Ints | Floats, who: Ints, keys: Ints) -> Groups:
        return _Blurred(self, people, who, keys)

    def breakdown(
        self, cell: Ints, users: Users, keys: tuple[Ints, Ints], *, is_of_people: bool = False
    ) -> Breakdown:
        cells = joint_key(keys[0][:, np.newaxis], keys[1])
        counts = self.groups(cell, users, cells.ravel()).rows().reshape(cells.shape)
        return Breakdown(counts, np.full(cells.shape, np.nan), np.nan_to_num(counts))

    def pooled(self, groups: Groups, shape: tuple[int, int]) -> Flags:
        return ~groups.is_shown.reshape(shape)

    def chances(
        self, chances: Floats, is_shown: Flags, basis: Groups, keys: Ints
    ) -> tuple[Floats, Floats]:
        assert isinstance(basis, _Blurred)
        if not basis.is_shown[0]:
            return np.full_like(chances, np.nan), np.full(len(chances), np.nan)
        # Each chance is blurred as the number of people that it stands for. All the minutes share
        # a draw, or their mean would remove it.
        people = np.column_stack([chances * is_shown, (chances * ~is_shown).sum(axis=1)])
        people *= basis.exact_people[0]
        keys = np.append(keys, joint_key(_POOL))
        noise = self.noise(_COUNT, joint_key(basis.who, keys), keys)
        people[people[:, -1] < self.min_people, -1] = 0
        people = np.where(people > 0, people + noise * people.clip(max=1), 0).clip(0)
        shares = _rounded(ratio(people, people.sum(axis=1, keepdims=True)), _CHANCE_STEP)
        largest = people.argmax(axis=1)
        shares[np.arange(len(shares)), largest] += 1 - shares.sum(axis=1)
        # Nobody and a few must look alike, so neither is given as 0.
        shares[np.column_stack([~is_shown, people[:, -1] == 0])] = np.nan
        return shares[:, :-1].round(9), shares[:, -1].round(9)

    def noise(self, use: int, who: Ints, keys: Ints) -> Floats:
        """Draw noise, in people: one layer follows who is counted, and one what was asked."""
        of_who = self._normal(b"who" + bytes([use]), who)
        of_question = self._normal(self.question + bytes([use]), keys)
        return np.asarray(_LAYER_DEVIATION * (of_who + of_question))

    def _normal(self, purpose: bytes, keys: Ints) -> Floats:

        seeds = hashlib.blake2b(purpose, key=self.secret, digest_size=16).digest()
        first, second = np.frombuffer(seeds, "<u8")
        bits = scramble(scramble(keys ^ first) + second) >> np.uint64(12)
        return np.asarray(ndtri((bits + 0.5) / 2**52))


class _Blurred(Groups):
    def __init__(
        self,
        rule: Published,
        people: Ints | Floats,
        who: Ints,
        keys: Ints,
        group: Ints | None = None,
    ) -> None:
        self._rule = rule
        self.who = who
        self._keys = keys
        # Most groups are too small for any noise to matter, so none is drawn for them.
        self._is_large = people >= rule.min_people
        least = rule.min_people + _THRESHOLD_MARGIN
        is_shown = self._is_large & (people + self._noise(_THRESHOLD) >= least)
        super().__init__(people, ~is_shown, group)

    @property
    def has_row(self) -> Flags:
        return self.is_shown

    def people(self) -> Floats:
        return self._published_people

    def beside_people(self, values: Floats | Ints) -> Floats:
        return self._whole(values + self._noise(_COUNT))

    def usable_people(self) -> Floats:
        return np.nan_to_num(self.people())

    def figure(self, values: Floats | Ints, *, effect: float | Floats, step: float) -> Floats:
        noise = self._noise(_FIGURE) * ratio(np.asarray(effect), self.exact_people)
        return self._shown(_rounded(values + noise, step))

    def count(self, values: Floats | Ints) -> Floats:
        each = ratio(values, self.exact_people).clip(1)
        return np.where(
            values == 0, self._shown(values), self._whole(values + self._noise(_COUNT) * each)
        )

    @cached_property
    def _published_people(self) -> Floats:
        return self.beside_people(self.exact_people)

    def _whole(self, counts: Floats) -> Floats:
        return self._shown(_rounded(counts, COUNT_STEP).clip(COUNT_STEP))

    def _noise(self, use: int) -> Floats:
        is_large = self._is_large
        noise = np.zeros(is_large.shape)
        who, keys = (np.broadcast_to(of, noise.shape)[is_large] for of in (self.who, self._keys))
        noise[is_large] = self._rule.noise(use, who, keys)
        return noise


class _OfRows(_Blurred):
    def __init__(self, rule: Published, group: Ints, users: Users, keys: Ints) -> None:
        self._users = users
        self._pair_of_row = pair_key(group, users.code)
        pairs = np.sort(self._pair_of_row)
        first = np.flatnonzero(run_starts(pairs))
        # A member is one person in one group.
        self._member_rows = np.diff(first, append=len(pairs))
        self._member_group, user = split_pair_key(pairs[first])
        who = np.zeros(len(keys), np.uint64)
        np.add.at(who, self._member_group, scramble(users.pseudonym_of_code)[user])
        people = np.bincount(self._member_group, minlength=len(keys))
        super().__init__(rule, people, who, keys, group)

    def rows(self, per: Floats | Ints | None = None) -> Floats:
        total, each = self._capped_rows
        counts = self._whole(total + self._noise(_COUNT) * each)
        return counts if per is None else ratio(counts, per).round(1)

    def mean(self, values: Floats | Ints) -> Floats:
        ordered = values[np.argsort(self._pair_of_row)].astype(float)
        first = np.cumsum(self._member_rows) - self._member_rows
        total, each = self._capped(np.add.reduceat(ordered, first) if len(first) else ordered)
        noisy = np.maximum(total + self._noise(_MEAN) * each, total / 2)
        return self._shown(_two_digits(ratio(noisy, self._capped_rows[0])))

    def quantile(self, ranked: Floats | Ints, share: float) -> Floats:
        # A quantile is one person's own value, so both its rank and its size are blurred.
        one_person = 1 / self.exact_people.clip(self._rule.min_people)
        margin = np.minimum(2 * one_person, 0.5)
        blurred = (share + self._noise(_RANK) * one_person / 2).clip(margin, 1 - margin)
        values = self._at_share(ranked, blurred) * np.exp(self._noise(_MEAN) * one_person / 2)
        return self._shown(_two_digits(values))

    def counted(self, pool: Ints | None = None, pool_keys: Ints | None = None) -> Ints | slice:
        """Those in groups that are not shown count only if they are enough when taken together."""
        is_counted = self.is_shown[self._group]
        rest = np.flatnonzero(~is_counted)
        if pool is None or pool_keys is None:
            is_counted[rest] = self._rest.is_shown[0]
        else:
            of_row = pool[self._group[rest]]
            pools = _OfRows(self._rule.about(_POOL), of_row, self._users[rest], pool_keys)
            is_counted[rest] = pools.is_shown[of_row]
        return np.flatnonzero(is_counted)

    def rest(self) -> Groups:
        return self._rest

    def share_left_out(self, counts: Ints | None = None) -> float:
        left_out = np.nansum(self._rest.rows())
        return float(round(left_out / max(left_out + np.nansum(self.rows()), 1), 2))

    @cached_property
    def _rest(self) -> Groups:
        return self._rule.about(_POOL).everyone(self._users[~self.is_shown[self._group]])

    @cached_property
    def _capped_rows(self) -> tuple[Floats, Floats]:
        return self._capped(self._member_rows.astype(float))

    def _capped(self, amounts: Floats) -> tuple[Floats, Floats]:
        """Sum the members' amounts, and give the amount by which one person's noise is scaled.

        The largest is cut to the second largest, so that nobody stands out by adding a great deal.
        """
        group, size = self._member_group, len(self.exact_people)
        largest, second = np.zeros((2, size))
        np.maximum.at(largest, group, amounts)
        is_largest = amounts == largest[group]
        np.maximum.at(second, group, np.where(is_largest, 0, amounts))
        second = np.where(np.bincount(group, is_largest, size) > 1, largest, second)
        total = np.bincount(group, amounts, size) - largest + second
        return total, np.maximum(total / self.exact_people.clip(1), second / 2)


def _rounded(values: Floats, step: float | Floats) -> Floats:
    return np.asarray((np.round(values / step) * step).round(9))


def _two_digits(values: Floats) -> Floats:
    return _rounded(values, 10 ** (np.floor(np.log10(np.fmax(values, 10))) - 1))
