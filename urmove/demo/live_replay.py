"""The demo gone live: a copy of it as it was on its last morning, fed the rest of that day."""

import shutil
import threading
import time
import weakref
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.common.clock import instant_us
from urmove.common.tasks import in_background
from urmove.files.times import Times
from urmove.pipeline.derive import derive
from urmove.pipeline.feeding import replay
from urmove.pipeline.intake import Intake
from urmove.pipeline.visiting import replace_rows
from urmove.sources.intervals import stored_intervals, stored_intervals_us, with_intervals
from urmove.store.transaction import changing
from urmove.workspace import Workspace

SPEED = 10
_FROM = "2026-05-19 11:30"
_UNWATCHED_S = 60


class LiveReplay:
    """A temporary copy of the demo, which gets the rows that are due each time it is advanced.

    The copy is removed when the day is over, when nothing refers to the replay, or at exit.

    Attributes:
        folder: The copy, from when it is ready until the day is over.
    """

    def __init__(self, demo: Path) -> None:
        self.folder: Path | None = None
        scratch = Path(mkdtemp(prefix="urmove-live-"))
        self._remove_copy = weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self._batches = _fed_copy(demo, scratch / "demo")
        self._feeding = threading.Lock()
        self._advanced_s = time.monotonic()

    @property
    def is_over(self) -> bool:
        """Whether the day has ended, or nobody has watched it for a minute."""
        return not self._remove_copy.alive or time.monotonic() - self._advanced_s > _UNWATCHED_S

    def advance_in_background(self) -> None:
        """Starts to feed the rows that are now due, unless the last are still being fed."""
        self._advanced_s = time.monotonic()
        if self._feeding.acquire(blocking=False):
            in_background(self._advance_and_release)

    def _advance_and_release(self) -> None:
        folder = None
        try:
            folder = next(self._batches, None)
        finally:
            self.folder = folder
            if not folder:
                self._remove_copy()
            self._feeding.release()


def _fed_copy(demo: Path, folder: Path) -> Iterator[Path]:
    """Copies the demo to the folder, and gives the folder after each batch that it is fed."""
    shutil.copytree(demo, folder)
    zone = Workspace(folder).timezone
    from_us = instant_us(_FROM, zone)
    later, start_us, end_us = _rewind(folder, from_us)
    intake = Intake(folder)
    for due in replay(start_us, end_us, SPEED, from_us):
        rows = later.take(due.rows)
        times = stored_intervals(rows, zone)
        times.reopen(~due.is_over, Times.instants(due.known_us), zone)
        intake.add_stored(with_intervals(rows, times))
        if due.now_us > from_us:  # The first batches only restore who was already connected.
            yield folder


def _rewind(folder: Path, from_us: int) -> tuple[pa.Table, Ints, Ints]:
    """Takes the rows that end later out of the workspace, and gives them with their times."""
    later = []
    with changing(folder, lambda: None) as change:
        zone = change.manifest.zone
        for name in change.manifest.names("rows/"):
            rows = change.tables[name]
            if (is_later := np.maximum(*stored_intervals_us(rows, zone)) >= from_us).any():
                later.append(rows.filter(is_later))
                replace_rows(change, name, rows.filter(~is_later))
        derive(change)
    table = pa.concat_tables(later, promote_options="default").combine_chunks()
    return table, *stored_intervals_us(table, zone)
