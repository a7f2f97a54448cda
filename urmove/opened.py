"""A workspace that is open: what it holds, and which state of it a query reads."""

import os
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from datetime import date, datetime, timedelta
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, Self, TypeVar
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from urmove.cells import CellLogs
from urmove.common.clock import Moment, instant_us, local_time
from urmove.errors import UrmoveError
from urmove.mobility.filters import EVERYONE, Filter
from urmove.privacy import DEFAULT_MIN_PEOPLE, Privacy
from urmove.store.layout import MANIFEST_FILE, check_manifest_not_lost
from urmove.store.manifest import Manifest
from urmove.store.places import Places
from urmove.store.snapshot import Snapshot
from urmove.store.tables import OutdatedError
from urmove.streets import Streets

if TYPE_CHECKING:
    from urmove.sources.report import ImportReport

_MOST_RETRIES = 3
_TAIL = timedelta(hours=3)
_Arguments = ParamSpec("_Arguments")
_Self = TypeVar("_Self", bound="Opened")
_Result = TypeVar("_Result")


class _State(NamedTuple):
    stamp: tuple[int, ...]
    snapshot: Snapshot
    streets: Streets | None


def from_one_state(
    query: Callable[Concatenate[_Self, _Arguments], _Result],
) -> Callable[Concatenate[_Self, _Arguments], _Result]:
    """Answer from one manifest throughout, and from the next if its files are taken away."""

    @wraps(query)
    def answer(self: _Self, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        for _ in range(0 if self._is_pinned else _MOST_RETRIES):
            with suppress(OutdatedError):
                return query(self.pinned(), *args, **kwargs)
        return query(self.pinned(), *args, **kwargs)

    return answer


class Opened:
    """It follows later changes by itself, and threads may share it."""

    def __init__(self, path: str | PathLike[str], *, min_people: int = DEFAULT_MIN_PEOPLE) -> None:
        self.path = Path(path).absolute()
        self.import_report: ImportReport | None = None  # set by `import_logs`
        self._privacy = Privacy(min_people)
        self._opened: _State | None = None
        self._is_pinned = False
        self._current()

    def __getstate__(self) -> dict[str, object]:
        """Another process gets the path and settings, and opens the files itself."""
        return vars(self) | {"_opened": None, "import_report": None}

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r}, min_people={self.min_people})"

    @property
    def min_people(self) -> int:
        return self._privacy.min_people

    @property
    def manifest(self) -> Manifest:
        return self._current().snapshot.manifest

    @property
    def version(self) -> tuple[int, ...]:
        """It changes with every change to the workspace."""
        return self._current().stamp

    @property
    def has_wifi(self) -> bool:
        """False if it holds only cell logs."""
        return self.manifest.has_wifi

    @property
    def cell_logs(self) -> CellLogs:
        """By name; `urmove.cells.add` adds one."""
        return CellLogs(self.path, self.manifest)

    @property
    def timezone(self) -> ZoneInfo:
        return self._current().snapshot.zone

    @property
    def period(self) -> tuple[datetime, datetime]:
        """From the first visit's start to the last one's end."""
        totals, zone = self._wifi().manifest.totals, self.timezone
        return local_time(totals.first_us, zone), local_time(totals.last_us, zone)

    @property
    def days(self) -> tuple[date, date]:
        """The first and last with data, without one that only the last visits' tails reach."""
        first, last = self.period
        settled = max(last - _TAIL, first).date()
        return first.date(), settled if settled == last.date() else max(settled, self.newest.date())

    @property
    def newest(self) -> datetime:
        """When the latest visit began: the present, for a live log."""
        return self._newest()

    @property
    def snapshot(self) -> Snapshot:
        """The stored visits, with no privacy rule: for urmove's own analytics."""
        return self._wifi()

    def limits(
        self, start: Moment | None = None, end: Moment | None = None
    ) -> tuple[datetime, datetime]:
        """When a window starts and ends, on the workspace's clock."""
        from_us, to_us = self._limits_us(start, end)
        return local_time(from_us, self.timezone), local_time(to_us, self.timezone)

    @property
    def streets(self) -> Streets | None:
        return self._current().streets

    @from_one_state
    def places(self, by: str = "ap") -> Places:
        return self._current().snapshot.level(by).places

    @from_one_state
    def listed_places(self) -> pa.Table:
        """The access points as the user's tables gave them, whether or not there are rows yet."""
        return self._current().snapshot.tables.get("access_points", pa.table({}))

    @from_one_state
    def info(self) -> dict[str, object]:
        manifest = self.manifest
        cell_logs = {"cell_logs": list(manifest.cell_logs)} if manifest.cell_logs else {}
        if not manifest.has_wifi:
            return {"name": manifest.name, "timezone": manifest.timezone, "rows": 0, **cell_logs}
        aps = self.places()
        totals, (first, last) = manifest.totals, self.period
        too_few = self._privacy.too_few(np.array(totals.people))
        return {
            "name": manifest.name,
            "simulated": manifest.simulated,
            "timezone": manifest.timezone,
            "from": first,
            "to": last,
            "rows": totals.rows,
            "people": f"fewer than {self.min_people}" if too_few else totals.people,
            "visits": totals.visits,
            "moves": totals.moves,
            "moves_by_zone": totals.zone_moves,
            "access_points": len(aps),
            "zones": len(self.places("zone")),
            "not_on_the_map": aps.labels[~aps.on_map].tolist(),
            "profiles": totals.profiles,
            "streets": self.streets is not None,
            "timeout_s": manifest.timeout_s,
            "bounce_s": manifest.bounce_s,
            **cell_logs,
        }

    @from_one_state
    def _newest(self) -> datetime:
        return local_time(self._wifi().newest_us, self.timezone)

    def _limits_us(
        self, start: Moment | None, end: Moment | None, *, whole_days: bool = False
    ) -> tuple[int, int]:
        """A limit left out is the data's, or with `whole_days` the midnight beyond that."""
        totals, zone = self._wifi().manifest.totals, self.timezone
        from_us, to_us = totals.first_us, totals.last_us
        if whole_days:
            from_us, to_us = EVERYONE.days(from_us, to_us, zone).extent
        from_us = from_us if start is None else instant_us(start, zone)
        to_us = to_us if end is None else instant_us(end, zone)
        if start is not None and end is not None and to_us <= from_us:
            raise UrmoveError(f"The window must end after it starts: {start} to {end}.")
        return from_us, to_us

    def _wifi(self, where: Filter = EVERYONE) -> Snapshot:
        snapshot = self._current().snapshot
        snapshot.require_wifi()
        if not isinstance(where, Filter):
            raise UrmoveError("Give `where` as a filter, like urmove.Filter(language='en').")
        for absent in set(where.profiles) - set(snapshot.manifest.totals.profiles):
            raise UrmoveError(f"This log has no {absent} to filter by.")
        return snapshot

    def at(self, path: Path) -> Self:
        """Another workspace, with this one's limits."""
        other = copy(self)
        other.path, other._opened = path, None
        return other

    def pinned(self) -> Self:
        """A copy that keeps to the data as it is now, for as long as those files are there."""
        pinned = copy(self)
        pinned._opened, pinned._is_pinned = self._current(), True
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
                f"There is no workspace at {self.path}. `urmove import` makes one."
            ) from None
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        if self._opened is None or self._opened.stamp != stamp:
            snapshot = Snapshot(self.path, self._opened and self._opened.snapshot)
            self._opened = _State(stamp, snapshot, _streets(snapshot, self._opened))
        return self._opened


def _streets(snapshot: Snapshot, earlier: _State | None) -> Streets | None:
    """The same ones if they are unchanged, with the tiles that they have drawn."""
    tables = snapshot.tables.under("streets/")
    if not (tables and snapshot.manifest.has_wifi):  # they only wait for the first rows
        return None
    if (
        earlier
        and earlier.streets
        and earlier.snapshot.tables.under("streets/").files == tables.files
    ):
        return earlier.streets
    return Streets(tables)
