"""The logs of one import, given as files, DataFrames or folders."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from urmove.errors import UrmoveError
from urmove.files.opening import Input, Source, may_be_a_log, open_source
from urmove.sources.report import ImportReport
from urmove.sources.roles import Roles
from urmove.store.layout import KEY_FILE


def open_logs(
    logs: Input | Iterable[Input], roles: Roles, encoding: str | None, report: ImportReport
) -> Iterator[Source]:
    for log in [logs] if isinstance(logs, str | PathLike) or hasattr(logs, "columns") else logs:
        if isinstance(log, str | PathLike) and Path(log).is_dir():
            yield from _open_folder(Path(log), roles, encoding, report)
        else:
            yield open_source(log, roles.is_heading, encoding)


def _open_folder(
    folder: Path, roles: Roles, encoding: str | None, report: ImportReport
) -> list[Source]:
    sources, others = [], []
    for path in _files(folder):
        name = path.relative_to(folder).as_posix()
        readable = may_be_a_log(path) and path.stat().st_size
        source = open_source(path, roles.is_heading, encoding) if readable else None
        # A file with some of a log's columns is a faulty log, to be refused and not passed over.
        if source and roles.guess(source.header).keys() & {"start", "end"}:
            source.name = name
            sources.append(source)
        else:
            others.append(name)
    if not sources:
        raise UrmoveError(
            f"{folder} is a folder with no log in it. If a file there is one, give that file to "
            "see what it lacks, or name its times with --column start=NAME."
        )
    report.warnings += [f"{name} was not read: it has no column of times" for name in others]
    return sources


def _files(folder: Path) -> Iterator[Path]:
    """Without hidden files, Excel's lock files, linked folders and workspaces."""
    for path in sorted(folder.glob("*")):
        if path.name.startswith((".", "~$")):
            continue
        if path.is_file():
            yield path
        elif not path.is_symlink() and not (path / KEY_FILE).exists():
            yield from _files(path)
