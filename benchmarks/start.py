"""From launching `urmove` to a drawn map of the demo, in a browser that is already open."""

import tempfile
from pathlib import Path
from time import perf_counter

from playwright.sync_api import Browser, sync_playwright

from benchmarks.bench import Bench
from benchmarks.painting import new_page, wait_until_drawn
from benchmarks.report import print_table, spread
from scripts.chromium import launch
from scripts.serving import serving


def start_s(browser: Browser, cache: Path) -> tuple[float, float]:
    """Until the server gives its address, and until the map is drawn."""
    with new_page(browser) as page:
        began = perf_counter()
        with serving(cache) as address:
            listening_s = perf_counter() - began
            page.goto(address)
            wait_until_drawn(page)
            return listening_s, perf_counter() - began


def run(_: Bench) -> None:
    first, later, runs = [], [], 3
    with sync_playwright() as playwright, launch(playwright) as browser:
        for _ in range(runs):
            with tempfile.TemporaryDirectory() as cache:
                first.append(start_s(browser, Path(cache)))
                later.append(start_s(browser, Path(cache)))
    print_table(
        f"Seconds from launch, median / worst of {runs}",
        ["start", "serving", "map drawn", "target"],
        [
            [name, *(spread(seconds, 1) for seconds in zip(*times, strict=True)), target]
            for name, times, target in [("first", first, "15"), ("later", later, "4")]
        ],
    )
