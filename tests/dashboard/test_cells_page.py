import time

import numpy as np
import pandas as pd
import pytest
from dashboard.viewer import act, scene
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

from urmove import Workspace, cells
from urmove.dashboard.pages.cells.graph_layout import lay_out
from urmove.dashboard.pages.cells.style import MODEL_NAMES
from urmove.dashboard.pages.cells.verdicts import verdict
from urmove.dashboard.pages.cells.view import CellsView
from urmove.dashboard.server.app import create_app
from urmove.output.phrases import percent

HOSTILE = '<img src=x onerror="alert(1)">'
DAYS = ["H a b c d W d c b a", "H a b c d W d c b a", "H a b x y G y x b a"]


def commutes(weeks):
    passed = " ".join(DAYS * 2 * weeks).split()
    times = pd.date_range("2026-03-02", periods=len(passed), freq="2h")
    return pd.DataFrame({"time": times, "cell": passed})


@pytest.fixture(scope="module")
def phone(serve, tmp_path_factory):
    """Only cell logs: one with no positions, and one too short."""
    path = tmp_path_factory.mktemp("cells") / "phone"
    cells.add(path, commutes(3), bases=["H", "W", "G"], name="commutes")
    cells.add(path, commutes(1).head(3).assign(lat=60.17, lon=24.94), name="short")
    return serve(Workspace(path))


def replayed(viewer):
    viewer.page.wait_for_function("window.dashboard?.scene && !dashboard.scene.unfinished")
    viewer.settle()


def open_paused(viewer, site, path="cells", **view):
    viewer.page.emulate_media(reduced_motion="reduce")
    viewer.open(site, path, **view)
    replayed(viewer)


def steps_shown(viewer, replay):
    trip = replay.trips[replay.trips["steps"] > 0].iloc[viewer.view["trip"] - 1]
    return range(trip["first_step"], trip["first_step"] + trip["steps"])


def said(viewer):
    read = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return {model: rest for model, *rest in viewer[".said tr"].evaluate_all(read)}


def test_each_step_matches_the_python_api_and_asks_the_server_nothing(viewer, demo):
    open_paused(viewer, demo)
    log = demo.city.cell_logs[viewer.view["log"]]
    replay, names = cells.Replay(log), log.base_names
    outcomes = {model: replay.outcomes(model) for model in cells.MODELS}
    expect(viewer["#notice"]).to_contain_text("simulated")
    expect(viewer["#notice"]).to_contain_text("learnt as the replay goes")
    requests = []
    viewer.page.on("request", lambda sent: "/tiles/" in sent.url or requests.append(sent.url))

    steps = steps_shown(viewer, replay)
    assert len(steps) >= 8
    for step in steps:
        cell = replay.steps["cell"][step]
        assert viewer.figures("readout")["current cell"] == names.get(cell, cell)
        assert viewer.spot(cell)
        rows = [row for row in viewer.rows() if row[0] != "Other bases"]
        chances = [(names[base], percent(p)) for base, p in replay.probabilities()[step].items()]
        assert rows == chances[: max(len(rows), 1)]
        shown = said(viewer)
        for model in cells.MODELS:
            base, p = next(iter(replay.probabilities(model)[step].items()))
            is_right = base == replay.steps["actual"][step]
            words = verdict(outcomes[model][step], is_right=is_right).words
            assert shown[MODEL_NAMES[model]] == [names[base], percent(p), words]
        history = " ".join(viewer[".lineup span:first-child"].all_inner_texts()).split()
        assert sorted(history) == sorted(names.get(c, c) for c in replay.matches[step].history)
        viewer.page.keyboard.press("ArrowRight")
    expect(viewer[".verdict b"]).to_have_text(f"Arrived at {names[replay.steps['actual'][step]]}")

    viewer["#step-track input"].fill(str(len(steps) - 1))
    viewer.button("Step back").click()
    expect(viewer["#steps b"]).to_have_text(f"Step {len(steps) - 1} of {len(steps)}")
    viewer.button("Play").click()
    expect(viewer["#steps b"]).to_have_text("Arrived")
    assert requests == []


def test_the_other_pages_get_their_map_back(viewer, demo):
    viewer.page.emulate_media(reduced_motion="reduce")
    viewer.open(demo, minute=600)
    where = (
        "[dashboard.map.map.getZoom(), dashboard.map.map.options.minZoom, dashboard.view.minute]"
    )
    before, rows = viewer.page.evaluate(where), viewer.rows()
    viewer.press("Cells")
    replayed(viewer)
    viewer.press("Trip before")
    trip = viewer.view["trip"]
    viewer.press("Explore")
    assert (viewer.page.evaluate(where), viewer.rows()) == (before, rows)
    expect(viewer["#step-panel"]).to_be_hidden()
    viewer.press("Cells")
    assert viewer.view["trip"] == trip


def test_only_cell_logs_open_on_a_graph_and_the_other_pages_say_why(viewer, phone):
    open_paused(viewer, phone, "")
    assert viewer.view["page"] == "cells"
    expect(viewer["#notice"]).to_contain_text("one person's trace")
    expect(viewer["#notice"]).not_to_contain_text("learnt as the replay goes")
    assert all(viewer.spot(cell) for cell in "Hab")
    assert viewer.osm_tiles == []

    viewer["#log"].select_option("short")
    expect(viewer["#banner"]).to_contain_text("too short to have a base")
    expect(viewer[".leaflet-tile-loaded"].first).to_be_attached()  # this one has positions
    assert viewer["nav button"].all_inner_texts() == ["Cells"]
    for page in ("explore", "routes", "forecast"):
        viewer.open(phone, page)
        expect(viewer["#banner"]).to_contain_text("needs a Wi-Fi log")


def test_threshold_and_history_reach_the_steps_and_the_scores(viewer, phone):
    open_paused(viewer, phone, trip=9, predictor="routes")
    viewer.key("End")
    viewer.key("ArrowLeft")
    assert said(viewer)["Routes C"][2] == "right"
    expect(viewer[".lineup .matched"]).to_have_count(4)
    viewer.page.get_by_label("Threshold").fill("1")
    expect(viewer[".verdict b"]).to_have_text("Routes C: right, unsure")
    viewer.page.get_by_label("History, in cells").fill("2")
    expect(viewer["#details progress"]).to_be_visible()
    expect(viewer[".lineup .matched"]).to_have_count(2)

    viewer.press("Scores")
    replay = cells.Replay(phone.city.cell_logs["commutes"], history_cells=2)
    accuracy = replay.evaluate(["routes"])["accuracy"][0]
    assert viewer.figures("readout")["right overall"] == f"{accuracy:.1%}"
    for chart in ("outcomes", "weeks", "memory"):
        expect(viewer[f"#{chart} .trace"].first).to_be_attached()


def test_a_base_is_named_and_its_name_stays_text(viewer, phone):
    open_paused(viewer, phone, trip=9)
    viewer.click_dot("W")
    expect(viewer["#details h2"]).to_have_text("Base W")
    viewer["#details"].get_by_label("Name of the base").fill(HOSTILE)
    viewer.page.keyboard.press("Enter")
    expect(viewer["#details h2"]).to_have_text(HOSTILE)
    assert phone.city.cell_logs.base_names("commutes") == {"W": HOSTILE}
    viewer.page.mouse.move(*viewer.spot("W"))
    expect(viewer["#tooltip b"]).to_have_text(HOSTILE)
    for tab in ("Trip", "Learnt routes", "Scores"):
        viewer.press(tab)
        expect(viewer["#readout"]).to_contain_text(HOSTILE)
        expect(viewer["img[src=x]"]).to_have_count(0)


def test_a_bad_naming_is_refused(phone):
    client = create_app(phone.city).server.test_client()
    while scene(client, page="cells")["unfinished"]:
        time.sleep(0.05)
    assert act(client, "cells", "name_base", "x" * 500, tab="bases", place="H")["refusal"]
    assert "H" not in phone.city.cell_logs.base_names("commutes")


def test_with_no_cell_log_it_says_what_to_do(viewer, serve, build):
    viewer.open(serve(build("ann A 10:00 10:05")), "cells")
    expect(viewer["#banner"]).to_contain_text("on the Data page")
    expect(viewer.button("Play")).to_be_hidden()


def test_nonsense_in_the_address_is_passed_over():
    raw = {"log": [], "tab": "x", "trip": "-4", "threshold": "nan", "history": "999", "route": "?"}
    assert CellsView(**CellsView.valid(raw)) == CellsView(trip=1, history=30)


def test_the_graph_unrolls_a_line_and_keeps_its_cells_apart():
    order = np.random.default_rng(1).permutation(300)
    xy = lay_out(order, 300)
    steps = np.linalg.norm(np.diff(xy[order], axis=0), axis=1)
    assert np.linalg.norm(xy[order[0]] - xy[order[-1]]) > 0.8 * steps.sum()
    assert pdist(xy).min() > 0.3
    assert (lay_out(order, 300) == xy).all()
