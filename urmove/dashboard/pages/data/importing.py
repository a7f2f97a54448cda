"""Importing what was dropped, in the background."""

import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from urmove import cells
from urmove.common.progress import OnProgress
from urmove.common.tasks import in_background
from urmove.dashboard.pages.data.uploads import CELL_TABLES, Upload
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.ui.wording import FIELDS, as_field
from urmove.errors import Notice, UrmoveError, worded
from urmove.pipeline.importing import import_logs
from urmove.sources.layout import WIFI_KINDS

Sections = dict[str, list[str]]

_OF_WIFI = ("log", "access_points", "osm", "services")
_ONE_EACH = {
    "access_points": "access point table",
    "osm": "street extract",
    "services": "table of services",
    "bases": "list of bases",
    "towers": "table of towers",
}
SWITCHES = ("ignore_offsets", "swap_positions", "force")


def check(uploads: list[Upload], *, has_rows: bool) -> list[str]:
    """What must be put right before these can go into a workspace that `has_rows` or not."""
    of_kind = _by_kind(uploads)
    problems = []
    for upload in uploads:
        name, seen = upload.path.name, upload.seen
        if upload.error or not seen.kind:
            problems.append(f"Say what {name} is, or remove it.")
        elif seen.missing:
            problems.append(f"Choose the column for {' and '.join(seen.missing)} in {name}.")
        if seen.questions:
            problems.append(f"Answer the question about {name}.")
    if (of_kind["bases"] or of_kind["towers"]) and not of_kind["cells"]:
        problems.append("Add the cell log too.")
    for kind, noun in _ONE_EACH.items():
        if len(of_kind[kind]) > 1:
            problems.append(f"Keep one {noun}.")
    log_kinds = {log.seen.log_kind for log in of_kind["log"]}
    if "trips" in log_kinds and log_kinds & {*WIFI_KINDS}:
        problems.append("Trips and Wi-Fi logs each need a workspace of their own. Remove one kind.")
    if any(of_kind[kind] for kind in _OF_WIFI) and not (of_kind["log"] or has_rows):
        problems.append("Add a log too: of Wi-Fi, trips or counts.")
    return problems


class Import:
    """An import that starts at once, as a job.

    If it is refused, `on_refusal` gets the names of the settings that the refusal points to. A new
    workspace's folder is removed unless the import succeeds.
    """

    def __init__(
        self,
        uploads: list[Upload],
        folder: Path,
        workspace_name: str,
        settings: Mapping[str, str],
        *,
        is_new: bool,
        on_success: Callable[[], None],
        on_refusal: Callable[[set[str]], None],
    ) -> None:
        self.workspace_name = workspace_name
        self.has_map = any(upload.seen.kind in _OF_WIFI for upload in uploads)
        self.report: Sections = {}
        self.error = ""
        self.is_running = True
        self._uploads = uploads
        self._new_folder = folder if is_new else None
        options = {
            name: bool(settings.get(name)) if name in SWITCHES else settings.get(name) or None
            for name in FIELDS
        }
        new_name = workspace_name if is_new else None
        self.job = Job(partial(_import_all, uploads, folder, new_name, options))
        in_background(partial(self._finish, on_success, on_refusal))

    def _finish(
        self, on_success: Callable[[], None], on_refusal: Callable[[set[str]], None]
    ) -> None:
        self.job.wait()
        try:
            if self.job.error:
                raise self.job.error
            if self.job.is_cancelled:
                self.error = "The import was cancelled. The files are still here."
            else:
                on_success()
                self.report = self.job.result
        except UrmoveError as error:
            self.error = error.worded(as_field)
            for upload in self._uploads:
                self.error = upload.without_folder(self.error)
            notices = [line for line in error.args if isinstance(line, Notice)]
            on_refusal({setting.name for notice in notices for setting in notice.settings})
        finally:
            if self._new_folder and not self.report:
                shutil.rmtree(self._new_folder, ignore_errors=True)
            self.is_running = False


def _by_kind(uploads: list[Upload]) -> dict[str, list[Upload]]:
    kinds = *_OF_WIFI, "cells", *CELL_TABLES
    return {kind: [upload for upload in uploads if upload.seen.kind == kind] for kind in kinds}


def _import_all(
    uploads: list[Upload],
    folder: Path,
    new_name: str | None,
    options: dict[str, Any],
    progress: OnProgress,
) -> Sections:
    of_kind = _by_kind(uploads)
    report: Sections = {}
    of_cells = {name: options[name] for name in ("timezone", "date_order", "encoding")}
    of_cells |= {kind: upload.path for kind in CELL_TABLES for upload in of_kind[kind]}
    for upload in of_kind["cells"]:  # A bad one stops the import before anything has changed.
        progress(f"Reading {upload.path.name}")
        cells.read_log(upload.described, columns=upload.columns, **of_cells)
    if any(of_kind[kind] for kind in _OF_WIFI):
        city = import_logs(
            folder,
            [log.described for log in of_kind["log"]],
            access_points=next((table.described for table in of_kind["access_points"]), None),
            osm=next((extract.path for extract in of_kind["osm"]), None),
            services=next((table.path for table in of_kind["services"]), None),
            name=new_name,
            quiet=True,
            progress=progress,
            **options,
        )
        report |= city.import_report.sections() if city.import_report else {}
    for upload in of_kind["cells"]:
        log = cells.add(folder, upload.described, columns=upload.columns, **of_cells)
        lines = [f"{log.name}: {len(log.cells):,} cell changes", *log.notes]
        report.setdefault("Cells", []).extend(lines)
    return {
        title: [text for line in lines if (text := worded(line, as_field))]
        for title, lines in report.items()
    }
