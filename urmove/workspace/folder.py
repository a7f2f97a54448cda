"""A workspace's folder as it is now, and the period and places that it covers."""

import os
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from datetime import date, datetime
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Concatenate, NamedTuple, Self
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from urmove.cells import CellLogs
from urmove.common.clock import Moment, instant_us, local_time
from urmove.common.credits import Credits, parts_of
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.errors import UrmoveError
from urmove.mobility.extent import extent_us, stated_profiles, whole_days_extent
from urmove.mobility.filters import EVERYONE, Filter
from urmove.privacy import Privacy, Published, Scope
from urmove.privacy.scope import last_whole_quarter_us, whole_quarter_us
from urmove.store.layout import CREDIT_FILE, MANIFEST_FILE, check_manifest_not_lost
from urmove.store.manifest import Manifest
from urmove.store.places import Places
from urmove.store.snapshot import Snapshot
from urmove.store.tables import OutdatedError
from urmove.store.words import Words, words_for
from urmove.streets import Streets
from urmove.trends.count_window import FOLLOWS_NOBODY
from urmove.trends.series import Series, open_series
lazy from urmove.sources.report import ImportReport

_MOST_RETRIES = 3
_ROWS_EXPIRED = "Retention has forgotten every row, so only the series and its trends are left."


class _State(NamedTuple):
    stamp: tuple[int, ...]
    snapshot: Snapshot
    streets: Streets | None


def from_one_state[Folder: "WorkspaceFolder", **Arguments, Result](
    query: Callable[Concatenate[Folder, Arguments], Result],
) -> Callable[Concatenate[Folder, Arguments], Result]:
    """Make a query read one manifest throughout, and retry if a change deletes its files."""

    @wraps(query)
    def answer(self: Folder, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        retries = 0 if self._is_pinned else _MOST_RETRIES
        for _ in range(retries):
            with suppress(OutdatedError):
                return credited(query(self.pinned(), *args, **kwargs), self)
        return credited(query(self.pinned(), *args, **kwargs), self)

    return answer


class WorkspaceFolder:
    """The part of `Workspace` that its questions build on."""

    def __init__(self, path: str | PathLike[str], *, min_people: int = DEFAULT_MIN_PEOPLE) -> None:
        self.path = Path(path).absolute()
        self.import_report: ImportReport | None = None  # set by `import_logs`
        self._exact = Privacy(min_people)
        self._is_published = False
        self._opened: _State | None = None
        self._is_pinned = False
        self._current()

    def __getstate__(self) -> dict[str, object]:
        """Another process gets the path and settings, and opens the files itself."""
        return vars(self) | {"_opened": None, "import_report": None}

    def __repr__(self) -> str:
        opened = f"Workspace({str(self.path)!r}, min_people={self.min_people})"
        return f"{opened}.published()" if self._is_published else opened

    @property
    def min_people(self) -> int:
        """The fewest people that a figure must rest on to be shown."""
        return self._exact.min_people

    @property
    def privacy(self) -> Privacy:
        """The rule that its figures pass through. Its `blurs` says whether they are published."""
        if not (self._is_published and self._exact.withholds and self.manifest.has_log_series):
            return self._exact
        return Published(self.min_people, self._current().snapshot.secret)

    @property
    def scope(self) -> Scope:
        """Which questions may be asked. Only the read-only link has limits."""
        return Scope()

    def published(self) -> Self:
        """Get the same calls, for results that other people will see.

        Few people and none look alike, and every figure carries a little noise and is rounded.
        Asking again gives the same answer. docs/privacy.md has the rules.

        Returns:
            A copy of this workspace. If `min_people` is 1, it withholds and blurs nothing.

        Example:
            >>> city.published().stats("2015-10-03 16:00", "2015-10-03 18:00")
        """
        published = copy(self)
        published._is_published = True
        return published

    @property
    def manifest(self) -> Manifest:
        """The workspace's settings, its totals and the list of its files."""
        return self._current().snapshot.manifest

    @property
    def version(self) -> tuple[int, ...]:
        """A value that changes with every change to the workspace, for use as a cache key."""
        return self._current().stamp

    @property
    def has_wifi(self) -> bool:
        """Whether the workspace holds Wi-Fi rows; it may hold trips, counts or cell logs
        instead.
        """
        return self.manifest.has_wifi

    @property
    def has_log(self) -> bool:
        """Whether the workspace holds rows about people: a Wi-Fi log, or trips."""
        return self.manifest.has_log

    @property
    def has_places(self) -> bool:
        """Whether the workspace holds a Wi-Fi log, trips or counts."""
        return self.has_log or self.manifest.counters is not None

    @property
    def words(self) -> Words:
        """What its `people` and each `place` are called, and the `kind` of its data."""
        return words_for(self.manifest)

    @property
    def credit(self) -> str:
        """Whom the pages and saved results thank for the data, from `credit.txt`; else ""."""
        try:
            text = (self.path / CREDIT_FILE).read_text(encoding="utf-8", errors="replace")
        except OSError:
            return ""
        return " ".join(text.split())

    @property
    def cell_logs(self) -> CellLogs:
        """The workspace's cell logs by name, to which `urmove.cells.add` adds one."""
        return CellLogs(self.path, self.manifest)

    @property
    def timezone(self) -> ZoneInfo:
        """The time zone of the workspace's clock."""
        return self._current().snapshot.zone

    @property
    def period(self) -> tuple[datetime, datetime]:
        """When the first visit starts and the last one ends; in whole days if it is published."""
        first_us, last_us = self._extent_us()
        return local_time(first_us, self.timezone), local_time(last_us, self.timezone)

    @property
    def days(self) -> tuple[date, date]:
        """The first and the last day with data.

        A final day is left out if it only holds the ends of visits that began the day before.
        """
        first, last = np.array(
            whole_days_extent(self._data(), self.privacy), "datetime64[D]"
        ).tolist()
        return first, max(last, until.date()) if (until := self.shown_until) else last

    @property
    def newest(self) -> datetime:
        """The time at which the latest visit began, which is the present for a live log."""
        return self._newest()

    @property
    def shown_until(self) -> datetime | None:
        """When the answers stop, if the scope leaves out the newest of the live rows."""
        return self.newest if self.scope.is_narrow and self.manifest.has_live_rows else None

    @property
    def profiles(self) -> list[str]:
        """Which of age, gender and language the log states."""
        if not self.has_log:
            return []
        return stated_profiles(self._data(), self.privacy)

    def limits(
        self, start: Moment | None = None, end: Moment | None = None
    ) -> tuple[datetime, datetime]:
        """Work out when a window starts and ends.

        Args:
            start: When the window starts, or None for the start of the data.
            end: When the window ends, or None for the end of the data.

        Returns:
            The start and the end, as datetimes on the workspace's clock.

        Example:
            >>> start, end = city.limits("2015-10-03")
        """
        from_us, to_us = self._limits_us(start, end)
        return local_time(from_us, self.timezone), local_time(to_us, self.timezone)

    @property
    def streets(self) -> Streets | None:
        """The walking graph, venues and basemap, or None if no street extract was imported."""
        return self._current().streets

    @from_one_state
    def places(self, by: str = "ap") -> Places:
        """List the access points or the zones that results are about.

        Args:
            by: "ap" for access points, or "zone" for zones.

        Returns:
            The places. Their `frame` is a DataFrame of `ap`, `name`, `zone`, `lat` and `lon`.

        Example:
            >>> city.places().frame
        """
        return self._current().snapshot.level(by).places

    @from_one_state
    def listed_places(self) -> pa.Table:
        """List the access points as the imported tables gave them, even if there are no rows yet.

        Returns:
            An Arrow table of `ap`, `name`, `zone`, `lat`, `lon` and `aliases`. It has no columns if
            no table was imported.

        Example:
            >>> city.listed_places().to_pandas()
        """
        return self._current().snapshot.tables.get("access_points", pa.table({}))

    @from_one_state
    def _newest(self) -> datetime:
        snapshot = self._data()
        if not (self.privacy.blurs or self.scope.is_narrow):
            return local_time(snapshot.newest_us, self.timezone)
        if snapshot.manifest.has_live_rows:
            return local_time(last_whole_quarter_us(snapshot.newest_us), self.timezone)
        # The time at which the last visit began is one person's.
        last_us = self._extent_us()[1] if self.privacy.blurs else snapshot.newest_us + 1
        return local_time(whole_quarter_us(last_us - 1), self.timezone)

    def _extent_us(self) -> tuple[int, int]:
        return extent_us(self._data(), self.privacy)

    def _limits_us(
        self, start: Moment | None, end: Moment | None, *, whole_days: bool = False
    ) -> tuple[int, int]:
        """A missing limit is that of the data, widened to midnight if `whole_days` is set."""
        zone = self.timezone
        from_us, to_us = self._extent_us() if start is None or end is None else (0, 1)
        if whole_days:
            from_us, to_us = EVERYONE.days(from_us, to_us, zone).extent
        from_us = from_us if start is None else instant_us(start, zone)
        to_us = to_us if end is None else instant_us(end, zone)
        if start is not None and end is not None and to_us <= from_us:
            raise UrmoveError(f"The window must end after it starts: {start} to {end}.")
        return from_us, to_us

    def _data(self, where: Filter = EVERYONE) -> Snapshot:
        snapshot = self._current().snapshot
        snapshot.require_data()
        if not isinstance(where, Filter):
            raise UrmoveError("Give `where` as a filter, like urmove.Filter(language='en').")
        if absent := set(where.profiles) - set(self.profiles if where.profiles else ()):
            raise UrmoveError(f"This log has no {absent.pop()} to filter by.")
        return snapshot

    def _log(self, where: Filter = EVERYONE) -> Snapshot:
        snapshot = self._data(where)
        if not snapshot.manifest.has_log:
            raise UrmoveError(_ROWS_EXPIRED if snapshot.manifest.kept else FOLLOWS_NOBODY)
        return snapshot

    def _series(self, by: str, of: str | None) -> Series:
        # A day that is under way would change with each row, which the scope may not allow.
        until = self.shown_until
        return open_series(self._data(), by, of, self.privacy, until and until.date())

    def at(self, path: Path) -> Self:
        """Open another folder with this workspace's privacy settings.

        Args:
            path: The other workspace's folder.

        Returns:
            A copy of this workspace that reads that folder.

        Example:
            >>> demo = city.at(urmove.demo_workspace())
        """
        other = copy(self)
        other.path = path
        other._opened = None
        return other

    def pinned(self) -> Self:
        """Hold the data still, so that several answers agree while rows arrive.

        Returns:
            A copy that ignores later changes. It works for as long as its files are there.

        Example:
            >>> now = city.pinned()
            >>> stats, flows = now.stats(), now.flows()
        """
        pinned = copy(self)
        pinned._opened = self._current()
        pinned._is_pinned = True
        return pinned

    def _current(self) -> _State:
        if self._opened and self._is_pinned:
            return self._opened
        try:
            status = os.stat(f"{self.path}/{MANIFEST_FILE}")  # noqa: PTH116  (a page asks 100 times)
        except OSError:
            with suppress(OSError):
                check_manifest_not_lost(self.path)
            raise UrmoveError(
                f"There is no workspace at {self.path}. Importing a log makes one."
            ) from None
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        if self._opened is None or self._opened.stamp != stamp:
            snapshot = Snapshot(self.path, self._opened and self._opened.snapshot)
            self._opened = _State(stamp, snapshot, _streets(snapshot, self._opened))
        return self._opened


def credits_of(city: WorkspaceFolder) -> Credits:
    return Credits(city.credit, city.streets is not None)


def credited[Result](result: Result, city: WorkspaceFolder) -> Result:
    """Mark a result's tables with whom they thank. Other results do not wait for the disk."""
    return credits_of(city).mark(result) if parts_of(result) else result


def stored_state(city: WorkspaceFolder) -> Snapshot:
    """Give urmove's own analytics the stored visits and tables, with no privacy rule applied."""
    return city._data()


def stored_series(city: WorkspaceFolder, by: str = "ap", of: str | None = None) -> Series:
    """Give urmove's own pages a series, for its places and its days."""
    return city._series(by, of)


def _streets(snapshot: Snapshot, earlier: _State | None) -> Streets | None:
    """Open the streets, or reuse the earlier ones with their cached tiles if they are unchanged."""
    tables = snapshot.tables.under("streets/")
    if not (
        tables and (snapshot.manifest.has_log or snapshot.manifest.counters)
    ):  # they only wait for the first rows
        return None
    if (
        earlier
        and earlier.streets
        and earlier.snapshot.tables.under("streets/").files == tables.files
    ):
        return earlier.streets
    return Streets(tables)
