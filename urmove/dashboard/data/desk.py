"""The state of the Data page, and what its form changes."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from urmove.common.clock import find_zone, span_s
from urmove.dashboard.data.importing import SETTINGS, Import, check
from urmove.dashboard.data.uploads import Upload, Uploads
from urmove.dashboard.library import Library
from urmove.errors import UrmoveError

KINDS = {
    "log": "Wi-Fi log",
    "access_points": "Access point table",
    "osm": "Street extract",
    "services": "Table of services",
    "cells": "Cell log",
    "bases": "List of bases",
    "towers": "Table of cell towers",
}
_LONGEST_NAME = 80


class Desk:
    def __init__(self, library: Library) -> None:
        self.library, self.uploads = library, Uploads(library.home)
        self.settings: dict[str, str] = {}
        self.last_import: Import | None = None

    @property
    def files(self) -> list[Upload]:
        return list(self.uploads.waiting.values())

    @property
    def is_importing(self) -> bool:
        return bool(self.last_import and self.last_import.is_running)

    @property
    def can_add(self) -> bool:
        """Real rows never go into the demo."""
        return not self.library.opened.manifest.simulated

    @property
    def adds(self) -> bool:
        return self.can_add and self.settings.get("target") == "opened"

    @property
    def name(self) -> str:
        logs = [file.path for file in self.files if file.seen.kind in ("log", "cells")]
        usual = logs[0].name.split(".")[0] if len(logs) == 1 else "My city"
        return (" ".join(self.settings.get("name", "").split()) or usual)[:_LONGEST_NAME]

    @property
    def guessed_timezone(self) -> str | None:
        if self.adds:
            return self.library.opened.manifest.timezone
        return next((file.seen.timezone for file in self.files if file.seen.timezone), None)

    @property
    def date_orders(self) -> set[str]:
        return {file.seen.date_order for file in self.files if file.seen.date_order}

    @property
    def resighted_minutes(self) -> int:
        return max((file.seen.resighted_minutes for file in self.files), default=0)

    @property
    def suited_timeout_minutes(self) -> int | None:
        """If the usual one would let devices drop out between two sightings."""
        return (
            self.resighted_minutes + 5 if self.resighted_minutes >= 15 and not self.adds else None
        )

    def problems(self) -> list[str]:
        """Found now, since a failed import deletes the files."""
        settings = self.settings
        problems = check(self.files, has_wifi=self.adds and self.library.opened.has_wifi)
        if "ambiguous" in self.date_orders and not settings.get("date_order"):
            problems.append("These dates can be read two ways. Choose the date order.")
        if any(file.seen.needs_crs for file in self.files) and not settings.get("crs"):
            problems.append("The positions are not degrees. Give their coordinate system.")
        try:
            find_zone(settings.get("timezone") or "UTC")
            span_s(settings.get("timeout") or 0, "A sighting")
        except UrmoveError as error:
            problems.append(str(error))
        return problems

    def correct(self, form: Mapping[str, str]) -> None:
        """Takes the form's settings, and each file's kind and columns where they were changed."""
        encoding_before = self.settings.get("encoding", "")
        self.settings |= {n: form[n].strip() for n in [*SETTINGS, "name", "target"] if n in form}
        encoding = self.settings.get("encoding", "")
        stale = self.files if encoding != encoding_before else []
        for key, file in list(self.uploads.waiting.items()):
            kind, seen = form.get(f"{key}.kind"), file.seen
            changed = {
                role: form[f"{key}.{role}"]
                for role in seen.all_roles
                if form.get(f"{key}.{role}") not in (None, seen.roles.get(role, ""))
            }
            if kind in KINDS and kind != seen.kind:
                file.kind, file.columns = kind, {}
                stale.append(file)
            elif changed:
                for alike in self.files:  # a month of daily files needs one correction
                    if (alike.seen.kind, alike.seen.header) == (seen.kind, seen.header):
                        alike.kind, alike.columns = seen.kind, alike.columns | changed
                        stale.append(alike)
        for file in stale:
            file.look(encoding or None)

    def start(self) -> None:
        if not self.files or self.problems() or self.is_importing:
            return
        new_name = None if self.adds else self.name
        folder: Path = self.library.free_folder(new_name) if new_name else self.library.opened.path
        if self.suited_timeout_minutes and not self.settings.get("timeout"):
            self.settings["timeout"] = f"{self.suited_timeout_minutes}m"
        opening = partial(self.library.open, folder)
        self.last_import = Import(self.uploads.take_all(), folder, new_name, self.settings, opening)
        self.settings = {}
