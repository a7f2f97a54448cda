"""`min_people`, in everything that a forecast or a backtest shows."""

import pytest
from brute_force import ELSEWHERE, OFFLINE
from tiny_logs import at, people

from urmove import UrmoveError, Workspace

NOW = at("10:00")


@pytest.fixture
def city(build):
    """Each day, six go from A to B and two to C. Alone, di goes from D to E again and again."""
    lines = []
    for day in range(11, 18):
        lines += [
            f"{people(6)},bob,cy A {day}T10:00 {day}T10:02",
            f"{people(6)} B {day}T10:02 {day}T11:00",
            f"bob,cy C {day}T10:02 {day}T11:00",
            f"di D {day}T10:00 {day}T10:02",
            f"di E {day}T10:02 {day}T11:00",
        ]
    return build(*lines, min_people=5)


@pytest.mark.parametrize("which", ["habits", "markov"])
def test_rare_destinations_are_pooled(city, which):
    forecast = city.forecast(NOW, which)
    table = forecast.from_ap("A")
    assert list(table) == ["A", "B", OFFLINE, ELSEWHERE]
    assert table.loc[15, ["B", ELSEWHERE]].tolist() == pytest.approx([0.75, 0.25], abs=0.05)
    assert forecast.from_ap("D").loc[15, ELSEWHERE] == pytest.approx(1)
    assert "E" not in forecast.from_ap("D")

    matrix = forecast.matrix("A", 15)
    assert (list(matrix.index), list(matrix)) == (["A", "B"], ["A", "B", ELSEWHERE, OFFLINE])
    assert matrix.sum(axis=1).tolist() == pytest.approx([1, 1])
    assert matrix.loc["A", ELSEWHERE] == pytest.approx(table.loc[15, ELSEWHERE])
    assert list(forecast.matrix("D", 15).index) == ["D"]

    assert forecast.basis("A").people == 8
    assert forecast.basis("D") is None


@pytest.mark.parametrize("which", ["habits", "markov"])
def test_a_withheld_chance_is_never_zero(city, which):
    exact = Workspace(city.path, min_people=1).forecast(NOW, which)
    for forecast in (city.forecast(NOW, which), city.published().forecast(NOW, which)):
        assert forecast.from_ap("D")["D"].head(1).isna().all()
        assert forecast.matrix("D")["D"].isna().all()
    for place in "ABCDE":
        shown = city.forecast(NOW, which).from_ap(place).drop(columns=ELSEWHERE, errors="ignore")
        assert ((shown == 0) == (exact.from_ap(place)[shown.columns] == 0)).all(axis=None)


def test_what_happened_is_blank_past_the_end_of_the_log(city):
    outcome = city.forecast(at("10:50")).outcome
    assert outcome.crowd().loc[:9, "B"].tolist() == [6] * 9
    assert outcome.crowd().loc[10:].isna().all(axis=None)


def test_nothing_is_pooled_when_nothing_is_withheld(city):
    forecast = Workspace(city.path, min_people=1).forecast(NOW)
    assert forecast.from_ap("D").loc[15, "E"] > 0.5
    assert forecast.basis("D") == (6, 1)


def test_small_crowds_have_no_figure_and_no_interval(city):
    forecast = city.forecast(at("10:20"))
    for table in (forecast.crowd(), *forecast.crowd_interval(), forecast.outcome.crowd()):
        assert table[["C", "E"]].isna().all(axis=None)
        assert table["B"].notna().all()
        assert table.attrs["withheld_rows"] >= 2


def test_a_backtest_leaves_out_places_with_few_people(city):
    places = city.backtest(NOW, at("10:05")).places
    assert set(places["ap"]) == {"A", "B"}
    assert places.attrs["withheld_rows"] == 3
    with pytest.raises(UrmoveError, match="Too few people"):
        Workspace(city.path, min_people=10).backtest(NOW, at("10:05"))
