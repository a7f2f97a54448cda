"""A browser, and when the dashboard counts as drawn in it."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.client import TOKEN
from scripts.chromium import EXPOSE_DASHBOARD, launch

_DRAWN = """() => window.dashboard && byId("app").ariaBusy === "false"
    && (!dashboard.map.level.ground.tiles
    || ["ground", "names"].every((layer) => document.querySelector(`img[src*="/${layer}/"]`))
    && !document.querySelector(".leaflet-tile:not(.leaflet-tile-loaded)"))"""


def new_page(browser: Browser) -> Page:
    """With an empty browser cache. Nothing plays by itself, or rows would move under a click."""
    page = browser.new_page(
        viewport={"width": 1440, "height": 900},
        reduced_motion="reduce",
        extra_http_headers={"Authorization": f"Bearer {TOKEN}"},
    )
    page.add_init_script(EXPOSE_DASHBOARD)
    page.set_default_timeout(120_000)
    return page


@contextmanager
def browsing() -> Iterator[Page]:
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield new_page(browser)


def wait_until_drawn(page: Page) -> None:
    """The dots are on their canvas, and every tile in sight has loaded and been painted."""
    page.wait_for_function(_DRAWN)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
