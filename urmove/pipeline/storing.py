"""Reading a log into a workspace, a piece of it in each task."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from urmove.common.clock import DAY_US
from urmove.common.tasks import Workers
from urmove.errors import Notice, Setting, UrmoveError
from urmove.pipeline.stages import SpilledRows, spill_rows
from urmove.pipeline.visiting import TABLE_OPTIONS
from urmove.sources.faults import NO_USER, PLACEHOLDER
from urmove.sources.intervals import LogClock
from urmove.sources.readers import LogReader
from urmove.sources.report import ImportReport
from urmove.sources.rows import Checked
from urmove.sources.trip_ends import with_a_person_each
from urmove.store.layout import SCRATCH_FOLDER, rows_group
from urmove.store.staging import Staged, stage_table
from urmove.store.transaction import Transaction

_MOST_BAD_SHARE, _FEW_BAD_ROWS = 0.1, 10


def store_log(
    change: Transaction,
    owner: str,
    reader: LogReader,
    clock: LogClock,
    report: ImportReport,
    workers: Workers,
    progress: Callable[[float], None],
) -> dict[str, SpilledRows]:
    """Stores its rows, and gives them ready for `derive`."""
    stage = partial(_stage_rows, change.folder, clock.zone)
    if reader.layout.kind == "trips":
        pieces = list(map(stage, read_whole(change, reader, clock, report, workers, progress)))
    else:
        pieces = _read(stage, change, reader, clock, report, workers, progress)
    return {change.adopt_in(rows_group(owner), staged): spilled for staged, spilled in pieces}


def read_whole(
    change: Transaction,
    reader: LogReader,
    clock: LogClock,
    report: ImportReport,
    workers: Workers,
    progress: Callable[[float], None] = lambda _: None,
) -> list[Checked]:
    """All of a log's good rows at once, for the rules that compare the rows of one file."""
    parts = _read(_without_text, change, reader, clock, report, workers, progress)
    nameless = [part.is_nameless for part in parts if part.is_nameless is not None]
    if not any(flags.any() for flags in nameless):
        return parts
    tables = with_a_person_each([part.rows for part in parts], nameless)
    return [part._replace(rows=rows) for part, rows in zip(parts, tables, strict=True)]


def _without_text(checked: Checked) -> Checked:
    return checked._replace(batch=replace(checked.batch, columns=[], damaged=[]))


def _read[Result](
    use: Callable[[Checked], Result],
    change: Transaction,
    reader: LogReader,
    clock: LogClock,
    report: ImportReport,
    workers: Workers,
    progress: Callable[[float], None],
) -> list[Result]:
    days = change.manifest.totals.utc_days
    if reader.layout.kind == "counts":
        counted = change.manifest.counters
        days = (
            list(range(counted.first_us // DAY_US, counted.last_us // DAY_US + 1))
            if counted
            else []
        )
    return reader.read(
        use,
        clock,
        change.key,
        report,
        stored_days=days,
        forgotten=change.manifest.forgotten,
        workers=workers,
        progress=progress,
    )


def _stage_rows(folder: Path, zone: ZoneInfo, checked: Checked) -> tuple[Staged, SpilledRows]:
    spilled = spill_rows(folder / SCRATCH_FOLDER, checked.rows, zone, checked.times_us)
    return stage_table(folder, "rows", checked.rows, **TABLE_OPTIONS), spilled


def refuse_many_bad_rows(name: str, report: ImportReport) -> None:
    """So many are a sign that the file is misread. Rows with no device are usual, and do not
    count.
    """
    reasons = report.rejected["reason"].value_counts().drop([NO_USER, PLACEHOLDER], errors="ignore")
    bad, read = int(reasons.sum()), report.rows_read
    if (
        len(reasons)
        and reasons.iloc[0] >= _FEW_BAD_ROWS
        and reasons.iloc[0] > _MOST_BAD_SHARE * read
    ):
        cause = (
            f"{reasons.iloc[0]:,} of the {read:,} rows of {name} fail for one reason: "
            f"{reasons.index[0]}"
        )
    elif bad > report.rows_kept + report.rows_kept_out:
        cause = f"{bad:,} of {read:,} rows are bad in {name}"
    else:
        return
    remedy = " To import the other rows all the same, use {}."
    raise UrmoveError(
        Notice(f"Nothing was imported, as {cause}.", remedy, Setting("force")),
        *report.rejections(can_list_all=False),
    )
