"""The interface of a forecast model. Its states are the places' codes, and then offline."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array, vstack

from urmove.common.arrays import Flags, Floats, Ints, blocks
from urmove.privacy import Groups, Privacy, Users, joint_key
from urmove.store.snapshot import Snapshot
from urmove.store.visits import Visits

MINUTES = 15
CHANCES_AT_ONCE = 2_000_000  # in one call of `for_people`, which bounds the memory
# A backtest may count a smaller chance as 0. Among thousands of places nearly all chances are that
# small, and leaving them out moves a Brier score by about twice this at most.
LEAST_SCORED = 1e-4

type SparseChances = csr_array  # It has a row for each minute of each person, and a column a state.


class Crowd(NamedTuple):
    """People by minute and place, and the 80% interval if the model has one."""

    people: Floats
    interval: tuple[Floats, Floats] | None = None


class Stated(NamedTuple):
    """What a backtest scores of some people: their own chances, and those of their places."""

    for_user: SparseChances
    from_ap: SparseChances | None


class Basis(NamedTuple):
    """How much the forecast from one place rests on."""

    observations: int
    people: int


class Model(ABC):
    is_replay: ClassVar[bool] = False  # it reads what happened after the moment

    def __init__(self, snapshot: Snapshot, by: str, at_us: int) -> None:
        self.snapshot = snapshot
        self.by = by
        self.at_us = at_us
        self.level = snapshot.level(by)
        self.offline = len(self.level.places)

    @cached_property
    def connected(self) -> Visits:
        """The visits that are open at the moment. Only a replay may read their ends."""
        return self.level.visits(self.at_us, self.at_us + 1)

    @cached_property
    def state_keys(self) -> Ints:
        return np.append(self.level.places.keys, joint_key(0))

    @abstractmethod
    def for_people(self, rows: Ints) -> Floats:
        """Chances by person, minute and state, for these rows of `connected`."""

    def stated(self, rows: Ints) -> Stated:
        """Give the chances to score for these rows of `connected`."""
        at_once = max(CHANCES_AT_ONCE // (MINUTES * self.offline), 1)
        parts = [without_slight(self.for_people(rows[part])) for part in blocks(len(rows), at_once)]
        return Stated(vstack(parts, "csr"), None)

    @abstractmethod
    def from_place(self, place: int) -> Floats:
        """Chances by minute and state, for someone unknown who has just connected there."""

    @abstractmethod
    def rests_on_enough(self, place: int, privacy: Privacy) -> Flags:
        """Which of `from_place`'s chances may be shown."""

    @abstractmethod
    def basis(self, place: int) -> tuple[int, Ints]:
        """Count the observations that `from_place` rests on, and give their pseudonyms."""

    @abstractmethod
    def crowd(self) -> Crowd: ...

    def minutes_known(self, place: int | None = None) -> int:
        """Say how many minutes of `crowd`, or of `from_place` for this place, mean anything."""
        return MINUTES


def without_slight(chances: Floats) -> SparseChances:
    """Keep the chances that a backtest scores, of those by person, minute and state."""
    rows, states = len(chances) * MINUTES, chances.shape[-1]
    kept = np.flatnonzero(chances >= LEAST_SCORED)
    first = np.searchsorted(kept, np.arange(rows + 1) * states)
    return csr_array((chances.ravel()[kept], kept % states, first), (rows, states))


def from_entries(
    person: Ints, state: Ints, chances: Floats, shape: tuple[int, int]
) -> SparseChances:
    """Lay out `chances`, which has the minutes of each entry. `shape` is people and states."""
    entry, minute = np.nonzero(chances >= LEAST_SCORED)
    cells = person[entry] * MINUTES + minute, state[entry]
    return csr_array((chances[entry, minute], cells), (shape[0] * MINUTES, shape[1]))


def of_people(chances: SparseChances, person: Ints) -> SparseChances:
    """Pick these people's rows. A person may come more than once."""
    return chances[(person[:, None] * MINUTES + np.arange(MINUTES)).ravel()]


def count_by_minute(ahead: Ints, states: int) -> Floats:
    """From a row of states for each observation, the observations by minute and state."""
    cells = ahead + np.arange(MINUTES) * states
    return np.bincount(cells.ravel(), minlength=MINUTES * states).reshape(MINUTES, -1).astype(float)


def groups_by_minute(user: Ints, ahead: Ints, state_keys: Ints, privacy: Privacy) -> Groups:
    """Group the observations by minute and then by state, as `count_by_minute` counts them."""
    cells = (ahead + np.arange(MINUTES) * len(state_keys)).ravel()
    users = Users.of(user)[np.repeat(np.arange(len(user)), MINUTES)]
    # The minutes share a key, or each would be another chance for a small group to be shown.
    return privacy.groups(cells, users, np.tile(state_keys, MINUTES))
