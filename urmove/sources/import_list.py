"""A workspace's imports as a table.

Rows and periods are worked out from the stored rows and are not kept in the manifest, so they
follow a change of time zone and tell nothing of what was forgotten.
"""

from copy import deepcopy
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pandas as pd

from urmove.common.caches import Memory
from urmove.common.clock import describe_span
from urmove.common.tasks import in_parallel
from urmove.sources.intervals import stored_intervals_us
from urmove.store.adoption import history_of
from urmove.store.counts import count_starts_us, counts_group
from urmove.store.history import GivenSettings
from urmove.store.layout import rows_group
from urmove.store.snapshot import Snapshot
from urmove.store.tables import Tables

_TIME_COLUMNS = ["start", "start_is_utc", "end", "end_is_utc", "duration"]


class _Extent(NamedTuple):
    rows: int
    first_us: int
    last_us: int


_extents: Memory[_Extent] = Memory(100_000)  # by file, as a file never changes


def list_imports(snapshot: Snapshot) -> pd.DataFrame:
    manifest = deepcopy(snapshot.manifest)
    history = history_of(manifest, snapshot.folder)
    tables = Tables(snapshot.folder, manifest)
    listed = []
    for entry in history.imports:
        own = tables.under(f"{rows_group(entry.owner)}/")
        extents = in_parallel(partial(_extent, own, snapshot.zone), own)
        counts = tables.under(f"{counts_group(entry.owner)}/")
        extents += [_extent_of_counts(counts, snapshot.zone, name) for name in counts]
        listed.append(
            (
                entry.number,
                entry.time_us,
                ", ".join(file.name for file in entry.files),
                sum(extent.rows for extent in extents),
                min((extent.first_us for extent in extents), default=None),
                max((extent.last_us for extent in extents), default=None),
                _describe(entry.settings),
            )
        )
    columns = ["number", "time", "files", "rows", "from", "to", "settings"]
    table = pd.DataFrame(listed, columns=columns, dtype=object)
    for name in ("time", "from", "to"):
        instants = pd.to_datetime(table[name].astype("Int64"), unit="us", utc=True)
        table[name] = instants.dt.tz_convert(snapshot.zone)
    return table.astype({"number": int, "files": str, "rows": int, "settings": str})


def _extent(tables: Tables, zone: ZoneInfo, name: str) -> _Extent:
    def measure() -> _Extent:
        start_us, end_us = stored_intervals_us(tables.read(name, columns=_TIME_COLUMNS), zone)
        return _Extent(len(start_us), int(start_us.min()), int(max(start_us.max(), end_us.max())))

    return _extents.get((tables.file(name), zone.key), measure)


def _extent_of_counts(tables: Tables, zone: ZoneInfo, name: str) -> _Extent:
    def measure() -> _Extent:
        starts_us = count_starts_us(tables[name], zone)
        return _Extent(len(starts_us), int(starts_us.min()), int(starts_us.max()))

    return _extents.get((tables.file(name), zone.key), measure)


def _describe(settings: GivenSettings) -> str:
    spans_s = {"timeout": settings.timeout_s, "bounce": settings.bounce_s}
    values = {"name": settings.name, "time zone": settings.timezone, "holidays": settings.holidays}
    values |= {name: describe_span(s) for name, s in spans_s.items() if s is not None}
    if settings.keep_days is not None:
        values["keep"] = f"{settings.keep_days} days" if settings.keep_days else "all"
    return ", ".join(f"{name} {value}" for name, value in values.items() if value is not None)
