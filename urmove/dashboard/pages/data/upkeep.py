"""Looking after the open workspace: undoing an import, renaming it and deleting it."""

from functools import partial
from pathlib import Path

import pandas as pd

from urmove.common.progress import OnProgress
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.server.workspace_list import WorkspaceList
from urmove.demo.sample import is_sample
from urmove.errors import UrmoveError
from urmove.pipeline.importing import import_logs
from urmove.pipeline.undoing import undo

_LONGEST_NAME = 80


def import_key(row: pd.Series) -> str:
    """Its number may pass to a later import once it is undone, so the key has its time too."""
    return f"{row['number']} {row['time']}"


class Upkeep:
    def __init__(self, workspaces: WorkspaceList) -> None:
        self.workspaces = workspaces
        self.job: Job | None = None  # Its result is a sentence about what was done.

    @property
    def is_busy(self) -> bool:
        return bool(self.job and self.job.is_running)

    def undo(self, key: str) -> None:
        city = self.workspaces.opened
        numbers = {import_key(row): int(row["number"]) for _, row in city.imports().iterrows()}
        if key not in numbers:
            raise UrmoveError("That import is no longer in the workspace.")
        self._start(partial(_undo, city.path, numbers[key]))

    def rename(self, typed: str) -> None:
        name = " ".join(typed.split())[:_LONGEST_NAME]
        if not name:
            raise UrmoveError("A workspace needs a name.")
        if name != self.workspaces.opened.manifest.name:
            self._start(partial(_rename, self.workspaces.opened.path, name))

    def delete(self) -> None:
        self._refuse_if_busy()
        self.workspaces.delete_opened()
        self.job = None

    def _start(self, work: partial[str]) -> None:
        self._refuse_if_busy()
        if self.workspaces.opened.manifest.simulated or is_sample(self.workspaces.opened):
            raise UrmoveError("The demo stays as it is.")
        self.job = Job(work)

    def _refuse_if_busy(self) -> None:
        if self.is_busy:
            raise UrmoveError("Wait for the last change to finish.")


def _undo(folder: Path, number: int, progress: OnProgress) -> str:
    progress("Undoing the import")
    return str(undo(folder, number))


def _rename(folder: Path, name: str, progress: OnProgress) -> str:
    import_logs(folder, name=name, quiet=True, progress=progress)
    return f"The workspace is now called {name}."
