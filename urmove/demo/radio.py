"""Turn where people really were into what the Wi-Fi network would log."""

import numpy as np

from urmove.demo.places import Places
from urmove.demo.visits import Visits, join

PASSING_S = 50.0  # a phone may miss an access point that it is near for less than this
MISS_CHANCE = 0.06
FLIP_CHANCE = 0.04
FLIP_RANGE_M = 50.0
FLIP_S = (5.0, 40.0)
LAG_S = 8.0  # each phone has its own, so that a party does not connect in one second


def observe(visits: Visits, places: Places, rng: np.random.Generator) -> Visits:
    """Miss some passing phones, flip some resting ones to a neighbour, and connect late."""
    passing = visits.end_s - visits.start_s < PASSING_S
    seen = visits.take(~passing | (rng.random(len(passing)) >= MISS_CHANCE))
    lag_s = rng.uniform(0, LAG_S, int(seen.who.max()) + 1)[seen.who]
    seen = seen._replace(start_s=seen.start_s + lag_s, end_s=seen.end_s + lag_s)
    return _flip(seen, places, rng)


def _flip(visits: Visits, places: Places, rng: np.random.Generator) -> Visits:
    apart_m = np.where(np.eye(len(places)), np.inf, places.apart_m)
    flips = (
        (rng.random(len(visits.who)) < FLIP_CHANCE)
        & (visits.end_s - visits.start_s > 3 * FLIP_S[1])
        & (apart_m.min(axis=1) < FLIP_RANGE_M)[visits.ap]
    )
    who, ap, start_s, end_s = visits.take(flips)
    away_s = rng.uniform(start_s + FLIP_S[1], end_s - 2 * FLIP_S[1])
    back_s = away_s + rng.uniform(*FLIP_S, len(who))
    return join(
        [
            visits.take(~flips),
            Visits(who, ap, start_s, away_s),
            Visits(who, apart_m.argmin(axis=1)[ap], away_s, back_s),
            Visits(who, ap, back_s, end_s),
        ]
    )
