"""How many people one device stands for, from counters beside access points. See docs/people.md."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints, factorize, ratio
from urmove.common.geometry import metres_per_degree
from urmove.errors import UrmoveError
from urmove.store.places import Places
from urmove.trends.series import WHOLE, Series

_SAME_PLACE_M = 30
_LEAST_COVERAGE = 0.25  # A manual count of a quarter of an hour is scaled up to its hour.
_FEWEST_HOURS = 3
_MOST_DAYS = 366


@dataclass(frozen=True)
class PeopleFactor:
    """People for each device that is seen at a place in an hour.

    Attributes:
        factor: The counters' sum over the devices', in the hours that have both.
        error_percent: The sum of the misses over the sum of the counts, where each count is
            estimated with a factor that was fitted without it.
        left_out: What was left out in turn: each "place", "day" or "hour".
        hours: How many hours at a place it rests on.
        places: Each pair's `counter`, `ap`, `name`, `hours` and own `factor`.
    """

    factor: float
    error_percent: float
    left_out: str
    hours: int
    places: pd.DataFrame

    def __str__(self) -> str:
        return (
            f"A device stands for {self.factor:.2f} people, from {self.hours:,} counted hours at "
            f"{len(self.places):,} of the places. With each {self.left_out} left out of the fit in "
            f"turn, its hours were {self.error_percent:.0f}% off."
        )


def fit_people_factor(log: Series, counts: Series) -> PeopleFactor:
    counter, ap = _pairs(counts.places, log.places, log.has_counted)
    days = np.intersect1d(log.days, counts.days)
    days = days[counts.daily(days).coverage[counter].any(axis=0)][-_MOST_DAYS:]
    if not len(days):
        raise UrmoveError(
            f"No counter within {_SAME_PLACE_M} m of an access point has data on a day of the log."
        )
    counted, heard = counts.hourly(days)[counter], log.hourly(days)[ap]
    is_paired = (counted.coverage >= _LEAST_COVERAGE) & (heard.coverage >= WHOLE)
    is_paired &= ~log.privacy.too_few(heard.people)
    pair, day, _ = np.nonzero(is_paired)
    people = (counted.count[is_paired] / counted.coverage[is_paired]).astype(float)
    devices = heard.count[is_paired].astype(float)
    if np.count_nonzero(devices) < _FEWEST_HOURS:
        raise UrmoveError(f"It needs {_FEWEST_HOURS} hours with both a count and enough devices.")
    # Leaving out a whole place is the honest test, as the factor is used where nobody counted.
    folds = {"place": pair, "day": day, "hour": np.arange(len(pair))}
    left_out = next(name for name, of in folds.items() if len(np.unique(of[devices > 0])) > 1)
    fold, _ = factorize(folds[left_out])
    without = ratio(*(of.sum() - np.bincount(fold, of) for of in (people, devices)))
    misses = np.abs(without[fold] * devices - people)
    places = pd.DataFrame(
        {
            "counter": counts.places.labels[counter],
            "ap": log.places.labels[ap],
            "name": np.array(log.places.names)[ap],
            "hours": np.bincount(pair, minlength=len(ap)),
            "factor": ratio(*(np.bincount(pair, of, len(ap)) for of in (people, devices))).round(2),
        }
    )
    return PeopleFactor(
        round(float(people.sum() / devices.sum()), 3),
        round(float(100 * ratio(misses.sum(), people.sum())), 1),
        left_out,
        len(pair),
        places[places["hours"] > 0].reset_index(drop=True),
    )


def _pairs(counters: Places, aps: Places, is_heard: Flags) -> tuple[Ints, Ints]:
    """Pair each counter with the access point of the same id, or else with one right beside it."""
    # The table may list a counter among the access points, though it never heard anyone.
    ap = aps.labels.get_indexer(counters.labels)
    ap[~is_heard[ap]] = -1
    for counter in np.flatnonzero((ap < 0) & counters.on_map).tolist():
        away: Floats = aps.lon_lat - counters.lon_lat[counter]
        distance_m = np.hypot(*(away * metres_per_degree(counters.lon_lat[counter, 1])).T)
        distance_m[~is_heard] = np.nan
        if np.nanmin(distance_m, initial=np.inf) <= _SAME_PLACE_M:
            ap[counter] = np.nanargmin(distance_m)
    return np.flatnonzero(ap >= 0), ap[ap >= 0]
