"""Someone at the dashboard, in a real browser."""

import io
import json
from urllib.parse import urlencode, urlsplit
from uuid import uuid4

import numpy as np
from PIL import Image

from scripts.chromium import EXPOSE_DASHBOARD

_SETTLED = """() => window.dashboard?.scene && byId("app").ariaBusy === "false"
    && !document.querySelector("[data-dash-is-loading], .leaflet-zoom-anim, .leaflet-pan-anim")"""
_OSM = "https://tile.openstreetmap.org/"
_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
_SPOT = """(id) => {
    const { map, level } = dashboard.map, code = level.ids.indexOf(id);
    const [lon, lat] = level.points.slice(2 * code);
    const { x, y } = map.latLngToContainerPoint([lat, lon]);
    const box = map.getContainer().getBoundingClientRect(), spot = [box.x + x, box.y + y];
    return byId("map").contains(document.elementFromPoint(...spot)) ? spot : null;
}"""


def post(client, **view):
    asked = {
        "output": "scene.data",
        "outputs": {"id": "scene", "property": "data"},
        "inputs": [{"id": "view", "property": "data", "value": view}],
    }
    return client.post("/_dash-update-component", json=asked)


def scene(client, **view):
    """What the browser would be sent for a view, through a Flask test client."""
    response = post(client, **view)
    assert response.status_code == 200, view
    return json.loads(response.json["response"]["scene"]["data"])


def action(name, value=""):
    return {"action": name, "value": value, "id": uuid4().hex}


def act(client, page, name, value="", **view):
    return scene(client, page=page, steps=[action(name, value)], **view)


def _grey_tile():
    png = io.BytesIO()
    Image.new("RGB", (256, 256), "#ddd").save(png, "PNG")
    return png.getvalue()


class Viewer:
    def __init__(self, page):
        self.page = page
        page.add_init_script(EXPOSE_DASHBOARD)
        self.problems = []
        self.osm_tiles = []
        self._may_use_osm = False
        page.on("console", lambda said: said.type == "error" and self.problems.append(said.text))
        page.on("pageerror", lambda error: self.problems.append(error.stack))
        page.on("dialog", lambda dialog: (self.problems.append("A dialog"), dialog.dismiss()))
        page.on("request", self._check_host)  # `launch` lets none of them through

    def _check_host(self, request):
        is_tile = self._may_use_osm and request.url.startswith(_OSM)
        if urlsplit(request.url).hostname not in ("127.0.0.1", None) and not is_tile:
            self.problems.append(f"A request to {request.url}")

    def _mock_tile(self, route):
        self.osm_tiles.append(route.request.url)
        headers = {"Access-Control-Allow-Origin": "*"}
        route.fulfill(body=_grey_tile(), content_type="image/png", headers=headers)

    def mock_osm(self):
        self._may_use_osm = True
        self.page.route(f"{_OSM}**", self._mock_tile)

    def open(self, site, path="", **view):
        self._may_use_osm = False
        if site.city.streets is None:  # only then, as a route slows every request
            self.mock_osm()
        self.page.goto(f"{site.address}{path}?{urlencode(view)}")
        self.settle()

    def settle(self):
        for _ in range(2):  # a scene may start the map moving
            self.page.wait_for_function(_SETTLED)
            self.page.evaluate(_TWO_FRAMES)

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()
        self.settle()

    def key(self, key):
        self.page.keyboard.press(key)
        self.settle()

    def pick(self, picker, typed, name):
        self[f"#{picker}-name"].fill(typed)
        self.page.keyboard.press("Enter")
        self.page.wait_for_function(
            "([picker, name]) => { const { ids, names } = dashboard.map.level;"
            "return names[ids.indexOf(dashboard.view[picker])] === name }",
            arg=[picker, name],
        )
        self.settle()

    def spot(self, place):
        """Where its dot is on the screen; None if that is out of sight."""
        return self.page.evaluate(_SPOT, place)

    def click_dot(self, place):
        self.page.mouse.click(*self.spot(place))
        self.settle()

    @property
    def view(self):
        return self.page.evaluate("dashboard.view")

    @property
    def frame(self):
        return self.page.evaluate("dashboard.map.frame")

    def window(self):
        """The times on the screen, as the Python API takes them."""
        day = self["#days input"].input_value()
        return [f"{day} {time}" for time in self["#clock"].inner_text().split("–")]

    def figures(self, panel):
        lines = (text.split("\n") for text in self[f"#{panel} .figures p"].all_inner_texts())
        return {what: value for value, what, *_ in lines}

    def rows(self, panel="readout"):
        read = "rows => rows.map(r => ['span', 'b'].map(tag => r.querySelector(tag).innerText))"
        return list(map(tuple, self[f"#{panel} .row"].evaluate_all(read)))

    def canvas(self, pane):
        """What is painted on "dots" or "lines", once nothing glides."""
        self.page.wait_for_function("dashboard.map.glide === 1")
        return self[f".leaflet-{pane}-pane canvas"].evaluate("canvas => canvas.toDataURL()")

    def colour_at(self, place):
        self.page.wait_for_function("dashboard.map.glide === 1")
        x, y = self.spot(place)
        png = self.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
        return "#" + np.array(Image.open(io.BytesIO(png)).convert("RGB"))[0, 0].tobytes().hex()

    def download(self, name):
        if self["#downloads"].is_hidden():
            self["#share"].click()
        with self.page.expect_download() as started:
            self[f"[data-download='{name}']"].click()
        return started.value

    def delay_scenes(self):
        """Holds the server's answers back until the function returned is called."""
        held, pattern = [], "**/_dash-update-component*"
        self.page.route(
            pattern, lambda route: route.continue_() if released else held.append(route)
        )
        released = False

        def release():
            nonlocal released
            released = True
            for route in held:
                route.continue_()

        return release
