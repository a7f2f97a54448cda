import pytest
from tiny_logs import people, values

from urmove import Filter, UrmoveError

# 17 October 2015 was a Saturday.


@pytest.fixture
def city(build):
    return build(
        "ann A 15T08:00 15T08:05 language=en age=60 gender=F",
        "ann B 15T08:05 15T08:10",
        "ann C 15T10:00 15T10:05",
        "bob A 16T06:50 16T07:01 language=fr age=59 gender=M",
        "bob C 16T07:01 16T07:30",
        "cyd B 17T08:00 17T08:05 language=en",
        "dee D 16T23:30 17T01:00 gender=F",
    )


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"language": "EN"}, {"A": 1, "B": 2, "C": 1}),
        ({"language": ["en", "fr"], "age": (0, 59)}, {"A": 1, "C": 1}),
        ({"age": "60+"}, {"A": 1, "B": 1, "C": 1}),
        ({"gender": "women", "weekdays": "sat,sun"}, {"D": 1}),
        ({"weekdays": "mon-fri", "hours": "7-10"}, {"A": 2, "B": 1, "C": 1}),
        ({"language": "en", "weekdays": "Mon-Fri", "hours": (7, 10)}, {"A": 1, "B": 1}),
        ({"weekdays": "friday", "hours": "23:45-0:30"}, {"D": 1}),
        ({"weekdays": "sat", "hours": "23:45-0:30"}, {}),
        ({"weekdays": "sun-wed"}, {}),
    ],
)
def test_people_at_each_place(city, parts, expected):
    assert dict(values(city.stats(where=Filter(**parts)), "ap", "people")) == expected


def test_flows_routes_and_the_graph_follow_it(city):
    where = Filter(language="en", weekdays="mon-fri", hours="7-10")
    assert values(city.flows(where=where), "origin", "destination", "moves") == [("A", "B", 1)]
    assert city.top_routes(where=where)["route"].tolist() == [("A", "B")]
    assert list(city.graph(where=Filter(age="0-59")).edges) == [("A", "C")]
    assert city.flows(where=Filter(hours="7:02-8:05")).empty


def test_a_visit_over_two_mornings_counts_once(build):
    city = build("ann A 15T09:00 16T08:00")
    assert values(city.stats(where=Filter(hours="7-10")), "visits") == [(1,)]


def test_a_route_does_not_join_one_morning_to_the_next(build):
    city = build(
        *("ann A 15T09:00 15T09:05", "ann B 15T09:05 15T09:10"),
        *("ann E 16T06:50 16T06:55", "ann C 16T06:55 16T07:05", "ann D 16T07:05 16T07:10"),
    )
    assert city.top_routes(where=Filter(hours="7-10"))["route"].tolist() == [("A", "B"), ("C", "D")]


def test_hours_follow_the_clock_when_it_changes(build):
    lines = ["ann A 24T07:30 24T07:35", "ann A 25T07:30 25T07:35", "ann B 25T06:30 25T06:35"]
    stats = build(*lines, timezone="Europe/Paris").stats(where=Filter(hours="7-8"))
    assert values(stats, "ap", "visits") == [("A", 2)]


def test_the_privacy_rule_counts_those_who_are_left(build):
    lines = f"{people(9)} A 10:00 language=fr", f"{people(4, 'e')} A 10:00 language=en"
    stats = build(*lines, min_people=5).stats(where=Filter(language="en"))
    assert values(stats, "suppressed", "people") == [(True, None)]


@pytest.mark.parametrize(
    "parts",
    [
        {"language": "english"},
        {"language": []},
        {"age": "60"},
        {"age": "40-30"},
        {"gender": "F"},
        {"weekdays": [0, 1]},
        {"hours": "7-25"},
        {"hours": "7-7"},
    ],
)
def test_nonsense_is_refused_with_an_example(parts):
    with pytest.raises(UrmoveError, match=r"like|women, men or other"):
        Filter(**parts)


def test_a_profile_that_the_log_lacks_is_an_error_and_not_an_empty_map(build):
    with pytest.raises(UrmoveError, match="no age to filter by"):
        build("ann A 10:00").stats(where=Filter(age="60+"))
