"""Looking after the open workspace: undoing an import, renaming it and deleting it."""

from functools import partial
from pathlib import Path

from urmove.common.progress import OnProgress
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.server.workspace_list import WorkspaceList
from urmove.errors import UrmoveError
from urmove.pipeline.importing import import_logs
from urmove.pipeline.undoing import undo

_LONGEST_NAME = 80


class Upkeep:
    def __init__(self, workspaces: WorkspaceList) -> None:
        self.workspaces = workspaces
        self.job: Job | None = None  # Its result is a sentence about what was done.

    @property
    def is_busy(self) -> bool:
        return bool(self.job and self.job.is_running)

    def undo(self, number: str) -> None:
        if not number.isdecimal():
            raise UrmoveError("There is no such import.")
        self._start(partial(_undo, self.workspaces.opened.path, int(number)))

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
        if self.workspaces.opened.manifest.simulated:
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
