"""The pages on thin, tiny and hostile data. With no extract, map tiles are faked in the browser."""

from dashboard import odd_cities
from dashboard.odd_cities import HOSTILE_IDS, HOSTILE_NAMES
from playwright.sync_api import expect

import urmove


def test_kth_opens_with_something_to_see_and_offers_coarser_views(viewer, serve, kth_path):
    kth = serve(urmove.Workspace(kth_path))
    viewer.open(kth)
    expect(viewer.button("Age")).to_be_disabled()
    expect(viewer[".badge"]).to_have_count(0)
    for page in ("Explore", "Forecast", "Routes"):
        viewer.press(page)
        assert viewer.rows()
    assert viewer.osm_tiles

    viewer.open(kth, "routes", day="2014-01-02", minute=720, minutes=15, by="ap", show="top")
    expect(viewer["#banner"]).to_contain_text("flows are left out, with fewer than 5 people")
    assert not viewer.rows()
    viewer.press("Widen to 1 h")
    assert viewer.view["minutes"] == 60
    viewer.press("Show zones")
    flows = kth.city.flows(*viewer.window(), by="zone")
    assert viewer.figures("readout")["flows"] == str(len(flows))
    assert viewer.rows()

    viewer.press("Explore")
    viewer.press("Access points")
    viewer.pick("place", "Bldg4AP33", "Bldg4AP33")
    people = kth.city.details("Bldg4AP33", *viewer.window()).stats["people"]
    assert viewer.figures("details")["people"] == str(people)


def test_a_route_out_of_sight_is_one_click_away(viewer, serve, kth_path):
    kth = serve(urmove.Workspace(kth_path))
    viewer.open(kth, minute=720, minutes=60, by="zone", place="Bldg3", show="top")
    viewer.press("Routes")
    assert not viewer.spot("Bldg48")
    viewer.press("The chosen route is out of sight. Show it")
    assert viewer.spot("Bldg48")


def test_a_planner_on_kth_loses_neither_a_far_route_nor_the_view(viewer, serve, kth_path):
    kth = serve(urmove.Workspace(kth_path))
    viewer.open(kth, minute=720, minutes=60, by="zone", show="top")
    expect(viewer.page.get_by_label("Day after")).to_be_disabled()
    viewer.press("Routes")
    assert not viewer.spot("Bldg48")
    viewer["#readout .row"].first.click()
    viewer.settle()
    assert viewer.spot("Bldg48")
    viewer.open(kth, minute=720, minutes=60, by="zone")
    viewer.press("Compare")
    assert viewer.rows()[0] == ("Bldg3", "+558")
    for page in ("Forecast", "Explore"):
        viewer.press(page)
    assert [viewer.view[name] for name in ("minute", "minutes", "by")] == [720, 60, "zone"]


def test_hostile_names_stay_text(viewer, serve, odd_city):
    def check_no_markup():
        assert not viewer["img[src=x], #app u, #app b:text-is('bold')"].count()

    viewer.open(serve(odd_city("hostile")), day="2015-10-17", minute=960, minutes=15, by="ap")
    expect(viewer["#sidebar header p"]).to_have_text(HOSTILE_NAMES[0])
    assert [name for name, _ in viewer.rows()] == HOSTILE_NAMES
    for place, name in zip(HOSTILE_IDS, HOSTILE_NAMES, strict=True):
        viewer.pick("place", name[:6], name)
        expect(viewer["#details h2"]).to_have_text(name)
        viewer.page.mouse.move(*viewer.spot(place))
        expect(viewer["#tooltip b"]).to_have_text(name)
        check_no_markup()
    viewer.page.reload()
    expect(viewer["#details h2"]).to_have_text(HOSTILE_NAMES[2])

    viewer.press("Routes")
    check_no_markup()
    viewer.press("Top routes")
    assert viewer.rows()[0][0] == f"{HOSTILE_NAMES[0]} → {HOSTILE_NAMES[2]}"
    viewer.press("Forecast")
    viewer.pick("place", "img", HOSTILE_NAMES[0])
    expect(viewer["#details .keys"]).to_contain_text(HOSTILE_NAMES[1])
    viewer["#chances .nsewdrag"].hover(force=True)
    expect(viewer["#chances .hoverlayer"]).to_contain_text(HOSTILE_NAMES[1])
    expect(viewer["#chances .hoverlayer"]).to_contain_text(HOSTILE_NAMES[2])
    viewer.press("Zones")
    expect(viewer["#details h2"]).to_have_text(f"<u>{HOSTILE_NAMES[0]}</u>")
    check_no_markup()


def visit_every_page(viewer):
    for name in ("Routes", "Flow map", "A to B", "Forecast", "Crowd", "Durations"):
        viewer.press(name)
    if viewer.button("Zones").count():
        viewer.press("Zones")
    viewer.press("Explore")


def test_when_everything_is_withheld_it_says_so(viewer, serve, odd_city):
    viewer.open(serve(odd_city("withheld")), place="a")
    expect(viewer["#banner"]).to_contain_text("No figures for 3 of 3 access points")
    expect(viewer["#details"]).to_contain_text("there were fewer than 5 people")
    assert viewer.figures("readout")["people"] == "<5"
    visit_every_page(viewer)


def test_one_row_and_the_way_back_from_an_empty_time(viewer, serve, odd_city):
    viewer.open(serve(odd_city("one_row")), minute=0)
    expect(viewer["#banner"]).to_contain_text("Nobody was connected")
    viewer.press("Go to the busiest time")
    expect(viewer["#clock"]).to_have_text("16:00–16:15")
    viewer.click_dot("a")
    expect(viewer["#details h2"]).to_have_text("a")
    visit_every_page(viewer)


def test_with_no_positions_the_lists_work_and_the_map_says_why_it_is_empty(viewer, serve, odd_city):
    viewer.open(serve(odd_city("no_positions")))
    expect(viewer["main"]).to_contain_text("Add them on the Data page")
    viewer["#readout button"].first.click()
    expect(viewer["#details"]).to_contain_text("Not on the map")
    visit_every_page(viewer)
    assert not viewer.osm_tiles


def test_access_points_off_the_map_are_counted(viewer, serve, odd_city):
    viewer.open(serve(odd_city("partly_mapped")), place="c")
    expect(viewer["#sidebar"]).to_contain_text("counted but not on the map: 1")
    assert viewer.rows() == [("a", "8"), ("b", "8"), ("c", "8")]
    visit_every_page(viewer)


def test_the_hour_that_comes_twice(viewer, serve, odd_city):
    viewer.open(serve(odd_city("long_day")), minute=175, minutes=5)
    expect(viewer["#clock"]).to_have_text("02:55–02:00")
    assert [name for name, _ in viewer.rows()] == ["a", "b"]
    viewer["#track .window"].focus()
    viewer.key("ArrowRight")
    expect(viewer["#clock"]).to_have_text("02:00–02:05")
    assert [name for name, _ in viewer.rows()] == ["b", "c"]
    viewer.key("End")
    expect(viewer["#clock"]).to_have_text("23:55–24:00")


def test_an_open_page_follows_a_later_import(viewer, serve, tmp_path):
    city = odd_cities.make("partly_mapped", tmp_path / "city")
    viewer.open(serve(city))
    # "0" sorts first, so every other access point gets a new code.
    newcomer = odd_cities.table("0", lat=47.4715, lon=-0.5512)
    urmove.import_logs(city.path, odd_cities.walks(aps="0"), access_points=newcomer, quiet=True)
    viewer.button("1 h").click()
    viewer.page.wait_for_function("window.dashboard?.map.level?.ids.includes('0')")
    viewer.settle()
    assert viewer.view["minutes"] == 60
    viewer.click_dot("0")
    expect(viewer["#details h2"]).to_have_text("0")
