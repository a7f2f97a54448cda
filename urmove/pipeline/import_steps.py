"""The steps of an import, once it holds the workspace's lock."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path

import pyarrow as pa

from urmove.common.clock import MINUTE_US, describe_span
from urmove.common.progress import OnProgress
from urmove.common.tasks import Workers
from urmove.errors import Notice, Setting, UrmoveError
from urmove.pipeline import applying, rhythm
from urmove.pipeline.counting import derive_counters, store_counts
from urmove.pipeline.derive import derive, mark_derived
from urmove.pipeline.notices import Watch, off_the_map
from urmove.pipeline.positions import logged_positions, unlisted
from urmove.pipeline.stages import SpilledRows
from urmove.pipeline.stays import LONGEST_BREAK_US
from urmove.pipeline.storing import read_whole, refuse_many_bad_rows, store_log
from urmove.pipeline.updating import Updater
from urmove.sources.coordinates import Axes
from urmove.sources.logs import LogOptions
from urmove.sources.places import update_access_points
from urmove.sources.readers import LogReader
from urmove.sources.report import ImportReport, count_of
from urmove.store.counts import COUNTERS
from urmove.store.history import ImportEntry
from urmove.store.layout import given_prefix
from urmove.store.places import Places
from urmove.store.transaction import Transaction
from urmove.streets import Streets, read_streets

# Up to these, new rows are worked into the stored visits. With more, deriving everything again is
# as quick, and needs less memory.
_MOST_ADDED_SHARE = 0.25
_MOST_ADDED_ROWS = 2_000_000


@dataclass
class ImportSteps:
    change: Transaction
    entry: ImportEntry
    readers: list[LogReader]
    options: LogOptions
    report: ImportReport
    is_forced: bool
    workers: Workers
    progress: OnProgress
    counted_aps: list[pa.Array] = field(default_factory=list)  # the ids in its counts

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
                "as given" if manifest.timezone_given else f"from the {self.report.place_noun}s",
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
        change, owner = self.change, self.entry.owner
        clock = self.options.clock(change.manifest.zone)
        for reader in self.readers:
            progress, own = partial(self.progress, f"Reading {reader.name}"), ImportReport()
            progress(0)
            applying.apply_kind(change.manifest, reader.name, reader.layout.kind)
            if reader.layout.kind == "counts":
                parts = read_whole(change, reader, clock, own, self.workers, progress)
                self.counted_aps.append(store_counts(change, owner, reader, parts, clock, own))
            else:
                spilled |= store_log(change, owner, reader, clock, own, self.workers, progress)
                self.entry.address_lead += own.addresses.lead
            if not self.is_forced:
                refuse_many_bad_rows(reader.name, own)
            self.report.add(own)
        # A log of only forgotten users is no mistake.
        if self.report.rows_kept_out or any(map(len, self.counted_aps)):
            return spilled
        if not spilled and self.report.rows_read:
            why = (
                self.report.rejections(can_list_all=False) or self.report.sections()["Assumed"][1:]
            )
            lacks = {"counts": "has a count", "trips": "is a whole trip"}.get(
                self.readers[0].layout.kind, "puts a device at a place"
            )
            raise UrmoveError(f"Nothing was imported, as no row {lacks}:", *why)
        if self.readers and not (change.manifest.names("rows/") or change.manifest.counters):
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
        if self.counted_aps or are_rules_new or not spilled:
            derive_counters(change)
        report.counters, report.has_trips = manifest.counters, manifest.has_trips
        if manifest.counters:
            counters = Places(change.tables[f"{COUNTERS}ap/places"], "ap")
            report.warnings += off_the_map(counters, "counter")
        if not manifest.names("rows/"):
            if not manifest.counters:
                report.warnings.append(
                    "the workspace has no rows yet: import a log, or send live rows"
                )
            return
        if self.counted_aps and not (spilled or are_rules_new):  # Counts leave the log as it is.
            report.totals = manifest.totals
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
        wifi_rules = [
            Notice(f"a row with no end lasts {timeout}", " ({})", Setting("timeout")),
            Notice(
                f"a device that is back within {bounce} has not moved", " ({})", Setting("bounce")
            ),
        ]
        report.assumptions += [] if manifest.has_trips else wifi_rules
        if left_out:
            report.warnings.append(
                f"{count_of(left_out, 'row')} would end before starting in {manifest.timezone}: "
                "left out of every result"
            )
        places = Places(change.tables["ap/places"], "ap")
        report.warnings += watch.notices(places, manifest.zone, has_trips=manifest.has_trips)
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
