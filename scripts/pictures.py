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
    "routes": "routes?day=2026-05-12&minute=960&minutes=60",
    "forecast": "forecast?day=2026-05-12&minute=960",
    "cells": "cells",
    "compare": "routes?ask=compare&day=2026-05-16&base_day=2026-05-11&base_days=5&minutes=1440",
    "unusual": "?ask=unusual&day=2026-05-16&minute=1140&minutes=120",
    "area": f"?ask=area&area={_SQUARE}&day=2026-05-16&minutes=1440",
    "filter": "?day=2026-05-11&days=9&weekdays=mon-fri&minute=420&minutes=180&language=en",
    "tour": f"?{_LUNCH}&overlay=language&tour=2&present=1",
    "recommend": "recommend?day=2026-05-12&minute=750",
    "live": "?live=1",
    "report": f"?{_LUNCH}",
}


def _shot(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def _take(page: Page, name: str, scratch: Path) -> None:
    wait_until_drawn(page)
    page.wait_for_function("!dashboard.scene.unfinished")
    page.wait_for_timeout(1500)  # for charts, and tiles that fade in
    if name == "live":
        page.wait_for_function("document.querySelectorAll('#live-scores .point').length > 17")
    if name in ("filter", "report"):
        page.click("#share")
    if name == "report":
        with page.expect_download() as download:
            page.click("[data-download='report.html']")
        download.value.save_as(scratch / "report.html")
        page.goto((scratch / "report.html").as_uri())
    _shot(page).save(_FOLDER / f"{name}.webp", quality=82)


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
