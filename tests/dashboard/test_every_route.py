"""Every route of the server, with no token and with the read-only one."""

import io
from itertools import product

import pytest
from store.conftest import town_path  # noqa: F401

from urmove import Workspace
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.tokens import Tokens
from urmove.dashboard.ui.layers import LAYERS
from urmove.streets.style import ZOOMS

SCENE = {
    "output": "scene.data",
    "outputs": {"id": "scene", "property": "data"},
    "inputs": [{"id": "view", "property": "data", "value": {"minute": 600}}],
}
TILE = (
    "/tiles/<any(ground, names):kind>/<any(light, dark):theme>"
    f"/<int(min={ZOOMS[0]}, max={ZOOMS[-1]}):z>/<int:x>/<int:y>.png"
)
# For each route: paths that reach it, and the status that the read-only link gets there.
ROUTES = {
    "GET /": {"/": 200},
    "GET /<path:path>": {"/routes": 200, "/data": 403, "/data/": 403},
    "GET /healthz": {"/healthz": 200},
    "GET /_dash-layout": {"/_dash-layout": 200},
    "GET /_dash-dependencies": {"/_dash-dependencies": 200},
    "POST /_dash-update-component": {"/_dash-update-component": 200},
    "GET /_dash-component-suites/<string:package_name>/<path:fingerprinted_path>": {
        "/_dash-component-suites/dash/dcc/async-slider.js": 200
    },
    "GET /_reload-hash": {"/_reload-hash": 200},
    "GET /_favicon.ico": {"/_favicon.ico": 200},
    "GET /assets/<path:filename>": {"/assets/layout.css": 200},
    "GET /static/<path:filename>": {"/static/app.py": 404},
    "GET /pulse": {"/pulse": 200},
    f"GET {TILE}": {"/tiles/ground/light/15/16333/11462.png": 200},
    "GET /layers/<kind>": {f"/layers/{kind}": 200 for kind in LAYERS},
    "GET /frames": {"/frames?minute=600": 200, "/frames?page=data": 403},
    "GET /download/<name>.<suffix>": {
        "/download/places.csv?minute=600": 200,
        "/download/places.csv?page=data": 403,
    },
    "PUT /<page_name>/upload": {"/data/upload?name=a.csv": 403, "/explore/upload?name=a": 403},
    "POST /share/link": {"/share/link": 403},
    "POST /share/revoke": {"/share/revoke": 403},
    "GET /api/status": {"/api/status": 401},
    "GET /api/places": {"/api/places": 401},
    "POST /api/sessions": {"/api/sessions": 401},
    "GET /api/recommendations": {"/api/recommendations?user=p0": 401},
    "POST /api/feedback": {"/api/feedback": 401},
    "GET /api/<path:_>": {"/api/other": 401},
    "POST /api/<path:_>": {"/api/other": 401},
}
REQUESTS = [
    (route, route.split()[0], path, status)
    for route, paths in ROUTES.items()
    for path, status in paths.items()
]
ROOTS = ["", "/as-audience"]


class Untouchable(io.BytesIO):
    def read(self, *_):
        pytest.fail("The body was read.")

    readinto = readline = read


@pytest.fixture
def tokens():
    return Tokens("the-owners-secret")


@pytest.fixture
def server(town_path, tokens):  # noqa: F811
    return create_app(Workspace(town_path), tokens).server


def test_every_route(server, tokens):
    rules = server.url_map.iter_rules()
    served = {f"{method} {rule}" for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}}
    assert served == set(ROUTES), "List each route above, with what the read-only link gets."

    def ask(method, path, token, **body):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with server.test_client().open(path, method=method, headers=headers, **body) as reply:
            assert tokens.owner.encode() not in reply.data
            return reply.status_code

    read_only = tokens.read_only
    for route, method, path, status in REQUESTS:
        rule, _ = server.url_map.bind("").match(path.split("?")[0], method, return_rule=True)
        assert f"{method} {rule}" == route
        for root, token in product(ROOTS, [None, "wrong"]):
            refused = ask(method, root + path, token, input_stream=Untouchable(b"{}"))
            assert refused == (200 if path == "/healthz" else 401), (root, path)
        body = {"json": SCENE} if status == 200 else {"input_stream": Untouchable(b"{}")}
        for root in ROOTS:
            assert ask(method, root + path, read_only, **body) == status, (root, path)
        if not path.startswith("/api/"):
            assert ask(method, f"/as-audience{path}", tokens.owner, **body) == status, path
    assert tokens.read_only == read_only
