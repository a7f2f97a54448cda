"""What the learned layer sees of a person: their few likely states, and the counts for each."""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import (
    UNKNOWN,
    Floats,
    Ints,
    expand,
    factorize,
    pair_key,
    run_starts,
    split_pair_key,
)
from urmove.common.clock import SECOND_US
from urmove.forecast.habits.history import History
from urmove.forecast.habits.precedents import SOURCES, THIS_PLACE, Found, Precedents, States, blend
from urmove.forecast.model import MINUTES

# A case's slots: stay, offline, any place without a slot, and then its likeliest other places.
STAY, OFFLINE, OTHER, SLOTS = 0, 1, 2, 15
_OWN_VISITS = 48
_VOTING_MINUTES = [0, 2, 6, 13]
_VOTES = np.array([source.votes for source in SOURCES])
_BANDS = np.repeat(np.eye(3, dtype=np.float32), [2, 5, 8], axis=1)  # minutes 1-2, 3-7 and 8-15
_BANDS /= _BANDS.sum(axis=1, keepdims=True)
LEAST_CHANCE = np.float32(0.004)
_DAY_S = 86_400


class Cases(NamedTuple):
    state: Ints  # case, slot; UNKNOWN for OTHER and for slots not in use
    blended: Floats  # case, slot, minute: the chances from the counts alone
    of_slot: Floats  # case, slot, feature
    of_case: Floats  # case, 1, feature


class _Own(NamedTuple):
    """A row for each recent visit of each case's user, the current one included."""

    case: Ints
    place: Ints
    previous: Ints
    back: Ints  # 0 for the current visit
    length_s: Floats
    ago_s: Floats  # since it ended


class _Approaches(NamedTuple):
    """Where the precedents at each case's place had just been: people often go back that way."""

    case: Ints
    place: Ints
    back: Ints


def describe(
    history: History, precedents: Precedents, visit: Ints, minute: Ints, now_us: Ints
) -> Cases:
    """Work out the features of some cases. A case is a visit, at a moment when it is open.

    `minute` is the last minute that is known in full.
    """
    cases = len(visit)
    states = precedents.states(visit, minute)
    found = precedents.find(states)
    own = _own_visits(history, visit, now_us)
    approaches = _approaches(history, precedents, states, found)
    state = _choose_slots(history, states, found, own, approaches)
    slots = slot_table(history, state)

    shape = len(SOURCES), cases, MINUTES, SLOTS + 1
    cell = (found.case * slots.shape[1])[:, None] + found.ahead
    first_cell = ((found.source * cases + found.case) * (MINUTES * (SLOTS + 1)))[:, None]
    np.add(
        first_cell, slots.take(cell) + np.arange(MINUTES, dtype=np.int16) * (SLOTS + 1), out=cell
    )
    counts = np.bincount(cell.ravel(), minlength=np.prod(shape)).reshape(shape)
    counts = counts[..., :SLOTS].astype(np.float32)
    blended = blend(counts, (np.arange(SLOTS) == STAY).astype(np.float32))

    banded = _BANDS @ counts  # source, case, band, slot
    seen = banded.sum(axis=-1, keepdims=True)
    shares = np.concatenate(
        [np.sqrt(banded / (seen + 1)), [_BANDS @ np.log(blended + LEAST_CHANCE) / 4]]
    )
    shares = shares.transpose(1, 3, 0, 2).reshape(cases, SLOTS, -1)
    came = approaches.case * SLOTS + slots[approaches.case, approaches.place]
    came_from = [
        np.bincount(came, just, cases * SLOTS).reshape(cases, SLOTS, 1)
        / (seen[THIS_PLACE, :, :1] + 1)
        for just in (approaches.back == 1, approaches.back > 1)
    ]
    of_slot = [
        shares,
        *map(np.sqrt, came_from),
        _habits(own, own.case * SLOTS + slots[own.case, own.place], states),
        _geography(history, precedents, states, state),
    ]
    of_case = [
        shares[:, OFFLINE],
        np.log1p(seen[:, :, 0, 0].T) / 3,
        _situation(history, own, states),
    ]
    return Cases(
        state,
        blended.transpose(0, 2, 1),
        np.concatenate(of_slot, axis=2, dtype=np.float32),
        np.concatenate(of_case, axis=1, dtype=np.float32)[:, None],
    )


def slot_table(history: History, state: Ints) -> Ints:
    """Map each state to its slot, for each case. The state "not yet known" maps to SLOTS."""
    slots = np.full((len(state), history.offline + 2), OTHER, np.uint8)
    slots[np.arange(len(state))[:, None], state] = np.arange(SLOTS)
    slots[:, -1] = SLOTS
    return slots


def _own_visits(history: History, visit: Ints, now_us: Ints) -> _Own:
    first = np.maximum(history.user_first[visit], visit - _OWN_VISITS)
    case, row = expand(first, visit - first + 1)
    end_us = np.minimum(history.end_us[row], now_us[case])  # the open one's end is not known
    length_s = (end_us - history.start_us[row]) / SECOND_US
    ago_s = (now_us[case] - end_us) / SECOND_US
    return _Own(case, history.place[row], history.previous[row], visit[case] - row, length_s, ago_s)


def _approaches(
    history: History, precedents: Precedents, states: States, found: Found
) -> _Approaches:
    here = found.source == THIS_PLACE
    case = found.case[here]
    visit = precedents.visit[found.observation[here]]
    first = np.maximum(history.user_first[visit], visit - 3)
    precedent, row = expand(first, visit - first)
    approaches = _Approaches(case[precedent], history.place[row], visit[precedent] - row)
    elsewhere = np.flatnonzero(approaches.place != states.place[approaches.case])
    return _Approaches(*(column[elsewhere] for column in approaches))


def _choose_slots(
    history: History, states: States, found: Found, own: _Own, approaches: _Approaches
) -> Ints:
    """The places with most votes, from the precedents and from the user's own visits."""
    ahead = found.ahead[:, _VOTING_MINUTES]
    row, column = np.nonzero((ahead < history.offline) & (ahead != states.place[found.case, None]))
    away = own.place != states.place[own.case]
    own_votes = 4 + 100 // (own.back + 1) + 4 * np.log1p(own.length_s / 60).astype(np.int64)
    case = np.concatenate([found.case[row], own.case[away], approaches.case])
    place = np.concatenate([ahead[row, column], own.place[away], approaches.place])
    votes = np.concatenate(
        [_VOTES[found.source[row]], own_votes[away], np.full_like(approaches.case, 3)]
    )

    # Packed as case, place and votes, since sorting plain numbers is by far the quickest grouping.
    ballots = np.sort((case << 44) | (place << 22) | votes)
    first = np.flatnonzero(run_starts(ballots >> 22))
    low = (1 << 22) - 1
    votes = np.add.reduceat(ballots & low, first).clip(max=low)
    case = ballots[first] >> 44
    place = (ballots[first] >> 22) & low
    ranked = np.sort((case << 44) | ((low - votes) << 22) | place) & low
    slot = (
        OTHER + 1 + np.arange(len(case)) - np.searchsorted(case, np.arange(len(states.place)))[case]
    )

    state = np.full((len(states.place), SLOTS), UNKNOWN)
    state[:, STAY], state[:, OFFLINE] = states.place, history.offline
    state[case[slot < SLOTS], slot[slot < SLOTS]] = ranked[slot < SLOTS]
    return state


def _habits(own: _Own, cell: Ints, states: States) -> Floats:
    """How much, how often and how lately the user was at each slot's place."""
    cells = len(states.place) * SLOTS
    closed = np.flatnonzero(own.back)
    own = _Own(*(column[closed] for column in own))
    cell = cell[closed]

    def total(weights: np.ndarray | None) -> Floats:
        return np.bincount(cell, weights, cells).astype(np.float32)

    def time_share(scale_s: float) -> Floats:
        return total(np.exp(-own.ago_s / scale_s) - np.exp(-(own.ago_s + own.length_s) / scale_s))

    visits = total(None)
    log_length = _log_time(own.length_s)
    ago_s = np.full(cells, 1e7)
    last_length = np.zeros(cells)
    np.minimum.at(ago_s, cell, own.ago_s)
    np.maximum.at(last_length, cell, log_length * (own.ago_s == ago_s[cell]))
    from_here = own.previous == states.place[own.case]
    # It overlapped the hour around this time, on an earlier day.
    same_time = (own.ago_s > _DAY_S / 2) & (
        (own.ago_s + own.length_s + 1800) % _DAY_S < own.length_s + 3600
    )
    columns = [
        np.log1p(visits) / 2,
        np.log1p(total(0.7**own.back)),
        np.log1p(total(own.length_s) / 60) / 5,
        total(log_length) / np.maximum(visits, 1),
        last_length,
        _log_time(ago_s) / -3,
        *(np.sqrt(time_share(scale_s)) for scale_s in (300, 3600, _DAY_S / 2)),
        total(own.back == 1),
        total(own.back == 2),
        np.log1p(total(from_here)),
        np.log1p(total(from_here * own.length_s) / 60) / 5,
        np.log1p(total(same_time)),
    ]
    return np.stack(columns, axis=1, dtype=np.float32).reshape(-1, SLOTS, len(columns))


def _geography(history: History, precedents: Precedents, states: States, state: Ints) -> Floats:
    """How far each slot's place is, how well used, and how well it holds people."""
    is_place = (state != UNKNOWN) & (state != history.offline)
    place = np.where(is_place, state, 0)
    away_m = history.places.distance_m(states.place[:, None], place)
    # People at one moment share their places, so look each up once.
    which, distinct = factorize(pair_key(states.minute[:, None], place).ravel())
    counts = np.array(precedents.arrivals(*split_pair_key(distinct)[::-1]))
    arrivals, settled = counts[:, which.reshape(place.shape)]
    columns = [np.log1p(away_m / 20) / 3, np.log1p(arrivals) / 6, (settled + 0.5) / (arrivals + 1)]
    kinds = np.broadcast_to(np.eye(SLOTS, OTHER + 1), (len(state), SLOTS, OTHER + 1))
    return np.concatenate([np.stack(columns, axis=2) * is_place[..., None], kinds], axis=2)


def _situation(history: History, own: _Own, states: States) -> Floats:
    """The time of day, and how restless the user has just been."""

    def total(weights: np.ndarray) -> Floats:
        return np.bincount(own.case, weights, len(states.place)).astype(float)

    log_length = _log_time(own.length_s)
    fading = 0.8**own.back * (own.back > 0)
    dwell_s = total((own.back == 0) * own.length_s)
    began_ago_s = own.ago_s + own.length_s
    angle = history.wall_minute[states.minute] % 1440 * (2 * np.pi / 1440)
    return np.column_stack(
        [
            *(total((own.back == back) * log_length) for back in range(4)),
            np.minimum(dwell_s / 60, 1),
            np.minimum(dwell_s / 2400, 1),
            _log_time((total((own.back == 1) * own.ago_s) - dwell_s).clip(0)),  # the gap before
            total(own.back == 1),
            *(np.log1p(total(np.exp(-began_ago_s / scale_s))) for scale_s in (120, 900, 7200)),
            np.log1p(total(own.back > 0)) / 4,
            total(log_length * fading) / (total(fading) + 0.1),
            np.sin(angle),
            np.cos(angle),
        ]
    )


def _log_time(seconds: Floats) -> Floats:
    return np.log1p(seconds / 10) / 5
