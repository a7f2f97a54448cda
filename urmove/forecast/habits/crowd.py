"""How many will be at each place, newcomers included: the median, and an 80% interval.

A learned layer reads each place's count now, how many are about to leave, how it has just moved,
how the count over all places has, and how it moved at this time on earlier days.
"""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Floats, Ints, expand, factorize
from urmove.common.caches import Memory
from urmove.forecast.habits.history import History, is_weekend
from urmove.forecast.habits.leaving import Leaving
from urmove.forecast.habits.network import Network
from urmove.forecast.habits.occupancy import MINUTE_BITS, Occupancy, place_and_minute
from urmove.forecast.model import MINUTES, Crowd

_QUANTILES = np.repeat(np.array([0.1, 0.5, 0.9], np.float32), MINUTES)
_CASES = 16_000
_HIDDEN = 32
_BATCH = 256
# Trained for long on a short log, the network learns that log's accidents.
_MINUTES_A_STEP = 12
_FEWEST_STEPS, _MOST_STEPS = 100, 1000
_BEFORE = np.array([-60, -30, -20, -15, -12, -10, -8, -6, -5, -4, -3, -2, -1])  # minutes
_ARRIVED_SINCE = np.array([-60, -15, -5, -2, 0])
_AROUND = np.array([-30, -15, -10, -5, -2, *range(MINUTES + 1), 20])
_NOW = 5  # in _AROUND
_GROWTH_MINUTES = np.array([15, 45])
_STEADYING_PEOPLE = 20  # They keep a few arrivals at night from reading as fast growth.
_EARLIER_DAYS = np.array([1, 2, 3, 4, 5, 6, 7, 14, 21])
_OTHER_KIND_OF_DAY_WEIGHT = 0.05
_SAME_WEEKDAY_WEIGHT = 1.5
# From a shorter log, the network would learn only that log's own trend.
_FEWEST_MINUTES = 180
_LEAST_CHANGE = 0.6
_LEAST_CHANGE_OF_INTERVAL = 0.15
_CHECK_EVERY_MINUTES = 30
_CHECKED_MINUTES = 180
_CHECKED_CASES = 1000
_LARGE_CROWD = 5
_FEWEST_CHECKED = 100


class _Past(NamedTuple):
    """Places at past minutes, and what followed."""

    features: Floats
    scale: Floats
    now: Floats
    change: Floats  # case, minute


class Crowds:
    def __init__(self, history: History) -> None:
        self._history = history
        is_held = history.first <= history.last
        first, last = history.first[is_held], history.last[is_held]
        self._occupancy = Occupancy(history)
        self._opening_minute = int(first.min(initial=history.fitted_minute))
        minutes = len(history.wall_minute) + 1
        came, left = (np.bincount(m, minlength=minutes) for m in (first, last + 1))
        self._everywhere = np.cumsum(came - left)  # the people connected at each minute
        self._leaving = Leaving(history)
        self._network = self._fit()
        self._stretches: Memory[Floats] = Memory(256)

    def predict(self, visit: Ints, minute: int) -> Crowd:
        """Forecast each place's crowd, given the visits that are open at `minute`."""
        history = self._history
        present = self._leaving.count(history.place[visit], visit, minute, history.offline)
        now = present[:, :1]
        place = self._occupancy.ever_used(history.offline, minute)
        change = np.zeros((3, history.offline, MINUTES))
        # The log is too short to learn from, so expect as many as now, give or take chance.
        if self._network is None:
            swing = np.sqrt((now[place] + 1) * np.arange(1, MINUTES + 1) / MINUTES)
            change[:, place] = np.multiply.outer([-1, 0, 1], swing)
        elif len(place):
            features, scale = self._describe(place, np.full_like(place, minute), present[place])
            low, median, high = self._quantiles(features, scale)
            checked = minute - minute % _CHECK_EVERY_MINUTES
            stretch = self._stretches.get(checked, lambda: self._find_stretch(checked))
            # Leave "as many as now" only for a clear change: a miss costs as much as a hit gains.
            whole = np.sign(median) * np.floor(np.abs(median) + 1 - _LEAST_CHANGE)
            whole *= np.abs(median) > _LEAST_CHANGE_OF_INTERVAL * (high - low)
            low, high = (median + stretch * (end - median) for end in (low, high))
            change[:, place] = np.minimum(low, whole), whole, np.maximum(high, whole)
        low, median, high = (now + change).clip(0).transpose(0, 2, 1)
        return Crowd(median, (low, high))

    def _quantiles(self, features: Floats, scale: Floats) -> Floats:
        """The change in the count, by quantile, case and minute."""
        assert self._network
        change = (self._network([features])[:, 0] * scale).reshape(-1, 3, MINUTES)
        return np.sort(change, axis=1).transpose(1, 0, 2)

    def _fit(self) -> Network | None:
        past = self._sample(self._opening_minute, self._history.fitted_minute, _CASES, 0.4)
        minutes = self._history.fitted_minute - self._opening_minute
        if past is None or minutes < _FEWEST_MINUTES:
            return None
        truth = np.tile(past.change / past.scale, 3).astype(np.float32)[:, None]
        network = Network([past.features], _HIDDEN, len(_QUANTILES))
        network.fit(
            [past.features],
            lambda outputs, rows: (outputs > truth[rows]) - _QUANTILES,  # the pinball loss
            steps=min(max(minutes // _MINUTES_A_STEP, _FEWEST_STEPS), _MOST_STEPS),
            batch=_BATCH,
        )
        return network

    def _find_stretch(self, minute: int) -> Floats:
        """Find how far the last hours' intervals had to stretch to hold 80% of larger crowds."""
        from_minute = max(minute - _CHECKED_MINUTES, self._opening_minute)
        past = self._sample(from_minute, minute, _CHECKED_CASES, 1.5)
        if past is None:
            return np.ones(MINUTES)
        large = past.now[:, 0] >= _LARGE_CROWD
        if large.sum() < _FEWEST_CHECKED:
            return np.ones(MINUTES)
        low, median, high = self._quantiles(past.features[large], past.scale[large])
        miss = past.change[large] - median
        needed = np.abs(miss) / (np.where(miss > 0, high - median, median - low) + 1e-6)
        return np.asarray(np.quantile(needed, 0.8, axis=0).clip(0.5, 3))

    def _sample(
        self, from_minute: int, known_minute: int, count: int, favour: float
    ) -> _Past | None:
        """Draw past places and minutes, with the change in the count that followed each.

        A place is drawn in proportion to its use raised to the power `favour`, and recent times are
        drawn more often. Times are not drawn from the visits: that would teach that somebody is
        always about to come.
        """
        history = self._history
        last_minute = known_minute - MINUTES
        rows = np.flatnonzero((history.first <= last_minute) & (history.last >= from_minute))
        rows = rows[history.first[rows] <= history.last[rows]]
        if not len(rows) or last_minute < from_minute:
            return None
        at = history.place[rows]
        first = history.first[rows]
        last = history.last[rows]
        minutes_used = np.bincount(at, last.clip(max=last_minute) - first.clip(from_minute) + 1)
        places = np.flatnonzero(minutes_used)
        weight = minutes_used[minutes_used > 0] ** favour
        random = np.random.default_rng(0)
        drawn = from_minute + np.round(random.random(count) ** 0.6 * (last_minute - from_minute))
        cases = np.unique(
            place_and_minute(
                random.choice(places, count, p=weight / weight.sum()), drawn.astype(int)
            )
        )
        place, minute = cases >> MINUTE_BITS, cases % (1 << MINUTE_BITS)

        first_case = np.searchsorted(cases, place_and_minute(at, first))
        visit, case = expand(
            first_case, np.searchsorted(cases, place_and_minute(at, last + 1)) - first_case
        )
        present = self._leaving.count(case, rows[visit], minute[case], len(cases))
        now = present[:, :1]
        change = self._occupancy.present(place, minute, np.arange(1, MINUTES + 1)) - now
        # Counts are whole, so without this blur an interval would hold more than its share.
        blurred = change + random.uniform(-0.5, 0.5, change.shape)
        return _Past(*self._describe(place, minute, present), now, blurred)

    def _describe(self, place: Ints, minute: Ints, present: Floats) -> tuple[Floats, Floats]:
        """Features by case, and the scale of the chance swings in each case's count."""
        now = present[:, :1]
        before = self._occupancy.present(place, minute, _BEFORE)
        arrived = self._occupancy.arrived(place, minute, _ARRIVED_SINCE)
        usual, swing, days = self._usual(place, minute)
        usual_now = usual[:, _NOW, None]
        scale = np.sqrt(
            1 + before.var(axis=1, keepdims=True) + usual.var(axis=1, keepdims=True) + now / 4
        )
        has_days = days / (days + 0.3)
        features = [
            (before - now) / scale,
            (before[:, 2:].mean(axis=1, keepdims=True) - now) / scale,
            (usual - usual_now) / scale * has_days,
            np.arcsinh((usual_now - now) / scale) * has_days,
            np.arcsinh(present[:, 1:] / scale),
            np.log1p(arrived[:, -1:] - arrived[:, :-1]) / 2,
            np.log1p(arrived[:, -1:]) / 2,
            np.log1p(np.hstack([now, usual_now, scale, swing / scale, days])),
            3 * self._growth(minute) * now / scale,
            np.hstack([now == 0, now == 1]),
        ]
        return np.concatenate(features, axis=1, dtype=np.float32)[:, None], scale

    def _growth(self, minute: Ints) -> Floats:
        """Give the share by which the count over all places has lately grown in 15 minutes.

        One place's own trend is mostly chance, while all of them fill and empty together.
        """
        now = self._everywhere[minute, None]
        before = self._everywhere[(minute[:, None] - _GROWTH_MINUTES).clip(0)]
        share = (now - before) / ((now + before) / 2 + _STEADYING_PEOPLE)
        return np.asarray(share * MINUTES / _GROWTH_MINUTES)

    def _usual(self, place: Ints, minute: Ints) -> tuple[Floats, Floats, Floats]:
        """The mean count around this time on earlier days, its spread, and the days' weight."""
        history = self._history
        moment, minute = factorize(minute)
        wall = history.wall_minute[minute, None]
        then = minute[:, None] - _EARLIER_DAYS * 1440
        clock_change = wall - _EARLIER_DAYS * 1440 - history.wall_minute[then.clip(0)]
        then = then + np.where(then >= 0, clock_change, 0)
        same_kind = is_weekend(wall) == is_weekend(wall - _EARLIER_DAYS * 1440)
        weight = np.where(same_kind, 1, _OTHER_KIND_OF_DAY_WEIGHT) * (then >= self._opening_minute)
        weight = weight * np.where(_EARLIER_DAYS % 7, 1, _SAME_WEEKDAY_WEIGHT)
        days = weight.sum(axis=1, keepdims=True)
        share = (weight / np.maximum(days, 1e-9)).astype(np.float32)
        usual = np.zeros((len(place), len(_AROUND)), np.float32)
        changes = np.zeros((len(place), len(_EARLIER_DAYS)), np.float32)
        for day in np.flatnonzero(share.any(axis=0)):
            counts = self._occupancy.present(place, then[moment, day], _AROUND)
            usual += counts * share[moment, day, None]
            changes[:, day] = counts[:, -2] - counts[:, _NOW]
        changes -= (usual[:, -2] - usual[:, _NOW])[:, None]
        swing = np.sqrt((changes**2 * share[moment]).sum(axis=1, keepdims=True))
        return usual, swing, days[moment]
