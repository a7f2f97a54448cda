"""Making a workspace, or adding to one."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from urmove.common.clock import Span, describe_span, find_zone, span_s
from urmove.common.progress import OnProgress, printable, showing_progress
from urmove.common.tasks import Workers, on_cluster, on_this_machine
from urmove.errors import UrmoveError
from urmove.files.opening import Input
from urmove.pipeline.derive import derive
from urmove.pipeline.notices import Watch, swapped_positions
from urmove.pipeline.positions import add_positions, logged_positions
from urmove.pipeline.stages import SpilledRows
from urmove.pipeline.storing import store_log
from urmove.privacy import Privacy
from urmove.sources.logs import open_logs
from urmove.sources.places import (
    SCHEMA,
    read_access_points,
    timezone_of,
    update_access_points,
)
from urmove.sources.readers import LogReader, check_date_order
from urmove.sources.report import ImportReport, count_of
from urmove.sources.roles import split_roles
from urmove.sources.services import read_services
from urmove.store.places import Places
from urmove.store.transaction import Transaction, changing
from urmove.streets import Streets, read_streets
from urmove.workspace import Workspace


def import_logs(
    workspace: str | PathLike[str],
    logs: Input | Iterable[Input] = (),
    *,
    access_points: Input | None = None,
    osm: str | PathLike[str] | Streets | None = None,
    services: Input | None = None,
    timezone: str | None = None,
    timeout: Span | None = None,
    bounce: Span | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    crs: str | None = None,
    encoding: str | None = None,
    name: str | None = None,
    simulated: bool = False,
    min_people: int = 5,
    scheduler: str | None = None,
    quiet: bool = False,
    progress: OnProgress | None = None,
) -> Workspace:
    """Add logs (files, folders or DataFrames) to a workspace, all or nothing, and open it.

    The options are those of `urmove import`; docs/importing.md describes them. The workspace
    remembers `timezone`, `timeout` and `bounce`. The report goes to standard error unless `quiet`,
    and is the result's `import_report`. `progress` is called in place of the terminal's bar; an
    exception from it aborts the import.
    """
    check_date_order(date_order)
    Privacy(min_people)  # refused now, not once the workspace has changed
    settings: dict[str, object] = {}
    if timezone is not None:
        settings |= {"timezone": find_zone(str(timezone)).key, "timezone_given": True}
    if timeout is not None:
        settings["timeout_s"] = span_s(timeout, "The timeout")
    if bounce is not None:
        settings["bounce_s"] = span_s(bounce, "The bounce time")
    if name is not None:
        settings["name"] = name

    report = ImportReport()
    log_roles, table_roles = split_roles(columns or {}, has_table=access_points is not None)
    readers = [
        LogReader(source, log_roles.find(source), date_order, report)
        for source in open_logs(logs, log_roles, encoding, report)
    ]
    if not readers and access_points is None:
        Workspace(workspace).places()  # raises if there is no Wi-Fi log for the settings
    listed = SCHEMA.empty_table()
    if access_points is not None:
        listed = read_access_points(
            access_points, table_roles, crs=crs, encoding=encoding, report=report
        )
    offered = None
    if services is not None:
        offered = read_services(services, crs=crs, encoding=encoding, report=report)

    with (
        nullcontext(progress) if progress else showing_progress(quiet=quiet) as tell,
        _changing_or_making(Path(workspace).absolute(), tell) as change,
        on_cluster(scheduler, change.scratch) if scheduler else on_this_machine() as workers,
    ):
        vars(change.manifest).update(settings, simulated=simulated or change.manifest.simulated)
        change.manifest.has_live_rows &= not readers
        listed = update_access_points(change.tables.get("access_points", listed), listed)
        change.put("access_points", listed)
        logged = logged_positions(readers, listed, crs)
        located = update_access_points(listed, logged)
        _settle_timezone(change, located, report)
        if offered is not None:
            change.put("services", offered)
        if osm is not None:
            _store_streets(change, osm, located, tell)
        spilled = _add_rows(change, readers, report, workers, tell)
        add_positions(change, logged, [part.aps for part in spilled.values()])
        if change.manifest.names("rows/"):
            tell("Finding visits and moves", 0)
            watch = Watch()
            left_out = derive(
                change, partial(tell, "Finding visits and moves"), watch, workers, spilled
            )
            _conclude(change, report, left_out, watch)
        else:
            report.warnings.append("the workspace has no rows yet: import a log, or send live rows")
    if not quiet:
        print(printable(str(report)), file=sys.stderr)
    opened = Workspace(workspace, min_people=min_people)
    opened.import_report = report
    return opened


@contextmanager
def _changing_or_making(folder: Path, progress: OnProgress) -> Iterator[Transaction]:
    """As `changing`, but a first import that fails takes its folder away again."""
    existed = folder.exists()
    with changing(folder, lambda: progress("Waiting for another import")) as change:
        try:
            yield change
        except BaseException:
            if change.is_new and not existed:
                # In one step and under the lock, as another import may be waiting.
                with suppress(OSError), TemporaryDirectory(prefix=".", dir=folder.parent) as away:
                    folder.rename(Path(away) / "refused")
            raise


def _settle_timezone(change: Transaction, listed: pa.Table, report: ImportReport) -> None:
    manifest, reason = change.manifest, "as given"
    if not manifest.timezone_given:
        found = timezone_of(listed)
        manifest.timezone = found or "UTC"
        reason = "from the access points" if found else "for want of a position; see --timezone"
    report.assumptions.append(f"times with no offset are in {manifest.timezone} ({reason})")
    report.warnings += swapped_positions(
        listed, manifest.timezone if manifest.timezone_given else None
    )


def _store_streets(
    change: Transaction, osm: str | PathLike[str] | Streets, listed: pa.Table, progress: OnProgress
) -> None:
    if not isinstance(osm, Streets):
        progress("Reading the streets")
        around = Places(listed, "ap").bounds
        osm = read_streets(osm if isinstance(osm, str) else Path(osm), around)
    change.drop("streets/")
    for name, table in osm.tables.items():
        change.put(f"streets/{name}", table)


def _add_rows(
    change: Transaction,
    readers: list[LogReader],
    report: ImportReport,
    workers: Workers,
    progress: OnProgress,
) -> dict[str, SpilledRows]:
    spilled: dict[str, SpilledRows] = {}
    for reader in readers:
        progress(f"Reading {reader.name}", 0)
        spilled |= store_log(change, reader, workers, partial(progress, f"Reading {reader.name}"))
    if report.rows_kept * 2 < report.rows_read:
        bad = f"{report.rows_read - report.rows_kept:,} of {report.rows_read:,} rows are bad"
        raise UrmoveError("\n".join([f"Nothing was imported, as {bad}:", *report.rejections()]))
    if readers and not change.manifest.names("rows/"):
        raise UrmoveError("Nothing was imported: the log has a header and no rows.")
    return spilled


def _conclude(change: Transaction, report: ImportReport, left_out: int, watch: Watch) -> None:
    manifest = change.manifest
    report.totals = manifest.totals
    report.assumptions.append(
        f"a row with no end lasts {describe_span(manifest.timeout_s)} (--timeout), and a device "
        f"that is back within {describe_span(manifest.bounce_s)} has not moved (--bounce)"
    )
    if left_out:
        report.warnings.append(
            f"{count_of(left_out, 'row')} would end before starting in {manifest.timezone}: "
            "left out of every result"
        )
    places = Places(change.tables["ap/places"], "ap")
    report.warnings += watch.notices(places, find_zone(manifest.timezone), manifest.totals.moves)
    report.warnings += report.addresses.notices()
