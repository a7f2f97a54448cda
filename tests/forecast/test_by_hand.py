import numpy as np
import pytest
from tiny_logs import ACCESS_POINTS, at, people

from urmove import UrmoveError, Workspace

STATES = ["A", "B", "C", "(offline)"]
NOW = at("10:00")
#       10:00  10:01  10:02
# ann     A      A      A
# bob     A      A      B
# cy      A      B      C
# di      A      -      -
# eve     B      B      B
FIVE_PEOPLE = [
    "ann A 10:00 11:00",
    *("bob A 10:00 10:02", "bob B 10:02 11:00"),
    *("cy A 10:00 10:01", "cy B 10:01 10:02", "cy C 10:02 11:00"),
    *("di A 10:00 10:01", "di A 10:17 11:00"),
    "eve B 10:00 11:00",
]


def test_hindsight(build):
    forecast = build(*FIVE_PEOPLE).forecast(NOW, "hindsight")
    table = forecast.from_ap("A")
    assert (list(table.index), list(table)) == (list(range(1, 16)), STATES)
    assert table.loc[1].tolist() == [2 / 4, 1 / 4, 0, 1 / 4]
    # Half of A goes on to B, and half of B to C. di is away too long to count as back.
    second = [2 / 4 * 1 / 2, 2 / 4 * 1 / 2 + 1 / 4 * 1 / 2, 1 / 4 * 1 / 2, 1 / 4]
    assert table.loc[2].tolist() == table.loc[15].tolist() == second
    assert forecast.is_replay


@pytest.mark.parametrize(("back", "state"), [("B", "B"), ("A", "A")])
@pytest.mark.parametrize(("model", "now"), [("hindsight", "10:00"), ("markov", "24T10:00")])
def test_a_short_gap_across_a_whole_minute_is_not_offline(build, model, now, back, state):
    city = build(f"{people(20)} A 10:00 10:00:50", f"{people(20)} {back} 10:01:10 12:00")
    table = city.forecast(at(now), model).from_ap("A")
    assert table.loc[15, state] > 0.999
    assert not table["(offline)"].any()


@pytest.mark.parametrize(("back", "offline"), [("10:29:30", 0), ("10:29:31", 1)])
def test_a_gap_may_last_as_long_as_a_moves_and_end_after_minute_15(build, back, offline):
    city = build("ann A 10:00 10:14:30", f"ann B {back} 11:00")
    assert city.forecast(NOW, "hindsight").from_ap("A").loc[15, "(offline)"] == offline
    assert len(city.flows()) == 1 - offline


def test_markov_does_not_know_of_a_return_that_is_still_to_come(build):
    city = build("ann A 09:50 09:58", "ann B 10:01 11:00")
    before, after = (city.forecast(at(now), "markov").from_ap("A") for now in ("10:00", "10:01"))
    assert before.loc[1, "B"] == 0 < before.loc[1, "(offline)"]
    assert after.loc[1, "(offline)"] == 0 < after.loc[1, "B"]


def test_markov(build):
    city = build(
        *("ann A 09:58 10:00", "ann B 10:00 11:00"),
        "bob A 09:29 09:30",
        *("cy A 15T10:00 15T10:01", "cy C 15T10:01 15T11:00"),  # a Thursday
        "di A 10T10:05 10T10:06",  # a Saturday, like today
    )
    # A recent minute weighs 0.05, plus a half for each 30 minutes of its age.
    ann_stayed, ann_to_b, bob_left = 0.05 + 0.5 ** (1 / 30), 0.05 + 1, 0.05 + 0.5
    # An earlier day's minute fades over 20 minutes either way; the other kind of day weighs 1/4.
    cy_to_c = [1 / 4, 1 / 4 * 19 / 20]
    di_left = [15 / 20, 16 / 20]
    first, second = (
        np.array([ann_stayed, ann_to_b, cy_to_c[minute], bob_left + di_left[minute]])
        for minute in (0, 1)
    )
    first, second = first / first.sum(), second / second.sum()

    forecast = city.forecast(NOW, "markov")
    table = forecast.from_ap("A")[STATES]
    assert table.loc[1].tolist() == pytest.approx([0.2832, 0.2895, 0.0689, 0.3584], abs=1e-4)
    assert table.loc[1].tolist() == pytest.approx(first)
    # Nobody was seen to leave B or C, so only those still at A move on.
    assert table.loc[2].tolist() == pytest.approx(first[0] * second + [0, *first[1:]])
    assert not forecast.is_replay


def test_markov_takes_earlier_days_by_the_wall_clock(build):
    lines = "ann A 24T10:00 24T10:01", "ann B 24T10:01 24T11:00"  # the clocks change on the 25th
    table = build(*lines, timezone="Europe/Paris").forecast(at("26T10:00"), "markov").from_ap("A")
    assert table.loc[1, "B"] == 1


def test_stay(build):
    forecast = build(*FIVE_PEOPLE).forecast(at("10:01"), "stay")
    assert forecast.from_ap("B").to_numpy().tolist() == [[0, 1, 0, 0]] * 15
    assert forecast.crowd().to_numpy().tolist() == [[2, 2, 0]] * 15


def test_the_crowd_is_everyone_now_connected_moved_by_the_chain(build):
    path = build(*FIVE_PEOPLE).path
    crowd = Workspace(path, min_people=1).forecast(NOW, "hindsight").crowd()
    assert crowd.loc[1].to_dict() == {"A": 2, "B": 2, "C": 0}
    assert crowd.loc[2].to_dict() == {"A": 1, "B": 2, "C": 1}
    shown = Workspace(path, min_people=2).forecast(NOW, "hindsight").crowd()
    np.testing.assert_equal(shown.loc[[1, 2]].to_numpy(), [[2, 2, 0], [np.nan, 2, np.nan]])


def test_by_zone(build):
    city = build(*FIVE_PEOPLE, access_points=ACCESS_POINTS)
    table = city.forecast(NOW, "hindsight", by="zone").from_ap("North")
    assert table.loc[2].to_dict() == pytest.approx(
        {"North": 4 / 5 * 3 / 4, "South": 4 / 5 * 1 / 4, "D": 0, "(offline)": 1 / 5}
    )


def test_rare_destinations_are_pooled_except_for_one_user(build):
    city = build(
        f"{people(5)},0a:1b:2c:3d:4e:5f,bob,cy A 10:00 10:01",
        f"{people(5)} B 10:01 11:00",
        "bob,cy C 10:01 11:00",
        min_people=5,
    )
    forecast = city.forecast(NOW, "hindsight")
    table = forecast.from_ap("A")
    expected = {"A": 0, "B": 5 / 8, "(offline)": np.nan, "(elsewhere)": 3 / 8}
    np.testing.assert_equal(table.loc[1].to_dict(), expected)
    assert table.attrs["withheld_rows"] == 2
    assert forecast.for_user("0A-1B-2C-3D-4E-5F").loc[1].tolist() == [0, 5 / 8, 2 / 8, 1 / 8]


def test_for_user_starts_from_where_that_user_is(build):
    forecast = build(*FIVE_PEOPLE).forecast(at("10:01"), "hindsight")
    assert forecast.for_user("cy").loc[1].tolist() == [0, 1 / 2, 1 / 2, 0]
    with pytest.raises(UrmoveError, match="not connected"):
        forecast.for_user("di")


def test_an_unknown_model_is_refused_with_the_choice(build):
    with pytest.raises(UrmoveError, match=r"no model 'oracle'.*markov"):
        build("ann A 10:00").forecast(NOW, "oracle")
