"""Frames a second while the demo's 250 access points play, and the time from a click to paint."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.painting import new_page, wait_until_drawn
from benchmarks.report import print_table, spread
from scripts.chromium import launch
from scripts.serving import serving

# The times of the screen's frames in which the dots were repainted: twice in one counts once.
_RECORD_PAINTS = """async (seconds) => {
    const { options } = dashboard.map.upper, paint = options.paint, times = [];
    let painted = false;
    options.paint = (context) => { painted = true; paint(context); };
    for (const untilMs = performance.now() + 1000 * seconds; performance.now() < untilMs; ) {
        await new Promise(requestAnimationFrame);
        if (painted) times.push(performance.now());
        painted = false;
    }
    options.paint = paint;
    return times;
}"""
# From the button's release to the frame after the answer is drawn, its chart included.
_TIME_NEXT_CLICK = """() => { window.clickToPaint = new Promise((done) =>
    addEventListener("click", async ({ timeStamp }) => {
        const chartless = () => document.querySelector("#details:has(h2):not(:has(.main-svg))");
        do await new Promise(requestAnimationFrame); while (dashboard.waiting || chartless());
        setTimeout(() => done(performance.now() - timeStamp));
    }, { once: true, capture: true })) }"""

_PLAYS = {
    "Explore": "?minute=900",
    "Explore, with a place's flows": "?minute=900",
    "Routes, top routes": "routes?minute=900",
    "Routes, graph": "routes?minute=900&show=graph",
    "Forecast, whole crowd": "forecast?subject=crowd",
}
_PLACE = "#readout button >> nth=0"
_CLICKS = {
    "an overlay": "button:text-is('Age')",
    "a place's details": _PLACE,
    "close them": ".close",
    "another day": "[aria-label='Day before']",
    "zones": "button:text-is('Zones')",
    "access points": "button:text-is('Access points')",
    "Routes": "button:text-is('Routes')",
    "another route": "#readout button >> nth=1",
    "the graph": "button:text-is('Graph')",
    "A to B": "button:text-is('A to B')",
    "Forecast": "button:text-is('Forecast')",
    "another place's forecast": _PLACE,
    "the whole crowd": "button:text-is('Crowd')",
    "Explore, a whole day": "button:text-is('Explore'); button:text-is('Day')",
}


def play(page: Page, name: str, speed: int, seconds: float) -> list[str]:
    wait_until_drawn(page)
    if "place" in name:
        page.click(_PLACE)
        page.wait_for_selector("#day-curve .bars")
    while page.inner_text("#speed") != f"{speed}×":
        page.click("#speed")
    if "Forecast" in name:  # it has started by itself, and lasts only 15 steps
        page.fill("#ahead input", "0")
        seconds = min(seconds, 8 / speed)
    page.click("#play")
    page.wait_for_function("dashboard.map.glide < 1 && dashboard.player.playing")
    gaps_ms = np.diff(page.evaluate(_RECORD_PAINTS, seconds))
    return [name, f"{speed}×", f"{len(gaps_ms) / seconds:.0f}", spread(gaps_ms.tolist())]


def click_ms(page: Page, selectors: str) -> float:
    for selector in selectors.split("; "):
        page.evaluate(_TIME_NEXT_CLICK)
        page.click(selector)
        took_ms = float(page.evaluate("clickToPaint"))
    return took_ms


def main(seconds: float, runs: int) -> None:
    plays, clicks = [], defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as cache,
        serving(Path(cache)) as address,
        sync_playwright() as playwright,
        launch(playwright) as browser,
    ):
        page = new_page(browser)
        page.emulate_media(reduced_motion="reduce")  # or the forecast's rows move under the click
        for run in range(runs):
            page.goto(f"{address}?minute={720 + 35 * run}")  # a new time, so no answer is cached
            for name, selectors in _CLICKS.items():
                wait_until_drawn(page)
                clicks[name].append(click_ms(page, selectors))
        for name, path in _PLAYS.items():
            for speed in (1, 4):
                page.goto(address + path)
                plays.append(play(page, name, speed, seconds))
    header = ["playing", "speed", "frames a second", "ms between frames, median / worst"]
    print_table("Playback at 1440 × 900; the target is 30 frames a second", header, plays)
    rows = [[name, spread(times)] for name, times in clicks.items()]
    print_table(f"Click to paint, median / worst of {runs}", ["click", "ms"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="of each playback")
    parser.add_argument("--runs", type=int, default=5, help="of each click")
    main(**vars(parser.parse_args()))
