import numpy as np
import pytest
from tiny_logs import people, values

from urmove import UrmoveError

WINDOW = "2015-10-17 10:00", "2015-10-17 10:06"


@pytest.fixture
def city(build):
    return build("old A 09:30 09:40", f"{people(3)} A 10:00 10:05", f"{people(3)} B 10:05 10:30")


def nobody_moves(known, people):
    return np.eye(len(known.states))[people["state"]][:, np.newaxis].repeat(15, axis=1)


def test_a_function_is_scored_like_a_model_of_ours(city):
    summary = city.backtest(*WINDOW, models=["markov", nobody_moves], every_minutes=1).summary()
    assert list(summary.index) == ["markov", "nobody_moves", "stay"]
    of_place = summary.filter(like="from_ap")
    of_user = summary.drop(columns=of_place.columns)
    assert of_user.loc["nobody_moves"].equals(of_user.loc["stay"])
    assert of_place.loc["nobody_moves"].isna().all()
    assert summary["brier"]["stay"] == 0.75


def test_it_is_told_nothing_that_came_later(city):
    told = {}

    def spy(known, people):
        visits = known.visits("1h")
        told[f"{known.at:%M}"] = values(visits.assign(end=visits["end"].dt.minute), "state", "end")
        assert people["end"].isna().all()
        return nobody_moves(known, people)

    city.backtest(*WINDOW, models={"spy": spy}, every_minutes=1)
    assert told["04"] == [(0, 40), *[(0, None)] * 3]
    assert told["05"] == [(0, 40), *[(0, 5)] * 3, *[(1, None)] * 3]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p: p[:, 0], r"10:00, the model '<lambda>' gave \(3, 3\), not .* \(3, 15, 3\)"),
        (lambda p: p * 2, "sum to 2, not 1"),
        (lambda p: p * np.nan, "a chance of nan"),
        (lambda p: None, "NoneType"),
    ],
)
def test_what_are_not_chances_is_refused(city, spoil, message):
    with pytest.raises(UrmoveError, match=message):
        city.backtest(*WINDOW, models=[lambda *given: spoil(nobody_moves(*given))])


@pytest.mark.parametrize("models", [[lambda *_: 0, lambda *_: 1], {"stay": nobody_moves}])
def test_no_model_takes_the_place_of_another(city, models):
    with pytest.raises(UrmoveError, match="Name them"):
        city.backtest(*WINDOW, models=models)
