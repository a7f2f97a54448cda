"""Where a device is when several places hear it. See "Visits" in docs/definitions.md.

Nothing here reads a later row than the one that it places, or follows the order of the places' ids.
"""

import zlib

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints, expand, run_ends, run_starts, scramble
from urmove.common.clock import MINUTE_US, SECOND_US
from urmove.pipeline.stays import LONGEST_BREAK_US, Rows, Stays, pick, rows_of_groups, spell_starts
from urmove.store.places import Places

_WINDOW_US = 40 * SECOND_US  # readings fade to nothing over this time
_LONGEST_PACE_US = 5 * MINUTE_US  # up to this, a slow sensor's reading stands until the next is due
_MARGIN = 1.3  # a sensor takes a device from another only if it hears it this much better
_MEMORY_US = 5 * MINUTE_US  # with no signal, a sighting weighs 1/e after this time


class Lottery:
    """Settles what is left of a tie by the time, the places' positions and the device's lot.

    Only places that share a position are told apart by their ids, and then by a hash of them.
    """

    def __init__(self, places: Places) -> None:
        lon, lat = np.nan_to_num(places.lon_lat).T.copy().view(np.uint64)
        self._position_keys = scramble(scramble(lon) ^ lat)
        self._id_keys = np.array([zlib.crc32(ap.encode()) for ap in places.labels], np.uint64)

    def order_keys(self, place: Ints, time_us: Ints) -> tuple[Ints, Ints]:
        """Keys for `np.lexsort` that shuffle the places anew at each time."""
        salt = scramble(time_us)
        return scramble(self._id_keys[place] ^ salt), scramble(self._position_keys[place] ^ salt)

    def winners(self, tie: Ints, score: Floats, place: Ints, time_us: Ints, lot: Ints) -> Ints:
        """The row with the best score in each tie. Ties are numbered from 0, without gaps."""
        best = np.full(tie.max() + 1, -np.inf)
        np.maximum.at(best, tie, score)
        level = np.flatnonzero(score == best[tie])
        level = level[np.lexsort((*self.order_keys(place[level], time_us[level]), tie[level]))]
        first = np.flatnonzero(run_starts(tie[level]))
        entrants = np.diff(first, append=len(level))
        return np.asarray(level[first + np.maximum.reduceat(lot[level], first) % entrants])


def one_for_each_start(stays: Stays, lottery: Lottery) -> Stays:
    """Rule 2, on stays by user and start."""
    first = run_starts(stays.user, stays.start_us)
    if not len(tied := np.flatnonzero(~(first & run_ends(first)))):
        return stays
    tie = np.cumsum(first[tied]) - 1
    keys = (-stays.lot[tied], stays.place[tied], -stays.end_us[tied], stays.is_open[tied], tie)
    tied = tied[np.lexsort(keys)]
    best = tied[first[np.sort(tied)]]
    is_level = (stays.end_us[tied] == stays.end_us[best][tie]) & (
        stays.is_open[tied] == stays.is_open[best][tie]
    )
    is_rival = is_level & run_starts(tie, stays.place[tied], stays.end_us[tied])
    is_rival &= np.bincount(tie, is_rival)[tie] > 1
    if len(rivals := tied[is_rival]):
        contested, contest = np.unique(tie[is_rival], return_inverse=True)
        heard, since_us = _heard_lately(stays, rivals)
        won = lottery.winners(contest, heard, stays.place[rivals], since_us, stays.lot[rivals])
        best[contested] = rivals[won]
    kept = np.arange(len(first))
    kept[np.sort(tied)] = best[tie]
    return pick(stays, kept[first])


def _heard_lately(stays: Stays, rows: Ints) -> tuple[Floats, Ints]:
    """For each of those rows, how much its place has heard the device before, and since when.

    Recent sightings weigh most, so this favours both where it is heard most and where it just was.
    Places that have always heard it together share their "since", so the lottery keeps its choice.
    """
    own = rows_of_groups(stays.user, rows)
    own = own[np.lexsort((stays.start_us[own], stays.place[own], stays.user[own]))]
    by_place = pick(stays, own)
    begins = spell_starts(by_place, run_starts(by_place.user, by_place.place), LONGEST_BREAK_US)
    is_distinct = begins | run_starts(by_place.start_us)
    time_us, begins = by_place.start_us[is_distinct], begins[is_distinct]
    waited_us = np.where(begins, np.inf, np.diff(time_us, prepend=0))
    heard = _faded_counts(np.exp(-waited_us / _MEMORY_US))
    since_us = time_us[begins][np.cumsum(begins) - 1]
    position = np.zeros(len(stays.user), np.int64)
    position[own] = np.cumsum(is_distinct) - 1
    return heard[position[rows]], since_us[position[rows]]


def _faded_counts(fading: Floats) -> Floats:
    """Solves count[i] = (count[i - 1] + 1) × fading[i], in steps that double (a prefix scan)."""
    counts, fading, step = fading.copy(), fading.copy(), 1
    while fading[step:].any():
        counts[step:] += fading[step:] * counts[:-step]
        fading[step:] = fading[step:] * fading[:-step]
        step *= 2
    return counts


def best_heard(sightings: Rows, lottery: Lottery) -> Ints:
    """For each sighting with a signal, the place that has lately heard its device best."""
    order = np.lexsort((sightings.start_us, sightings.user))
    user, time_us = sightings.user[order], sightings.start_us[order]
    is_new = run_starts(user, time_us)
    moment_of_row = np.empty(len(order), np.int64)
    moment_of_row[order] = np.cumsum(is_new) - 1
    user, time_us = user[is_new], time_us[is_new]
    lot = np.maximum.reduceat(sightings.lot[order], np.flatnonzero(is_new))

    # All users go on one line of time, with a break between them that nothing reaches across.
    waited_us = np.diff(time_us, prepend=0)
    after_break = run_starts(user) | (waited_us > LONGEST_BREAK_US)
    line_us = np.cumsum(np.where(after_break, LONGEST_BREAK_US, waited_us))

    # A sensor counts once a second, or one that reports more often would seem nearer.
    readings = np.lexsort((-sightings.signal.astype(np.int16), moment_of_row, sightings.place))
    second = sightings.start_us[readings] // SECOND_US
    readings = readings[run_starts(sightings.place[readings], sightings.user[readings], second)]
    place, moment, score = _scores(
        sightings.place[readings],
        moment_of_row[readings],
        10 ** (sightings.signal[readings] / 20),
        line_us,
    )

    leader = lottery.winners(moment, score, place, time_us[moment], lot[moment])
    is_kept = (score * _MARGIN >= score[leader][moment]) & ~after_break[moment]
    is_kept &= ~run_starts(place, moment - np.arange(len(moment)))
    return _held_until_lost(leader, place, moment, is_kept)[moment_of_row]


def _scores(
    place: Ints, heard_at: Ints, amplitude: Floats, line_us: Ints
) -> tuple[Ints, Ints, Floats]:
    """From readings by place and moment, each place's score at each moment at which it has one."""
    heard_us, is_first = line_us[heard_at], run_starts(place)
    pace_us = np.diff(heard_us, prepend=0)
    pace_us[is_first | (pace_us > _LONGEST_PACE_US)] = 0
    until = np.searchsorted(line_us, heard_us + np.maximum(pace_us, _WINDOW_US))
    until = np.where(run_ends(is_first), until, np.minimum(until, np.roll(heard_at, -1)))
    latest, moment = expand(heard_at, until - heard_at)

    now_us, score = line_us[moment], np.zeros(len(moment))
    summing, reading = np.arange(len(moment)), latest
    while len(summing):  # each turn adds one earlier reading to every score that has one left
        age = (now_us[summing] - heard_us[reading]) / _WINDOW_US
        score[summing] += amplitude[reading] * (1 - age * age).clip(min=0)
        has_more = (age < 1) & ~is_first[reading]
        summing, reading = summing[has_more], reading[has_more] - 1
    is_standing = now_us - heard_us[latest] < pace_us[latest]
    return place[latest], moment, np.maximum(score, amplitude[latest] * is_standing)


def _held_until_lost(leader: Ints, place: Ints, moment: Ints, is_kept: Flags) -> Ints:
    """The place at each moment: a leader takes the device, and holds it while it `is_kept`."""
    lost_at = moment[run_ends(~is_kept)][np.cumsum(~is_kept) - 1] + 1
    next_change, changes, now = lost_at[leader].tolist(), [], 0
    while now < len(next_change):
        changes.append(now)
        now = next_change[now]
    return np.repeat(place[leader[changes]], np.diff(changes, append=len(leader)))
