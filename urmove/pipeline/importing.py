"""Making a workspace, or adding to one."""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from urmove.common.clock import Span, find_zone, span_s
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.common.progress import OnProgress, printable, showing_progress
from urmove.common.tasks import on_cluster, on_this_machine
from urmove.files.opening import Described, Input
from urmove.pipeline import applying, rhythm
from urmove.pipeline.import_steps import ImportSteps
from urmove.pipeline.migration import upgrade
from urmove.pipeline.positions import add_positions, positions_of
from urmove.pipeline.retention import days_to_keep, retire
from urmove.privacy import Privacy
from urmove.sources.coordinates import Axes
from urmove.sources.holiday_codes import checked_holidays
from urmove.sources.known import knowledge
from urmove.sources.logs import LogOptions, open_logs, read_logs, take_table
from urmove.sources.place_table import PlaceTable
from urmove.sources.places import SCHEMA
from urmove.sources.repeats import digests_of, without_repeats
from urmove.sources.report import ImportReport
from urmove.sources.services import read_services
from urmove.store.adoption import history_of
from urmove.store.history import GivenFile, GivenSettings, ImportEntry
from urmove.store.layout import LIVE, MANIFEST_FILE
from urmove.store.manifest import Manifest, read_manifest
from urmove.store.transaction import Transaction, changing
from urmove.streets import Streets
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
    holidays: str | None = None,
    keep: str | int | None = None,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    header_row: int | None = None,
    date_order: str | None = None,
    log_timezone: str | None = None,
    ignore_offsets: bool = False,
    crs: str | None = None,
    swap_positions: bool = False,
    encoding: str | None = None,
    force: bool = False,
    name: str | None = None,
    simulated: bool = False,
    min_people: int = DEFAULT_MIN_PEOPLE,
    scheduler: str | None = None,
    quiet: bool = False,
    progress: OnProgress | None = None,
) -> Workspace:
    """Add logs to a workspace, all or nothing, and open it.

    A file that was imported before adds nothing. `undo` takes an import back.

    Args:
        workspace: Its folder, which is made if need be.
        logs: Files, folders or DataFrames of sessions, events, sightings, trips or counts.
        access_points: A table or a map layer of the places. One that is among the files of trips
            or counts is found by itself.
        osm: An OpenStreetMap extract, or "download".
        services: A table of services to recommend.
        timezone: The workspace's clock; by default that of the places. It is remembered.
        timeout: How long a row with no end lasts, like "15m". It is remembered.
        bounce: A device that is back within this time has not moved. It is remembered.
        holidays: Whose public holidays to mark, like "NZ" or "NZ-AUK", or "none". It is remembered.
        keep: How long rows are kept, like "90d", or "all". Older ones are forgotten from then on,
            and only their published series stays. It is remembered.
        kind: "sessions", "events", "sightings", "trips" or "counts", if not what the file shows.
        columns: The heading for a role, like {"user": "badge"}; "" for no such column.
        header_row: The logs' header line, from 1, if not the one found.
        date_order: "dmy", "mdy" or "ymd", for dates like 03/10/2015.
        log_timezone: The clock on which these logs wrote times with no offset.
        ignore_offsets: Read these logs' times as if they had no offset.
        crs: The coordinate system of positions that are not in degrees.
        swap_positions: Take the latitudes for longitudes, and the reverse.
        encoding: Of text files that are not UTF-8, UTF-16 or Windows-1252.
        force: Import in spite of many bad rows, or of doubts about the clock or the positions.
        name: What the pages call the workspace.
        simulated: Label its people as simulated.
        min_people: The privacy limit of the workspace that is returned.
        scheduler: The address of a Dask cluster to run on.
        quiet: Print no progress and no report.
        progress: Called with a stage and the share done, in place of the terminal's bar. An
            exception from it aborts the import.

    Returns:
        The workspace. Its `import_report` says what was read, merged, rejected and assumed.

    Example:
        >>> city = urmove.import_logs("angers", "october.csv", access_points="access_points.csv")
    """
    Privacy(min_people)  # refused now, not once the workspace has changed
    settings = GivenSettings(
        name,
        None if timezone is None else find_zone(str(timezone)).key,
        None if timeout is None else span_s(timeout, "The timeout"),
        None if bounce is None else span_s(bounce, "The bounce time"),
        bool(simulated),
        None if holidays is None else checked_holidays(holidays),
        None if keep is None else days_to_keep(keep),
    )
    options = LogOptions(
        columns=columns or {},
        kind=kind,
        header_row=header_row,
        date_order=date_order,
        log_timezone=log_timezone,
        ignore_offsets=ignore_offsets,
        encoding=encoding,
        has_table=access_points is not None,
    )

    report, axes, folder = ImportReport(), Axes(crs, swap_positions), Path(workspace).absolute()
    given_logs = open_logs(logs, options)
    if access_points is None:
        access_points = take_table(given_logs, knowledge(folder, None, timezone))
    table = (
        None
        if access_points is None
        else PlaceTable(access_points, options.columns, axes, encoding)
    )
    known = knowledge(folder, table, timezone)
    readers = read_logs(given_logs, known, report)
    before = read_manifest(folder) if (folder / MANIFEST_FILE).exists() else Manifest("")
    if not (readers or table or before.has_log or before.counters):
        Workspace(workspace).places()  # raises, as there is no log for the settings
    kinds = {reader.layout.kind for reader in readers}
    has_docks = "trips" in kinds or before.has_trips
    if has_docks or kinds == {"counts"}:
        report.place_noun = "counter" if kinds == {"counts"} else "station"
    listed = SCHEMA.empty_table()
    if table:
        listed = table.listed((r.place_ids() for r in readers), report, has_docks=has_docks)
    offered = None if services is None else read_services(services, axes, encoding, report)
    digests = digests_of(readers)
    others = {"access points": access_points, "services": services, "streets": osm}
    other_files = [
        GivenFile(_name_of(given, what)) for what, given in others.items() if given is not None
    ]

    with (
        nullcontext(progress) if progress else showing_progress(quiet=quiet) as tell,
        _changing_or_making(folder, tell) as change,
        on_cluster(scheduler, change.scratch) if scheduler else on_this_machine() as workers,
    ):
        manifest = change.manifest
        rules_before = _rules_of(manifest)
        upgrade(change)
        history = history_of(manifest, folder)
        readers = without_repeats(digests, history, report)
        files = [GivenFile(reader.name, digests[reader]) for reader in readers]
        files += other_files
        entry = ImportEntry(history.next_number, time.time_ns() // 1000, files, settings)
        entry.skipped = [of for reader, of in digests.items() if of and reader not in readers]
        entry.live_positions = len(positions_of(change, LIVE))
        # An import that was given nothing new only derives again, which leaves nothing to undo.
        if files or settings != GivenSettings():
            history.imports.append(entry)
        if readers:
            entry.layouts = applying.newly_learnt(manifest, known.learnt)
            manifest.layouts |= entry.layouts
        applying.apply_settings(manifest, settings)
        work = ImportSteps(change, entry, readers, options, report, force, workers, tell)
        logged, located = work.locate(listed, axes)
        if offered is not None:
            work.store_given("services", offered)
        if osm is not None:
            work.store_streets(osm, located)
        applying.apply_services_and_streets(manifest, entry.owner)
        spilled = work.add_rows()
        kept_aps = [*(part.aps for part in spilled.values()), *work.counted_aps]
        add_positions(change, entry.owner, logged, kept_aps)
        if spilled:
            entry.found_no_rows = not manifest.has_log
            entry.follows_live_rows = manifest.has_live_rows
            manifest.has_live_rows = False
            activity = rhythm.sample_activity(list(spilled.values()))
            work.check_clock(activity, located)
            work.suit_timeout(activity)
        work.derive(spilled, are_rules_new=_rules_of(manifest) != rules_before)
        applying.apply_addresses(manifest, history)
        report.keep_days = manifest.keep_days
        report.rows_retired = retire(change, is_import=True)
        report.totals = manifest.totals
    if not quiet:
        print(printable(str(report)), file=sys.stderr)
    opened = Workspace(workspace, min_people=min_people)
    opened.import_report = report
    return opened


def _rules_of(manifest: Manifest) -> tuple[object, ...]:
    """All but the rows that the visits and paths follow from."""
    tables = [manifest.tables[name] for name in manifest.names("streets/")]
    settings = manifest.format, manifest.timezone, manifest.timeout_s, manifest.bounce_s
    return *settings, manifest.tables.get("access_points"), tables


def _name_of(given: Input | Streets, kind: str) -> str:
    """Give a file's name without its folder, or the kind of what is not a file."""
    if isinstance(given, Described):
        return given.path.name
    if isinstance(given, str | PathLike) and given != "download":
        return Path(given).name
    return f"({kind})"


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
