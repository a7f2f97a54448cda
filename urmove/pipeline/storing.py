"""Reading a log into a workspace, a piece of it in each task."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from urmove.common.tasks import Workers
from urmove.files.source import Piece
from urmove.pipeline.stages import SpilledRows, spill_rows
from urmove.pipeline.visiting import TABLE_OPTIONS
from urmove.sources.readers import LogReader
from urmove.sources.report import ImportReport
from urmove.sources.rows import DateOrderNeededError, RowChecker
from urmove.store.layout import SCRATCH_FOLDER
from urmove.store.staging import Staged, stage_table
from urmove.store.transaction import Transaction


class _Read(NamedTuple):
    report: ImportReport
    share_read: float
    rows: tuple[Staged, SpilledRows] | None


def store_log(
    change: Transaction, reader: LogReader, workers: Workers, progress: Callable[[float], None]
) -> dict[str, SpilledRows]:
    """Stores its rows, and gives them ready for `derive`."""
    task, spilled = partial(_read_piece, change.folder), {}
    checker = partial(reader.checker, change.manifest.zone, change.key)
    sent: deque[Piece] = deque()

    def to_do() -> Iterator[tuple[RowChecker, Piece]]:
        for piece in reader.pieces():
            sent.append(piece)
            yield checker(), piece

    for read in workers.map(task, to_do()):
        piece = sent.popleft()
        if read is None:  # only the whole file can tell; the pieces after it are told at once
            reader.settle_date_order()
            read = task((checker(), piece))
        assert read is not None
        reader.report.add(read.report)
        if read.rows:
            spilled[change.adopt_in("rows", read.rows[0])] = read.rows[1]
        progress(read.share_read)
    return spilled


def _read_piece(folder: Path, work: tuple[RowChecker, Piece]) -> _Read | None:
    (checker, piece), report = work, ImportReport()
    try:
        rows, batch, _, times_us = checker.check(piece(), report)
    except DateOrderNeededError:
        return None
    if not len(rows):
        return _Read(report, batch.share_read, None)
    spilled = spill_rows(folder / SCRATCH_FOLDER, rows, checker.zone, times_us)
    return _Read(
        report, batch.share_read, (stage_table(folder, "rows", rows, **TABLE_OPTIONS), spilled)
    )
