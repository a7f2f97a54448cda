from collections import Counter, defaultdict
from statistics import mean

import brute_force as brute
import numpy as np
import pandas as pd
import pytest
from habit_logs import HOUR, MONDAY, moment, wanderers
from random_logs import ZONES

from urmove import UrmoveError, Workspace
from urmove.forecast.verdict import verdict

START = MONDAY + 10 * HOUR
SPAN = moment(START), moment(START + 12 * 60)
BANDS = [0.005, 0.02, 0.05, *np.arange(0.1, 1, 0.1)]


def plain_scores(city, visits, model, by):
    """Lists of what to average: by (score, minute), by (score, place), and by band of chances."""
    found, bands = defaultdict(list), defaultdict(list)
    own = brute.by_user(visits)
    for at in range(START, START + 12 * 60, 60):
        forecast = city.forecast(moment(at), model, by=by)
        for minute, expected in forecast.crowd().iterrows():
            there = Counter(brute.state(own[user], user, at + 60 * minute) for user in own)
            for place, people in expected.items():
                found["crowd_error", minute].append(abs(people - there[place]))
                if minute == 15:
                    found["crowd_error", place].append(abs(people - there[place]))
        for visit in (v for v in visits if at - 60 < v.start <= at < v.end):
            found["people", visit.ap].append(visit.user)
            for minute, chances in forecast.from_ap(visit.ap).to_dict("index").items():
                truth = brute.state(own[visit.user], visit.user, at + 60 * minute)
                brier = sum((p - (state == truth)) ** 2 for state, p in chances.items())
                found["from_ap_brier", minute].append(brier)
                found["from_ap_top_1", minute].append(truth == max(chances, key=chances.get))
            for minute, chances in forecast.for_user(visit.user).to_dict("index").items():
                truth = brute.state(own[visit.user], visit.user, at + 60 * minute)
                brier = sum((p - (state == truth)) ** 2 for state, p in chances.items())
                ranked = sorted(filter(chances.get, chances), key=chances.get, reverse=True)
                others = [state for state in ranked if state not in (visit.ap, brute.OFFLINE)]
                found["brier", minute].append(brier)
                found["brier", visit.ap].append(brier)
                for top in (1, 3):
                    found[f"top_{top}", minute].append(truth in ranked[:top])
                    if truth not in (visit.ap, brute.OFFLINE):
                        found[f"movers_top_{top}", minute].append(truth in others[:top])
                for state, p in chances.items():
                    bands[sum(p >= limit for limit in BANDS)].append((p, state == truth))
    return found, [bands[band] for band in sorted(bands) if band]


@pytest.mark.parametrize(
    ("model", "by"), [("habits", "ap"), ("markov", "ap"), ("markov", "zone"), ("stay", "ap")]
)
def test_scores_are_those_of_a_plain_count(city_of, model, by):
    rows = wanderers(days=1)
    city, visits = city_of(rows), brute.visits(rows)
    visits = visits if by == "ap" else brute.by_zone(visits, ZONES)
    found, bands = plain_scores(city, visits, model, by)
    result = city.backtest(*SPAN, by=by, models=[model], every_minutes=1)
    scores, places, calibration = (
        table[table["model"] == model].to_dict("records")
        for table in (result.scores, result.places, result.calibration)
    )

    def near(values):
        return pytest.approx(mean(values) if values else np.nan, abs=1e-5, nan_ok=True)

    assert [row["minute"] for row in scores] == list(range(1, 16))
    for row in scores:
        assert row["cases"] == len(found["brier", row["minute"]])
        assert row["movers"] == len(found["movers_top_1", row["minute"]])
        for name in (
            *("brier", "top_1", "top_3", "movers_top_1", "movers_top_3", "crowd_error"),
            *("from_ap_brier", "from_ap_top_1"),
        ):
            assert row[name] == near(found[name, row["minute"]]), name
    assert {row["ap"]: row["people"] for row in places} == {
        place: len(set(users)) for (name, place), users in found.items() if name == "people"
    }
    for row in places:
        for name in ("brier", "crowd_error"):
            assert row[name] == near(found[name, row["ap"]])
    for row, band in zip(calibration, bands, strict=True):
        stated, came_true = zip(*band, strict=True)
        assert (row["stated"], row["came_true"]) == (near(stated), near(came_true))
        assert row["count"] == len(band)
    for name in ("brier", "top_1", "movers_top_1", "from_ap_brier"):
        headline = [value for minute in (1, 5, 10, 15) for value in found[name, minute]]
        assert result.summary().loc[model, name] == near(headline)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"models": ["hindsight"]}, "not scored as a forecast"),
        ({"models": ["oracle"]}, "no model"),
        ({"every_minutes": 0}, "whole number"),
        ({"start": "2020-01-01"}, "nothing to score"),
    ],
)
def test_what_cannot_be_scored_is_refused(build, options, why):
    with pytest.raises(UrmoveError, match=why):
        build("ann A 10:00 11:00").backtest(**options)


def test_a_chain_over_very_many_places_is_scored_as_one_over_few(city_of, monkeypatch):
    city = city_of(wanderers(days=1))
    dense = city.backtest(*SPAN, models=["markov"]).summary()
    monkeypatch.setattr("urmove.forecast.chain._MOST_DENSE_STATES", 0)
    sparse = city.backtest(*SPAN, models=["markov"]).summary()
    pd.testing.assert_frame_equal(sparse, dense, atol=1e-4)


@pytest.mark.parametrize(
    ("of_place", "of_user", "said"),
    [
        (
            [0.6, 0.5, 0.9],
            [0.4, 0.5, 0.9],
            "markov wins from the place alone (0.500 against 0.600 for mine), "
            "and mine wins when the person is known (0.400 against 0.500 for markov).",
        ),
        (
            [np.nan, 0.5, 0.5001],
            [0.4, 0.5, 0.5],
            "markov and stay tie from the place alone (0.500)",
        ),
        ([np.nan, np.nan, 0.3], [0.4, 0.5, 0.3], "better, stay wins when the person is known"),
    ],
)
def test_the_verdict_names_each_winner(of_place, of_user, said):
    scores = {"from_ap_brier": of_place, "brier": of_user}
    assert said in verdict(pd.DataFrame(scores, ["mine", "markov", "stay"]))


def test_habits_clearly_wins_on_kth(kth_path):
    result = Workspace(kth_path).backtest("2014-01-02 14:00", "2014-01-02 15:00", every_minutes=3)
    habits, markov, stay = (result.summary().loc[name] for name in ("habits", "markov", "stay"))
    assert habits["brier"] < 0.92 * markov["brier"] < 0.92 * stay["brier"]
    assert habits["movers_top_1"] > 1.2 * markov["movers_top_1"]


def test_the_end_of_the_log_is_not_scored_as_everyone_leaving(build):
    city = build(*(f"u{minute} A 10:{minute:02}" for minute in range(60)))
    assert f"{city.backtest(end='2015-10-18', models=['stay']).last:%H:%M}" == "10:44"
    assert f"{city.backtest(end='2015-10-17 11:00', models=['stay']).last:%H:%M}" == "10:59"
