"""Frames a second while the demo's 250 access points play, and while 5,000 do."""

import numpy as np
from playwright.sync_api import Page

from benchmarks.bench import Bench, Size
from benchmarks.painting import browsing, wait_until_drawn
from benchmarks.report import print_table, spread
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
_PLAYS = {
    "Explore": "?minute=900",
    "Explore, with a place's flows": "?minute=900",
    "Routes, top routes": "routes?minute=900",
    "Routes, flow map": "routes?minute=900&show=flows",
    "Forecast, whole crowd": "forecast?subject=crowd",
}
_PLACE = "#readout button >> nth=0"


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


def run(bench: Bench) -> None:
    plays, large = [], Size(1_000_000, 5000)
    for log, workspace in {"demo": None, str(large): bench.workspace(large)}.items():
        with serving(bench.cache, workspace=workspace) as address, browsing() as page:
            for name, path in _PLAYS.items():
                for speed in (1, 4):
                    page.goto(address + path)
                    plays.append([log, *play(page, name, speed, seconds=3)])
    header = ["log", "playing", "speed", "frames a second", "ms between frames, median / worst"]
    print_table("Playback at 1440 × 900; the target is 60 frames a second", header, plays)
