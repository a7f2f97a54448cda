"""Which workspaces the server has, which one the owner has open, and what the audience gets."""

import os
import re
import unicodedata
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from urmove.dashboard.server.audience import Audience
from urmove.dashboard.server.kept_limit import keep_min_people, kept_min_people
from urmove.errors import UrmoveError
from urmove.store.manifest import MANIFEST_FILE, Manifest, read_manifest
from urmove.workspace import Workspace


def _home() -> Path:
    return Path(os.environ.get("URMOVE_HOME") or platformdirs.user_data_path("urmove"))


def _made_in(home: Path) -> list[Path]:
    return sorted(path.parent.absolute() for path in home.glob(f"*/{MANIFEST_FILE}"))


def folder_called(name: Path) -> Path:
    """That folder if it exists, or else the workspace of that name from the Data page."""
    if name.exists():
        return name
    found = []
    for folder in _made_in(_home()):
        with suppress(UrmoveError):
            if str(name).casefold() in (folder.name, read_manifest(folder).name.casefold()):
                found.append(folder)
    if len(found) > 1:
        folders = ", ".join(folder.name for folder in found)
        raise UrmoveError(f"Several workspaces are called {name}. Give one of these: {folders}.")
    return found[0] if found else name


def readable_manifest(city: Workspace) -> Manifest | None:
    """None if the workspace has been removed or damaged since it was opened."""
    try:
        return city.manifest
    except UrmoveError:
        return None


class WorkspaceList:
    """The audience stays on the first workspace, so that an upload is never shown by accident."""

    def __init__(self, first: Workspace) -> None:
        self.first = self.opened = first
        self.home = _home()
        self.shared_cell_logs: set[str] = set()
        self.audience = self._audience(first.min_people)
        if (kept := kept_min_people(first.path)) > first.min_people:
            self._apply_min_people(kept)

    def folders(self) -> list[Path]:
        """The first workspace, and those made on the Data page."""
        return list(dict.fromkeys([self.first.path, *_made_in(self.home)]))

    @property
    def can_delete(self) -> bool:
        """Only one that was made on the Data page, and that the server did not start with."""
        return self.opened.path != self.first.path and self.opened.path in _made_in(self.home)

    def delete_opened(self) -> None:
        if not self.can_delete:
            raise UrmoveError("Only a workspace that was made on this page can be deleted here.")
        folder = self.opened.path
        self.open(self.first.path)
        # It leaves the list in one step, so a kill never leaves half a workspace there.
        with TemporaryDirectory(prefix=".deleting-", dir=self.home) as away:
            folder.rename(Path(away, folder.name))

    def open(self, folder: Path) -> None:
        self.opened = Workspace(folder, min_people=self.opened.min_people)

    def set_min_people(self, min_people: int) -> None:
        """A raised limit is kept with the workspaces, since their links outlive the server."""
        self._apply_min_people(min_people)
        for folder in dict.fromkeys([self.first.path, self.opened.path]):
            keep_min_people(folder, min_people if min_people > self.first.min_people else None)

    def _apply_min_people(self, min_people: int) -> None:
        """The audience follows it up, but never below what the server started with."""
        opened = Workspace(self.opened.path, min_people=min_people)
        self.audience = self._audience(max(min_people, self.first.min_people))
        self.opened = opened

    def is_shared(self, cell_log: str) -> bool:
        """Whether the audience may see this cell log of the first workspace."""
        return self.first.cell_logs.version(cell_log) in self.shared_cell_logs

    def switch_sharing(self, cell_log: str) -> None:
        """The version is what is shared, so a log that replaces this one starts hidden."""
        if cell_log in self.first.manifest.cell_logs:
            self.shared_cell_logs ^= {self.first.cell_logs.version(cell_log)}

    def free_folder(self, name: str) -> Path:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        stem = "-".join(re.findall(r"[a-z0-9]+", plain))[:40] or "workspace"
        folders = (self.home.absolute() / f"{stem}-{number}" for number in count(1))
        return next(folder for folder in folders if not folder.exists())

    def _audience(self, min_people: int) -> Audience:
        shared = self.shared_cell_logs
        return Audience(self.first.path, min_people=min_people, shared_cell_logs=shared)
