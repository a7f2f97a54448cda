"""Live mode's marks on the places that have passed their limit, or soon will."""

import threading
from collections.abc import Hashable
from contextlib import suppress
from datetime import datetime

import pandas as pd

from urmove.common.tasks import in_background
from urmove.dashboard.pages.forecast.outlook.limits import CHANCE_COLOURS, codes_of_limits
from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.widgets import key, keys, section, table
from urmove.errors import UrmoveError
from urmove.trends.capacity import TYPED
from urmove.workspace import Workspace

_NOW, _SOON = CHANCE_COLOURS["likely"], CHANCE_COLOURS["possible"]
_MOST_ROWS = 6


class _Watch:
    """The limits passed at the newest minute. Its forecast is too slow for a page to wait for."""

    def __init__(self) -> None:
        self.minute: datetime | None = None
        self.crowded = pd.DataFrame()
        self._renewing = threading.Lock()

    def renew_in_background(self, city: Workspace) -> None:
        minute = city.newest.replace(second=0, microsecond=0)
        if minute != self.minute and self._renewing.acquire(blocking=False):
            in_background(lambda: self._renew_and_release(city, minute))

    def _renew_and_release(self, city: Workspace, minute: datetime) -> None:
        try:
            with suppress(UrmoveError):  # The files changed meanwhile. The next try has new ones.
                self.crowded, self.minute = city.crowded(minute), minute
        finally:
            self._renewing.release()


def crowding_news(city: Workspace) -> str:
    """It changes when the marks may have. With no limit it costs only a look at the manifest."""
    if not (watch := _watch_of(city)):
        return ""
    watch.renew_in_background(city)
    return f" {watch.minute}"


def mark_crowded(city: Workspace, scene: Scene, by: str) -> None:
    watch = _watch_of(city)
    if not watch or (crowded := watch.crowded).empty:
        return
    codes, colours, rows = codes_of_limits(city, by), dict[int, str](), []
    for level, ap, name, capacity, minute, count in crowded.to_numpy():
        colour = _SOON if minute else _NOW
        for code in codes.get((level, ap), []):
            colours.setdefault(code, colour)
        when = f"in {minute} min" if minute else "now"
        rows.append([key("dot", colour, name), when, f"{count:,.0f}", f"{capacity:,.12g}"])
    for frame in scene.frames:
        frame.pins = [*frame.pins, *((code, "!", colour) for code, colour in colours.items())]
    labels = {_NOW: "Over its limit", _SOON: "Over it within 15 min"}
    entries = [key("dot", c, label) for c, label in labels.items() if c in colours.values()]
    scene.legend = [*scene.legend, keys(*entries)]
    listed = table(["", "When", "Count", "Limit"], rows[:_MOST_ROWS], "scores")
    over = section(f"Over a limit: {len(rows):,}", listed)
    scene.details = [*scene.details[:1], over, *scene.details[1:]]


def _limits_version(city: Workspace) -> Hashable:
    return tuple(city.manifest.tables.get(name) for name in (TYPED, "access_points", "ap/places"))


@remembered(8, _limits_version)
def _watch_of(city: Workspace) -> _Watch | None:
    return None if city.capacities().empty else _Watch()
