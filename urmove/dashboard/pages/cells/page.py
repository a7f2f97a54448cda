"""The declaration of the Cells page, which shows a log once it has been replayed."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from urmove.dashboard.pages.cells import learnt, scores, trip
from urmove.dashboard.pages.cells.cell_map import CellMap
from urmove.dashboard.pages.cells.controls import NAME_BASE, controls, trip_picker
from urmove.dashboard.pages.cells.study import Study, study
from urmove.dashboard.pages.cells.view import CellsView
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.ui.frames import Notice, Scene, saying
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.progress import job_progress
from urmove.dashboard.ui.widgets import heading
from urmove.dashboard.ui.wording import as_field
from urmove.errors import worded
from urmove.workspace import Workspace

_TAB_OF = {"trip": trip.show, "bases": learnt.bases, "routes": learnt.routes, "scores": scores.show}
_NO_LOG = (
    "This workspace has no cell log. Drop one, with a time and a cell on each row, "
    "on the Data page."
)


def _lacks(city: Workspace) -> str | None:
    if city.manifest.cell_logs:
        return None
    return "No cell log is shared on this link." if isinstance(city, Audience) else _NO_LOG


def _scene(city: Workspace, view: CellsView) -> Scene:
    job = _job_of(city, view)
    if isinstance(job.result, Study):
        cell_map = CellMap(job.result, city.cell_logs.base_names(view.log))
        scene = _replayed(cell_map, view)
        scene.level = cell_map.level(city, city.cell_logs.version(view.log))
        scene.marks = {cell_map.code[base]: "stay" for base in cell_map.bases.index}
    elif job.error:
        scene = saying(replace(view, place=None), job.error.worded(as_field))
    else:
        text = "Replaying the log, trip by trip…" if job.is_running else "The replay was cancelled."
        scene = saying(replace(view, place=None), text)
        scene.details = [
            heading(view.log, [], None),
            job_progress(city, job, "Replaying every model"),
        ]
        scene.unfinished = job.is_running
    scene.camera, scene.subject = "fit", repr((view.log, view.tab, view.trip))
    scene.details_width = "widest" if view.tab == "scores" else "wide"
    return scene


def _act(city: Workspace, view: CellsView, action: str, name: str) -> None:
    result = _job_of(city, view).result
    if action == NAME_BASE and isinstance(result, Study) and not result.replay.bases.empty:
        base = CellMap(result, {}).base_or_first(view.place)
        city.cell_logs.name_base(view.log, base, name)


def _job_of(city: Workspace, view: CellsView) -> Job:
    return _job(city.path, view.log, city.cell_logs.version(view.log), view.history)


@lru_cache(maxsize=8)
def _job(path: Path, log: str, _version: str, history_cells: int) -> Job:
    return Job(partial(study, Workspace(path), cell_log=log, history_cells=history_cells))


def _replayed(cell_map: CellMap, view: CellsView) -> Scene:
    studied = cell_map.study
    notes = [worded(note, as_field) for note in cell_map.replay.notes]
    if view.tab != "bases":
        view = replace(view, place=None)
    if cell_map.bases.empty or (studied.trips.empty and view.tab != "bases"):
        text = " ".join(notes) or "None of the listed bases is in the log."
        return replace(saying(replace(view, place=None), text), focus=cell_map.bounds([]))
    number = min(view.trip or studied.opening_trip or 0, len(studied.trips))
    scene = _TAB_OF[view.tab](cell_map, replace(view, trip=number or None))
    scene.playback = None
    if view.tab == "trip":
        scene.playback, scene.bar = "steps", [trip_picker(cell_map, number)]
    whose = "A simulated phone: this person is made up."
    if not cell_map.replay.log.simulated:
        whose = "A cell log is one person's trace: nothing in it is withheld."
    drawn = [] if studied.on_map else ["With no positions, it is drawn as a graph."]
    notice = Notice(" ".join([whose, *drawn, *notes]))
    scene.frames = [replace(frame, notice=frame.notice or notice) for frame in scene.frames]
    return scene


CELLS = Page("cells", "Cells", CellsView, _scene, controls, _lacks, act=_act)
