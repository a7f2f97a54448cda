"""Live mode: a view that follows the newest rows, and how the forecasts made on the way did."""

import threading
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from dash import html
from dash.development.base_component import Component

from urmove.common.caches import Memory
from urmove.common.clock import MINUTE_US, day_bounds_us, instant_us
from urmove.dashboard import charts
from urmove.dashboard.audience import Audience
from urmove.dashboard.forecast.shared import MODEL_COLOURS, MODEL_NAMES
from urmove.dashboard.frames import Frame, Notice, Scene
from urmove.dashboard.nowcast import Nowcast
from urmove.dashboard.pages import page_of
from urmove.dashboard.view import View, step_minutes
from urmove.dashboard.widgets import figures, heading, hint, key, section, table
from urmove.demo import is_demo
from urmove.demo.live_replay import SPEED, Rehearsal
from urmove.workspace import Workspace


class Followed(NamedTuple):
    city: Workspace
    nowcast: Nowcast
    is_rehearsal: bool


class Live:
    """What all of a server's live viewers share."""

    def __init__(self) -> None:
        self._rehearsal: Rehearsal | None = None
        self._lock = threading.Lock()
        self._nowcasts: Memory[Nowcast] = Memory(4)
        self._copies: Memory[Workspace] = Memory(4)

    def follow(self, city: Workspace) -> Followed | None:
        """Unless it has been sent rows, the demo plays a copy of itself; None until that starts."""
        is_rehearsal, min_people = (
            is_demo(city) and not city.manifest.has_live_rows,
            city.min_people,
        )
        if is_rehearsal:
            with self._lock:
                if not (self._rehearsal and self._rehearsal.keep_going()):
                    self._rehearsal = Rehearsal(city.path)
            if not (folder := self._rehearsal.folder):
                return None
            original = city
            city = self._copies.get(
                (folder, type(city).__name__, min_people), lambda: original.at(folder)
            )
        path = city.path
        nowcast = self._nowcasts.get(
            (path, min_people), lambda: Nowcast(Workspace(path, min_people=min_people))
        )
        nowcast.keep_going()
        return Followed(city, nowcast, is_rehearsal)

    def pulse(self, city: Workspace, *, is_live: bool) -> str:
        """It changes when there is something new to show."""
        if not (is_live and city.has_wifi):
            return str(city.version)
        followed = self.follow(city)
        return str(followed and (followed.city.version, (followed.nowcast.renewed or [None])[0]))

    def scene(self, city: Workspace, view: View) -> tuple[Workspace, Scene]:
        """Also the workspace that it shows."""
        followed = self.follow(city)
        if followed and view.page != "forecast":
            scene = page_of(view).scene(followed.city, _newest(followed.city, view))
            return followed.city, replace(scene, details=scene.details or _panel(followed))
        if followed and followed.nowcast.renewed:
            at, then = followed.nowcast.renewed
            view = replace(view, day=at.date(), minute=_into_day_us(then, at) // MINUTE_US)
            return then, page_of(view).scene(then, view)
        waiting = "Making the first forecast…" if followed else "Starting the demo's live feed…"
        return city, Scene(view, [Frame([], notice=Notice(waiting, urgent=True))], [])


def _into_day_us(city: Workspace, moment: datetime) -> int:
    return instant_us(moment, city.timezone) - day_bounds_us(moment.date(), city.timezone)[0]


def _newest(city: Workspace, view: View) -> View:
    """The window that ends with the step now under way, or the last that this viewer may see."""
    newest, step = city.newest, step_minutes(city)
    end = (_into_day_us(city, newest) // MINUTE_US // step + 1) * step
    end -= step * (isinstance(city, Audience) and city.is_fed)
    return replace(view, day=newest.date(), minute=max(end - view.minutes, 0)).fitted(city)


def _panel(followed: Followed) -> list[Component]:
    city, nowcast, is_rehearsal = followed
    about = f"The demo's last day, replayed at {SPEED} times its speed." * is_rehearsal
    panel = [heading("Live", [about], {"live": None})]
    if isinstance(city, Audience) and city.is_fed:  # to the second, these would show each arrival
        return [*panel, hint("The read-only link follows a quarter of an hour at a time.")]
    renewed = f"{nowcast.renewed[0]:%H:%M}" if nowcast.renewed else "…"
    panel.append(
        figures([(f"{city.newest:%H:%M:%S}", "newest row"), (renewed, "matrices renewed")])
    )
    title, scores = "How the recent forecasts did", nowcast.scores()
    if scores.empty:
        wait = "Each is scored as its minutes pass, once enough people have just connected."
        feed = [] if is_rehearsal else [hint("Rows come by POST /api/sessions, or `urmove feed`.")]
        return [*panel, section(title, html.P("No score yet."), hint(wait), *feed)]
    rows, lines = [], []
    for model, own in scores.groupby("model", sort=False):
        weight, name = own["people"] * own["minutes"], MODEL_NAMES[model]
        mean = (own["brier"] * weight).sum() / weight.sum()
        rows.append([key("dot", MODEL_COLOURS[model], name), f"{mean:.3f}"])
        times = own["at"].dt.strftime("%H:%M")
        lines.append(charts.line(name, MODEL_COLOURS[model], times, own["brier"], ".3f"))
        lines[-1]["mode"] = "lines+markers" if len(own) < 20 else "lines"
    made = scores.drop_duplicates("at")
    return [
        *panel,
        section(
            title,
            table(["Model", "Brier score"], rows, "scores"),
            charts.chart("live-scores", lines, 150, {"nticks": 5, "type": "category"}, {}),
            hint(
                f"Forecasts for the last {made['people'].sum():,} arrivals, over the "
                "minutes that have passed since. Lower is better: 0 is perfect."
            ),
        ),
    ]
