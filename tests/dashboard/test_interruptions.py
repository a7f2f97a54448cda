"""Long work, a lost network and new places do not cost the viewer what they were doing."""

import pandas as pd
import pytest
from dashboard.odd_cities import table, walks
from dashboard.test_cells_page import commutes, open_paused
from playwright.sync_api import expect
from tiny_logs import ACCESS_POINTS, log, people

import urmove
from urmove.dashboard.server import jobs


@pytest.fixture
def town(serve, load):
    days = pd.concat(walks(8, f"2015-10-{day} 14:00Z") for day in (15, 17))
    city = load(days, access_points=table(), timezone="UTC")
    urmove.cells.add(city.path, commutes(3), bases=["H", "W", "G"], name="commutes")
    return serve(city)


def go_online(viewer):
    viewer.page.context.set_offline(False)
    viewer.settle()
    viewer.problems[:] = [each for each in viewer.problems if not _is_about_the_network(each)]


def _is_about_the_network(problem):
    return any(text in problem for text in ("ERR_INTERNET_DISCONNECTED", "did not respond"))


def test_threshold_stays_when_dragged_during_a_replay(viewer, town):
    viewer.page.emulate_media(reduced_motion="reduce")
    with jobs._running_slots, jobs._running_slots:
        viewer.open(town, "cells")
        slider = viewer.page.get_by_label("Threshold")
        slider.hover()
        viewer.page.mouse.down()
        box = slider.bounding_box()
        viewer.page.mouse.move(box["x"] + box["width"], box["y"])
        request = viewer.page.evaluate("dashboard.scene.request")
        viewer.page.wait_for_function(f"dashboard.scene.request > {request} + 1")
        expect(slider).to_have_value("1")
        viewer.page.mouse.up()
    expect(viewer[".verdict"]).to_contain_text("threshold of 100%")
    expect(slider).to_have_value("1")


def test_a_backtest_is_not_dropped_for_a_replay(viewer, town):
    viewer.open(town, "forecast", subject="backtest", day="2015-10-17")
    job = jobs.Job.find(viewer.button("Cancel").get_attribute("data-value"))
    viewer.press("Cells")
    expect(viewer[".verdict"]).to_be_visible()
    while job.is_running:
        viewer.page.wait_for_timeout(50)
    viewer.press("Forecast")
    assert viewer[".scores"].is_visible()


def test_a_job_is_cancelled_and_started_again(viewer, town):
    with jobs._running_slots, jobs._running_slots:
        viewer.open(town, "forecast", subject="backtest", day="2015-10-17")
        viewer.press("Cancel")
        expect(viewer["#details"]).to_contain_text("cancelled")
    viewer.press("Start again")
    expect(viewer[".scores"]).to_be_visible()


def test_the_page_and_its_charts_recover_from_a_lost_network(viewer, demo):
    viewer.page.route("**/plotly.min.js", lambda route: route.abort("internetdisconnected"))
    viewer.open(demo)
    viewer.page.context.set_offline(True)
    viewer["#readout button"].first.click()
    expect(viewer["#app"]).to_contain_class("unheard")
    viewer.page.unroute("**/plotly.min.js")
    go_online(viewer)
    expect(viewer["#day-curve .bars .point"]).to_have_count(96)
    expect(viewer["#app"]).not_to_contain_class("unheard")


def test_a_name_is_saved_once_the_server_is_back(viewer, town):
    open_paused(viewer, town, tab="bases", place="W")
    viewer.page.context.set_offline(True)
    viewer.page.get_by_label("Name of the base").fill("Work")
    viewer.button("Save").click()
    expect(viewer["#app"]).to_contain_class("unheard")
    go_online(viewer)
    viewer.press("Save")
    expect(viewer["#details h2"]).to_have_text("Work")
    assert town.city.cell_logs.base_names("commutes") == {"W": "Work"}


def test_a_live_row_for_an_unknown_place_does_not_reload_the_page(viewer, serve, build):
    city = build(f"{people(6)} A 10:00", access_points=ACCESS_POINTS)
    intake = urmove.Intake(city.path)
    viewer.open(serve(city), live=1)
    viewer.page.evaluate("window.isSamePage = true")
    intake.add(log(f"{people(6, 'n')} newcomer 10:02"))
    expect(viewer["#readout"]).to_contain_text("newcomer")
    assert viewer.page.evaluate("isSamePage && dashboard.map.level.ids.includes('newcomer')")


def test_a_refused_click_is_given_up(viewer, town):
    viewer.open(town)
    viewer.page.route(
        "**/_dash-update-component*", lambda route: route.fulfill(status=403), times=1
    )
    viewer.press("Data")
    expect(viewer["#refusal"]).to_have_text("This link is read-only.")
    viewer.press("Routes")
    assert viewer.view["page"] == "routes"
    viewer.problems.clear()  # The browser reports the 403.


def test_a_base_does_not_take_the_place_of_the_chosen_place(viewer, town):
    open_paused(viewer, town, place="a")
    viewer.click_dot("W")
    viewer.press("Explore")
    assert viewer.view["place"] == "a"
