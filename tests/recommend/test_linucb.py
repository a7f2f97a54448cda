import numpy as np
import pytest

from urmove.recommend.learner import Learner, Settings
from urmove.recommend.linucb import LinUCB
from urmove.recommend.policies import Bandit, diversity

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
