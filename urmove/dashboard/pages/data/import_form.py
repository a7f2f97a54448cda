"""The state of the Data page: the dropped files, the settings, and the last import."""

import re
from contextlib import suppress
from pathlib import Path
from typing import IO

import pyarrow as pa

from urmove.common.arrays import UNKNOWN
from urmove.common.clock import find_zone, span_s
from urmove.dashboard.pages.data.contents import has_rows, own_places
from urmove.dashboard.pages.data.importing import Import, check
from urmove.dashboard.pages.data.uploads import Upload, Uploads
from urmove.dashboard.server.workspace_list import WorkspaceList, readable_manifest
from urmove.dashboard.ui.wording import FIELDS, as_field
from urmove.demo.sample import is_sample
from urmove.errors import UrmoveError
from urmove.pipeline.rhythm import suited_timeout_minutes
from urmove.sources.coordinates import Axes
from urmove.sources.known import Known, knowledge
from urmove.sources.layout import KINDS as LOG_KINDS
from urmove.sources.layout import WIFI_KINDS
from urmove.sources.place_ids import PlaceIndex
from urmove.sources.place_table import PlaceTable
from urmove.sources.places import ids_of
from urmove.sources.roles import roles_of_kind

KINDS = {
    "log": "Wi-Fi log, trips or counts",
    "access_points": "Table of places",
    "osm": "Street extract",
    "services": "Table of services",
    "cells": "Cell log",
    "bases": "List of bases",
    "towers": "Table of cell towers",
}
_SETTINGS = ("target", "name", *FIELDS)
_LONGEST_NAME = 80


class ImportForm:
    """What the owner has dropped and chosen since the last import that succeeded."""

    def __init__(self, workspaces: WorkspaceList) -> None:
        self.workspaces = workspaces
        self.uploads = Uploads(workspaces.home)
        self.settings: dict[str, str] = {}
        self.last_import: Import | None = None
        self._asked_for: set[str] = set()  # These are the settings that refusals have pointed to.

    @property
    def files(self) -> list[Upload]:
        return list(self.uploads.waiting.values())

    @property
    def is_importing(self) -> bool:
        return bool(self.last_import and self.last_import.is_running)

    @property
    def is_demo_open(self) -> bool:
        manifest = readable_manifest(self.workspaces.opened)
        return bool(manifest and manifest.simulated) or is_sample(self.workspaces.opened)

    @property
    def can_add(self) -> bool:
        """Whether the open workspace can take the files. Real rows never go into the demo."""
        return readable_manifest(self.workspaces.opened) is not None and not self.is_demo_open

    @property
    def adds(self) -> bool:
        """Whether the files will go into the open workspace, and not a new one."""
        return self.settings.get("target") == "opened" and self.can_add

    @property
    def adds_to_rows(self) -> bool:
        return self.adds and has_rows(self.workspaces.opened.manifest)

    @property
    def has_only_trips_or_counts(self) -> bool:
        kinds = {file.seen.log_kind for file in self.files if file.seen.kind == "log"}
        return bool(kinds) and not kinds & {*WIFI_KINDS}

    @property
    def opened_name(self) -> str:
        return self.workspaces.opened.manifest.name

    @property
    def name(self) -> str:
        """What a new workspace will be called."""
        logs = [file.path for file in self.files if file.seen.kind in ("log", "cells")]
        usual = logs[0].name.split(".")[0] if len(logs) == 1 else "My city"
        return (" ".join(self.settings.get("name", "").split()) or usual)[:_LONGEST_NAME]

    @property
    def guessed_timezone(self) -> str | None:
        if self.adds:
            return self.workspaces.opened.manifest.timezone
        return next((file.seen.timezone for file in self.files if file.seen.timezone), None)

    @property
    def date_orders(self) -> set[str]:
        return {file.seen.date_order for file in self.files if file.seen.date_order}

    @property
    def resighted_minutes(self) -> int:
        return max((file.seen.resighted_minutes for file in self.files), default=0)

    @property
    def suited_timeout_minutes(self) -> int | None:
        """A longer timeout, if the usual one would let devices drop out between two sightings."""
        is_slow = self.resighted_minutes >= 15 and not self.adds
        return suited_timeout_minutes(self.resighted_minutes) if is_slow else None

    @property
    def shown_settings(self) -> list[str]:
        """The settings that matter for these files, in the order of the form."""
        seen, asked_for = [file.seen for file in self.files], self._asked_for
        is_shown = {
            "target": self.can_add,
            "name": not self.adds,
            # Another time zone would move the logs that the workspace already has.
            "timezone": not self.adds_to_rows,
            "timeout": not self.has_only_trips_or_counts,
            "date_order": bool(self.date_orders) or "date_order" in asked_for,
            "crs": any(each.needs_crs for each in seen) or "crs" in asked_for,
            "swap_positions": any(each.has_positions for each in seen)
            or "swap_positions" in asked_for,
            "force": "force" in asked_for or bool(self._strangers()),
        }
        return [name for name in _SETTINGS if is_shown.get(name, True)]

    @property
    def applied_settings(self) -> dict[str, str]:
        """A hidden field cannot be seen or changed, so what it holds does not apply."""
        settings = {name: self.settings.get(name, "") for name in self.shown_settings}
        if re.fullmatch(r"[\d.]+", settings.get("timeout", "")):  # The field's hint is in minutes.
            settings["timeout"] += " min"
        return settings

    def problems(self) -> list[str]:
        """What must be put right before the import can start."""
        settings = self.applied_settings
        problems = check(self.files, has_rows=self.adds_to_rows)
        if "ambiguous" in self.date_orders and not settings.get("date_order"):
            problems.append("These dates can be read two ways. Choose the date order.")
        if any(file.seen.needs_crs for file in self.files) and not settings.get("crs"):
            problems.append("The positions are not degrees. Give their coordinate system.")
        if not settings.get("force"):
            problems += [
                f"No place in the first rows of {file.path.name} is known here. Is it another "
                f"city's log? Remove it, or choose “{FIELDS['force']}”."
                for file in self._strangers()
            ]
        try:
            find_zone(settings.get("timezone") or "UTC")
            find_zone(settings.get("log_timezone") or "UTC")
            span_s(settings.get("timeout") or 0, "A sighting")
        except UrmoveError as error:
            problems.append(error.worded(as_field))
        return problems

    def add(self, name: str, content: IO[bytes]) -> None:
        self._look_again([file := self.uploads.add(name, content)])
        if "target" not in self.settings and self._suits_opened(file):
            self.correct("target", "opened")
        self.forget_last_import()

    def _suits_opened(self, file: Upload) -> bool:
        """Whether most of a log's places are the open workspace's."""
        if not (self.can_add and has_rows(self.workspaces.opened.manifest)):
            return False
        return _share_known(file, self._opened_places()) >= 0.5

    def _opened_places(self) -> PlaceIndex:
        """Those of its tables, and those that only its logs name."""
        city = self.workspaces.opened
        index = knowledge(city.path, None).places
        for levels in own_places(city).values():
            index = index.before(PlaceIndex(ids_of(levels["ap"].table)))
        return index

    def _strangers(self) -> list[Upload]:
        """The logs that name none of the known places, where the workspace or other logs do."""
        logs = [file for file in self.files if file.seen.kind == "log" and file.seen.place_ids]
        places = self._known().places if logs else PlaceIndex([])
        if self.adds_to_rows:
            places = places.before(self._opened_places())
        # Counters stand beside a log under ids of their own.
        has_counters = self.adds and self.workspaces.opened.manifest.counters
        logs = [file for file in logs if has_counters or file.seen.log_kind != "counts"]
        strangers = [file for file in logs if not _share_known(file, places)]
        return strangers if self.adds_to_rows or len(strangers) < len(logs) else []

    def remove(self, key: str) -> None:
        if self.is_importing:
            return
        self.uploads.discard(key)
        self._asked_for.clear()
        self.forget_last_import()
        self._look_again(self.files)

    def correct(self, name: str, value: str) -> None:
        """Takes one field: a setting, or a file's key, a dot and what is said of that file."""
        key, _, part = name.partition(".")
        if file := self.uploads.waiting.get(key):
            self._look_again(self._correct_file(file, part, value))
        elif name in _SETTINGS and value.strip() != self.settings.get(name, ""):
            self.settings[name] = value.strip()
            if name in ("encoding", "target"):
                self._look_again(self.files)

    def open_workspace(self, folder: Path) -> None:
        self.workspaces.open(folder)
        self.forget_last_import()
        if self.settings.get("target") == "opened":  # The files were meant for the earlier one.
            self.correct("target", "new")

    def start(self) -> None:
        files = self.files
        if not files or self.problems() or self.is_importing:
            return
        if self.adds:
            folder, name = self.workspaces.opened.path, self.opened_name
        else:
            folder, name = self.workspaces.free_folder(self.name), self.name

        def on_success() -> None:
            self.workspaces.open(folder)
            self.uploads.discard_all(files)
            self.settings = {}
            self._asked_for.clear()

        self.last_import = Import(
            files,
            folder,
            name,
            self.applied_settings,
            is_new=not self.adds,
            on_success=on_success,
            on_refusal=self._asked_for.update,
        )

    def cancel(self) -> None:
        """The dropped files stay, so that the import can be tried again."""
        if self.last_import:
            self.last_import.job.cancel()

    def forget_last_import(self) -> None:
        if not self.is_importing:
            self.last_import = None

    def _correct_file(self, file: Upload, part: str, value: str) -> list[Upload]:
        """Gives the files that must be looked at again."""
        seen = file.seen
        if part == "kind":
            if value not in KINDS or value == seen.kind:
                return []
            file.kind, file.columns = value, {}
            return [file]
        if part == "answer":
            part, _, value = value.partition("=")
        # A month of daily files needs only one correction.
        alike = [f for f in self.files if (f.seen.kind, f.seen.header) == (seen.kind, seen.header)]
        for each in alike:
            if part == "header_row":
                each.header_row = int(value) if value.isdecimal() else None
                each.columns = {}
            elif part == "log_kind" and value in LOG_KINDS:
                each.columns = {r: h for r, h in each.columns.items() if r in roles_of_kind(value)}
                each.kind, each.log_kind = seen.kind, value
            elif part in seen.all_roles:
                each.kind = seen.kind
                each.give_role(part, value)
        return alike

    def _look_again(self, files: list[Upload]) -> None:
        """An access point table tells which column of a log is the place, so the logs follow it."""
        if not files:
            return
        known = self._known()
        for file in files:
            file.look(self._encoding, known)
        if any(file.seen.kind == "access_points" for file in files):
            known = self._known()
            for file in self.files:
                if file.seen.kind in ("log", None):
                    file.look(self._encoding, known)

    @property
    def _encoding(self) -> str | None:
        return self.settings.get("encoding") or None

    def _known(self) -> Known:
        folder = self.workspaces.opened.path if self.adds else None
        for file in self.files:
            if file.seen.kind == "access_points":
                with suppress(UrmoveError):  # The table's own card says what is wrong with it.
                    return knowledge(folder, PlaceTable(file.described, {}, Axes(), self._encoding))
        return knowledge(folder, None)


def _share_known(file: Upload, places: PlaceIndex) -> float:
    ids = file.seen.place_ids
    return float((places.find(pa.array(ids)) != UNKNOWN).mean()) if ids else 0
