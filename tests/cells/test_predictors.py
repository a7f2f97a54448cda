from unittest.mock import Mock

import pandas as pd
import pytest

from urmove import UrmoveError
from urmove.cells import MODELS, Replay, Tracker, predictor, read_log
from urmove.cells.evaluation import accuracy, outcome

BASES = list("ABCD")


@pytest.fixture(scope="module")
def whole(wandering):
    return Replay(read_log(wandering, bases=BASES))


def first_choices(replay, model):
    return list(replay.predictions(model)["predicted"].fillna(""))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("rows", [150, 500])
def test_no_prediction_changes_when_later_rows_are_removed(wandering, whole, model, rows):
    early = Replay(read_log(wandering[:rows], bases=BASES)).probabilities(model)
    assert len(early) > rows / 2
    assert early == whole.probabilities(model)[: len(early)]


@pytest.mark.parametrize("model", MODELS)
def test_one_change_at_a_time_gives_the_replay(wandering, whole, model):
    tracker = Tracker(predictor(model), BASES)
    live = [tracker.step(cell, time) for time, cell in wandering.itertuples(index=False)]
    assert [live[row - 1] for row in whole.steps["row"]] == whole.probabilities(model)
    assert all(sum(each.values()) == pytest.approx(1) for each in live if each)


def test_fragments_use_the_longest_window_that_they_know(play):
    replay = play("A p x y B A q x y C A q x y C A p x y B", BASES)
    assert replay.probabilities("f2")[-1] == pytest.approx({"C": 2 / 3, "B": 1 / 3})
    assert replay.probabilities("f4")[-1] == {"B": 1}


@pytest.mark.parametrize("model", ["f2", "routes"])
def test_an_unknown_cell_gives_the_origins_usual_destination(play, model):
    assert first_choices(play("A p C A B A B A z C", BASES), model) == ["", "B"]


def test_similar_trips_merge_and_others_do_not(play):
    replay = play("A p q r s B 0 A p q x s B 0 A p u v w B", BASES)
    assert [(str(route), route.trips) for route in replay.routes] == [
        ("A p q r x s B", 2),
        ("A p u v w B", 1),
    ]
    history, route, similarity, _ = replay.matches[6]  # as it stood before the merge
    assert (history, str(route), similarity) == (["p", "q", "x"], "A p q r s B", 2 / 3)


def test_the_history_length_decides_what_is_matched(play):
    path = "A p q r B 0 A s C 0 A p q s C"
    assert first_choices(play(path, BASES), "routes")[-1] == "B"
    assert first_choices(play(path, BASES, history_cells=1), "routes")[-1] == "C"


@pytest.mark.parametrize("model", ["routes", "routes-reduced"])
def test_the_time_of_day_breaks_a_tie(play, model):
    replay = play("A x B:717 0 A x C:717 0 " * 4, BASES)
    assert first_choices(replay, model)[-2:] == ["B", "C"]


def test_only_the_full_model_knows_the_time_at_each_cell(play):
    # Both trips start at 08:00 on a Monday, and one reaches x five hours later.
    replay = play("A p x B 0:10076 A p:300 x C 0:9777 A p:300 x C", BASES)
    assert first_choices(replay, "routes")[-1] == "C"
    assert first_choices(replay, "routes-reduced")[-1] == "B"
    assert replay.memory("routes-reduced") < replay.memory("routes")


def test_the_default_learns_to_follow_a_trip_backwards(play):
    # Each way is new on the way out, and is known only in reverse on the way back.
    ends = "BCDDBCCDBDCB" * 3
    path = " ".join(f"{end} p{i} q{i} A:30 q{i} p{i} {end}:30 0" for i, end in enumerate(ends))
    replay = play(path, BASES)
    hits = {m: replay.predictions(m).query("origin == 'A'")["hit"][-24:] for m in MODELS}
    assert hits["blend"].all()
    assert hits["routes"].mean() < 0.5


def test_a_predictor_of_ones_own_is_scored(play):
    class Homing:
        def leave(self, base, time): ...
        def arrive(self, base, time): ...

        def enter(self, cell, time):
            return {"B": 0.25, "A": 0.75}

        def memory(self):
            return 7

    row = play("A p B q r s A", BASES, models={"homing": Homing}).evaluate().iloc[-1]
    assert list(row[["model", "accuracy", "correct", "fail", "memory"]]) == [
        "homing", 0.75, 0.75, 0.25, 7,
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("prediction", "onward", "expected"),
    [
        ({"A": 0.31, "B": 0.3}, "", "correct"),
        ({"A": 0.3, "B": 0.1}, "", "low correct"),
        ({"B": 0.55, "A": 0.44}, "", "low correct"),  # the slides' near tie
        ({"B": 0.9, "A": 0.1}, "AB", "low correct"),  # the fork is still ahead
        ({"B": 0.9, "A": 0.1}, "B", "fail"),
        ({"B": 0.34, "C": 0.33, "A": 0.33}, "", "fail"),
        ({"B": 0.25, "C": 0.2}, "", "low fail"),
        ({}, "AB", "fail"),
    ],
)
def test_the_four_outcomes(prediction, onward, expected):
    assert outcome(prediction, "A", set(onward)) == expected


def test_a_fork_point_lasts_until_the_routes_part(play):
    replay = play("A p q r B 0 " * 4 + "A p q s C 0 " * 2, BASES)
    assert replay.outcomes("routes")[-3:] == ["low correct", "fail", "correct"]
    assert replay.outcomes("routes", threshold=1)[-3:] == ["low correct", "low fail", "low correct"]


def test_intervals_resample_trips_and_not_cells():
    one_long = pd.DataFrame({"trip": [0] * 100 + [*range(1, 101)], "hit": [1] * 100 + [0] * 100})
    share, low, high = accuracy(one_long)
    assert (share, low) == (0.5, 0) and high > 0.7


def test_weeks_add_up_to_the_whole(whole):
    weeks, total = whole.by_week(["f2"]), whole.evaluate(["f2"]).iloc[0]
    assert len(weeks) > 1 and set(weeks["week"].dt.day_name()) == {"Monday"}
    assert weeks["accuracy"] @ weeks["cells"] == pytest.approx(total["accuracy"] * total["cells"])
    assert weeks["familiar_cells"].sum() == total["familiar_cells"]


def test_an_unknown_model_is_refused_with_the_known_ones(whole):
    with pytest.raises(UrmoveError, match="f2, f4, routes, routes-reduced, blend"):
        whole.predictions("oracle")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "gave NoneType"),
        ({1: 1.0}, "named 1, which is not a base"),
        ({"A": float("nan")}, "the probability nan"),
        ({"A": 75, "B": 25}, "sum to 100"),
    ],
)
def test_its_slips_are_refused(play, answer, message):
    def make():
        return Mock(enter=lambda *_: answer)

    with pytest.raises(UrmoveError, match=f"predictor 'mine' .*{message}"):
        play("A p B", BASES, models={"mine": make}).evaluate("mine")
