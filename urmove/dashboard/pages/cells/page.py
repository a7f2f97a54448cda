"""The declaration of the Cells page, which shows a log once it has been replayed."""

from dataclasses import replace
from functools import partial

from urmove.common.caches import Memory
from urmove.dashboard.pages.cells import learnt, scores, trip
from urmove.dashboard.pages.cells.cell_map import CellMap
from urmove.dashboard.pages.cells.controls import NAME_BASE, controls, naming, trip_picker
from urmove.dashboard.pages.cells.study import Study, kept_study, study
from urmove.dashboard.pages.cells.verdicts import verdicts_explained
from urmove.dashboard.pages.cells.view import CellsView
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.ui.frames import Notice, Scene, saying
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.progress import job_progress
from urmove.dashboard.ui.widgets import heading, section
from urmove.dashboard.ui.wording import as_field
from urmove.errors import worded
from urmove.workspace import Workspace

_TAB_OF = {"trip": trip.show, "bases": learnt.bases, "routes": learnt.routes, "scores": scores.show}
_NO_LOG = (
    "This workspace has no cell log. Drop one, with a time and a cell on each row, "
    "on the Data page."
)
_studies: Memory[Study | Job] = Memory(8)


def _lacks(city: Workspace) -> str | None:
    if city.manifest.cell_logs:
        return None
    return "No cell log is shared on this link." if isinstance(city, Audience) else _NO_LOG


def _scene(city: Workspace, view: CellsView) -> Scene:
    found = _study_of(city, view)
    if isinstance(found, Study):
        cell_map = CellMap(found, city.cell_logs.base_names(view.log))
        scene = _replayed(cell_map, view)
        scene.level = cell_map.level(city, city.cell_logs.version(view.log))
        scene.marks = {cell_map.code[base]: "stay" for base in cell_map.bases.index}
        if view.tab == "bases" and scene.details and not isinstance(city, Audience):
            name = cell_map.named.get(cell_map.base_or_first(view.place))
            scene.details.insert(1, naming(name))  # It goes under the base's heading.
    elif found.error:
        scene = saying(replace(view, place=None), found.error.worded(as_field))
    else:
        text = (
            "Replaying the log, trip by trip…" if found.is_running else "The replay was cancelled."
        )
        scene = saying(replace(view, place=None), text)
        scene.details = [
            heading(view.log, [], None),
            job_progress(city, found, "Replaying every model"),
        ]
        scene.unfinished = found.is_running
    scene.camera, scene.subject = "fit", repr((view.log, view.tab, view.trip))
    scene.details_width = "widest" if view.tab == "scores" else "wide"
    return scene


def _act(city: Workspace, view: CellsView, action: str, name: str) -> None:
    studied = _study_of(city, view)
    if action == NAME_BASE and isinstance(studied, Study) and not studied.replay.bases.empty:
        cell_map, logs = CellMap(studied, {}), city.cell_logs
        base = cell_map.base_or_first(view.place)
        logs.name_base(view.log, base, name)
        # Another cell's name would come back as the base's once its own was cleared.
        for cell in logs.base_names(view.log).keys() & cell_map.bases.at[base, "cells"][1:]:
            logs.name_base(view.log, cell, "")


def _study_of(city: Workspace, view: CellsView) -> Study | Job:
    """The finished study, or the job that has yet to give one."""

    def load_or_start() -> Study | Job:
        return kept_study(city, view.log, view.history) or Job(
            partial(study, Workspace(city.path), cell_log=view.log, history_cells=view.history)
        )

    key = city.path, view.log, city.cell_logs.version(view.log), view.history
    found = _studies.get(key, load_or_start)
    return (found.result or found) if isinstance(found, Job) else found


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
        scene.under_list = [section("The first choice was", verdicts_explained())]
    whose = "A simulated phone: this person is made up."
    if not cell_map.replay.log.simulated:
        whose = "A cell log is one person's trace: nothing in it is withheld."
    drawn = [] if studied.on_map else ["With no positions, it is drawn as a graph."]
    notice = Notice(" ".join([whose, *drawn, *notes]))
    scene.frames = [replace(frame, notice=frame.notice or notice) for frame in scene.frames]
    return scene


CELLS = Page("cells", "Cells", CellsView, _scene, controls, _lacks, act=_act)
