"""The interface of a forecast model. Its states are the places' codes, and then offline."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints
from urmove.privacy import Groups, Privacy, Users, joint_key
from urmove.store.snapshot import Snapshot
from urmove.store.visits import Visits

MINUTES = 15
CHANCES_AT_ONCE = 2_000_000  # in one call of `for_people`, which bounds the memory


class Crowd(NamedTuple):
    """People by minute and place, and the 80% interval if the model has one."""

    people: Floats
    interval: tuple[Floats, Floats] | None = None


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
