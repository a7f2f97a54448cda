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
from urmove.dashboard.data.uploads import CELL_TABLES, Upload
from urmove.dashboard.data.wording import FIELDS, as_field
from urmove.errors import Notice, UrmoveError, worded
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
SWITCHES = ("ignore_offsets", "swap_positions", "force")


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
    problems += [f"Answer the question about {u.path.name}." for u in uploads if u.seen.questions]
    if (of_kind["bases"] or of_kind["towers"]) and not of_kind["cells"]:
        problems.append("Add the cell log too.")
    for kind, noun in _ONE_EACH.items():
        if len(of_kind[kind]) > 1:
            problems.append(f"Keep one {noun}.")
    if any(of_kind[kind] for kind in _OF_WIFI) and not (of_kind["log"] or has_wifi):
        problems.append("Add a Wi-Fi log too.")
    return problems


class Import:
    """It starts at once. `on_end` is told whether the files are still wanted, to try again."""

    def __init__(
        self,
        uploads: list[Upload],
        folder: Path,
        new_name: str | None,
        settings: Mapping[str, str],
        on_success: Callable[[], None],
        on_end: Callable[[bool], None],
    ) -> None:
        self.report: Sections = {}
        self.error, self.is_running, self.can_be_forced = "", True, False
        self.has_map = any(upload.seen.kind in _OF_WIFI for upload in uploads)
        options = {
            name: bool(settings.get(name)) if name in SWITCHES else settings.get(name) or None
            for name in FIELDS
        }
        self.work = Apart(partial(_import_all, uploads, folder, new_name, options))
        arguments = uploads, folder if new_name else None, on_success, on_end
        threading.Thread(target=self._run, args=arguments, daemon=True).start()

    def _run(
        self,
        uploads: list[Upload],
        made: Path | None,
        on_success: Callable[[], None],
        on_end: Callable[[bool], None],
    ) -> None:
        is_refused = False
        try:
            if report := self.work.run():
                on_success()
                self.report = report
            else:
                self.error = "The import was cancelled."
        except UrmoveError as error:
            self.error, is_refused = error.worded(as_field), True
            settings = [s for line in error.args if isinstance(line, Notice) for s in line.settings]
            self.can_be_forced = any(setting.name == "force" for setting in settings)
        finally:
            for upload in uploads:
                self.error = upload.without_folder(self.error)
            on_end(is_refused)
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
