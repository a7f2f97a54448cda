"""The `habits` model at one moment. All the moments of an epoch share one fit."""

import threading
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints, factorize
from urmove.forecast.habits.checkpoints import Epoch, epoch_at
from urmove.forecast.habits.crowd import Crowds
from urmove.forecast.habits.history import History
from urmove.forecast.habits.kept_fits import kept_fit
from urmove.forecast.habits.newcomers import NEWCOMER_SOURCES, newcomer_chances
from urmove.forecast.habits.people import People, Slotted
from urmove.forecast.habits.precedents import NEARBY, Found, Precedents
from urmove.forecast.model import (
    MINUTES,
    Crowd,
    Model,
    Stated,
    from_entries,
    groups_by_minute,
    of_people,
)
from urmove.privacy import Privacy, joint_key
from urmove.store.snapshot import Snapshot


class _Once[T]:
    """A value that is made on first use, and only once however many threads ask for it."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = lru_cache(make)
        self._lock = threading.Lock()

    def __call__(self) -> T:
        with self._lock:
            return self._make()


class _Fit:
    def __init__(self, snapshot: Snapshot, by: str, epoch: Epoch) -> None:
        self.history = history = History(snapshot.level(by), epoch, snapshot.zone)
        self.precedents = precedents = _Once(lambda: Precedents(history))
        self.people = _Once(lambda: People(history, precedents()))
        self.crowds = _Once(lambda: Crowds(history))

    def find_for_newcomers(self, minute: int, places: Ints) -> Found:
        precedents = self.precedents()
        return precedents.find(precedents.newcomers(places, minute), NEWCOMER_SOURCES)


class Habits(Model):
    def __init__(self, snapshot: Snapshot, by: str, at_us: int) -> None:
        super().__init__(snapshot, by, at_us)
        epoch = epoch_at(snapshot, at_us)
        self._fit = kept_fit(snapshot, by, epoch, lambda: _Fit(snapshot, by, epoch))
        self._history = self._fit.history
        self._minute = self._history.minute_of(at_us)
        self._found: dict[int, Found] = {}

    def for_people(self, rows: Ints) -> Floats:
        if len(rows) == 1:  # the others are likely to be asked for next, and cost little more
            slotted = Slotted(self._everyone.state[rows], self._everyone.chances[rows])
        else:
            slotted = self._fit.people().predict(self._visits[rows], self.at_us)
        return self._fit.people().spread(slotted, self._used)

    def stated(self, rows: Ints) -> Stated:
        fit = self._fit
        slotted = fit.people().predict(self._visits[rows], self.at_us)
        person, places = factorize(self.connected.place[rows])
        found = fit.find_for_newcomers(self._minute, places)
        reached = newcomer_chances(found, places, self.offline + 1)
        of_places = from_entries(*reached, (len(places), self.offline + 1))
        return Stated(
            fit.people().spread_sparsely(slotted, self._used), of_people(of_places, person)
        )

    def from_place(self, place: int) -> Floats:
        reached = newcomer_chances(self._newcomer(place), np.array([place]), self.offline + 1)
        chances = np.zeros((MINUTES, self.offline + 1))
        chances[:, reached.state] = reached.chances.T
        return chances

    def rests_on_enough(self, place: int, privacy: Privacy) -> Flags:
        found = self._newcomer(place)
        user, ahead, _ = self._own_precedents(found)
        keys = np.append(self.state_keys, joint_key(1))  # The last state is "not known yet".
        groups = groups_by_minute(self._history.pseudonyms[user], ahead, keys, privacy)
        # With nobody here, it rests on nearby places.
        is_shown = groups.is_shown & (groups.has_row | (not privacy.withholds))
        enough = is_shown.reshape(MINUTES, -1)[:, :-1]
        # With no precedent at all, staying is only the model's first guess.
        enough[:, place] |= not len(found.case)
        return enough

    def basis(self, place: int) -> tuple[int, Ints]:
        user, _, observation = self._own_precedents(self._newcomer(place))
        return len(np.unique(observation)), self._history.pseudonyms[user]

    def crowd(self) -> Crowd:
        return self._fit.crowds().predict(self._visits, self._minute)

    def _newcomer(self, place: int) -> Found:
        """Find a newcomer's precedents. The last place's are kept, as several questions follow."""
        if (found := self._found.get(place)) is None:
            found = self._fit.find_for_newcomers(self._minute, np.array([place]))
            self._found = {place: found}
        return found

    def _own_precedents(self, found: Found) -> tuple[Ints, Ints, Ints]:
        own = found.source != NEARBY
        user = self._history.user[self._fit.precedents().visit[found.observation[own]]]
        return user, found.ahead[own], found.observation[own]

    @cached_property
    def _visits(self) -> Ints:
        return self._history.rows_of(self.connected)

    @cached_property
    def _everyone(self) -> Slotted:
        return self._fit.people().predict(self._visits, self.at_us)

    @cached_property
    def _used(self) -> Floats:
        places = np.arange(self.offline)
        return np.sqrt(self._fit.precedents().arrivals(places, np.array(self._minute))[0])
