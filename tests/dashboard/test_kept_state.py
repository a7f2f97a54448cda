"""What a viewer has chosen stays, in whatever order they use the pages."""

import pandas as pd
from dashboard.odd_cities import table, walks
from playwright.sync_api import expect


def choose(viewer, label, option):
    viewer.page.get_by_role("combobox", name=label, exact=True).select_option(label=option)
    viewer.settle()


def filter_by_age(viewer):
    viewer.press("Filter")
    choose(viewer, "Age", "60 and over")


def test_back_undoes_a_click_on_the_timeline_and_keeps_the_filter(viewer, demo):
    viewer.open(demo, minute=600)
    filter_by_age(viewer)
    viewer["#track"].click(position={"x": 700, "y": 20})
    viewer.settle()
    assert viewer.view["minute"] > 900
    viewer.page.go_back()
    viewer.settle()
    assert (viewer.view["minute"], viewer.view["age"]) == (600, "60+")


def test_the_filter_and_the_days_outlast_a_visit_to_forecast(viewer, demo):
    viewer.open(demo, day="2026-05-13")
    filter_by_age(viewer)
    choose(viewer, "Weekdays", "Monday to Friday")
    view, rows = viewer.view, viewer.rows()
    viewer.press("Forecast")
    expect(viewer["#narrowing"]).to_be_hidden()
    viewer.press("Explore")
    assert (viewer.view, viewer.rows()) == (view, rows)
    assert (view["age"], view["weekdays"], view["days"]) == ("60+", "mon-fri", 9)


def test_a_and_b_outlast_zones(viewer, demo):
    viewer.open(demo, "routes", show="between", origin="a008", destination="a128")
    viewer.press("Zones")
    assert viewer.view["destination"] == "Senaatintori"
    viewer.press("Access points")
    assert (viewer.view["origin"], viewer.view["destination"]) == ("a008", "a128")


def test_zones_as_a_and_b_are_not_replaced_in_silence(viewer, demo):
    viewer.open(demo, "routes", show="between", by="zone")
    viewer.press("Access points")
    expect(viewer["#banner"]).to_contain_text("Choose two access points")


def test_a_to_b_opens_on_the_likeliest_way(viewer, demo):
    viewer.open(demo, "routes")
    viewer["#readout button"].nth(2).click()
    viewer.settle()
    viewer.press("A to B")
    expect(viewer["#readout [aria-current=true] i"]).to_have_text("1")


def test_typing_replaces_the_place_in_a_field(viewer, demo):
    viewer.open(demo, place="a008")
    name = demo.city.places().name_of("a128")
    viewer.pick("place", name, name)
    expect(viewer["#details h2"]).to_have_text(name)
    viewer["#place-name"].fill("nowhere at all")
    viewer.key("Enter")
    expect(viewer["#refusal"]).to_have_text("No access point is called “nowhere at all”.")
    expect(viewer["#place-name"]).to_have_value(name)


def test_a_date_outside_the_log_is_refused(viewer, demo):
    viewer.open(demo, day="2026-05-16", ask="compare")
    field = viewer.page.get_by_label("Before: first day")
    field.fill("2025-01-01")
    expect(viewer["#refusal"]).to_contain_text("2025-01-01 is outside the log")
    expect(field).to_have_value("2026-05-15")
    assert viewer.view["base_day"] == "2026-05-15"


def test_the_time_outlasts_the_whole_day(viewer, demo):
    viewer.open(demo, minute=600, minutes=15)
    viewer.press("Day")
    viewer.press("15 min")
    expect(viewer["#clock"]).to_have_text("10:00–10:15")


def test_a_presentation_says_who_is_shown(viewer, demo):
    viewer.open(demo, day="2026-05-16", present=1)
    everyone = viewer["#track small"].inner_text()
    viewer.open(demo, day="2026-05-16", age="60+", present=1)
    expect(viewer["#narrowing"]).to_be_visible()
    expect(viewer["#narrowing"]).to_have_text("Aged 60 and over")
    assert viewer["#track small"].inner_text() != everyone
    viewer.open(demo, day="2026-05-16", ask="compare", present=1)
    expect(viewer["#narrowing"]).to_contain_text("against Fri 15 May 2026")


def test_clock_hours_stay_on_the_day_when_clocks_change(viewer, serve, load):
    log = pd.concat(walks(8, f"2015-10-{day} 08:00Z") for day in (24, 25, 26))
    site = serve(load(log, access_points=table(), timezone="Europe/Paris"))
    viewer.open(site, day="2015-10-24", minute=600, minutes=60)
    for _ in range(2):
        viewer.press("Day after")
        expect(viewer["#clock"]).to_have_text("10:00–11:00")
    viewer.press("Day before")
    viewer.press("Filter")
    viewer.press("Morning")
    expect(viewer["#clock"]).to_have_text("07:00–10:00")
    expect(viewer.button("Morning")).to_have_attribute("aria-pressed", "true")
