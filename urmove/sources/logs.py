"""The logs of one import or batch, given as files, DataFrames, folders or bytes."""

import time
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from urmove.common.clock import find_zone
from urmove.errors import Notice, Setting, UrmoveError
from urmove.files.opening import Described, Input, Source, may_be_a_log, open_content, open_source
from urmove.sources.intervals import LogClock
from urmove.sources.known import Known
from urmove.sources.layout import WIFI_KINDS, Layout, check_kind, find_layout
from urmove.sources.place_table import find_place_roles
from urmove.sources.readers import LogReader, check_date_order
from urmove.sources.report import ImportReport
from urmove.sources.roles import Roles, choices_for_logs, log_roles, place_roles
from urmove.sources.sample import Sample
from urmove.sources.words import says
from urmove.store.layout import KEY_FILE


@dataclass(frozen=True)
class LogOptions:
    """What the user has said about the logs. Each is a keyword of `import_logs`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    kind: str | None = None
    header_row: int | None = None
    date_order: str | None = None
    log_timezone: str | None = None
    ignore_offsets: bool = False
    encoding: str | None = None
    has_table: bool = False  # whether a table of access points comes with them

    def __post_init__(self) -> None:
        check_kind(self.kind)
        check_date_order(self.date_order)
        self.clock(ZoneInfo("UTC"))
        self.roles()

    def roles(self) -> Roles:
        return log_roles(choices_for_logs(self.columns, has_table=self.has_table))

    def clock(self, zone: ZoneInfo) -> LogClock:
        """For a workspace in that zone."""
        log_zone = find_zone(str(self.log_timezone)) if self.log_timezone else None
        return LogClock(
            zone, log_zone, self.ignore_offsets, self.date_order, time.time_ns() // 1000
        )


class OpenLog(NamedTuple):
    source: Source
    sample: Sample
    options: LogOptions

    def layout(self, known: Known) -> Layout:
        known = replace(known, zone=self.options.clock(known.zone).log_zone or known.zone)
        return find_layout(self.source, self.sample, self.options.roles(), self.options.kind, known)

    def reader(self, known: Known) -> LogReader:
        return LogReader(self.source, self.sample, self.layout(known))


class OpenFolder(NamedTuple):
    path: Path
    files: list[Any]  # an OpenLog for each file that may be a log, and a Path for each other


def open_log(log: Input | bytes, options: LogOptions) -> OpenLog:
    if isinstance(log, Described):
        columns = {**options.columns, **log.columns}
        options = replace(options, columns=columns, kind=log.kind or options.kind)
    if isinstance(log, bytes):
        source = open_content(log, options.roles().topic_of)
    else:
        source = open_source(log, options.roles().topic_of, options.encoding, options.header_row)
    return OpenLog(source, Sample(source), options)


def open_logs(logs: Input | Iterable[Input], options: LogOptions) -> list[OpenLog | OpenFolder]:
    is_one = isinstance(logs, str | PathLike | Described) or hasattr(logs, "columns")
    given: Any = [logs] if is_one else logs
    opened: list[OpenLog | OpenFolder] = []
    for log in given:
        if isinstance(log, str | PathLike) and Path(log).is_dir():
            opened.append(_open_folder(Path(log), options))
        else:
            opened.append(open_log(log, options))
    return opened


def take_table(given: list[OpenLog | OpenFolder], known: Known) -> Path | None:
    """Take out the table of places that comes with trips or counts, if there is just one."""
    groups = [each.files if isinstance(each, OpenFolder) else given for each in given]
    logs = {id(log): (log, group) for group in groups for log in group if isinstance(log, OpenLog)}
    tables = [(log, group) for log, group in logs.values() if len(logs) > 1 and _is_table(log)]
    if len(tables) != 1:
        return None
    (table, group), trial = tables[0], replace(known, learnt={})
    kinds = (log.layout(trial).kind for log, _ in logs.values() if log is not table)
    if all(kind in WIFI_KINDS for kind in kinds):
        return None
    group.remove(table)
    return table.source.path


def _is_table(log: OpenLog) -> bool:
    header, roles = log.source.header, place_roles({})
    if log.source.path is None or any(says(h, "time") and not says(h, "aside") for h in header):
        return False
    if any(says(heading, "leaving", "start") for heading in header):
        return False
    return not roles.missing(find_place_roles(log.sample, roles)[0])


def read_logs(
    given: list[OpenLog | OpenFolder], known: Known, report: ImportReport
) -> list[LogReader]:
    """A reader for each log. It raises the first question that a log leaves open."""
    opened = [
        log
        for each in given
        for log in (_logs_in(each, known, report) if isinstance(each, OpenFolder) else [each])
    ]
    before = deepcopy(known.learnt)
    layouts = [log.layout(known) for log in opened]
    if len(opened) > 1 and known.learnt != before:  # one file's rows may settle it for the others
        layouts = [log.layout(known) for log in opened]
    return [LogReader(*log[:2], layout) for log, layout in zip(opened, layouts, strict=True)]


def _open_folder(folder: Path, options: LogOptions) -> OpenFolder:
    return OpenFolder(
        folder,
        [
            open_log(path, options) if may_be_a_log(path) and path.stat().st_size else path
            for path in _files(folder)
        ],
    )


def _logs_in(opened: OpenFolder, known: Known, report: ImportReport) -> list[OpenLog]:
    folder, logs, others = opened.path, [], []
    for file in opened.files:
        log, path = (file, file.source.path) if isinstance(file, OpenLog) else (None, file)
        assert path
        name = path.relative_to(folder).as_posix()
        # A file with some of a log's columns is a faulty log, to be refused and not passed over.
        if log and log.layout(known).has_times:
            log.source.name, log.source.is_in_folder = name, True
            logs.append(log)
        else:
            others.append(name)
    if not logs:
        raise UrmoveError(
            Notice(
                f"{folder} is a folder with no log in it. If a file there is one, give that file "
                "to see what it lacks.",
                " Its times can be named with {}.",
                Setting("column", "start=NAME"),
            )
        )
    report.warnings += [f"{name} was not read: it has no column of times" for name in others]
    return logs


def _files(folder: Path) -> Iterator[Path]:
    """Without hidden files, Excel's lock files, linked folders and workspaces."""
    for path in sorted(folder.glob("*")):
        if path.name.startswith((".", "~$")):
            continue
        if path.is_file():
            yield path
        elif not path.is_symlink() and not (path / KEY_FILE).exists():
            yield from _files(path)
