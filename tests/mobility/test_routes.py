import pytest
from tiny_logs import at, people, values, walk

from urmove import UrmoveError


def moves(city, *window):
    return ["".join(pair) for pair in values(city.flows(*window), "origin", "destination")]


@pytest.mark.parametrize(("back", "expected"), [("10:05:59", []), ("10:06:00", ["AB", "BA"])])
def test_a_bounce_is_back_in_less_than_a_minute(build, back, expected):
    city = build("ann A 10:00 10:05", "ann B 10:05 10:05:30", f"ann A {back} 10:10")
    assert moves(city) == expected
    assert city.stats()["visits"].tolist() == [2, 1]


@pytest.mark.parametrize(("arrival", "expected"), [("10:20:00", ["AB"]), ("10:20:01", [])])
def test_a_move_takes_at_most_a_quarter_of_an_hour(build, arrival, expected):
    assert moves(build("ann A 10:00 10:05", f"ann B {arrival}")) == expected


def test_a_move_belongs_to_the_window_of_its_arrival(build):
    city = build("ann A 16T23:50 16T23:55", "ann B 00:00 00:05")
    assert moves(city, None, at("00:00")) == []
    assert moves(city, at("00:00"), at("00:01")) == ["AB"]


def test_top_routes_skip_those_that_mostly_repeat_better_ones(build):
    city = build(*walk(people(3), "ABCDEF"), *walk("x", "ABX"))
    assert [("".join(r), score) for r, score in values(city.top_routes(), "route", "score")] == [
        ("ABCDE", 4 + 3 + 3 + 3),
        ("DEF", 3 + 3),  # just half of it is listed, unlike BCDEF and CDEF
        ("ABX", 4 + 1),
    ]


def test_top_routes_reach_beyond_the_first_ones_ranked(build, monkeypatch):
    city = build(*walk(people(3), "ABCDEF"), *walk("x", "ABX"))
    expected = values(city.top_routes(), "route")
    monkeypatch.setattr("urmove.mobility.routes._FIRST_TRY", 2)
    assert values(city.top_routes(), "route") == expected


def test_routes_between_multiply_each_steps_share(build):
    city = build(
        *walk(people(3, "b"), "ABD"),
        *walk(people(2, "c"), "ACD"),
        *walk("direct", "AD"),
        *walk("across", "BC"),
        *walk("away", "CE"),
    )
    table = city.routes_between("A", "D")
    assert table["route"].map("".join).tolist() == ["ABD", "ACD", "AD", "ABCD"]
    assert table["probability"].tolist() == pytest.approx(
        [3 / 6 * 3 / 4, 2 / 6 * 2 / 3, 1 / 6, 3 / 6 * 1 / 4 * 2 / 3]
    )
    assert len(city.routes_between("A", "D", k=2)) == 2
    assert city.routes_between("D", "A").empty


def test_bad_questions(build):
    city = build(*walk("ann", "AB"))
    for ask, cause in [
        (lambda: city.routes_between("A", "A"), "two different"),
        (lambda: city.routes_between("A", "Z"), "no such access point"),
        (lambda: city.top_routes(k=0), "k must be"),
        (lambda: city.flows(by="street"), "'ap' or by 'zone'"),
        (lambda: city.flows("03/10/2015"), "not a time"),
        (lambda: city.flows(at("10:00"), at("10:00")), "must end after"),
    ]:
        with pytest.raises(UrmoveError, match=cause):
            ask()
