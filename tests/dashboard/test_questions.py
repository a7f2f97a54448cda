"""Each of a planner's questions, asked by clicking."""

from functools import partial

import geopandas as gpd
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image
from playwright.sync_api import expect

from urmove import Filter
from urmove.dashboard.ui import outlines

SATURDAY = "2026-05-16", "2026-05-17"
SQUARE = shapely.box(24.9505, 60.1688, 24.954, 60.1703)


def choose(viewer, label, option):
    viewer.page.get_by_role("combobox", name=label).select_option(label=option)
    viewer.settle()


def test_compare_two_periods(viewer, demo):
    viewer.open(demo, day="2026-05-16")
    viewer.press("Compare")
    assert viewer.view["base_day"] == "2026-05-15"
    viewer.page.get_by_label("Before: first day").fill("2026-05-12")
    viewer.settle()
    viewer.page.get_by_label("Before: last day").fill("2026-05-14")
    viewer.settle()
    comparison = demo.city.compare(("2026-05-12", "2026-05-15"), SATURDAY)

    def rows(table):
        table = table[table["beyond_chance"]]
        return [(r.name, f"{r.change:+,.0f}".replace("-", "−")) for r in table[:3].itertuples()]

    assert viewer.rows()[:3] == rows(comparison.places)
    by_chance = comparison.places.query("status == 'ok' and not beyond_chance")
    up = comparison.places.query("beyond_chance and change > 0")
    assert viewer.figures("readout")["up"] == str(len(up))
    viewer.page.mouse.move(*next(filter(None, map(viewer.spot, by_chance["ap"]))))
    expect(viewer["#tooltip"]).to_contain_text("within chance")
    viewer.press("Streets")
    assert viewer.rows()[:3] == rows(
        comparison.streets.query("beyond_chance").dropna(subset="name").drop_duplicates("name")
    )
    viewer.press("Duration")
    expect(viewer["#legend"]).to_contain_text("Change in the mean visit")
    viewer.press("Compare")
    expect(viewer["#legend"]).to_contain_text("Mean visit, minutes")


def test_the_concert_is_found_from_any_day(viewer, demo):
    viewer.open(demo, day="2026-05-12", by="zone")
    viewer.press("Unusual")
    viewer["#details .row"].first.click()
    viewer.settle()
    assert viewer.view["day"] == "2026-05-16"
    first = demo.city.unusual(*viewer.window(), by="zone").iloc[0]
    assert viewer.rows()[0] == ("Senaatintori", f"{first['people']:,}")


def test_draw_an_area_then_load_zones(viewer, demo, tmp_path):
    viewer.open(demo, day="2026-05-16")
    viewer.press("Area")
    x, y = viewer.spot("a128")
    for dx, dy in [(-45, -45), (45, -45), (45, 45), (-45, 45), (-45, -45)]:
        viewer.page.mouse.click(x + dx, y + dy)
    viewer.settle()
    use = demo.city.area(outlines.from_text(viewer.view["area"]), *SATURDAY)
    assert "a128" in use.aps
    assert viewer.figures("details") == {"distinct people": f"{use.people:,.0f}"}
    assert dict(viewer.rows("details"))["Returning"].startswith(
        f"{use.visitors['returning']:,.0f} "
    )
    expect(viewer[".week i"]).to_have_count(7 * 24)

    shapes = [shapely.box(24.94, 60.17, 24.944, 60.172), SQUARE, shapely.box(24, 60, 24.1, 60.1)]
    zones = gpd.GeoDataFrame({"name": ["Station", "<b>Square", "Far"]}, geometry=shapes, crs=4326)
    zones.to_crs(3067).to_file(tmp_path / "zones.gpkg")
    viewer["#files"].set_input_files(tmp_path / "zones.gpkg")
    expect(viewer["#areas"]).to_contain_text("with no access point: 1")
    choose(viewer, "Loaded areas", "<b>Square")
    viewer.page.reload()
    viewer.settle()
    people = demo.city.area(SQUARE, *SATURDAY).people
    assert viewer.figures("details") == {"distinct people": f"{people:,.0f}"}
    expect(viewer["#areas option:checked"]).to_have_text("<b>Square")
    viewer.press("Remove districts")
    assert not demo.city.has_districts


def test_filter_then_take_it_away(viewer, demo, tmp_path):
    viewer.open(demo)
    expect(viewer["#filters"]).to_be_hidden()
    viewer.press("Filter")
    choose(viewer, "Weekdays", "Monday to Friday")
    viewer.press("Morning")
    choose(viewer, "Language", "English")
    where = Filter(language="en", weekdays="mon-fri", hours="7-10")
    stats = demo.city.stats(where=where)
    best = stats.nlargest(3, "people")
    assert viewer.rows()[:3] == list(zip(best["name"], best["people"].astype(str), strict=True))

    def saved(name):
        download = viewer.download(name)
        assert download.suggested_filename == f"central-helsinki-simulated-2026-05-11-{name}"
        download.save_as(tmp_path / name)
        return tmp_path / name

    readers = {
        "csv": pd.read_csv,
        "xlsx": partial(pd.read_excel, engine="openpyxl"),
        "geojson": gpd.read_file,
    }
    for suffix, read in readers.items():
        assert read(saved(f"places.{suffix}"))["people"].sum() == stats["people"].sum()
    picture, box = Image.open(saved("map.png")).convert("RGB"), viewer["#map"].bounding_box()
    assert picture.width == 2 * box["width"]
    viewer.key("Escape")
    x, y = viewer.spot(best["ap"].iloc[0])
    at = round(2 * (x - box["x"])), round(picture.height - 2 * (box["y"] + box["height"] - y))
    assert "#" + bytes(picture.getpixel(at)).hex() == viewer.colour_at(best["ap"].iloc[0])
    pixels = np.array(picture)
    assert (pixels[:128] < 90).any(), "the title"
    assert (pixels[-400:, :600] == [0xBD, 0, 0x26]).all(axis=2).sum() > 1000, "the legend's ramp"

    viewer.press("Routes")
    routes = demo.city.top_routes(where=where)
    assert [score for _, score in viewer.rows()] == routes["score"].astype(str).tolist()
    assert gpd.read_file(saved("flows.gpkg")).crs.to_epsg() == 4326
    assert set(nx.read_graphml(saved("graph.graphml")).edges) == set(
        demo.city.graph(where=where).edges
    )
    viewer.page.goto(saved("report.html").as_uri())
    expect(viewer[".period"]).to_contain_text("Monday to Friday · 07:00–10:00 · English speakers")
    expect(viewer["svg.map"]).to_have_count(3)
    expect(viewer[".warning"]).to_contain_text("simulated")


def test_the_address_holds_everything_and_back_undoes_a_click(viewer, demo):
    viewer.open(demo, day="2026-05-13", age="60+", overlay="duration", minutes=60)
    viewer.press("Cafés")
    viewer.page.evaluate("void dashboard.map.map.setView([60.171, 24.943], 17.5, {animate: false})")
    viewer.click_dot("a008")
    state = "[dashboard.view, dashboard.map.position, [...dashboard.map.layers.keys()]]"
    view, position, layers = viewer.page.evaluate(state)
    assert (view["place"], view["age"], layers) == ("a008", "60+", ["cafe"])
    viewer.page.reload()
    viewer.settle()
    again = viewer.page.evaluate(state)
    assert [again[0], again[2]] == [view, layers]
    numbers = [np.array(text.split("_"), float) for text in (position, again[1])]
    assert numbers[0] == pytest.approx(numbers[1], abs=5e-5)
    assert "model=" not in viewer.page.url
    viewer.page.go_back()
    viewer.settle()
    assert viewer.view == view | {"place": None}


def test_the_tour_as_a_presenter_gives_it(viewer, demo):
    viewer.page.emulate_media(reduced_motion="reduce")
    viewer.open(demo)
    viewer.mock_osm()  # The last stop has no street map of its own.
    height = viewer["#clock"].bounding_box()["height"]
    viewer.press("Tour")
    for key in ("PageDown", "PageUp", " ", " "):
        viewer.key(key)
    expect(viewer["#tour"]).to_contain_text("1 of 7")
    viewer.page.evaluate("dashboard.presenter.goTo(1)")
    viewer.key("p")
    assert viewer["#clock"].bounding_box()["height"] > 1.2 * height
    expect(viewer["nav"]).to_be_hidden()
    viewer.key("ArrowRight")
    expect(viewer["#clock"]).to_have_text("07:15–07:45")
    viewer.page.keyboard.press(" ")
    expect(viewer["#clock"]).not_to_have_text("07:15–07:45")
    expected = ["Swedish", "tram stop", "Senaatintori", "Likeliest places", "%", "Queen Street"]
    for number, text in enumerate(expected, 2):
        viewer.key("PageDown")
        expect(viewer["#tour"]).to_contain_text(f"{number} of 7")
        expect(viewer["#readout"]).to_contain_text(text)
        if number == 2:  # on a small projector, a place's details open and Escape closes only them
            viewer.page.set_viewport_size({"width": 1280, "height": 720})
            viewer["#readout button"].first.click()
            expect(viewer["#details .figures"]).to_be_visible()
            viewer.key("Escape")
            expect(viewer["#details"]).to_be_hidden()
            expect(viewer["nav"]).to_be_hidden()
    viewer.press("Finish")
    expect(viewer["#tour"]).to_be_hidden()
    viewer.key("Escape")
    expect(viewer["nav"]).to_be_visible()
