"""Making a workspace, or adding to one."""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from urmove.common.clock import MINUTE_US, Span, describe_span, find_zone, span_s
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.common.progress import OnProgress, printable, showing_progress
from urmove.common.tasks import Workers, on_cluster, on_this_machine
from urmove.errors import Notice, Setting, UrmoveError
from urmove.files.opening import Described, Input
from urmove.pipeline import applying, rhythm
from urmove.pipeline.derive import derive, mark_derived
from urmove.pipeline.migration import upgrade
from urmove.pipeline.notices import Watch
from urmove.pipeline.positions import add_positions, logged_positions, positions_of, unlisted
from urmove.pipeline.stages import SpilledRows
from urmove.pipeline.stays import LONGEST_BREAK_US
from urmove.pipeline.storing import refuse_many_bad_rows, store_log
from urmove.pipeline.updating import Updater
from urmove.privacy import Privacy
from urmove.sources.coordinates import Axes
from urmove.sources.known import knowledge
from urmove.sources.logs import LogOptions, read_logs
from urmove.sources.place_table import PlaceTable
from urmove.sources.places import SCHEMA, update_access_points
from urmove.sources.readers import LogReader
from urmove.sources.repeats import digests_of, without_repeats
from urmove.sources.report import ImportReport, count_of
from urmove.sources.services import read_services
from urmove.store.adoption import history_of
from urmove.store.history import GivenFile, GivenSettings, ImportEntry
from urmove.store.layout import LIVE, given_prefix
from urmove.store.manifest import Manifest
from urmove.store.places import Places
from urmove.store.transaction import Transaction, changing
from urmove.streets import Streets, read_streets
from urmove.workspace import Workspace

# Up to these, new rows are worked into the stored visits. With more, deriving everything again is
# as quick, and needs less memory.
_MOST_ADDED_SHARE = 0.25
_MOST_ADDED_ROWS = 2_000_000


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
        logs: Files, folders or DataFrames of sessions, events or sightings.
        access_points: A table or a map layer of the places.
        osm: An OpenStreetMap extract, or "download".
        services: A table of services to recommend.
        timezone: The workspace's clock; by default that of the places. It is remembered.
        timeout: How long a row with no end lasts, like "15m". It is remembered.
        bounce: A device that is back within this time has not moved. It is remembered.
        kind: "sessions", "events" or "sightings", if not what the file shows.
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
    table = (
        None
        if access_points is None
        else PlaceTable(access_points, options.columns, axes, encoding)
    )
    known = knowledge(folder, table, timezone)
    readers = read_logs(logs, options, known, report)
    if not readers and table is None and not Workspace(workspace).has_wifi:
        Workspace(workspace).places()  # raises if there is no Wi-Fi log for the settings
    listed = (
        table.listed((r.place_ids() for r in readers), report) if table else SCHEMA.empty_table()
    )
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
        entry.live_positions = len(positions_of(change, LIVE))
        # An import that was given nothing new only derives again, which leaves nothing to undo.
        if files or settings != GivenSettings():
            history.imports.append(entry)
        if readers:
            entry.layouts = applying.newly_learnt(manifest, known.learnt)
            manifest.layouts |= entry.layouts
        applying.apply_settings(manifest, settings)
        work = _Import(change, entry, readers, options, report, force, workers, tell)
        logged, located = work.locate(listed, axes)
        if offered is not None:
            work.store_given("services", offered)
        if osm is not None:
            work.store_streets(osm, located)
        applying.apply_services_and_streets(manifest, entry.owner)
        if spilled := work.add_rows():
            entry.found_no_rows = not manifest.has_log
            entry.follows_live_rows = manifest.has_live_rows
            manifest.has_live_rows = False
            add_positions(change, entry.owner, logged, [part.aps for part in spilled.values()])
            activity = rhythm.sample_activity(list(spilled.values()))
            work.check_clock(activity, located)
            work.suit_timeout(activity)
        work.derive(spilled, are_rules_new=_rules_of(manifest) != rules_before)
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


@dataclass
class _Import:
    """The steps of an import, once it holds the workspace's lock."""

    change: Transaction
    entry: ImportEntry
    readers: list[LogReader]
    options: LogOptions
    report: ImportReport
    is_forced: bool
    workers: Workers
    progress: OnProgress

    def store_given(self, name: str, table: pa.Table) -> None:
        self.change.put(given_prefix(self.entry.owner) + name, table)

    def locate(self, listed: pa.Table, axes: Axes) -> tuple[pa.Table, pa.Table]:
        """Stores the table and settles the clock. Gives the logs' own positions, and all."""
        change, manifest, has_table = self.change, self.change.manifest, bool(len(listed))
        if has_table:
            self.store_given("access_points", listed)
        listed = applying.apply_table(change, self.entry.owner)
        logged = logged_positions(self.readers, listed, axes)
        new = unlisted(logged, listed)
        located = update_access_points(listed, new)

        clock = "times with no offset are in {} ({})"
        found = applying.apply_zone_of_places(manifest, located)
        if log_zone := self.options.log_timezone:
            said = (
                f"these logs' {clock.format(log_zone, 'as given')}; the workspace is in "
                f"{manifest.timezone}"
            )
        elif manifest.timezone_given or found:
            said = clock.format(
                manifest.timezone,
                "as given" if manifest.timezone_given else "from the access points",
            )
        else:
            said = Notice(
                clock.format("UTC", "for want of a position"), "; see {}", Setting("timezone")
            )
        self.report.assumptions.append(said)
        if self.options.ignore_offsets:
            self.report.assumptions.append("these logs' offsets are ignored")
        if has_table or len(new):
            given = manifest.timezone if manifest.timezone_given else None
            offsets = (reader.stated_offsets() for reader in self.readers)
            self._weigh(rhythm.position_doubts(located, given, offsets))
        return logged, located

    def store_streets(self, osm: str | PathLike[str] | Streets, located: pa.Table) -> None:
        if not isinstance(osm, Streets):
            self.progress("Reading the streets")
            around = Places(located, "ap").bounds
            osm = read_streets(osm if isinstance(osm, str) else Path(osm), around)
        for name, table in osm.tables.items():
            self.store_given(f"streets/{name}", table)

    def add_rows(self) -> dict[str, SpilledRows]:
        spilled: dict[str, SpilledRows] = {}
        clock = self.options.clock(self.change.manifest.zone)
        for reader in self.readers:
            progress, own = partial(self.progress, f"Reading {reader.name}"), ImportReport()
            progress(0)
            spilled |= store_log(
                self.change, self.entry.owner, reader, clock, own, self.workers, progress
            )
            if not self.is_forced:
                refuse_many_bad_rows(reader.name, own)
            self.report.add(own)
        if self.report.rows_kept_out:  # A log of only forgotten users is no mistake.
            return spilled
        if not spilled and self.report.rows_read:
            why = (
                self.report.rejections(can_list_all=False) or self.report.sections()["Assumed"][1:]
            )
            raise UrmoveError("Nothing was imported, as no row puts a device at a place:", *why)
        if self.readers and not self.change.manifest.names("rows/"):
            raise UrmoveError("Nothing was imported: the log has a header and no rows.")
        return spilled

    def check_clock(self, activity: rhythm.Activity, located: pa.Table) -> None:
        if self.options.log_timezone or self.options.ignore_offsets:
            return
        manifest = self.change.manifest
        has_offsets = 2 * self.report.rows_with_offsets > self.report.rows_kept
        mirrored = (
            rhythm.mirror_zone(located) if has_offsets and not manifest.timezone_given else None
        )
        self._weigh(rhythm.clock_doubts(activity, manifest.zone, has_offsets, mirrored))

    def suit_timeout(self, activity: rhythm.Activity) -> None:
        """A device must not time out between two of its regular sightings."""
        manifest, pace = self.change.manifest, rhythm.pace_minutes(activity)
        self.entry.pace_minutes = pace
        suited = rhythm.suited_timeout_minutes(pace)
        if pace * 60 >= manifest.timeout_s:
            seen_again = f"devices are seen again every {describe_span(pace * 60)}"
            if applying.apply_pace(manifest, self.entry, is_first_log=self.entry.found_no_rows):
                self.report.assumptions.append(f"{seen_again}, so the timeout is set to suit that")
            else:
                fact = f"{seen_again}, and time out between: visits are cut up, and moves missed"
                self.report.warnings.append(
                    Notice(fact, "; see {}", Setting("timeout", f"{suited}m"))
                )
            return
        gaps_us, _ = rhythm.sighting_gaps_us(activity)
        longest_us = manifest.timeout_us + LONGEST_BREAK_US
        if len(gaps_us) and (gaps_us > longest_us).mean() > 0.5:
            fact = (
                f"most of a device's sightings are over {longest_us // MINUTE_US} min apart, "
                "which is too far to count as a move"
            )
            self.report.warnings.append(Notice(fact, "; see {}", Setting("timeout")))

    def derive(self, spilled: dict[str, SpilledRows], *, are_rules_new: bool) -> None:
        change, manifest, report = self.change, self.change.manifest, self.report
        if not manifest.names("rows/"):
            report.warnings.append("the workspace has no rows yet: import a log, or send live rows")
            return
        progress, watch = partial(self.progress, "Finding visits and moves"), Watch()
        progress(0)
        new_rows, left_out = sum(part.rows for part in spilled.values()), 0
        most_rows = min(manifest.totals.rows * _MOST_ADDED_SHARE, _MOST_ADDED_ROWS)
        if not are_rules_new and 0 < new_rows <= most_rows:
            Updater().add_imported(change, {name: of.extent for name, of in spilled.items()}, watch)
            mark_derived(manifest)
        else:
            left_out = derive(change, progress, watch, self.workers, spilled)
        report.totals = manifest.totals
        timeout, bounce = describe_span(manifest.timeout_s), describe_span(manifest.bounce_s)
        report.assumptions += [
            Notice(f"a row with no end lasts {timeout}", " ({})", Setting("timeout")),
            Notice(
                f"a device that is back within {bounce} has not moved", " ({})", Setting("bounce")
            ),
        ]
        if left_out:
            report.warnings.append(
                f"{count_of(left_out, 'row')} would end before starting in {manifest.timezone}: "
                "left out of every result"
            )
        places = Places(change.tables["ap/places"], "ap")
        report.warnings += watch.notices(places, manifest.zone)
        report.warnings += report.addresses.notices()

    def _weigh(self, doubts: Iterable[rhythm.Doubt]) -> None:
        for doubt in doubts:
            if doubt.is_strong and not self.is_forced:
                fact = f"Nothing was imported, as {doubt.fact}."
                raise UrmoveError(
                    Notice(fact, " If so, use {}.", *doubt.settings),
                    Notice("", "If it is right as it is, use {}.", Setting("force")),
                )
            self.report.warnings.append(Notice(doubt.fact, "; see {}", *doubt.settings))
