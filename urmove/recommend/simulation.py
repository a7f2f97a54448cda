"""Learning curves on made-up tastes. The walks are the workspace's; every reward is invented.

It shows how the policies behave, and nothing about how well they would do with real people.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats
from urmove.common.clock import HOUR_US, MINUTE_US, instant_us, local_time
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.recommend.context import Activity, Context, Told, Weather
from urmove.recommend.features import FIRST_TRAIT, TRAITS, Candidates, candidates
from urmove.recommend.learner import Learner, Settings
from urmove.recommend.policies import Bandit, MostPopular, Policy, Random, diversity
from urmove.recommend.ranking import new_learner
from urmove.recommend.recommender import profile_of
from urmove.recommend.services import Services
from urmove.recommend.situation import Situation
from urmove.workspace import Workspace, stored_state

ROUNDS = 4000
SMOOTHING_ROUNDS = 500
BLIND = "LinUCB without the forecast"
_HOURS = range(8, 22, 2)
_LATER_US = 5 * MINUTE_US
# In log odds. Other categories get small tastes at random.
_TASTES: dict[str, dict[str, float]] = {
    "cafe": {"morning": 1.5, "afternoon": 1, "wet": 0.8, "laptop": 1, "evening": -1},
    "restaurant": {"lunch": 1.5, "evening": 1.2, "morning": -1.5, "mobile": -0.3},
    "fast food": {"lunch": 1, "young": 1.2, "commuting": 1, "old": -1},
    "pub": {"evening": 2, "leisure": 1, "morning": -2, "lunch": -1},
    "bar": {"evening": 2, "young": 0.8, "morning": -2, "lunch": -1},
    "clothes": {"shopping": 2, "afternoon": 0.5, "commuting": -1},
    "museum": {"sightseeing": 2, "foreign": 1, "wet": 1, "old": 0.8},
    "place of worship": {"sightseeing": 2, "foreign": 1},
    "park": {"sun": 2, "leisure": 1, "wet": -2},
    "library": {"working": 1.5, "laptop": 1, "wet": 0.5},
}


class Simulated(NamedTuple):
    curves: pd.DataFrame  # policy, round, accuracy and diversity
    totals: pd.DataFrame  # by policy, over all rounds
    learner: Learner  # LinUCB's, at the end


def simulate(city: Workspace, progress: OnProgress = lambda *_: None) -> Simulated:
    services = Services.of(city)
    random = np.random.default_rng(1)
    bandit = Bandit(new_learner(services.categories, Settings()))
    policies: dict[str, Policy] = {
        "Random": Random(random),
        "Most popular": MostPopular(len(services), random),
        BLIND: Bandit(new_learner(services.categories, Settings())),
        "LinUCB": bandit,
    }
    tastes = np.array([_taste(category) for category in services.categories])
    quality = random.normal(0, 0.5, len(services))
    arrivals = list(_arrivals(city, random, progress))
    rounds = []
    offered = set()
    for done, arrival in enumerate(random.permutation(len(arrivals))):
        if done % 100 == 0:
            progress("Simulating", 0.3 + 0.7 * done / len(arrivals))
        context, then, person = arrivals[arrival]
        here, ahead = (
            candidates(services, c) for c in (replace(context, forecast=(), moving_on=0), context)
        )
        if not len(here.services):
            continue
        offered.update(ahead.services.tolist())
        # People like what is near where they really are five minutes later. No policy is told where
        # that is.
        odds = quality - 2.2 + 2.5 * np.exp(-np.nan_to_num(services.away_m(*then), nan=1e9) / 150)
        luck = random.logistic()  # the same for every policy
        for name, policy in policies.items():
            near: Candidates = here if name == BLIND else ahead
            row = policy.choose(near.services, near.features, person)
            service = near.services[row]
            features = near.features[row]
            liking = odds[service] + tastes[service] @ features[FIRST_TRAIT:] + features[3]
            reward = float(liking + luck > 0)
            policy.learn(service, features, reward)
            rounds.append((name, service, reward))
    if len(rounds) < SMOOTHING_ROUNDS * len(policies):
        raise UrmoveError("Too few of the log's visits are near a service to simulate anything.")
    table = pd.DataFrame(rounds, columns=["policy", "service", "reward"])
    table["service"] = np.searchsorted(sorted(offered | {*table["service"]}), table["service"])
    return Simulated(*_curves(table, len(offered)), bandit.learner)


def _taste(category: str) -> Floats:
    if category in _TASTES:
        return np.array([_TASTES[category].get(trait, 0) for trait in TRAITS], float)
    return np.random.default_rng(zlib.crc32(category.encode())).normal(0, 0.25, len(TRAITS))


def _arrivals(
    city: Workspace, random: np.random.Generator, progress: OnProgress
) -> Iterator[tuple[Context, Floats, int]]:
    """People who connect through the busiest day, each with where they then went."""
    by_day = city.manifest.totals.visits_by_utc_day
    level = stored_state(city).level("ap")
    midnight_us = instant_us(max(by_day, key=by_day.__getitem__), city.timezone)
    for done, hour in enumerate(_HOURS):
        progress("Simulating", 0.3 * done / len(_HOURS))
        at_us = midnight_us + hour * HOUR_US
        visits = level.visits(at_us, at_us + HOUR_US + _LATER_US).begun_from(at_us).by_user()
        begun = np.flatnonzero(visits.start_us < at_us + HOUR_US)
        if len(np.unique(visits.user[begun])) < city.min_people:
            continue
        order = (visits.user << 40) + (visits.start_us - at_us)
        then = visits.place[np.searchsorted(order, order + _LATER_US, "right") - 1]
        # Sort by every column that is used, or else the pseudonyms would settle the ties.
        keys = then, visits.age, visits.gender, visits.language, visits.end_us, visits.place
        begun = begun[np.lexsort([key[begun] for key in (*keys, visits.start_us)])]
        situation = Situation(city, local_time(at_us, city.timezone))
        for row in random.choice(begun, -(-ROUNDS // len(_HOURS))):
            told = Told(
                random.choice(get_args(Activity)), "phone", random.choice(get_args(Weather))
            )
            context = situation.context(
                int(visits.place[row]), "mobile", profile_of(visits, int(row)), told
            )
            yield context, level.places.lon_lat[then[row]], int(visits.user[row])


def _curves(rounds: pd.DataFrame, services: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    curves = []
    totals = {}
    for policy, own in rounds.groupby("policy", sort=False):
        reward = own["reward"].to_numpy()
        service = own["service"].to_numpy()
        for end in range(100, len(own) + 1, 100):
            accuracy = reward[max(end - SMOOTHING_ROUNDS, 0) : end].mean()
            curves.append((policy, end, accuracy, diversity(service[:end], services)))
        totals[policy] = reward.mean(), diversity(service, services)
    measures = ["accuracy", "diversity"]
    return pd.DataFrame(curves, columns=["policy", "round", *measures]), pd.DataFrame(
        totals, measures
    ).T
