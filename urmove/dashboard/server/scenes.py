"""Answers the browser: applies the viewer's changes to their state, and gives the page's scene.

The state is what the viewer has chosen on all pages. The browser keeps it, in the address, and
knows none of its rules. Each page reads its own view from it.
"""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import flask

from urmove.common.caches import Memory
from urmove.common.ids import short_key
from urmove.dashboard.server.access import CurrentCity
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.server.jobs import BusyError, Job
from urmove.dashboard.server.live import Live
from urmove.dashboard.server.sample_visits import is_visiting, visited
from urmove.dashboard.server.workspace_list import readable_manifest
from urmove.dashboard.ui import offers, shell, words
from urmove.dashboard.ui.frames import Scene, saying
from urmove.dashboard.ui.levels import NO_LEVEL, on_tiles, wifi_level
from urmove.dashboard.ui.opening import opening_choices
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.parameters import Change, Parameters
from urmove.dashboard.ui.progress import CANCEL_JOB, RESTART_JOB
from urmove.dashboard.ui.tile_server import TileServer
from urmove.dashboard.ui.timeline import day_of
from urmove.dashboard.ui.tour import SAMPLE, stops_for
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.wording import as_field
from urmove.errors import UrmoveError
from urmove.store.tables import OutdatedError
from urmove.workspace import Workspace

State = dict[str, Any]

_MOST_TRIES = 3  # Live rows may replace a file while it is wanted.
_SENT_AS_THEY_ARE = (
    *("frames", "unfinished", "playback", "subject", "camera", "focus", "strips"),
    *("is_drawing", "takes_points", "details_width", "caption", "zoom_parameter"),
)


class Site:
    """The pages of one server."""

    def __init__(
        self, pages: Sequence[Page[Any]], live: Live, tiles: TileServer | None = None
    ) -> None:
        self._tiles = tiles
        self.pages = {page.name: page for page in pages}
        self._live = live
        self._parameters = {each.name for page in pages for each in fields(page.view)} | {SAMPLE}
        self._outcomes: Memory[Change | UrmoveError] = Memory(256)
        self._acting = threading.Lock()

    def page_of(self, city: Workspace, state: Mapping[str, Any]) -> Page[Any]:
        """The page that the state names, or else the first that the workspace has data for."""
        page = self.pages.get(str(state.get("page")))
        if page is None:
            public = [page for page in self.pages.values() if not page.is_owners]
            page = next((page for page in public if not page.lacks(city)), public[0])
        if page.is_owners and isinstance(city, Audience):
            flask.abort(403)
        return page

    def view_of(self, city: Workspace, page: Page[Any], state: Mapping[str, Any]) -> Any:
        """What the viewer chose on that page, before it is fitted to the data."""
        values = page.view.valid(state) | {"page": page.name}
        if issubclass(page.view, View):
            values = opening_choices(city, values) | values
        return page.view(**values)

    def answer(self, current: CurrentCity, asked: Mapping[str, Any]) -> dict[str, Any]:
        state, refusal = self._known(asked), None
        steps = asked.get("steps")
        for step in steps if isinstance(steps, list) else []:
            try:
                if asked.get("workspace") not in (None, _key_of(current())):
                    raise UrmoveError("Another workspace has been opened, so that was not done.")
                change = self._outcome(visited(current(), state), state, step)
                state = self._settled(current(), self._known(state | change), state)
            except UrmoveError as error:
                refusal = error.worded(as_field)
        city = current()
        workspace = _key_of(city)
        if asked.get("workspace") not in (None, workspace):
            state = self._known({"page": state.get("page")})  # The rest was about another city.
        name = manifest.name if (manifest := readable_manifest(city)) else None
        if "workspace" not in asked and asked.get("of") not in (None, name):
            refusal = (
                f"This address is of {str(asked['of'])[:80]}, but the open workspace is {name}."
            )
            state = self._known({"page": state.get("page")})
        state = self._settled(city, state, state)
        reply = self._reply(visited(city, state), state)
        reply["of"] = name  # The address holds it, since a restart may open another workspace.
        reply["workspace"] = workspace
        level = reply.pop("level")
        if self._tiles and SAMPLE not in state:  # The sample is of another city.
            level = on_tiles(level, self._tiles)
        is_known = level.version in str(asked.get("levels")).split()
        reply |= {"level_version": level.version, "level": None if is_known else level}
        page = reply["view"].page
        reply["path"] = page if page in list(self.pages)[1:] else ""
        return reply | {"request": asked.get("request"), "refusal": refusal}

    def _known(self, state: Mapping[str, Any]) -> State:
        """Without what no page has a parameter for, such as a token."""
        return {
            name: value
            for name, value in state.items()
            if name in self._parameters and value is not None and not isinstance(value, list | dict)
        }

    def _settled(self, home: Workspace, state: State, before: State) -> State:
        """On the way to the sample or back, what was chosen in the other city is left behind."""
        page = self.pages.get(str(state.get("page")))
        is_away = is_visiting(home, state) and not (page and page.is_owners)
        if is_away != is_visiting(home, before):
            state = {"page": state.get("page")}
        return self._known(state | {SAMPLE: 1 if is_away else None})

    def _outcome(self, city: Workspace, state: State, step: object) -> Change:
        """The change that one step of the viewer's makes to the state."""
        if not isinstance(step, dict):
            return {}
        page = self.page_of(city, state)
        if isinstance(change := step.get("change"), dict):
            if not _has_data(city, page):
                return change
            return dict(self.view_of(city, page, state).after(city, dict(change)))
        if isinstance(city, Audience):
            flask.abort(403)
        # The browser sends a step again until it hears back, so each action is done only once.
        with self._acting:
            outcome = self._outcomes.get(
                str(step.get("id")), lambda: self._act(city, page, state, step)
            )
        if isinstance(outcome, UrmoveError):
            raise outcome
        return outcome

    def _act(
        self, city: Workspace, page: Page[Any], state: State, step: dict[str, Any]
    ) -> Change | UrmoveError:
        name, value = str(step.get("action")), str(step.get("value", ""))
        try:
            if name == CANCEL_JOB and (job := Job.find(value)):
                job.cancel()
            elif name == RESTART_JOB and (job := Job.find(value)):
                job.restart()
            elif page.act and not page.lacks(city):
                view = self.view_of(city, page, state).fitted(city)
                return page.act(city, view, name, value) or {}
        except UrmoveError as error:
            return error
        except OSError as error:
            return UrmoveError(error.strerror or str(error))
        return {}

    def _reply(self, city: Workspace, state: State) -> dict[str, Any]:
        problem, is_busy = "", False
        for _ in range(_MOST_TRIES):
            try:
                return self._drawn(city, state)
            except UrmoveError as error:
                problem, is_busy = error.worded(as_field), isinstance(error, BusyError)
                if not isinstance(error, OutdatedError):
                    break
        scene = saying(Parameters(str(state.get("page", ""))), problem)
        scene.unfinished = is_busy
        panels = {"masthead": self._masthead(city, scene.view.page, state)}
        return _picture(scene) | {"state": state, "panels": panels, "error": problem}

    def _drawn(self, city: Workspace, state: State) -> dict[str, Any]:
        page = self.page_of(city, state)
        masthead = self._masthead(city, page.name, state)
        if lack := page.lacks(city):
            version = self._live.pulse(city, is_live=False)
            scene = saying(Parameters(page.name), lack)
            return _picture(scene) | {
                "state": state,
                "panels": {"masthead": masthead},
                "pulse": version,
            }

        view = self.view_of(city, page, state).fitted(city)
        pulse: str | None = None
        if isinstance(view, View) and view.live:
            pulse = self._live.pulse(city, is_live=True)  # It comes first, so no row is missed.
            shown, scene = self._live.scene(city, page, view)
        else:
            shown, scene = city, page.scene(city, view)
        panels = {
            "masthead": masthead,
            "controls": page.controls(shown, scene.view),
            "under-list": [*scene.under_list, *shell.figure_notes(shown, scene.view)],
            "legend": scene.legend,
            "details": scene.details,
            "bar": shell.bar(shown, scene),
            "files-offered": shell.files_offered(shown, page, scene.view),
            "sheet": scene.sheet,
        }
        reply = _picture(scene) | {"panels": panels, "pulse": pulse}
        reply["most_upload_bytes"] = (
            page.most_upload_bytes if page.upload and not isinstance(city, Audience) else 0
        )
        if not scene.sheet:
            manifest = city.manifest
            reply["title"] = manifest.name + (" (simulated people)" if manifest.simulated else "")
            reply["credit"] = city.credit
            reply["tour"] = stops_for(city, is_visiting=SAMPLE in state)
        if isinstance(scene.view, View):
            reply |= _about_window(shown, scene.view)
            reply["level"] = scene.level or wifi_level(shown, scene.view.by)
            reply["can_play"] = page.frame is not None and offers.has_hours(city)
            if scene.playback == "window" and not offers.has_hours(city):
                reply["playback"] = "day"
            # An address must mean the same later, when the busiest time may be another.
            state = opening_choices(city, page.view.valid(state)) | state
        return reply | {"state": self._known(state | scene.kept | {"page": page.name})}

    def _masthead(self, city: Workspace, current: str, state: State) -> list[Any]:
        try:
            return shell.masthead(city, self.pages.values(), current, is_visiting=SAMPLE in state)
        except UrmoveError:
            return shell.bare_masthead(city, self.pages.values(), current)


def _key_of(city: Workspace) -> str:
    return short_key(city.path)


def _has_data(city: Workspace, page: Page[Any]) -> bool:
    try:
        return not page.lacks(city)
    except UrmoveError:  # The viewer must still be able to leave the page.
        return False


def _picture(scene: Scene) -> dict[str, Any]:
    picture = {name: getattr(scene, name) for name in _SENT_AS_THEY_ARE}
    marks = list(scene.marks.items())
    return picture | {"view": scene.view, "marks": marks, "level": scene.level or NO_LEVEL}


def _about_window(city: Workspace, view: View) -> dict[str, Any]:
    return {
        "caption": words.caption(view, city),
        "narrowing": words.narrowing(view),
        "file_stem": words.file_stem(view, city),
        "day": day_of(city, view),
        "is_unmapped": not city.places().bounds,
    }
