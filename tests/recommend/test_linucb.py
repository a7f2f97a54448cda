from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from urmove.recommend.context import Context, Environment, Heading, Place, Profile
from urmove.recommend.features import candidates
from urmove.recommend.learner import Learner, Settings
from urmove.recommend.linucb import LinUCB
from urmove.recommend.policies import Bandit, diversity
from urmove.recommend.ranking import new_learner
from urmove.recommend.services import Services
from urmove.recommend.simulation import Tastes, nearness

ARMS, FEATURES = 6, 5


def history(rounds=300):
    random = np.random.default_rng(0)
    x = random.normal(size=(rounds, FEATURES))
    return random.integers(ARMS - 1, size=rounds), x, random.random(rounds)  # the last is untried


def solve(x, reward, ridge, prior):
    gram = ridge * np.eye(FEATURES) + x.T @ x
    return np.linalg.solve(gram, ridge * prior + x.T @ reward), gram


@pytest.mark.parametrize("ridge", [1, 50])
def test_linucb_equals_a_direct_solve(ridge):
    arm, x, reward = history(3000)
    bandit, asked = LinUCB(ARMS, FEATURES, ridge=ridge), np.arange(1.0, 6)
    for step in zip(arm, x, reward, strict=True):
        bandit.learn(*step)
    for own in range(ARMS):
        weights, gram = solve(x[arm == own], reward[arm == own], ridge, np.zeros(FEATURES))
        direct = pytest.approx([weights @ asked, np.sqrt(asked @ np.linalg.solve(gram, asked))])
        assert [of[own] for of in bandit.judge(asked)] == direct
        assert np.ravel(bandit.judge(asked[np.newaxis], np.array([own]))) == direct


def test_a_service_leans_on_its_category_and_that_on_everyone():
    (arm, x, reward), category = history(), np.array([0, 0, 1, 1, 2, 1])
    guess, asked = np.full(FEATURES, 0.1), np.arange(1.0, 6)
    learner = Learner(category, guess, Settings(alpha=0.3, ridge=7, penalty=0))
    for step in zip(arm, x, reward, strict=True):
        learner.learn(*step)
    everyones, _ = solve(x, reward, 7, guess)
    for own in range(ARMS):
        alike = category[arm] == category[own]
        kinds, _ = solve(x[alike], reward[alike], 7, everyones)
        weights, gram = solve(x[arm == own], reward[arm == own], 7, kinds)
        score = weights @ asked + 0.3 * np.sqrt(asked @ np.linalg.solve(gram, asked))
        assert learner.judge(asked).score[own] == pytest.approx(score)
    assert weights == pytest.approx(kinds), "an untried service is its category"


def test_the_penalty_trades_accuracy_for_diversity():
    chance, outcomes = np.linspace(0.2, 0.8, ARMS), []
    for penalty in (0, 1):
        bandit = Bandit(Learner(np.arange(ARMS), np.array([0.4]), Settings(penalty=penalty)))
        picks = []
        for _ in range(1000):
            picks.append(bandit.choose(np.arange(ARMS), np.array([2.0]), person=7))
            bandit.learn(picks[-1], np.array([2.0]), chance[picks[-1]])
        outcomes.append((chance[picks].mean(), diversity(np.array(picks), ARMS)))
    (sharp, narrow), (blunt, wide) = outcomes
    assert sharp > blunt + 0.03
    assert wide > narrow + 0.2


def test_diversity_is_gutowskis():
    assert diversity(np.arange(18), 18) == 1
    assert diversity(np.zeros(50, int), 18) == pytest.approx(1 - np.sqrt(17 / 18))


def test_knowing_where_people_go_helps_when_they_like_what_is_there():
    """Five alike cafés stand 50 m apart, and each person is on the way to one of them."""
    lon = np.arange(5) * 0.00045
    table = pd.DataFrame({"name": list("abcde"), "category": "cafe", "lon": lon, "lat": 0.0})
    services = Services(table.assign(languages=None, opening_hours=None))
    here = Environment(Place("", "", lon[2], 0), datetime(2026, 5, 12, 12))
    accepted = {}
    for is_told in (False, True):
        random = np.random.default_rng(0)
        tastes = Tastes(services, random, pull=8)
        bandit, rewards = Bandit(new_learner(services.categories, Settings())), []
        for person, goal in enumerate(random.choice(lon, 400)):
            forecast = (Heading(Place("", "", goal, 0), 1),) * is_told
            near = candidates(services, Context("mobile", Profile(), here, forecast, is_told))
            row = bandit.choose(near.services, near.features, person)
            service, features = near.services[row], near.features[row]
            odds = tastes.log_odds(service, features, nearness(services, [goal, 0])[service])
            rewards.append(float(odds + random.logistic() > 0))
            bandit.learn(service, features, rewards[-1])
        accepted[is_told] = np.mean(rewards)
    assert accepted[True] > accepted[False] + 0.1
