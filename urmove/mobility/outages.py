"""Where an access point's silence is more likely a fault than an empty street."""

from typing import NamedTuple

import numpy as np

from urmove.arrays import Flags, Floats, Ints, sum_rows
from urmove.parallel import in_parallel
from urmove.store.snapshot import Snapshot

_TELLING_VISITS = 10  # by chance, none of this many would come once in 20,000 times
_TELLING_SHARE = 0.05  # of a place's visits, missed by its silent access points


class Outages(NamedTuple):
    """Visits by place, day and hour."""

    expected: Floats
    missed: Floats

    def hours(self) -> Flags:
        return self.missed > _TELLING_SHARE * self.expected

    def days(self) -> Flags:
        return np.asarray(self.missed.sum(axis=2) > _TELLING_SHARE * self.expected.sum(axis=2))


def find_outages(snapshot: Snapshot, by: str, edges_us: Ints) -> Outages:
    """`edges_us` has a row for each day, with the limits of its hours."""
    level, hours = snapshot.level("ap"), edges_us.shape[1] - 1

    def count(edges: Ints) -> Ints:
        visits = level.visits(edges[0], edges[-1])
        hour = np.searchsorted(edges, visits.start_us, "right").clip(1) - 1
        return np.bincount(visits.place * hours + hour, minlength=len(level.places) * hours)

    seen = np.stack(in_parallel(count, edges_us)).reshape(len(edges_us), -1, hours).swapaxes(0, 1)
    # Less is expected on a holiday, and in a building that is nearly empty that day.
    zone = snapshot.place_of_ap("zone")
    in_zone = sum_rows(seen.sum(axis=2, keepdims=True), zone, zone.max() + 1)
    busy = np.minimum(_busy(seen.sum(axis=0, keepdims=True)), _busy(in_zone)[zone])
    expected = np.median(seen, axis=1, keepdims=True) * busy
    all_day = ~seen.any(axis=2) & (expected.sum(axis=2) >= _TELLING_VISITS)
    missed = expected * (((seen == 0) & (expected >= _TELLING_VISITS)) | all_day[..., np.newaxis])
    place, places = snapshot.place_of_ap(by), len(snapshot.level(by).places)
    return Outages(sum_rows(expected, place, places), sum_rows(missed, place, places))


def _busy(visits: Floats) -> Floats:
    """Each day against the median day, up to 1. Total silence may be the fault, so it is 1."""
    usual = np.median(visits, axis=1, keepdims=True).clip(1)
    return np.asarray(np.where(visits > 0, visits / usual, 1).clip(max=1))
