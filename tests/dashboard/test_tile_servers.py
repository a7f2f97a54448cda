"""Tiles from a server on loopback, on the map and in its picture."""

import io
import re
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import flask
import numpy as np
from PIL import Image
from tiny_logs import ACCESS_POINTS, people
from werkzeug.serving import make_server

from urmove.dashboard.server.app import create_app
from urmove.dashboard.ui.tile_server import tile_server

CREDIT = "© <b>Town</b> & county"
_OSM_TILE = re.compile(r"^https://tile\.openstreetmap\.org/\d+/\d+/\d+\.png$")
_TILES_SHOWN = """() => [...document.querySelectorAll(".leaflet-tile")].every((tile) =>
    tile.naturalWidth === 256 && tile.matches(".leaflet-tile-loaded"))"""


@contextmanager
def listening(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}/"
    finally:
        server.shutdown()


def black_tiles(*, has_cors):
    app, png = flask.Flask(__name__), io.BytesIO()
    Image.new("RGB", (256, 256)).save(png, "PNG")
    headers = {"Access-Control-Allow-Origin": "*"} if has_cors else {}
    tile = lambda z, x, y: flask.Response(png.getvalue(), 200, headers, "image/png")  # noqa: E731
    app.add_url_rule("/<int:z>/<int:x>/<int:y>.png", "tile", tile)
    return app


def is_dark(png):
    return np.median(Image.open(png).convert("L")) < 60


def test_tiles_are_shown_credited_and_saved(viewer, build):
    """One page meets three servers in turn, as after a restart, since a page is slow to load."""
    city, apps, asked = build(f"{people(9)} A 10:00 11:00", access_points=ACCESS_POINTS), [], []

    def check(credit, *, is_saved):
        viewer.page.wait_for_function(_TILES_SHOWN)
        assert viewer[".leaflet-control-attribution"].inner_text() == credit
        assert is_dark(viewer.download("map.png").path()) == is_saved

    def from_mock(route):
        asked.append(route.request.url)
        route.fulfill(response=route.fetch(url=tiles + route.request.url.split("/", 3)[3]))

    viewer.page.set_viewport_size({"width": 500, "height": 500})
    mock_osm = viewer.mock_osm
    viewer.mock_osm = lambda: (mock_osm(), viewer.page.route(_OSM_TILE, from_mock))
    with (
        listening(black_tiles(has_cors=True)) as tiles,
        listening(black_tiles(has_cors=False)) as plain_tiles,
        listening(lambda *request: apps[-1].server(*request)) as address,
    ):
        apps.append(create_app(city))
        viewer.open(SimpleNamespace(city=city, address=address))
        check("© OpenStreetMap contributors", is_saved=True)
        assert asked
        asked.clear()
        for root, credit in (tiles, CREDIT), (plain_tiles, None):
            apps.append(create_app(city, tiles=tile_server(root + "{z}/{x}/{y}.png", credit)))
            viewer.page.evaluate("dashboard.change({})")
            viewer.settle()
            check(credit or "Map from 127.0.0.1", is_saved=root == tiles)
        viewer.page.goto("about:blank")
    assert not asked
    # The browser reports each first try at the server that sends no CORS header.
    viewer.problems[:] = [p for p in viewer.problems if not re.search("CORS|ERR_FAILED", p)]
