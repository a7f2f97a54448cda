"""The Cells page's replays on disk, and its words for a prediction."""

import json
import time

import pandas as pd
import pytest
from dashboard.viewer import act, scene

import urmove
from urmove.common.caches import Memory
from urmove.dashboard.pages.cells import page
from urmove.dashboard.pages.cells.study import study
from urmove.dashboard.pages.cells.verdicts import RIGHT, RIGHT_UNSURE
from urmove.dashboard.pages.cells.view import CellsView
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.audience import Audience

pytestmark = pytest.mark.usefixtures("jobs_in_threads")


def log_of(path):
    passed = path.split()
    return pd.DataFrame(
        {"time": pd.date_range("2026-03-02", periods=len(passed), freq="h"), "cell": passed}
    )


FORKING = log_of("H a b c W c b a " * 4 + "H a b x G x b a " * 2 + "H")


@pytest.fixture
def city(tmp_path):
    urmove.cells.add(tmp_path / "phone", FORKING, bases=list("HWG"), name="phone", simulated=True)
    return urmove.Workspace(tmp_path / "phone")


@pytest.fixture
def client(city):
    return create_app(city).server.test_client()


def finished(client, **view):
    while (answer := scene(client, page="cells", **view))["unfinished"]:
        time.sleep(0.02)
    return answer


def replayed(city, history_cells=12, progress=lambda *_: None):
    return study(city, cell_log="phone", history_cells=history_cells, progress=progress)


def kept_lengths(city):
    return sorted(int(path.name.split(".")[1]) for path in city.path.glob("replays/*"))


def test_after_a_restart_every_view_is_the_same_with_no_new_replay(client, monkeypatch):
    views = [{"tab": tab, "trip": 11} for tab in ("trip", "bases", "routes", "scores")]
    before = [finished(client, **view) for view in views]
    monkeypatch.setattr(page, "_studies", Memory(8))
    monkeypatch.setattr(urmove.cells.Replay, "_play", None)
    assert [scene(client, page="cells", **view) for view in views] == before


def test_a_damaged_replay_is_made_again(city, client):
    replayed(city)
    (path,) = city.path.glob("replays/*")
    whole = path.read_bytes()
    path.write_bytes(whole[:-9])
    assert finished(client)["strips"]
    assert path.read_bytes() == whole


@pytest.mark.parametrize(
    "remove",
    [
        lambda path: urmove.forget(path, cell_log="phone"),
        lambda path: urmove.forget(path, before="2026-03-03"),
        lambda path: urmove.cells.add(path, log_of("p q r"), name="phone"),
    ],
)
def test_a_replay_goes_with_its_log_even_if_it_was_under_way(city, remove):
    replayed(city)
    assert kept_lengths(city) == [12]
    replayed(city, 5, lambda stage, _: stage == "Scoring" and remove(city.path))
    assert kept_lengths(city) == []


def test_two_lengths_are_kept_and_the_read_only_link_starts_only_the_default(city):
    for history_cells in (12, 3, 4):
        replayed(city, history_cells)
    assert kept_lengths(city) == [4, 12]
    link = Audience(city.path, min_people=5, shared_cell_logs=[])
    allowed = {CellsView(history=cells).fitted(link).history for cells in range(1, 31)}
    assert allowed == {4, 12}
    assert CellsView(history=3).fitted(city).history == 3


def test_a_wrong_first_choice_reads_as_wrong_and_the_terms_are_explained(city, client):
    answer = finished(client, trip=9, predictor="routes")  # It is the first trip to G.
    colours = dict(answer["strips"])["Routes C"]
    assert not {RIGHT.colour, RIGHT_UNSURE.colour} & set(colours)
    panel = json.dumps(finished(client, trip=11, predictor="f2")["frames"][0], ensure_ascii=False)
    assert "F2: wrong, close" in panel and "The slides call this “low correct”" in panel
    explained = json.dumps([answer["panels"], answer["frames"][0]], ensure_ascii=False)
    for term in ("F2 and F4 go by", "C\N{PRIME} does", "low correct", "low fail"):
        assert term in explained


def test_a_name_on_another_cell_of_a_base_is_shown_and_can_be_cleared(city, client):
    urmove.cells.add(city.path, log_of("a b " * 20), name="phone")
    city.cell_logs.name_base("phone", "b", "Home")
    assert finished(client, tab="bases")["frames"][0]["rows"][0]["label"] == "Home"
    cleared = act(client, "cells", "name_base", "", tab="bases")
    assert cleared["frames"][0]["rows"][0]["label"] == "Base a"
