import re

from playwright.sync_api import expect

from urmove.output.colours import HEAT


def busiest(viewer, city, by="ap"):
    stats = city.window(*viewer.window(), by=by).stats()
    return stats.sort_values("people", ascending=False, kind="stable")


def test_each_overlay_paints_its_own_map_with_a_legend(viewer, demo):
    viewer.open(demo)
    stats = busiest(viewer, demo.city)
    assert viewer.rows() == [(row.name, f"{row.people:,}") for row in stats[:8].itertuples()]
    assert viewer.colour_at(stats["ap"].iloc[0]) == HEAT[-1]
    legends = {
        "Duration": "Mean visit, minutes",
        "Language": "Main language",
        "Age": "Mean age, years",
        "Gender": "Gender majority",
        "Density": "People in the window",
    }
    pictures = set()
    for overlay, legend in legends.items():
        viewer.press(overlay)
        expect(viewer.button(overlay)).to_have_attribute("aria-pressed", "true")
        expect(viewer["#legend h3"]).to_have_text(legend)
        assert viewer.rows()
        pictures.add(viewer.canvas("dots"))
    assert len(pictures) == len(legends)


def test_a_click_on_a_dot_shows_the_figures_of_the_python_api(viewer, demo):
    viewer.open(demo)
    place = busiest(viewer, demo.city).iloc[0]
    details = demo.city.details(place["ap"], *viewer.window())
    viewer.page.mouse.move(*viewer.spot(place["ap"]))
    expect(viewer["#tooltip"]).to_have_text(f"{place['name']}{place['people']:,} people")

    viewer.click_dot(place["ap"])
    expect(viewer["#details h2"]).to_have_text(place["name"])
    expect(viewer["#place-name"]).to_have_value(place["name"])
    figures, rows = viewer.figures("details"), viewer.rows("details")
    assert (figures["people"], figures["visits"]) == (f"{place.people:,}", f"{place.visits:,}")
    came_from, name_of = details.arrivals.iloc[0], demo.city.places().name_of
    assert {
        ("Women", f"{place.women:,}"),
        ("Men", f"{place.men:,}"),
        ("Finnish", f"{details.languages['fi']:,.0f}"),
        (name_of(came_from.origin), f"{came_from.moves:,}"),
    } <= set(rows)
    columns = viewer["#details .columns div"].evaluate_all("all => all.map(c => c.dataset.value)")
    counts = [*details.decades, *details.durations]
    assert columns == [f"{count:,.0f}".replace("nan", "·") for count in counts]
    expect(viewer["#day-curve .bars .point"]).to_have_count(96)
    expect(viewer["#details"]).to_contain_text("Nearby")

    viewer["#details button.row"].first.click()
    expect(viewer["#details h2"]).to_have_text(name_of(came_from.origin))
    viewer.press("Close")
    expect(viewer["#details"]).to_be_hidden()


def test_search_ignores_accents_and_brings_the_place_into_sight(viewer, demo):
    viewer.open(demo)
    places = demo.city.places().frame
    place = places[places["name"].str.contains("ä")].nlargest(1, "lat").iloc[0]
    viewer.page.evaluate("void dashboard.map.map.setZoom(18, { animate: false })")
    assert not viewer.spot(place["ap"])
    viewer.pick("place", place["name"].replace("ä", "a").lower(), place["name"])
    expect(viewer["#details h2"]).to_have_text(place["name"])
    assert viewer.spot(place["ap"])

    viewer.press("Zones")
    expect(viewer["#details h2"]).to_have_text(place["zone"])
    expect(viewer["#place-name"]).to_have_value(place["zone"])
    zones = busiest(viewer, demo.city, "zone")
    assert viewer.rows()[0] == (zones["name"].iloc[0], f"{zones['people'].iloc[0]:,}")
    viewer["#map"].focus()
    viewer.key("Escape")
    expect(viewer["#details"]).to_be_hidden()


def test_a_dot_at_the_edge_stays_in_sight_when_the_details_open(viewer, demo):
    viewer.open(demo)
    place = busiest(viewer, demo.city)["ap"].iloc[0]
    x, y = viewer.spot(place)
    viewer.page.evaluate(
        "by => void dashboard.map.map.panBy(by, { animate: false })", [x - 1220, y - 300]
    )
    viewer.settle()
    viewer.click_dot(place)
    viewer.page.wait_for_function("dashboard.map.map.getSize().x < 700")
    viewer.settle()
    assert viewer.spot(place)


def test_access_points_that_share_a_position_can_each_be_reached(viewer, demo):
    places = demo.city.places().frame
    first, second = places[places.duplicated(["lon", "lat"], keep=False)][:2].itertuples()
    viewer.open(demo, place=first.ap)
    for place in (second, first):
        viewer.click_dot(place.ap)
        expect(viewer["#details h2"]).to_have_text(place.name)
    viewer["#details .chip"].filter(has_text=second.name).click()
    expect(viewer["#details h2"]).to_have_text(second.name)


def test_layers_switch_on_and_off(viewer, demo):
    viewer.open(demo)
    bare = viewer.canvas("lines")
    painted = "bare => document.querySelector('.leaflet-lines-pane canvas').toDataURL() !== bare"
    for layer in ("Tram lines", "Stops", "Cafés", "Shops", "Other venues"):
        viewer.press(layer)
        viewer.page.wait_for_function(painted, arg=bare)
        viewer.press(layer)
        assert viewer.canvas("lines") == bare


def test_the_address_and_the_theme_outlast_back_and_reload(viewer, demo):
    viewer.open(demo)
    viewer.press("Light or dark")
    viewer.press("Age")
    viewer["#readout button"].first.click()
    viewer.settle()
    explored, rows = viewer.view, viewer.rows()
    for page in ("Routes", "Forecast"):
        expect(viewer[".badge"]).to_have_text("simulated")
        viewer.press(page)
        expect(viewer.page).to_have_url(re.compile(f"/{page.lower()}\\?"))
    expect(viewer[".badge"]).to_be_visible()

    for page in ("routes", "explore"):
        viewer.page.go_back()
        expect(viewer["#app"]).to_have_attribute("data-page", page)
        viewer.settle()
    assert (viewer.view, viewer.rows()) == (explored, rows)
    viewer.page.reload()
    viewer.settle()
    assert (viewer.view, viewer.rows()) == (explored, rows)
    expect(viewer["html"]).to_have_attribute("data-theme", "dark")
    expect(viewer[".leaflet-tile-loaded[src*='ground/dark']"].first).to_be_visible()


def test_a_phone_gets_every_page_without_scrolling_sideways(viewer, demo):
    viewer.page.set_viewport_size({"width": 375, "height": 700})
    viewer.open(demo, place=demo.city.places().labels[0])
    for page in ("Routes", "Forecast", "Explore"):
        viewer.press(page)
        expect(viewer["#map"]).to_be_in_viewport(ratio=0.99)
        assert viewer.page.evaluate("document.documentElement.scrollWidth") == 375
