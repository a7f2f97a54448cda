import io
import json

import pandas as pd
import pytest
import shapely
from dashboard.viewer import scene
from tiny_logs import ACCESS_POINTS, people, walk

from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.tokens import Tokens

VIEW = {"page": "routes", "show": "closure", "day": "2026-05-12", "minute": 960, "minutes": 60}
HOUR = "2026-05-12 16:00", "2026-05-12 17:00"
STREET = 24.94766, 60.17175
SQUARE = "24.9505_60.1688_24.9538_60.1689_24.9537_60.1704_24.9503_60.1703"
_PIXEL = """([lon, lat]) => {
    const { map } = dashboard.map, box = map.getContainer().getBoundingClientRect();
    const { x, y } = map.latLngToContainerPoint([lat, lon]);
    return [box.x + x, box.y + y];
}"""


@pytest.fixture(scope="module")
def client(demo):
    return create_app(demo.city).server.test_client()


def test_a_click_closes_a_street_and_back_opens_it(viewer, demo):
    viewer.page.set_viewport_size({"width": 900, "height": 500})
    viewer.open(demo, "routes", **VIEW, map="60.17175_24.94766_17")
    viewer.page.mouse.click(*viewer.page.evaluate(_PIXEL, STREET))
    viewer.page.wait_for_function("dashboard.view.closed")
    viewer.settle()
    ends = [float(number) for number in viewer.view["closed"].split("_")]
    closure = demo.city.closure(shapely.LineString([ends[:2], ends[2:]]), *HOUR)
    assert viewer.figures("readout")["moves rerouted"] == f"{closure.rerouted_moves:,}" != "0"
    assert viewer.figures("details")["mean detour"] == f"+{closure.mean_detour_m:,.0f} m"
    assert "same journeys" in viewer["#legend"].inner_text()
    viewer.page.go_back()
    viewer.page.wait_for_function("!dashboard.view.closed")


def test_an_area_is_drawn_downloaded_and_opened(client):
    state = scene(client, **VIEW, fencing=1, steps=[{"change": {"area": SQUARE}}])["state"]
    assert state["closed"] == SQUARE and not state.keys() & {"area", "fencing"}
    places = pd.read_csv(io.BytesIO(client.get("/download/cut-off.csv", query_string=state).data))
    assert "Senaatintori, west side" in places["name"].tolist()
    opened = scene(client, **state, steps=[{"change": {"point": [24.952, 60.1695, 5]}}])
    assert "closed" not in opened["state"]
    for closed in "1_2_3", "nan_1_2_3", "*":
        assert scene(client, **VIEW, closed=closed)["view"]["closed"] is None


def test_the_read_only_link_draws_one_on_published_flows(demo):
    tokens = Tokens("secret")
    link = create_app(demo.city, tokens).server.test_client()
    link.get(f"/?token={tokens.read_only}")
    drawn = scene(link, **VIEW, fencing=1, steps=[{"change": {"area": SQUARE}}])
    outline = shapely.Polygon(pd.Series(SQUARE.split("_")).to_numpy(float).reshape(-1, 2))
    published, exact = (c.closure(outline, *HOUR) for c in (demo.city.published(), demo.city))
    shown = drawn["frames"][0]["figures"][1][0]
    assert shown == f"{published.cut_off_moves:,}" != f"{exact.cut_off_moves:,}"


def test_it_says_why_not_with_no_extract(build):
    city = build(*walk(people(5), "AB"), access_points=ACCESS_POINTS)
    drawn = scene(create_app(city).server.test_client(), page="routes", show="closure")
    assert "no street extract" in json.dumps(drawn["frames"]) and not drawn["takes_points"]
