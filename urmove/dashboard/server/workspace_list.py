"""Which workspaces the server has, which one the owner has open, and what the audience gets."""

import os
import re
import unicodedata
from itertools import count
from pathlib import Path

import platformdirs

from urmove.dashboard.server.audience import Audience
from urmove.errors import UrmoveError
from urmove.store.manifest import MANIFEST_FILE, Manifest
from urmove.workspace import Workspace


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
        self.home = Path(os.environ.get("URMOVE_HOME") or platformdirs.user_data_path("urmove"))
        self.shared_cell_logs: set[str] = set()
        self.audience = self._audience(first.min_people)

    def folders(self) -> list[Path]:
        """The first workspace, and those made on the Data page."""
        made = sorted(path.parent.absolute() for path in self.home.glob(f"*/{MANIFEST_FILE}"))
        return list(dict.fromkeys([self.first.path, *made]))

    def open(self, folder: Path) -> None:
        self.opened = Workspace(folder, min_people=self.opened.min_people)

    def set_min_people(self, min_people: int) -> None:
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
