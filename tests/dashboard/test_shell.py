"""What the one shell gives every page: tabs, room on a small screen, and the keyboard's focus."""

import re
from pathlib import Path

from dashboard.test_cells_page import open_paused
from playwright.sync_api import expect

from examples.own_page import BUSY
from urmove.common.bundled import ASSETS


def test_a_page_of_ones_own_with_a_slider_and_a_chart(viewer, serve, demo):
    def busy(least):
        return int((demo.city.stats(*viewer.window())["people"] >= least).sum())

    viewer.open(serve(demo.city, BUSY))
    viewer.press("Busy")
    expect(viewer["#busy .bars .point"]).to_have_count(busy(40))
    viewer.page.get_by_role("slider").first.press("ArrowRight")
    expect(viewer["#busy .bars .point"]).to_have_count(busy(50))
    assert busy(50) < busy(40)
    assert re.search(r"/busy\?.*least_people=50", viewer.page.url)
    viewer.page.go_back()
    expect(viewer["#busy .bars .point"]).to_have_count(busy(40))
    expect(viewer.page.get_by_role("slider").first).to_have_attribute("aria-valuenow", "40")


def test_a_tab_needs_its_data(viewer, serve, demo, odd_city):
    viewer.open(demo)
    assert viewer["nav button"].all_inner_texts() == [
        "Explore",
        "Trends",
        "Routes",
        "Forecast",
        "Recommend",
        "Cells",
    ]
    viewer.open(serve(odd_city("one_row")), "recommend")
    assert viewer["nav button"].all_inner_texts() == ["Explore", "Trends", "Routes", "Forecast"]
    expect(viewer["#banner"]).to_contain_text("no services to recommend")


def test_no_script_names_a_page():
    for script in Path(ASSETS).rglob("*.js"):
        assert not re.search(r'"(explore|routes|forecast|recommend|cells)"', script.read_text())


def test_the_ranked_list_is_in_sight_with_the_filter_open(viewer, demo):
    viewer.open(demo)
    viewer.press("Filter")
    expect(viewer["#filters"]).to_be_in_viewport(ratio=1)
    expect(viewer["#readout .row"].nth(4)).to_be_in_viewport(ratio=1)


def test_the_layers_leave_the_zoom_free_on_cells(viewer, demo):
    open_paused(viewer, demo, tab="scores")
    zoom, layers = (viewer[part].bounding_box() for part in (".leaflet-control-zoom", "#layers"))
    assert zoom["x"] + zoom["width"] <= layers["x"]


def test_the_focus_stays_in_the_tour(viewer, demo):
    viewer.page.emulate_media(reduced_motion="reduce")
    viewer.open(demo)
    viewer.mock_osm()  # The last stop has no street map of its own.
    viewer.button("Tour").focus()
    for stop in range(1, 8):
        viewer.key("Enter")
        expect(viewer["#tour"]).to_contain_text(f"{stop} of 7")
        expect(viewer["#next-stop"]).to_be_focused()
    viewer.key("Enter")
    expect(viewer.button("Tour")).to_be_focused()
