"""What a forecast is worth to the recommender, when people like what is near where they go.

The walks are the demo's, and every reward is simulated. Each forecast is tried on the same people,
tastes and luck, so the runs can be compared in pairs.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, get_args

import numpy as np
from scipy import stats
from scipy.special import expit

from benchmarks.bench import Bench
from benchmarks.report import print_table
from urmove.common.arrays import Floats
from urmove.common.clock import HOUR_US, MINUTE_US, instant_us, local_time
from urmove.forecast.models import find_model
from urmove.recommend.context import Activity, Context, Heading, Place, Told, Weather
from urmove.recommend.features import FEATURES, Candidates, candidates
from urmove.recommend.learner import INTERCEPT, Settings
from urmove.recommend.policies import Bandit
from urmove.recommend.ranking import new_learner
from urmove.recommend.recommender import profile_of
from urmove.recommend.services import Services
from urmove.recommend.simulation import HOURS, LATER_US, PULL, ROUNDS, Tastes, nearness
from urmove.recommend.situation import Situation
from urmove.store.places import Places
from urmove.workspace import Workspace, stored_state

FORECASTS = "none", "from the place (markov)", "for the person (habits)", "the truth"
_MINUTES_AN_HOUR = 6
_RUNS = 10
_WHEREABOUTS = [FEATURES.index("near"), FEATURES.index("ahead")]


class Round(NamedTuple):
    person: int
    nearness: Floats  # of each service to where the person is five minutes later
    candidates: list[Candidates]  # for each of FORECASTS


def arrivals(city: Workspace, services: Services, random: np.random.Generator) -> Iterator[Round]:
    """People who connected in the last minute, at some minutes of the busiest day."""
    snapshot, by_day = stored_state(city), city.manifest.totals.visits_by_utc_day
    level = snapshot.level("ap")
    midnight_us = instant_us(max(by_day, key=by_day.__getitem__), city.timezone)
    for hour in HOURS:
        hour_us = midnight_us + hour * HOUR_US
        situation = Situation(city, local_time(hour_us, city.timezone))
        for at_us in range(hour_us, hour_us + _MINUTES_AN_HOUR * MINUTE_US, MINUTE_US):
            habits = find_model("habits")(snapshot, "ap", at_us)
            now, later = habits.connected, level.visits(at_us, at_us + LATER_US)
            later = later[np.argsort(later.start_us)]
            place_then = dict(zip(later.user.tolist(), later.place.tolist(), strict=True))
            rows = np.flatnonzero(now.start_us > at_us - MINUTE_US)
            for row, chances in zip(rows.tolist(), habits.for_people(rows), strict=True):
                person, place = int(now.user[row]), int(now.place[row])
                activity, weather = (random.choice(get_args(of)) for of in (Activity, Weather))
                told = Told(activity, "phone", weather)
                context = situation.context(place, "mobile", profile_of(now, row), told)
                truth = np.arange(len(level.places)) == place_then[person]
                contexts = [
                    replace(context, forecast=(), moving_on=0),
                    context,
                    _heading(context, level.places, chances[:, : len(truth)].mean(axis=0)),
                    _heading(context, level.places, truth.astype(float)),
                ]
                near = [candidates(services, each) for each in contexts]
                if all(len(each.services) for each in near):
                    then = level.places.lon_lat[place_then[person]]
                    yield Round(person, nearness(services, then), near)


def _heading(context: Context, places: Places, chances: Floats) -> Context:
    """Put these chances of each place in the context, in the form that the recommender takes."""
    away = chances * (places.labels != context.environment.place.ap)
    forecast = tuple(
        Heading(Place("", "", *places.lon_lat[code]), away[code] / away.sum())
        for code in np.argsort(-away)[:3]
        if away[code] > 0.05 * away.sum()
    )
    return replace(context, forecast=forecast, moving_on=away.sum() / (chances.sum() or 1))


def _believed_nearness(near: Candidates) -> Floats:
    return near.features[:, _WHEREABOUTS].sum(axis=1) / INTERCEPT


def aim(rounds: list[Round], forecast: int) -> float:
    """How near the service that a forecast thinks nearest is to where the person then goes."""
    picks = ((each, each.candidates[forecast]) for each in rounds)
    return float(
        np.mean([own.nearness[n.services[_believed_nearness(n).argmax()]] for own, n in picks])
    )


def accuracies(
    rounds: list[Round], services: Services, forecast: int, pull: float, seed: int
) -> tuple[float, float]:
    """The mean chance of acceptance, for LinUCB and for a policy that is told people's tastes."""
    random = np.random.default_rng(seed)
    tastes = Tastes(services, random, pull)
    bandit = Bandit(new_learner(services.categories, Settings()))
    accepted = []
    for index in random.permutation(len(rounds))[:ROUNDS]:
        person, on_the_way, offered = rounds[index]
        near = offered[forecast]
        chances = expit(tastes.log_odds(near.services, near.features, on_the_way[near.services]))
        row = bandit.choose(near.services, near.features, person)
        bandit.learn(near.services[row], near.features[row], float(random.random() < chances[row]))
        informed = tastes.log_odds(near.services, near.features, _believed_nearness(near)).argmax()
        accepted.append(chances[[row, informed]])
    learning, knowing = np.mean(accepted, axis=0)
    return learning, knowing


def _gain(differences: Floats) -> str:
    half_width = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
    return f"{differences.mean():+.3f} ± {half_width:.3f}"


def run(bench: Bench) -> None:
    city = Workspace(bench.demo())
    services = Services.of(city)
    rounds = list(arrivals(city, services, np.random.default_rng(bench.seed)))
    aims = [aim(rounds, forecast) for forecast in range(len(FORECASTS))]
    for pull in (PULL, 2 * PULL):
        scores = np.array(
            [
                [accuracies(rounds, services, each, pull, bench.seed + run) for run in range(_RUNS)]
                for each in range(len(FORECASTS))
            ]
        )
        rows = [
            [
                name,
                f"{own_aim:.2f}",
                f"{own[:, 0].mean():.3f} ({own[:, 0].min():.2f}–{own[:, 0].max():.2f})",
                _gain(own[:, 0] - scores[0, :, 0]),
                _gain(own[:, 1] - scores[0, :, 1]),
            ]
            for name, own_aim, own in zip(FORECASTS, aims, scores, strict=True)
        ]
        print_table(
            f"Simulated rewards with a pull of {pull:g}: {_RUNS} runs of "
            f"{min(len(rounds), ROUNDS):,} arrivals, with 95% intervals",
            ["forecast", "aim", "accuracy (range)", "gain", "gain if tastes are known"],
            rows,
        )
