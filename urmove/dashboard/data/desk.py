"""The state of the Data page, and what its form changes."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from urmove.common.clock import find_zone, span_s
from urmove.dashboard.data.importing import Import, check
from urmove.dashboard.data.uploads import Upload, Uploads
from urmove.dashboard.data.wording import FIELDS
from urmove.dashboard.library import Library
from urmove.errors import UrmoveError
from urmove.pipeline.rhythm import suited_timeout_minutes
from urmove.sources.coordinates import Axes
from urmove.sources.known import Known, knowledge
from urmove.sources.layout import KINDS as LOG_KINDS
from urmove.sources.place_table import PlaceTable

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
    def keeps_its_clock(self) -> bool:
        return self.adds and self.library.opened.has_wifi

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
        is_slow = self.resighted_minutes >= 15 and not self.adds
        return suited_timeout_minutes(self.resighted_minutes) if is_slow else None

    def problems(self) -> list[str]:
        """What can be told before the import starts."""
        settings = self.settings
        problems = check(self.files, has_wifi=self.adds and self.library.opened.has_wifi)
        if "ambiguous" in self.date_orders and not settings.get("date_order"):
            problems.append("These dates can be read two ways. Choose the date order.")
        if any(file.seen.needs_crs for file in self.files) and not settings.get("crs"):
            problems.append("The positions are not degrees. Give their coordinate system.")
        try:
            find_zone(settings.get("timezone") or "UTC")
            find_zone(settings.get("log_timezone") or "UTC")
            span_s(settings.get("timeout") or 0, "A sighting")
        except UrmoveError as error:
            problems.append(str(error))
        return problems

    def add(self, name: str, content: IO[bytes]) -> None:
        self._look_again([self.uploads.add(name, content)])
        if not self.is_importing:
            self.last_import = None

    def remove(self, key: str) -> None:
        self.uploads.discard(key)
        self._look_again(self.files)

    def correct(self, form: Mapping[str, str]) -> None:
        """Takes the form's settings, and what it says of each file, where those were changed."""
        before = dict(self.settings)
        self.settings |= {n: form[n].strip() for n in [*FIELDS, "name", "target"] if n in form}
        is_changed = any(self.settings.get(n) != before.get(n) for n in ("encoding", "target"))
        stale = self.files if is_changed else []
        for key, file in list(self.uploads.waiting.items()):
            said = {
                n.removeprefix(f"{key}."): v for n, v in form.items() if n.startswith(f"{key}.")
            }
            stale += self._correct_file(file, said)
        self._look_again(stale)

    def start(self) -> None:
        if not self.files or self.problems() or self.is_importing:
            return
        new_name, files = None if self.adds else self.name, self.files
        folder: Path = self.library.free_folder(new_name) if new_name else self.library.opened.path
        # Another clock would move the logs that the workspace already has.
        settings = self.settings | ({"timezone": ""} if self.keeps_its_clock else {})

        def finish(is_refused: bool) -> None:
            if not is_refused:
                self.uploads.discard_all(files)
                self.settings = {}

        self.last_import = Import(
            files, folder, new_name, settings, partial(self.library.open, folder), finish
        )

    def _correct_file(self, file: Upload, said: dict[str, str]) -> list[Upload]:
        """Gives the files that must be looked at again."""
        seen = file.seen
        if said.get("kind") in KINDS and said["kind"] != seen.kind:
            file.kind, file.columns = said["kind"], {}
            return [file]
        if "answer" in said:
            said = dict([said["answer"].partition("=")[::2]])
        columns = {role: said[role] for role in seen.all_roles if role in said}
        if not (columns or said.keys() & {"log_kind", "header_row"}):
            return []
        # A month of daily files needs one correction.
        alike = [f for f in self.files if (f.seen.kind, f.seen.header) == (seen.kind, seen.header)]
        for each in alike:
            if "header_row" in said:
                each.header_row = (
                    int(said["header_row"]) if said["header_row"].isdecimal() else None
                )
                each.columns = {}
                continue
            each.log_kind = said["log_kind"] if said.get("log_kind") in LOG_KINDS else each.log_kind
            # A column has one role, so its earlier one goes.
            kept = {
                r: name
                for r, name in each.columns.items()
                if not name or name not in columns.values()
            }
            each.kind, each.columns = seen.kind, kept | columns
        return alike

    def _look_again(self, files: list[Upload]) -> None:
        """At all the logs too if one is a table, as that tells which of their columns is the
        place.
        """
        if not files:
            return
        encoding, known = self.settings.get("encoding") or None, self._known()
        for file in files:
            file.look(encoding, known)
        if any(file.seen.kind == "access_points" for file in files):
            known = self._known()
            for file in self.files:
                if file.seen.kind in ("log", None):
                    file.look(encoding, known)

    def _known(self) -> Known:
        folder = self.library.opened.path if self.adds else None
        for file in self.files:
            if file.seen.kind == "access_points":
                with suppress(UrmoveError):  # its own card says what is wrong with it
                    encoding = self.settings.get("encoding") or None
                    return knowledge(folder, PlaceTable(file.described, {}, Axes(), encoding))
        return knowledge(folder, None)
