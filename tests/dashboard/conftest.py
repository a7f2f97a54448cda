import threading
from functools import cache
from typing import NamedTuple

import pytest
from dashboard import odd_cities
from dashboard.viewer import Viewer
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from scripts.chromium import launch
from urmove import Workspace
from urmove.dashboard.server.app import create_app

expect.set_options(timeout=30_000)  # only a failing test waits this long


class Site(NamedTuple):
    city: Workspace
    address: str


@pytest.fixture(scope="package")
def odd_city(tmp_path_factory):
    return cache(lambda name: odd_cities.make(name, tmp_path_factory.mktemp("odd") / name))


@pytest.fixture(scope="package")
def serve():
    servers = []

    @cache
    def start(city, *pages):
        server = make_server("127.0.0.1", 0, create_app(city, pages=pages).server, threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.append(server)
        return Site(city, f"http://127.0.0.1:{server.port}/")

    yield start
    for server in servers:
        server.shutdown()


@pytest.fixture(scope="package")
def demo(serve, demo_path):
    return serve(Workspace(demo_path))


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright, launch(playwright) as chromium:
        yield chromium


@pytest.fixture
def viewer(browser):
    """Fails the test on any console error, dialog or request to another host."""
    size = {"width": 1280, "height": 720}
    with browser.new_context(viewport=size, color_scheme="light") as context:
        someone = Viewer(context.new_page())
        yield someone
        assert someone.problems == []


@pytest.fixture(scope="package", autouse=True)
def own_cache(tmp_path_factory):
    """The real sample is made on first use, which must not be in the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("URMOVE_CACHE", str(tmp_path_factory.mktemp("sample")))
        yield
