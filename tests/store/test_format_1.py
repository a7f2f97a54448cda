"""Every later version must pass these unchanged; see tests/workspaces/README.md."""

from datetime import datetime

import pytest
from streets.tiny_town import colour_at, metres
from tiny_logs import log, values

import urmove

DAY = "2015-10-17", "2015-10-18"


@pytest.fixture
def city(town_path):
    return urmove.Workspace(town_path, min_people=1)


def test_facts(city):
    known = {"name": "Tiny town", "timezone": "Europe/Oslo", "rows": 38, "people": 7, "moves": 24}
    assert {name: city.info()[name] for name in known} == known
    assert city.period[1] == datetime.fromisoformat("2015-10-18 03:00+02:00")


def test_stats(city):
    columns = "ap", "name", "people", "median_duration_s", "women", "men", "main_language"
    assert values(city.stats(*DAY), *columns) == [
        ("A", "Quay", 7, 120, 6, 1, "fr"),
        ("B", "Corner", 6, 120, 6, 0, "fr"),
        ("C", "Mill", 6, 1560, 6, 0, "fr"),
        ("X", "X", 1, 14400, 0, 1, "en"),
    ]
    assert values(city.stats("2015-10-18 02:30"), "ap", "mean_age") == [("X", 50)]


def test_flows_and_routes(city):
    columns = "origin", "destination", "moves", "people"
    assert values(city.flows(), *columns) == [("A", "B", 12, 6), ("B", "C", 12, 6)]
    assert values(city.flows(*DAY, by="zone"), *columns) == [("West", "East", 6, 6)]
    assert values(city.top_routes(*DAY), "route", "score") == [(("A", "B", "C"), 12)]


def test_forecasts(city):
    at = "2015-10-17 10:01"
    assert city.forecast(at, "hindsight").from_ap("A").loc[5, "C"] == pytest.approx(6 / 7)
    assert city.forecast(at, "stay").for_user("0A-1B-2C-3D-4E-5F").loc[1, "A"] == 1
    for model in ("markov", None):
        assert city.forecast(at, model).for_user("w0").sum(axis=1).tolist() == pytest.approx(
            [1] * 15
        )


def test_streets_and_a_tile(city):
    assert (200, 200) in metres(city.flows().geometry[1])
    assert sorted(values(city.street_load(), "name", "moves")) == [
        ("Mill Lane", 12),
        ("Quay Street", 12),
    ]
    assert city.streets.venues["name"].tolist() == ["Corner Café", "Green"]
    assert len(city.streets.tram_lines) == 1
    park, bare = (colour_at(city.streets, point) for point in [(100, 70), (100, 170)])
    assert park != bare


def test_the_cell_log(city):
    phone = city.cell_logs["phone"]
    assert "".join(phone.cells) == "H" + "abWbaH" * 3
    assert (phone.positions["W"], phone.times[1].hour) == (pytest.approx((60.003, 10)), 8)
    replay = urmove.cells.Replay(phone)
    assert list(replay.bases["name"]) == ["Home", "W"]
    assert replay.predictions("routes")["predicted"].tolist()[-4:] == ["W", "W", "H", "H"]


def test_a_further_import_matches_the_same_users_and_keeps_the_settings(city):
    urmove.import_logs(city.path, log("w0,newcomer B 10:31"), quiet=True)
    assert (city.info()["people"], city.info()["visits"]) == (8, 40)
    assert values(city.stats("2015-10-17 10:31", "2015-10-17 11:00"), "mean_duration_s") == [(600,)]
    assert ("C", "B") in values(city.flows(), "origin", "destination")
    assert city.cell_logs["phone"].base_names == {"H": "Home"}
