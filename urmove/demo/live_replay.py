"""The demo gone live: a copy of it as it was on its last morning, fed the rest of that day."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.common.clock import instant_us
from urmove.common.tasks import in_background
from urmove.files.times import Times
from urmove.pipeline.derive import derive
from urmove.pipeline.feeding import replay
from urmove.pipeline.intake import Intake
from urmove.pipeline.visiting import store_rows
from urmove.sources.intervals import stored_intervals, stored_intervals_us, with_intervals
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
            zone = Workspace(folder).timezone
            from_us = instant_us(_FROM, zone)
            later, start_us, end_us = _rewind(folder, from_us)
            intake = Intake(folder)
            for due in replay(start_us, end_us, SPEED, from_us):
                if time.monotonic() - self._asked_s > _UNWATCHED_S:
                    break
                times = stored_intervals(rows := later.take(due.rows), zone)
                times.reopen(~due.is_over, Times.instants(due.known_us), zone)
                intake.add_stored(with_intervals(rows, times))
                self.folder = folder if due.now_us > from_us else None
            self.folder = None


def _rewind(folder: Path, from_us: int) -> tuple[pa.Table, Ints, Ints]:
    """Takes the rows that end later out of the workspace, and gives them with their times."""
    later = []
    with changing(folder, lambda: None) as change:
        zone = change.manifest.zone
        for name in change.manifest.names("rows/"):
            rows = change.tables[name]
            if (is_later := np.maximum(*stored_intervals_us(rows, zone)) >= from_us).any():
                later.append(rows.filter(is_later))
                change.drop(name)
                if not is_later.all():
                    store_rows(change, rows.filter(~is_later))
        derive(change)
    table = pa.concat_tables(later, promote_options="default").combine_chunks()
    return table, *stored_intervals_us(table, zone)
