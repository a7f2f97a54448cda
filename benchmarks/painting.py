"""When the dashboard counts as drawn."""

from playwright.sync_api import Browser, Page

_DRAWN = """() => document.getElementById("app")?.ariaBusy === "false"
    && ["ground", "names"].every((layer) => document.querySelector(`img[src*="/${layer}/"]`))
    && !document.querySelector(".leaflet-tile:not(.leaflet-tile-loaded)")"""


def new_page(browser: Browser) -> Page:
    """With an empty browser cache."""
    return browser.new_page(viewport={"width": 1440, "height": 900})


def wait_until_drawn(page: Page) -> None:
    """The dots are on their canvas, and every tile in sight has loaded and been painted."""
    page.wait_for_function(_DRAWN, timeout=120_000)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
