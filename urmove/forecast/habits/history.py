"""An epoch's visits, arranged to answer "what was known at this minute?" for any minute in it.

The arrays also hold visits from after the moment of a forecast, but those are never read. Every
lookup is given the moment, and tests check this by removing the later rows.
"""

import zlib
from zoneinfo import ZoneInfo

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from urmove.common.arrays import UNKNOWN, Ints, factorize, group_order, run_starts, scramble
from urmove.common.clock import MINUTE_US, utc_to_wall_us, weekday_of
from urmove.forecast.habits.checkpoints import Epoch
from urmove.forecast.model import MINUTES
from urmove.forecast.transitions import minutes_held
from urmove.store.snapshot import Level
from urmove.store.visits import Visits


class History:
    """Arrays with a row for each visit, by user and start. Minutes count from the epoch's start."""

    def __init__(self, level: Level, epoch: Epoch, zone: ZoneInfo) -> None:
        self.places = level.places
        self.from_us = epoch.from_us
        self.offline = len(level.places)
        self.fitted_minute = self.minute_of(epoch.fitted_us)
        visits = level.visits(epoch.from_us, epoch.until_us)
        user, self.pseudonyms = factorize(visits.user)
        order = group_order(user)
        self.user = user[order]
        self.place = visits.place[order].astype(np.int64)
        self.start_us, self.end_us = visits.start_us[order], visits.end_us[order]
        self.began, self.first, self.last = minutes_held(
            self.start_us, self.end_us, epoch.from_us, self.minute_of(epoch.until_us)
        )
        is_first = run_starts(self.user)
        # The row of each user's first visit.
        self.user_first = np.flatnonzero(is_first).astype(np.int32)[self.user]
        self.previous = np.where(is_first, UNKNOWN, np.roll(self.place, 1))
        self._user_order = np.argsort(self.pseudonyms)
        self._user_and_minute = (self.user << 32) | self.first
        self._lay_out_minutes()

        # A visit's fingerprint is a hash of its user's visits so far. It is used in place of the
        # pseudonym wherever an order is needed, and it depends only on the past.
        names = np.array([zlib.crc32(ap.encode()) for ap in self.places.labels.tolist()], np.int64)
        ended_us = np.where(is_first, 0, np.roll(self.end_us, 1))  # known by the next start
        steps = scramble(self.start_us + names[self.place] + (ended_us << 20))
        running = np.cumsum(steps)
        self.fingerprint = running - (running - steps)[self.user_first]

        # Some logs round their times to slots, and then nobody moves within one.
        known = visits.start_us[: np.searchsorted(visits.start_us, epoch.fitted_us)]
        slot_minutes, rest_us = divmod(np.gcd.reduce(np.diff(known[-1000:])), MINUTE_US)
        self.slot_minutes = int(slot_minutes) if 1 < slot_minutes <= MINUTES and not rest_us else 1

        minutes_us = np.arange(epoch.from_us, epoch.until_us + MINUTE_US, MINUTE_US)
        # For each minute, the minutes since 1970 on the local clock.
        self.wall_minute = utc_to_wall_us(minutes_us, zone) // MINUTE_US

    def minute_of(self, time_us: int) -> int:
        return (time_us - self.from_us) // MINUTE_US

    def rows_of(self, visits: Visits) -> Ints:
        sorter = self._user_order
        user = sorter[np.searchsorted(self.pseudonyms, visits.user, sorter=sorter)]
        first = np.maximum(-((self.from_us - visits.start_us) // MINUTE_US), 0)
        row: Ints = np.searchsorted(self._user_and_minute, (user << 32) | first)
        while (early := self.start_us[row] < visits.start_us).any():  # others in the same minute
            row[early] += 1
        return row

    def offset(self, visit: Ints, minute: Ints) -> Ints:
        """Find the row of `ahead` that has the user's next states after `minute` of a visit."""
        return self._offset[visit] + (minute - self.first[visit]) + 1

    def _lay_out_minutes(self) -> None:
        """Every user's state at each minute, end to end, with long absences cut short."""
        held = np.flatnonzero(self.first <= self.last)
        user, first, last = self.user[held], self.first[held], self.last[held]
        absent = np.full(len(held), MINUTES)
        absent[:-1] = np.where(user[1:] == user[:-1], first[1:] - last[:-1] - 1, MINUTES)
        lengths = np.column_stack([last - first + 1, np.minimum(absent, MINUTES)]).ravel()
        states = np.full(len(lengths) + 1, self.offline, np.min_scalar_type(self.offline + 1))
        states[:-1:2] = self.place[held]
        self._offset = np.zeros(len(self.user), np.int64)
        self._offset[held] = (np.cumsum(lengths) - lengths)[::2]
        self.ahead = sliding_window_view(np.repeat(states, np.append(lengths, MINUTES)), MINUTES)


def is_weekend(wall_minute: Ints) -> Ints:
    return np.asarray(weekday_of(wall_minute // 1440) >= 5, np.int64)
