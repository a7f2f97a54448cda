"""A planner's questions, from asking to paint, each as the first thing asked of a server."""

from datetime import timedelta
from pathlib import Path

from playwright.sync_api import Page

import urmove
from benchmarks.bench import Bench
from benchmarks.painting import browsing, wait_until_drawn
from benchmarks.report import print_table
from scripts.serving import serving

_ASK = """async (change) => {
    const began = performance.now();
    dashboard.change(change);
    await dashboard.settled;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - began;
}"""


def questions(folder: Path, days: int) -> dict[str, dict[str, object]]:
    city = urmove.Workspace(folder)
    first = city.period[0].date() + timedelta(days=1)
    west, south, east, north = city.places().bounds
    (x, y), dx, dy = (
        ((west + east) / 2, (south + north) / 2),
        (east - west) / 8,
        (north - south) / 8,
    )
    period = {"day": str(first + timedelta(days=days)), "days": days, "minute": 0, "minutes": 1440}
    compare = period | {"ask": "compare", "base_day": str(first), "base_days": days}
    corners = [x - dx, y - dy, x + dx, y - dy, x + dx, y + dy, x - dx, y + dy]
    mornings = {"days": max(days, 7), "weekdays": "mon-fri", "minute": 420, "minutes": 180}
    return {
        "everyone": period,
        "everyone's routes": period | {"page": "routes"},
        "compare people": compare,
        "compare streets": compare | {"page": "routes"},
        "unusual": period | {"ask": "unusual"},
        "an area": period | {"ask": "area", "area": "_".join(map(str, corners))},
        "English speakers on weekday mornings": period | mornings | {"language": "en"},
        "the routes of the over-60s": period | mornings | {"age": "60+", "page": "routes"},
    }


def first_ms(bench: Bench, page: Page, folder: Path, change: dict[str, object]) -> float:
    """On a server of its own, so that no earlier question has done any of its work."""
    with serving(bench.cache, workspace=folder) as address:
        page.goto(address)
        wait_until_drawn(page)
        page.wait_for_timeout(4000)  # a first look at the page
        return float(page.evaluate(_ASK, change))


def run(bench: Bench) -> None:
    logs = [(bench.demo(), 1), (bench.workspace(bench.largest), 30)]
    with browsing() as page:
        columns = [
            {
                name: first_ms(bench, page, folder, asked)
                for name, asked in questions(folder, days).items()
            }
            for folder, days in logs
        ]
    rows = [[name, *(f"{column[name]:,.0f}" for column in columns)] for name in columns[0]]
    header = ["question", "demo, a day (target 300)", f"{bench.largest}, a month (target 2,000)"]
    print_table("A first question, to paint, in ms", header, rows)
