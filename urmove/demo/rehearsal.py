"""The demo gone live: a copy of it as it was on its last morning, fed the rest of that day."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from urmove.clock import NO_TIME, instant_us
from urmove.ingest.derive import derive, store_rows
from urmove.ingest.rows import stored_intervals_us
from urmove.live.feeding import replay
from urmove.live.intake import Intake
from urmove.parallel import in_background
from urmove.store.transaction import changing
from urmove.workspace import Workspace

SPEED = 10
_FROM = "2026-05-19 11:30"
_UNWATCHED_S = 60


class Rehearsal:
    """It stops, and its copy goes, when the day is over or nobody has asked for a minute."""

    def __init__(self, demo: Path) -> None:
        self.folder: Path | None = None  # once it is ready
        self._asked_s = time.monotonic()
        self._thread = in_background(lambda: self._run(demo))

    def keep_going(self) -> bool:
        """False if it is over."""
        self._asked_s = time.monotonic()
        return self._thread.is_alive()

    def _run(self, demo: Path) -> None:
        with TemporaryDirectory(prefix="urmove-live-", ignore_cleanup_errors=True) as scratch:
            folder = Path(shutil.copytree(demo, Path(scratch, "demo")))
            later, start_us, end_us = _rewind(folder)
            intake, self.folder = Intake(folder), folder
            for rows, is_open, *_ in replay(start_us, end_us, SPEED):
                if time.monotonic() - self._asked_s > _UNWATCHED_S:
                    break
                intake.add_stored(_opened(later.take(rows), is_open))
            self.folder = None


def _rewind(folder: Path) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """Takes the rows that start later out of the workspace, and gives them with their times."""
    zone, later = Workspace(folder).timezone, []
    with changing(folder, lambda: None) as change:
        for name in change.manifest.names("rows/"):
            rows = change.tables[name]
            if (is_later := stored_intervals_us(rows, zone)[0] >= instant_us(_FROM, zone)).any():
                later.append(rows.filter(is_later))
                change.drop(name)
                store_rows(change, rows.filter(~is_later))
        derive(change)
    table = pa.concat_tables(later).combine_chunks()
    return table, *stored_intervals_us(table, zone)


def _opened(rows: pa.Table, is_open: np.ndarray) -> pa.Table:
    end = np.where(is_open, NO_TIME, rows["end"].to_numpy().view(np.int64)).view("datetime64[us]")
    return rows.set_column(rows.schema.get_field_index("end"), "end", pa.array(end))
