"""One person's chances: the blended counts, corrected by a layer fitted at the checkpoint."""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import UNKNOWN, Floats, Ints, blocks, scramble
from urmove.common.clock import MINUTE_US
from urmove.common.tasks import in_parallel
from urmove.forecast.habits.features import LEAST_CHANCE, OTHER, SLOTS, STAY, Cases, describe
from urmove.forecast.habits.history import History
from urmove.forecast.habits.network import Network
from urmove.forecast.habits.precedents import Precedents
from urmove.forecast.model import LEAST_SCORED, MINUTES, SparseChances, from_entries

# With few observations the network has more to learn, so it is fitted on more cases. With many,
# each case takes longer to look up, and fewer are needed.
_THIN_CASES = 20_000
_RICH_CASES = 8_000
_RICH_OBSERVATIONS = 200_000
_JUST_CONNECTED_SHARE = 0.75
_HIDDEN = 64
_BATCH = 64
_PASSES = 6
_FEWEST_CASES = 200
_FEWEST_STEPS = 60
_CASES_AT_ONCE = 500  # bounds the memory that the counts take
_SPREAD_M = 100
_UNMAPPED_M = 500  # A place that is not on the map is taken to be this far from any other.
# This is added to each chance from the counts, so that the network can overrule thin ones.
_SOFTENING = np.float32(0.15)
_BRIER_WEIGHT = 2
_IMPOSSIBLE = np.float32(-40)


class Slotted(NamedTuple):
    state: Ints  # person, slot
    chances: Floats  # person, slot, minute


class People:
    def __init__(self, history: History, precedents: Precedents) -> None:
        self._history = history
        self._precedents = precedents
        precedents.add_personal_sources()
        self._network = self._fit()

    def predict(self, visit: Ints, at_us: int) -> Slotted:
        history = self._history
        minute = history.minute_of(at_us)
        # If the log rounds its times to slots, nothing new is known within one. So forecast from
        # the slot's start, and read that much further ahead.
        phase = np.maximum(minute - history.began[visit], 0) % history.slot_minutes
        # Floating-point rounding depends on a case's row. For repeatable results, order the cases
        # by fingerprint, and work out those with the same past only once.
        _, order, back = np.unique(
            history.fingerprint[visit], return_index=True, return_inverse=True
        )
        cases = self._describe(
            visit[order], minute - phase[order], at_us - phase[order] * MINUTE_US
        )
        if self._network:
            scores = _first_guess(cases, _SOFTENING) + self._network([cases.of_slot, cases.of_case])
        else:
            scores = _first_guess(cases, LEAST_CHANCE)
        chances = _softmax(scores)[back]
        if phase.any():
            later = np.minimum(np.arange(MINUTES) + phase[:, None, None], MINUTES - 1)
            chances = np.take_along_axis(chances, later, axis=2)
        return Slotted(cases.state[back], chances)

    def spread(self, slotted: Slotted, used: Floats) -> Floats:
        """Turn chances by slot into chances by person, minute and state."""
        chances, shares = self._shared_out(slotted, used)
        table = chances[:, OTHER, :, None] * shares[:, None]
        table[np.arange(len(table))[:, None], :, slotted.state] = chances
        return np.asarray(table[..., :-1])

    def spread_sparsely(self, slotted: Slotted, used: Floats) -> SparseChances:
        """Give the chances of `spread` that a backtest scores."""
        chances, shares = self._shared_out(slotted, used)
        other = chances[:, OTHER]
        person, slot = np.nonzero(slotted.state != UNKNOWN)
        least_share = LEAST_SCORED / (other.max(axis=1, keepdims=True) + 1e-30)
        sharer, place = np.divmod(np.flatnonzero(shares >= least_share), shares.shape[1])
        return from_entries(
            np.append(person, sharer),
            np.append(slotted.state[person, slot], place),
            np.vstack([chances[person, slot], other[sharer] * shares[sharer, place, None]]),
            (len(chances), self._history.offline + 1),
        )

    def _shared_out(self, slotted: Slotted, used: Floats) -> tuple[Floats, Floats]:
        """Give the chances by slot, and each state's share of the slot OTHER.

        That slot is shared among the places that have no slot, favouring those that are near and
        much `used`. The last column of the shares stands for UNKNOWN.
        """
        state, places = slotted.state, self._history.places
        east, north = np.ascontiguousarray(places.lon_lat.T * places.metres_per_degree[:, None])
        shares = np.zeros((len(state), len(places) + 2))
        for share, slots in zip(shares, state, strict=True):  # One row fits in the CPU's cache.
            away_m = np.sqrt((east - east[slots[STAY]]) ** 2 + (north - north[slots[STAY]]) ** 2)
            away_m[np.isnan(away_m)] = _UNMAPPED_M
            share[:-2] = used / (_SPREAD_M + away_m) ** 2
            share[slots] = 0
            share /= share.sum() or 1
        has_states = state != UNKNOWN
        has_states[:, OTHER] = shares.any(axis=1)
        chances = slotted.chances.astype(float) * has_states[..., None]
        return chances / chances.sum(axis=1, keepdims=True), shares

    def _fit(self) -> Network | None:
        history = self._history
        seen = self._precedents
        known = np.searchsorted(seen.minute, history.fitted_minute - MINUTES, side="right")
        if known < _FEWEST_CASES:
            return None
        lot = scramble(
            history.fingerprint[seen.visit[:known]] + seen.dwell[:known].astype(np.uint64)
        )
        recency = seen.minute[:known] - seen.minute[0] + history.fitted_minute / 10 + 1
        lot = lot / recency
        is_fresh = seen.dwell[:known] == 0
        is_thin = bool(known <= _RICH_OBSERVATIONS)
        most = _THIN_CASES if is_thin else _RICH_CASES
        fresh = int(most * _JUST_CONNECTED_SHARE)
        picked = np.flatnonzero(
            _lowest(lot, is_fresh, fresh) | _lowest(lot, ~is_fresh, most - fresh)
        )
        ahead = history.ahead[history.offset(seen.visit[picked], seen.minute[picked])]
        order = np.lexsort([*ahead.T, lot[picked]])
        visit = seen.visit[picked[order]]
        minute = seen.minute[picked[order]]
        cases = self._describe(visit, minute, history.from_us + minute * MINUTE_US)
        truth = (cases.state[..., None] == ahead[order][:, None]).astype(np.float32)
        truth[:, OTHER] = 1 - truth.sum(axis=1)

        inputs = [cases.of_slot, cases.of_case]
        guess = _first_guess(cases, _SOFTENING)
        network = Network(inputs, _HIDDEN, MINUTES)
        network.fit(
            inputs,
            lambda scores, rows: _slope(scores + guess[rows], truth[rows], is_thin=is_thin),
            steps=max(_PASSES * min(len(visit), most) // _BATCH, _FEWEST_STEPS),
            batch=_BATCH,
            is_cautious=is_thin,
        )
        return network

    def _describe(self, visit: Ints, minute: Ints, now_us: Ints) -> Cases:
        def chunk(rows: slice) -> Cases:
            return describe(
                self._history, self._precedents, visit[rows], minute[rows], now_us[rows]
            )

        chunks = in_parallel(chunk, blocks(len(visit), _CASES_AT_ONCE))
        return Cases(*map(np.concatenate, zip(*chunks, strict=True)))


def _first_guess(cases: Cases, floor: np.float32) -> Floats:
    in_use = (cases.state != UNKNOWN) | (np.arange(SLOTS) == OTHER)
    return np.where(in_use[..., None], np.log(cases.blended + floor, order="C"), _IMPOSSIBLE)


def _slope(scores: Floats, truth: Floats, *, is_thin: bool) -> Floats:
    """Give the gradient of the log loss.

    On thin data the Brier score's is added, since a few surprises sway that less.
    """
    chances = _softmax(scores)
    miss = chances - truth
    if is_thin:
        miss += 2 * _BRIER_WEIGHT * chances * (miss - (chances * miss).sum(axis=1, keepdims=True))
    return miss


def _lowest(lot: Floats, among: np.ndarray, count: int) -> np.ndarray:
    """Pick the `count` lowest lots of those in `among`, and all that tie with the next one.

    Ties are kept whole, because only the pseudonyms could choose between them.
    """
    lots = lot[among]
    return among & (lot <= np.partition(lots, count)[count]) if len(lots) > count else among


def _softmax(scores: Floats) -> Floats:
    """Turn scores into chances that sum to 1 over the slots."""
    chances: Floats = np.exp(scores.clip(-50, 50))
    chances /= np.ones((1, scores.shape[1]), chances.dtype) @ chances
    return chances
