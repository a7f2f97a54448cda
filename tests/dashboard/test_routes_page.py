from playwright.sync_api import expect

from urmove.output.phrases import percent


def pinned(viewer, city):
    return tuple(city.places().labels[[code for code, _, _ in viewer.frame["pins"]]])


def test_top_routes_are_a_ranked_list_tied_to_the_map(viewer, demo):
    viewer.open(demo, "routes")
    viewer.press("10")
    routes = demo.city.window(*viewer.window()).top_routes(10)
    name_of = demo.city.places().name_of
    assert viewer.rows() == [
        (f"{name_of(route[0])} → {name_of(route[-1])}", f"{score:,}")
        for route, score in zip(routes["route"], routes["score"], strict=True)
    ]
    assert pinned(viewer, demo.city) == routes["route"][0]
    before = viewer.canvas("lines")

    viewer["#readout button"].nth(2).click()
    viewer.settle()
    expect(viewer["#readout [aria-current=true] i"]).to_have_text("3")
    assert pinned(viewer, demo.city) == routes["route"][2]
    assert all(map(viewer.spot, routes["route"][2]))
    assert viewer.canvas("lines") != before


def check_clusters(viewer):
    """They follow the zoom, which is no step for Back, and a click keeps only one's flows."""
    radius_m, steps = viewer.frame["flow_map"]["radius_m"], viewer.page.evaluate("history.length")
    viewer.page.evaluate("void dashboard.map.map.zoomOut(1.5, { animate: false })")
    viewer.settle()
    assert viewer.frame["flow_map"]["radius_m"] > radius_m
    assert viewer.page.evaluate("history.length") == steps

    largest = viewer.frame["flow_map"]["discs"][0]
    click = "void dashboard.map.map.fire('click', { layerPoint: dashboard.map.flows.discs[0].at })"
    viewer.page.evaluate(click)
    viewer.settle()
    expect(viewer["#details h2"]).to_have_text(largest["name"])
    arrows = viewer.frame["flow_map"]["arrows"]
    assert arrows and all(0 in (arrow["origin"], arrow["destination"]) for arrow in arrows)


def test_street_load_and_the_flow_map_match_the_python_api(viewer, demo):
    viewer.open(demo, "routes")
    pictures = {viewer.canvas("lines")}
    viewer.press("Street load")
    street = demo.city.street_load(*viewer.window()).dropna(subset="name").iloc[0]
    assert viewer.rows()[0] == (street["name"], f"{street['moves']:,}")
    pictures.add(viewer.canvas("lines"))

    viewer.press("Flow map")
    check_clusters(viewer)
    for level, by in [("Zones", "zone"), ("Access points", "ap")]:
        viewer.press(level)
        graph = demo.city.graph(*viewer.window(), by=by)
        assert viewer.figures("readout")["moves shown"] == f"{graph.size('weight'):,.0f}"
        pictures.add(viewer.canvas("lines"))
    assert len(pictures) == 4

    viewer.press("Play")
    viewer.page.wait_for_function("dashboard.view.minute > dashboard.scene.view.minute")
    viewer.press("Pause")
    assert viewer.canvas("lines") not in pictures


def test_a_to_b_from_the_lists_and_from_the_map(viewer, demo):
    viewer.open(demo, "routes")
    window, name_of = demo.city.window(*viewer.window()), demo.city.places().name_of
    stops = window.top_routes(1)["route"][0]

    def check(origin, destination):
        routes = window.routes_between(origin, destination, 5)
        assert [chance for _, chance in viewer.rows()] == list(map(percent, routes["probability"]))
        assert pinned(viewer, demo.city) == routes["route"][0]
        expect(viewer["#origin-name"]).to_have_value(name_of(origin))
        expect(viewer["#destination-name"]).to_have_value(name_of(destination))

    viewer.press("A to B")
    check(stops[0], stops[-1])
    viewer.pick("origin", name_of(stops[1]), name_of(stops[1]))
    viewer.pick("destination", name_of(stops[3]), name_of(stops[3]))
    check(stops[1], stops[3])

    viewer.click_dot(stops[0])
    expect(viewer["#banner"]).to_contain_text("Choose two access points")
    viewer.click_dot(stops[2])
    check(stops[0], stops[2])
    expect(viewer["#banner"]).to_be_hidden()
