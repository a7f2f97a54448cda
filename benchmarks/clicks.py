"""From a click to paint in Chromium, on every log."""

from collections import defaultdict
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.bench import Bench
from benchmarks.painting import browsing, wait_until_drawn
from benchmarks.report import percentile, print_table
from scripts.serving import serving

# From the button's release to the frame after the answer is drawn, its charts included.
_TIME_NEXT_CLICK = """() => { window.clickToPaint = new Promise((done) =>
    addEventListener("click", async ({ timeStamp }) => {
        const isDrawing = () => byId("app").ariaBusy === "true"
            || document.querySelector(".chart-due")
            || [...document.querySelectorAll(".dash-graph")].some((c) => !c.querySelector("svg"));
        do await new Promise(requestAnimationFrame); while (dashboard.waiting || isDrawing());
        setTimeout(() => done(performance.now() - timeStamp));
    }, { once: true, capture: true })) }"""
_PLACE = "#readout button >> nth=0"
_CLICKS = {
    "an overlay": "button:text-is('Duration')",
    "a place's details": _PLACE,
    "another place's": "#readout button >> nth=1",
    "close them": "#details .close",
    "another day": "[aria-label='Day before']",
    "back again": "[aria-label='Day after']",
    "zones": "button:text-is('Zones')",
    "access points": "button:text-is('Access points')",
    "Unusual": "button:text-is('Unusual')",
    "Routes": "button:text-is('Routes')",
    "street load": "button:text-is('Street load')",
    "the graph": "button:text-is('Graph')",
    "A to B": "button:text-is('A to B')",
    "Forecast": "button:text-is('Forecast')",
    "another model": "button:text-is('Markov')",
    "the crowd": "button:text-is('Crowd')",
    "Explore": "button:text-is('Explore')",
    "a whole day": "button:text-is('Day')",
    "Compare": "button:text-is('Compare')",
}


def click_ms(page: Page, selector: str) -> float:
    wait_until_drawn(page)
    page.wait_for_timeout(250)  # nobody clicks faster
    page.evaluate(_TIME_NEXT_CLICK)
    page.click(selector, timeout=10_000)
    return float(page.evaluate("clickToPaint"))


def time_clicks(bench: Bench, page: Page, folder: Path, runs: int) -> dict[str, list[float]]:
    clicks = defaultdict(list)
    with serving(bench.cache, workspace=folder) as address:
        for run in range(runs):
            page.goto(
                f"{address}?minute={720 + 35 * run}&minutes=60&by=ap"
            )  # so none is remembered
            wait_until_drawn(page)
            page.wait_for_timeout(1500 if run else 4000)  # a first look at the page
            for name, button in _CLICKS.items():
                selector = f"{button} >> visible=true"
                if page.locator(selector).count() and page.is_enabled(selector):
                    clicks[name].append(click_ms(page, selector))
    return clicks


def run(bench: Bench) -> None:
    with browsing() as page:
        logs = {
            name: time_clicks(bench, page, folder, 5 if name == "demo" else 1)
            for name, folder in bench.everything()
        }
    rows = [
        [click, *(f"{median(log[click]):,.0f}" if log[click] else "" for log in logs.values())]
        for click in _CLICKS
    ]
    every = [[ms for times in log.values() for ms in times] for log in logs.values()]
    rows.append(["**95th percentile**", *(f"{percentile(ms, 0.95):,.0f}" for ms in every)])
    print_table("Click to paint, in ms; the target on the demo is 300", ["click", *logs], rows)
