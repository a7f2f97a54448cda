"""Every later version must pass these unchanged; see tests/workspaces/README.md."""

import shutil
from pathlib import Path

import pytest
from tiny_logs import log, values

import urmove
from scripts.radius_client import attributes, send_all
from urmove.dashboard.server.radius import receiving_radius

MONDAY = "2015-10-19", "2015-10-20"


@pytest.fixture
def city(tmp_path):
    frozen = Path(__file__).parents[1] / "workspaces" / "format-2"
    return urmove.Workspace(shutil.copytree(frozen, tmp_path / "town"), min_people=1)


def test_it_opens_whole(city):
    known = {"rows": 39, "people": 7, "moves": 24, "counts": 2, "cell_logs": ["phone"]}
    assert {name: city.info()[name] for name in known} == known
    assert values(city.stats(), "ap", "people") == [("A", 7), ("B", 6), ("C", 6), ("X", 1)]
    assert values(city.series(of="counts", every="hour").dropna(), "count") == [(30,), (12,)]
    assert values(city.capacities(), "ap", "capacity") == [("A", 6)]
    assert values(city.districts(), "name") == [("Harbour",)]
    assert city.imports()["number"].tolist() == [1, 2, 3, 4, 5, 6]


def test_the_kept_series_stays(city):
    assert values(city.series("2015-10-14", "2015-10-15"), "ap", "count")[0] == ("A", 15)


def test_the_recommender_knows_its_feedback(city):
    recommender = urmove.Recommender(city)
    best, other = recommender.recommend(recommender.context("w0"), 2)
    assert best.name == "Cafe" and best.expected > other.expected


def test_it_can_be_added_to_and_undone(city):
    urmove.import_logs(city.path, log("gone,w1 C 19T10:00 19T10:30"), quiet=True)
    assert values(city.stats(*MONDAY), "ap", "people") == [("B", 1), ("C", 1)]
    urmove.undo(city.path, 3)
    assert "counts" not in city.info() and city.info()["rows"] == 40


def test_the_controller_can_end_its_live_session(city):
    with receiving_radius(city, "127.0.0.1", 0, b"s") as port:
        send_all(port, b"s", [attributes("off", nas="controller", stamp=1_445_238_120)])
    assert values(city.stats(*MONDAY), "mean_duration_s") == [(120,)]
