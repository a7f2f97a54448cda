"""Policies scored on recorded contexts, where every service's reward is known."""

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.recommend.learner import INTERCEPT, Learner, Settings
from urmove.recommend.policies import Bandit, MostPopular, Policy, Random, diversity
from urmove.sources.ratings import Ratings


def evaluate(
    ratings: Ratings, settings: Settings, shuffles: int, progress: OnProgress = lambda *_: None
) -> pd.DataFrame:
    """Each policy starts empty, sees each context once, and learns only the reward of its pick."""
    if shuffles < 1:
        raise UrmoveError("It takes at least one shuffle.")
    contexts, services = ratings.rewards.shape
    runs = []
    for shuffle in range(shuffles):
        progress("Evaluating", shuffle / shuffles)
        random = np.random.default_rng(shuffle)
        order = random.permutation(contexts)
        features = _prepared(ratings.features[order])
        rewards, people = ratings.rewards[order], ratings.person[order]
        first_guess = np.append(0.5 / INTERCEPT, np.zeros(features.shape[1] - 1))
        no_penalty = Settings(settings.alpha, settings.ridge, 0)
        policies: dict[str, Policy] = {
            "random": Random(random),
            "most popular": MostPopular(services, random),
            "LinUCB without the penalty": Bandit(
                Learner(ratings.category, first_guess, no_penalty)
            ),
            "LinUCB": Bandit(Learner(ratings.category, first_guess, settings)),
        }
        picks = {
            name: _one_pass(policy, features, rewards, people) for name, policy in policies.items()
        }
        picks["LinUCB with one penalty for everyone"] = _one_pass(
            Bandit(Learner(ratings.category, first_guess, settings)), features, rewards, 0 * people
        )
        picks["best single service, in hindsight"] = np.full(contexts, rewards.sum(0).argmax())
        runs += [
            (
                name,
                rewards[np.arange(contexts), picked].mean(),
                diversity(picked, services),
                _repeats(picked, people),
            )
            for name, picked in picks.items()
        ]
    by_policy = pd.DataFrame(runs, columns=["policy", "accuracy", "diversity", "repeats"]).groupby(
        "policy", sort=False
    )
    table = by_policy.mean().join(by_policy.std().add_suffix("_deviation")).round(4)
    # Programs may read the first four columns by position.
    return table[sorted(table.columns, key=lambda column: column.startswith("repeats"))]


def _repeats(picks: Ints, people: Ints) -> float:
    """Of the picks for people who have had one before, the share that they had already had."""
    table = pd.DataFrame({"person": people, "pick": picks})
    return float(table.duplicated()[table.duplicated("person")].mean())


def _prepared(features: Floats) -> Floats:
    """Centre each feature and scale it to a range of 1, using only the contexts seen so far."""
    mean = features.cumsum(axis=0) / np.arange(1, len(features) + 1)[:, np.newaxis]
    span = np.maximum.accumulate(features) - np.minimum.accumulate(features)
    return np.column_stack(
        [np.full(len(mean), INTERCEPT), (features - mean) / np.where(span, span, 1)]
    )


def _one_pass(policy: Policy, features: Floats, rewards: Floats, people: Ints) -> Ints:
    services = np.arange(rewards.shape[1])
    picks = []
    for context, reward, person in zip(features, rewards, people.tolist(), strict=True):
        picks.append(policy.choose(services, context, person))
        policy.learn(picks[-1], context, reward[picks[-1]])
    return np.array(picks)
