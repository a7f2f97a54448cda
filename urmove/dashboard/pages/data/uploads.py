"""Files that were dropped on the page. They are raw personal data, so none outlives its use."""

import atexit
import re
import secrets
import shutil
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from filelock import FileLock

from urmove.dashboard.pages.data.preview import Preview, preview
from urmove.dashboard.ui.wording import as_field
from urmove.errors import UrmoveError
from urmove.files.opening import Described
from urmove.sources.known import Known

MOST_BYTES = 8 << 30
CELL_TABLES = ("bases", "towers")  # These go with a cell log.
_MOST_FILES = 400
_KEPT_S = 3600  # A file that nobody imports is deleted after this long.


@dataclass
class Upload:
    """A dropped file. Its kinds, columns and header row are set where the user chose them."""

    path: Path
    size_bytes: int
    kind: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    log_kind: str | None = None
    header_row: int | None = None
    seen: Preview = field(default_factory=lambda: Preview(None))
    error: str = ""

    @property
    def key(self) -> str:
        return self.path.parent.name

    @property
    def described(self) -> Described:
        return Described(self.path, self.columns, self.log_kind, self.header_row)

    def give_role(self, role: str, heading: str) -> None:
        """A column has one role, so it loses its earlier one. With no heading, a role is unused."""
        if heading:
            self.columns = {r: other for r, other in self.columns.items() if other != heading}
        self.columns[role] = heading

    def look(self, encoding: str | None, known: Known) -> None:
        kind = "cells" if self.kind in CELL_TABLES else self.kind
        try:
            seen = preview(
                self.path,
                columns=self.columns,
                encoding=encoding,
                kind=kind,
                log_kind=self.log_kind,
                header_row=self.header_row,
                known=known,
            )
            kind = self.kind or seen.kind
            if not self.kind and (kind, seen.missing) == ("cells", ["time"]):
                kind = "towers" if "lat" in seen.roles else "bases"
            self.seen = Preview(kind, seen.header, seen.rows) if kind in CELL_TABLES else seen
            self.error = ""
        except UrmoveError as error:
            self.seen, self.error = Preview(self.kind), self.without_folder(error.worded(as_field))

    def without_folder(self, text: str) -> str:
        return text.replace(str(self.path), self.path.name)


class Uploads:
    def __init__(self, home: Path) -> None:
        self.waiting: dict[str, Upload] = {}
        self._root = home.absolute() / ".uploads"
        self._folder = self._root / secrets.token_hex(8)
        self._in_use = FileLock(self._folder / "lock", thread_local=False)
        self._remove_leftovers()

    def add(self, name: str, content: IO[bytes]) -> Upload:
        if len(self.waiting) >= _MOST_FILES:
            raise UrmoveError(f"At most {_MOST_FILES} files can be imported at once.")
        if not self._in_use.is_locked:
            self._root.mkdir(0o700, parents=True, exist_ok=True)
            self._in_use.acquire()
            atexit.register(shutil.rmtree, self._folder, ignore_errors=True)
        key = secrets.token_hex(8)
        # The name stays, as its extension gives the form and reports quote it.
        path = self._folder / key / (re.sub(r"[^\w.() +-]", "_", name).strip(". ")[-100:] or "log")
        try:
            path.parent.mkdir()
            with path.open("xb") as file:
                shutil.copyfileobj(content, file, 1 << 20)
        except BaseException:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise
        self.waiting[key] = upload = Upload(path, path.stat().st_size)
        expiry = threading.Timer(_KEPT_S, self.discard, [key])
        expiry.daemon = True
        expiry.start()
        return upload

    def discard(self, key: str) -> None:
        if upload := self.waiting.pop(key, None):
            shutil.rmtree(upload.path.parent, ignore_errors=True)

    def discard_all(self, uploads: list[Upload]) -> None:
        for upload in uploads:
            self.discard(upload.key)

    def _remove_leftovers(self) -> None:
        """Removes the uploads of servers that were killed. One that still runs holds its lock."""
        for folder in self._root.glob("*"):
            try:
                FileLock(folder / "lock").acquire(blocking=False).lock.release()
            except OSError:
                continue
            shutil.rmtree(folder, ignore_errors=True)
