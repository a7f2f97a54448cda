"""Live mode: a view that follows the newest rows, and how the forecasts made on the way did."""

import threading
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from dash import html
from dash.development.base_component import Component

from urmove.common.caches import Memory
from urmove.common.clock import MINUTE_US, day_bounds_us, instant_us
from urmove.dashboard.pages.forecast.shared import MODEL_COLOURS, MODEL_NAMES
from urmove.dashboard.server.crowding import crowding_news, mark_crowded
from urmove.dashboard.server.feed_state import feed_silence, last_row_came
from urmove.dashboard.server.nowcast import Nowcast
from urmove.dashboard.ui import charts
from urmove.dashboard.ui.frames import Notice, Scene, saying
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import figures, heading, hint, key, section, table
from urmove.demo import is_demo
from urmove.demo.live_replay import SPEED, LiveReplay
from urmove.trends.capacity import TYPED
from urmove.workspace import Workspace


class Followed(NamedTuple):
    city: Workspace
    nowcast: Nowcast
    is_replay: bool


class Live:
    """What all of a server's live viewers share."""

    def __init__(self) -> None:
        self._replay: LiveReplay | None = None
        self._replayed_limits: object = None
        self._lock = threading.Lock()
        self._nowcasts: Memory[Nowcast] = Memory(4)
        self._copies: Memory[Workspace] = Memory(4)

    def follow(self, city: Workspace) -> Followed | None:
        """What to show live. Each call also starts one step of the replay and of the nowcast.

        Unless it has been sent rows, the demo plays a copy of itself. Until that copy is ready,
        the result is None.
        """
        is_replay = is_demo(city) and not city.manifest.has_live_rows
        min_people = city.min_people
        if is_replay:
            with self._lock:
                limits = city.manifest.tables.get(TYPED)  # A copy has only those set before it.
                if self._replay is None or self._replay.is_over or limits != self._replayed_limits:
                    self._replay, self._replayed_limits = LiveReplay(city.path), limits
                self._replay.advance_in_background()
                folder = self._replay.folder
            if not folder:
                return None
            original = city
            city = self._copies.get(
                (folder, type(city).__name__, min_people), lambda: original.at(folder)
            )
        path = city.path
        nowcast = self._nowcasts.get(
            (path, min_people), lambda: Nowcast(Workspace(path, min_people=min_people))
        )
        if city.has_wifi and city.scope.has_single_minutes:
            nowcast.renew_in_background()
        return Followed(city, nowcast, is_replay)

    def pulse(self, city: Workspace, *, is_live: bool) -> str:
        """It changes when there is something new to show."""
        if not (is_live and city.has_log):
            return _news(city)
        if not (followed := self.follow(city)):
            return "starting"  # With no pulse at all, the page would stop asking.
        renewed = followed.nowcast.renewed if city.scope.has_single_minutes else None
        news = f"{_news(followed.city)} {renewed and renewed[0]}{crowding_news(followed.city)}"
        return news + " quiet" * bool(feed_silence(city))

    def scene(self, city: Workspace, page: Page[Any], view: View) -> tuple[Workspace, Scene]:
        """The page at the newest rows, and the workspace that it shows."""
        followed = self.follow(city)
        if followed and view.has_width:
            city, view = followed.city, _newest(followed.city, view)
            scene = page.scene(city, view)
            scene.details = scene.details or _panel(followed)
        elif followed and followed.nowcast.renewed:
            at, city = followed.nowcast.renewed
            view = replace(view, day=at.date(), minute=_into_day_us(city, at) // MINUTE_US)
            scene = page.scene(city, view)
        else:
            waiting = "Making the first forecast…" if followed else "Starting the demo's live feed…"
            return city, replace(saying(view, waiting), playback="day")
        mark_crowded(city, scene, view.by)
        if not followed.is_replay and (silence := feed_silence(city)):
            scene.frames = [
                replace(each, notice=Notice(silence, urgent=True)) for each in scene.frames
            ]
        # Leaving live mode then stays at this time.
        scene.kept |= {"day": view.day, "minute": view.minute}
        return city, scene


def _news(city: Workspace) -> str:
    """The version would tell a viewer who gets whole quarters the moment at which each row came."""
    if city.has_log and (until := city.shown_until):
        return f"{until} {city.manifest.rows_check}"
    return str(city.version)


def _into_day_us(city: Workspace, moment: datetime) -> int:
    return instant_us(moment, city.timezone) - day_bounds_us(moment.date(), city.timezone)[0]


def _newest(city: Workspace, view: View) -> View:
    """The window that ends with the step now under way, or the last that this viewer may see."""
    newest, step = city.newest, city.scope.stride_minutes(view.minutes)
    if until := city.shown_until:
        newest = until - timedelta(minutes=1)
    end = (_into_day_us(city, newest) // MINUTE_US // step + 1) * step
    return replace(view, day=newest.date(), minute=max(end - view.minutes, 0)).fitted(city)


def _panel(followed: Followed) -> list[Component]:
    city, nowcast, is_replay = followed
    about = f"The demo's last day, replayed at {SPEED} times its speed." if is_replay else ""
    about = about or last_row_came(city)
    panel = [heading("Live", [about], {"live": None})]
    if not city.scope.has_single_minutes:  # to the second, these would show each arrival
        return [*panel, hint("The read-only link follows a quarter of an hour at a time.")]
    if not city.has_wifi:
        return [*panel, figures([(f"{city.newest:%H:%M:%S}", "newest row")])]
    renewed = f"{nowcast.renewed[0]:%H:%M}" if nowcast.renewed else "…"
    panel.append(
        figures([(f"{city.newest:%H:%M:%S}", "newest row"), (renewed, "matrices renewed")])
    )
    title, scores = "How the recent forecasts did", nowcast.scores()
    if scores.empty:
        wait = f"Each is scored as its minutes pass, once enough {city.words.people} connect."
        feed = [] if is_replay else [hint("Rows come by POST /api/sessions, or `urmove feed`.")]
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
