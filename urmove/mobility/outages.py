"""Where an access point's silence is more likely a fault than an empty street."""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints, known_median, sum_rows
from urmove.common.tasks import in_parallel
from urmove.store.snapshot import Snapshot

# If this many visits are expected, chance alone gives none only once in 20,000 times.
_TELLING_VISITS = 10
# A place is out if its silent access points missed more than this share of its visits.
_TELLING_SHARE = 0.05
_MOST_MISSED_SHARE = 0.25


class Outages(NamedTuple):
    """The visits expected, and those missed through outages, by place, day and hour."""

    expected: Floats
    missed: Floats

    def hours(self) -> Flags:
        return self.missed > _TELLING_SHARE * self.expected

    def days(self, count: int) -> Flags:
        """Say which places were out on each of the first `count` days.

        Missed visits are judged against the place's busiest day as well as the day's own total,
        since what a quiet day missed matters less beside a busy one.
        """
        expected, missed = (visits[:, :count].sum(axis=2) for visits in self)
        harmless = _TELLING_SHARE * expected.max(axis=1, keepdims=True)
        return np.asarray(missed > np.minimum(harmless, _MOST_MISSED_SHARE * expected))


def find_outages(snapshot: Snapshot, by: str, edges_us: Ints) -> Outages:
    """`edges_us` has a row for each day, with the limits of its hours."""
    level = snapshot.level("ap")
    hours = edges_us.shape[1] - 1

    def count(edges: Ints) -> Ints:
        visits = level.visits(edges[0], edges[-1]).begun_from(edges[0])
        hour = np.searchsorted(edges, visits.start_us, "right") - 1
        return np.bincount(visits.place * hours + hour, minlength=len(level.places) * hours)

    seen = np.stack(in_parallel(count, edges_us)).reshape(len(edges_us), -1, hours).swapaxes(0, 1)
    in_all = seen.sum(axis=0, keepdims=True)
    zone = snapshot.place_of_ap("zone")
    in_zone = sum_rows(seen.sum(axis=2, keepdims=True), zone, zone.max() + 1)
    # The whole log can be out, as it is before its first row and after its last.
    log_is_out = _is_telling(in_all == 0, _usual(in_all))
    # Less is expected on a holiday, and in a building that is nearly empty that day.
    busy = np.where(log_is_out, 1, np.minimum(_busy(in_all), _busy(in_zone)[zone]))
    expected = _usual(seen) * busy
    missed = expected * (log_is_out | _is_telling(seen == 0, expected))
    place = snapshot.place_of_ap(by)
    places = len(snapshot.level(by).places)
    return Outages(sum_rows(expected, place, places), sum_rows(missed, place, places))


def _usual(visits: Floats) -> Floats:
    """The median over the days on which there was any visit at all."""
    heard = np.where(visits.any(axis=2, keepdims=True), visits, np.nan)
    return np.nan_to_num(known_median(heard))[:, np.newaxis]


def _busy(visits: Floats) -> Floats:
    """Give the visits as a share of the usual, up to 1.

    No visits at all gives 1, since that silence may be the very outage that is looked for.
    """
    return np.asarray(np.where(visits > 0, visits / _usual(visits).clip(1), 1).clip(max=1))


def _is_telling(silent: Flags, expected: Floats) -> Flags:
    """Mark each run of silent hours in which enough visits were expected to call it an outage."""
    run = np.cumsum(~silent | (np.arange(silent.shape[2]) == 0))
    missed = np.bincount(run, (expected * silent).ravel())
    return np.asarray(silent & (missed[run] >= _TELLING_VISITS).reshape(silent.shape))
