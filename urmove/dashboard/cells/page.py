"""Turns a view of the Cells page into a scene, once the log has been replayed."""

from dataclasses import asdict, fields, replace
from functools import lru_cache, partial
from typing import Any

import flask
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.access import CurrentCity
from urmove.dashboard.audience import Audience
from urmove.dashboard.cells import learnt, scores, trip
from urmove.dashboard.cells.sheet import CellMap, Showing
from urmove.dashboard.cells.study import Study, study
from urmove.dashboard.cells.view import CellsView
from urmove.dashboard.choices import PAGES
from urmove.dashboard.frames import Frame, Notice
from urmove.dashboard.jobs import Job
from urmove.dashboard.shell import OSM_TILES
from urmove.dashboard.view import View
from urmove.dashboard.widgets import heading, hint, section
from urmove.errors import UrmoveError
from urmove.workspace import Workspace

_TAB_OF = {"trip": trip.show, "bases": learnt.bases, "routes": learnt.routes, "scores": scores.show}
_GAP_M = 900  # as if cells were this far apart, so that a likely base is a large dot
_NO_LEVEL = {"ids": [], "names": [], "points": [], "edges": [], "ground": "kept", "version": ""}
_NO_LOG = (
    "This workspace has no cell log. Drop one, with a time and a cell on each row, on the Data "
    "page, or run: urmove cells add WORKSPACE LOG [--towers FILE]"
)
_NO_WIFI = (
    "This page needs a Wi-Fi log, and this workspace has none yet. Drop one on the Data page, "
    "send it live rows, or run: urmove import WORKSPACE LOG"
)


def answer(
    city: Workspace, asked: dict[str, Any]
) -> tuple[dict[str, Any], list[Component], list[Component]]:
    """The drawing, legend and details; also of the other pages, if there is no Wi-Fi log."""
    logs = city.cell_logs
    view, page = CellsView.of(asked, logs), asked.get("page")
    page = page if isinstance(page, str) and page in PAGES else "cells"
    cells: dict[str, Any] = {"logs": _log_options(city), "trips": [], "base_name": ""}
    cells["level"], marks, unfinished = _NO_LEVEL, [], False
    if page != "cells":
        text = "There is no Wi-Fi log here." if isinstance(city, Audience) else _NO_WIFI
        showing = _saying(
            view, Notice(text, [("Go to Cells", {"page": "cells"})] if logs else [], True)
        )
    elif view.log is None:
        text = "No cell log is shared on this link." if isinstance(city, Audience) else _NO_LOG
        showing = _saying(view, Notice(text, urgent=True))
    else:
        job = _job(city, view.log, logs.version(view.log), view.history)
        job.keep_going()
        result: object = job.result
        if isinstance(result, Study):
            names = logs.base_names(view.log)
            sheet = CellMap(result, names)
            showing = _show(city, sheet, view)
            marks = [(sheet.code[base], "stay") for base in sheet.bases.index]
            cells["level"] = _level(city, sheet, logs.version(view.log))
            cells["trips"] = _trip_options(sheet) if view.tab == "trip" else []
            cells["base_name"] = names.get(showing.view.place or "", "")
        elif isinstance(result, str):
            showing = _saying(view, Notice(result, urgent=True))
        else:
            showing, unfinished = _working(view, job.share_done), True
    # The other pages' choices ride along, to be there when the viewer goes back.
    carried = {field.name: asked[field.name] for field in fields(View) if field.name in asked}
    drawing = {
        "view": carried | asdict(showing.view) | {"page": page},
        "frames": showing.frames,
        "marks": marks,
        "unfinished": unfinished,
        "cells": cells | {"focus": showing.focus, "strips": showing.strips},
    }
    return drawing, showing.legend, showing.details


def add_naming(server: flask.Flask, current: CurrentCity) -> None:
    @server.put("/cells/name")
    def name_base() -> flask.Response:
        sent = flask.request.get_json()
        given = (
            [sent.get(key) for key in ("log", "place", "name")] if isinstance(sent, dict) else []
        )
        try:
            if not given or not all(isinstance(text, str) for text in given):
                raise UrmoveError("Send a log, a place and a name, as text.")
            current().cell_logs.name_base(*map(str, given))
        except (UrmoveError, OSError) as error:
            return flask.Response(str(error), 400, mimetype="text/plain")
        return flask.Response(status=204)


@lru_cache(maxsize=8)
def _job(city: Workspace, log: str, _version: str, history_cells: int) -> Job:
    return Job(partial(study, Workspace(city.path), cell_log=log, history_cells=history_cells))


def _show(city: Workspace, sheet: CellMap, view: CellsView) -> Showing:
    study, notes = sheet.study, sheet.replay.notes
    if view.tab != "bases":
        view = replace(view, place=None)
    if sheet.bases.empty or (study.trips.empty and view.tab != "bases"):
        text = " ".join(notes) or "None of the listed bases is in the log."
        return replace(_saying(view, Notice(text, urgent=True)), focus=sheet.bounds([]))
    number = view.trip or study.opening_trip
    showing = _TAB_OF[view.tab](sheet, replace(view, trip=number and min(number, len(study.trips))))
    whose = "A simulated phone: this person is made up."
    if not sheet.replay.log.simulated:
        whose = "A cell log is one person's trace: nothing in it is withheld."
    drawn = [] if study.on_map else ["With no positions, it is drawn as a graph."]
    notice = Notice(" ".join([whose, *drawn, *notes]))
    showing.frames = [replace(frame, notice=frame.notice or notice) for frame in showing.frames]
    return showing


def _saying(view: CellsView, notice: Notice) -> Showing:
    return Showing(replace(view, place=None), [Frame([], notice=notice)])


def _working(view: CellsView, share_done: float) -> Showing:
    progress = section(
        f"Replaying every model: {share_done:.0%}",
        html.Progress(value=str(share_done), max=1),
        hint("It goes on while you use the other pages."),
    )
    frame = Frame([], notice=Notice("Replaying the log, trip by trip…", urgent=True))
    return Showing(view, [frame], details=[heading(view.log or "", [], None), progress])


def _level(city: Workspace, sheet: CellMap, version: str) -> dict[str, Any]:
    on_map = sheet.study.on_map
    return sheet.level() | {
        "version": version,
        "gapM": _GAP_M,
        "ground": "map" if on_map else "graph",
        "tiles": OSM_TILES if on_map and not city.streets else None,
    }


def _log_options(city: Workspace) -> list[tuple[str, str]]:
    entries = city.manifest.cell_logs.items()
    return [(name, f"{name} (simulated)" if log.simulated else name) for name, log in entries]


def _trip_options(sheet: CellMap) -> list[tuple[int, str]]:
    trips = sheet.study.trips[["start", "origin", "destination", "steps"]]
    return [
        (number, f"{trip.day_name(start)}, {start:%H:%M} · {sheet.between(*ends)} ({steps:,})")
        for number, start, *ends, steps in trips.itertuples()
    ]
