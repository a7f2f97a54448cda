"""Makes the manual's pictures again, from the demo: `python -m scripts.pictures [NAME...]`."""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.painting import browsing, wait_until_drawn
from scripts.serving import serving

_FOLDER = Path(__file__).parent.parent / "docs" / "images"
_LUNCH = "day=2026-05-12&minute=720&minutes=60"
_SQUARE = "24.9505_60.1688_24.9538_60.1689_24.9537_60.1704_24.9503_60.1703"
_VIEWS = {
    "details": f"?{_LUNCH}&overlay=language&place=a088",
    "trends": "trends?sample=1",
    "routes": "routes?show=flows&day=2026-05-12&minute=960&minutes=60",
    "journeys": "routes?show=journeys&day=2026-05-12&minutes=1500&from_group=University",
    "closure": "routes?show=closure&day=2026-05-12&minutes=1440&map=60.17130_24.94560_16.75"
    "&closed=24.947797_60.171732_24.947417_60.171806",
    "forecast": "forecast?day=2026-05-12&minute=960",
    "cells": "cells",
    "compare": "routes?ask=compare&day=2026-05-16&base_day=2026-05-11&base_days=5&minutes=1440",
    "unusual": "?ask=unusual&day=2026-05-16&minute=1140&minutes=120",
    "area": f"?ask=area&area={_SQUARE}&day=2026-05-16&minutes=1440",
    "filter": "?day=2026-05-11&days=9&weekdays=mon-fri&minute=420&minutes=180&language=en",
    "tour": f"?{_LUNCH}&overlay=language&tour=2&present=1",
    "recommend": "recommend?day=2026-05-12&minute=750",
    "live": "?live=1",
    "urmove": "?day=2026-05-12&minute=420&minutes=30",
    "report": f"?{_LUNCH}",
}


def _shot(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def _film(page: Page) -> None:
    """A morning, the routes home, and a forecast spreading."""
    frames = []
    scenes = [f"dashboard.change({{minute: {minute}}})" for minute in range(420, 780, 40)]
    scenes += ["dashboard.change({overlay: 'language'})"] * 3
    scenes += ["dashboard.change({page: 'routes', minute: 960, minutes: 60})"] * 3
    scenes += ["dashboard.change({page: 'forecast'})"]
    scenes += [f"dashboard.player.scrub({minute})" for minute in (0, 1, 2, 4, 7, 11, 15)]
    for script in scenes:
        page.evaluate(script)
        wait_until_drawn(page)
        page.wait_for_timeout(600)
        frames.append(_shot(page).resize((1080, 675), Image.Resampling.LANCZOS))
    options = {"save_all": True, "append_images": frames[1:], "duration": 500, "quality": 70}
    frames[0].save(_FOLDER / "urmove.webp", **options)


def _take(page: Page, name: str, scratch: Path) -> None:
    wait_until_drawn(page)
    page.wait_for_function("!dashboard.scene.unfinished")
    page.wait_for_timeout(1500)  # for charts, and tiles that fade in
    if name == "urmove":
        return _film(page)
    if name == "live":
        page.wait_for_function("document.querySelectorAll('#live-scores .point').length > 17")
    if name == "filter":
        page.click("#filter")
    if name == "report":
        page.click("#share")
        with page.expect_download() as download:
            page.click("[data-download='report.html']")
        download.value.save_as(scratch / "report.html")
        page.goto((scratch / "report.html").as_uri())
    _shot(page).save(_FOLDER / f"{name}.webp", quality=82)
    return None


def main(names: list[str]) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(Path(scratch)) as address,
        browsing() as page,
    ):
        for name in names or _VIEWS:
            page.goto(address + _VIEWS[name])
            _take(page, name, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
