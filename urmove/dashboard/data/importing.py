"""Importing what was dropped, in the background."""

import shutil
import threading
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from urmove import cells
from urmove.common.progress import OnProgress
from urmove.dashboard.apart import Apart
from urmove.dashboard.data.uploads import CELL_TABLES, Upload, delete
from urmove.errors import UrmoveError
from urmove.pipeline.importing import import_logs

Sections = dict[str, list[str]]

_OF_WIFI = ("log", "access_points", "osm", "services")
_ONE_EACH = {
    "access_points": "access point table",
    "osm": "street extract",
    "services": "table of services",
    "bases": "list of bases",
    "towers": "table of towers",
}
SETTINGS = ["timezone", "date_order", "timeout", "crs", "encoding"]


def check(uploads: list[Upload], *, has_wifi: bool) -> list[str]:
    """What must be put right before these can go into a workspace that `has_wifi` or not."""
    of_kind = _by_kind(uploads)
    problems = [
        f"Say what {upload.path.name} is, or remove it."
        if upload.error or not upload.seen.kind
        else f"Choose the column for {' and '.join(upload.seen.missing)} in {upload.path.name}."
        for upload in uploads
        if upload.error or not upload.seen.kind or upload.seen.missing
    ]
    if (of_kind["bases"] or of_kind["towers"]) and not of_kind["cells"]:
        problems.append("Add the cell log too.")
    for kind, noun in _ONE_EACH.items():
        if len(of_kind[kind]) > 1:
            problems.append(f"Keep one {noun}.")
    if any(of_kind[kind] for kind in _OF_WIFI) and not (of_kind["log"] or has_wifi):
        problems.append("Add a Wi-Fi log too.")
    if any(log.columns != of_kind["log"][0].columns for log in of_kind["log"]):
        problems.append("These logs need different columns. Import them one after another.")
    return problems


class Import:
    """It starts at once. The files are deleted when it ends, however it ends."""

    def __init__(
        self,
        uploads: list[Upload],
        folder: Path,
        new_name: str | None,
        settings: Mapping[str, str],
        on_success: Callable[[], None],
    ) -> None:
        self.report: Sections = {}
        self.error, self.is_running = "", True
        self.has_map = any(upload.seen.kind in _OF_WIFI for upload in uploads)
        options = {name: settings.get(name) or None for name in SETTINGS}
        self.work = Apart(partial(_import_all, uploads, folder, new_name, options))
        arguments = uploads, folder if new_name else None, on_success
        threading.Thread(target=self._run, args=arguments, daemon=True).start()

    def _run(
        self, uploads: list[Upload], made: Path | None, on_success: Callable[[], None]
    ) -> None:
        try:
            if report := self.work.run():
                on_success()
                self.report = report
            else:
                self.error = "The import was cancelled."
        except UrmoveError as error:
            self.error = str(error)
        finally:
            for upload in uploads:
                self.error = upload.without_folder(self.error)
                delete(upload)
            if made and not self.report:
                shutil.rmtree(made, ignore_errors=True)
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
    for upload in of_kind["cells"]:  # a bad one stops the import before anything has changed
        progress(f"Reading {upload.path.name}")
        cells.read_log(upload.path, columns=upload.columns, **of_cells)
    if any(of_kind[kind] for kind in _OF_WIFI):
        tables = [*of_kind["access_points"], *of_kind["log"]]
        city = import_logs(
            folder,
            [log.path for log in of_kind["log"]],
            access_points=next((table.path for table in of_kind["access_points"]), None),
            osm=next((extract.path for extract in of_kind["osm"]), None),
            services=next((table.path for table in of_kind["services"]), None),
            columns={role: name for table in tables for role, name in table.columns.items()},
            name=new_name,
            quiet=True,
            progress=progress,
            **options,
        )
        report |= city.import_report.sections(can_list_all=False) if city.import_report else {}
    for upload in of_kind["cells"]:
        log = cells.add(folder, upload.path, columns=upload.columns, **of_cells)
        lines = [f"{log.name}: {len(log.cells):,} cell changes", *log.notes]
        report.setdefault("Cells", []).extend(lines)
    return report
