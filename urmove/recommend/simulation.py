"""Learning curves on made-up tastes. The walks are the workspace's; every reward is invented.

It shows how the policies behave, and nothing about how well they would do with real people.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints, group_order
from urmove.common.clock import HOUR_US, MINUTE_US, instant_us, local_time
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.recommend.context import Activity, Context, Told, Weather
from urmove.recommend.features import FEATURES, FIRST_TRAIT, TRAITS, Candidates, candidates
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
PULL = 2.5
HOURS = range(8, 22, 2)
LATER_US = 5 * MINUTE_US
_USUAL_LOG_ODDS = -0.95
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


class Tastes:
    """What made-up people like: some services more than others, and what suits their context.

    They also like what is near where they will be in five minutes. `pull` is what that adds to the
    log odds of a service on the very spot.
    """

    def __init__(self, services: Services, random: np.random.Generator, pull: float = PULL) -> None:
        self._of_traits = np.array([_taste(category) for category in services.categories])
        self._quality = random.normal(0, 0.5, len(services))
        self._pull = pull

    def log_odds(self, services: Ints, features: Floats, nearness: Floats) -> Floats:
        """The log odds that each service is accepted. It may also be asked of a single one."""
        suits = np.vecdot(self._of_traits[services], features[..., FIRST_TRAIT:])
        speaks = features[..., FEATURES.index("language")]
        worth = self._quality[services] + suits + speaks + self._pull * (nearness - 0.5)
        return np.asarray(worth + _USUAL_LOG_ODDS)


def nearness(services: Services, lon_lat: Floats) -> Floats:
    """For each service, 1 if it is at that spot, falling to 1/e at 150 m."""
    return np.exp(-np.nan_to_num(services.away_m(*lon_lat), nan=np.inf) / 150)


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
    tastes = Tastes(services, random)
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
        on_the_way = nearness(services, then)  # No policy is told where the person goes.
        luck = random.logistic()  # the same for every policy
        for name, policy in policies.items():
            near: Candidates = here if name == BLIND else ahead
            row = policy.choose(near.services, near.features, person)
            service = near.services[row]
            features = near.features[row]
            reward = float(tastes.log_odds(service, features, on_the_way[service]) + luck > 0)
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
    """People who connect through the busiest day, each with where they then went, and who."""
    by_day = city.manifest.totals.visits_by_utc_day
    level = stored_state(city).level("ap")
    midnight_us = instant_us(max(by_day, key=by_day.__getitem__), city.timezone)
    for done, hour in enumerate(HOURS):
        progress("Simulating", 0.3 * done / len(HOURS))
        at_us = midnight_us + hour * HOUR_US
        arrived = level.visits(at_us, at_us + HOUR_US + LATER_US).begun_from(at_us)
        visits = arrived.by_user()  # It numbers the users anew in each hour.
        pseudonyms = arrived.user[group_order(arrived.numbered().user)]
        begun = np.flatnonzero(visits.start_us < at_us + HOUR_US)
        if len(np.unique(visits.user[begun])) < city.min_people:
            continue
        order = (visits.user << 40) + (visits.start_us - at_us)
        then = visits.place[np.searchsorted(order, order + LATER_US, "right") - 1]
        # Sort by every column that is used, or else the pseudonyms would settle the ties.
        keys = then, visits.age, visits.gender, visits.language, visits.end_us, visits.place
        begun = begun[np.lexsort([key[begun] for key in (*keys, visits.start_us)])]
        situation = Situation(city, local_time(at_us, city.timezone))
        for row in random.choice(begun, -(-ROUNDS // len(HOURS))):
            told = Told(
                random.choice(get_args(Activity)), "phone", random.choice(get_args(Weather))
            )
            context = situation.context(
                int(visits.place[row]), "mobile", profile_of(visits, int(row)), told
            )
            yield context, level.places.lon_lat[then[row]], int(pseudonyms[row])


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
