import numpy as np
import pytest
from tiny_logs import at, people, values, walk

from urmove import Workspace
from urmove.privacy import Privacy, Users

X = np.nan


@pytest.mark.parametrize(
    ("counts", "shown"),
    [
        ([5, 9, 0], [5, 9, 0]),
        ([4, 9, 0, 6], [X, 9, 0, X]),
        ([2, 3, 9], [X, X, 9]),
        ([1, 1, 9, 7], [X, X, 9, X]),
    ],
)
def test_no_group_comes_back_by_subtraction(counts, shown):
    group = np.repeat(np.arange(len(counts)), counts)
    keys = np.zeros(1), np.zeros(len(counts))
    found = Privacy(5).breakdown(group, Users.of(np.arange(len(group))), keys)
    np.testing.assert_equal(found.counts[0], shown)


def test_the_default_is_five_people(build):
    city = Workspace(build(*walk(people(5), "AB"), *walk(people(4, "q"), "CD")).path)
    assert values(city.stats(), "suppressed", "people") == [(False, 5)] * 2 + [(True, None)] * 2
    assert list(city.graph().edges) == [("A", "B")]
    assert city.routes_between("C", "D").empty
    assert city.details("D").arrivals.empty and city.details("D").durations.empty
    assert city.window(at("10:00"), at("10:02")).curve(10**8, "C").isna().all()


def test_a_suppressed_row_has_no_figure_at_all(build):
    stats = build("ann,bob A 10:00 age=30 gender=F language=fr", min_people=3).stats()
    assert list(stats.dropna(axis=1)) == ["ap", "name", "suppressed"]


def test_many_moves_by_one_person_are_still_one_person(build):
    city = build(*walk("ann", "ABABABAB"), min_people=2)
    assert city.flows().empty and city.top_routes().empty
    assert city.info()["people"] == "fewer than 2"


def test_a_route_needs_enough_people_on_all_of_it(build):
    city = build(*walk("ann", "ABC"), *walk("bob", "AB"), *walk("cy", "BC"), min_people=2)
    assert values(city.top_routes(), "route") == [(("A", "B"),), (("B", "C"),)]


def test_a_majority_is_named_though_its_count_is_withheld(build):
    city = build(f"{people(6)} A 10:00 gender=F", "bob A 10:00 gender=M", min_people=5)
    assert values(city.stats(), "women", "men", "main_gender") == [(None, None, "women")]


@pytest.mark.parametrize(
    ("each", "shown"), [(5, (5, 5, "even")), (3, (None, None, None))], ids=["shown", "withheld"]
)
def test_a_tie_is_not_named_if_it_gives_the_counts_back(build, each, shown):
    lines = [f"{people(each, gender)} A 10:00 gender={gender}" for gender in "FM"]
    assert values(build(*lines, min_people=5).stats(), "women", "men", "main_gender") == [shown]


def test_a_class_of_durations_rests_on_people_not_visits(build):
    brief = [f"ann A 09:0{minute} 09:0{minute}:30" for minute in range(6)]
    durations = build(*brief, f"{people(5)} A 10:00", min_people=5).details("A").durations
    assert list(durations.index[durations.isna()]) == ["<1", "15–30"]


def test_one_persons_language_is_not_named_as_the_main_one(build):
    lines = [f"{code} A 10:00 language={code}" for code in ("sv", "ar", "fr", "de", "ja")]
    assert values(build(*lines, min_people=5).stats(), "main_language") == [(None,)]
    assert values(build(*lines).stats(), "main_language") == [("ar",)]


def test_what_then_happened_does_not_show_one_person_leaving(build):
    lines = f"{people(6)} A 10:00 10:30", "bob A 10:00 10:07", "bob B 10:07 10:30"
    outcome = build(*lines, min_people=5).forecast("2015-10-17 10:00").outcome.from_ap("A")
    assert outcome["A"].fillna(-1).tolist() == [1] * 6 + [-1] * 9
    assert "B" not in outcome
