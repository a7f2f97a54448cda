"""Trips and counts as tables to send to a server. Each row is sent once, when it is `due`."""

import numpy as np
import pyarrow as pa

from urmove.common.clock import MINUTE_US
from urmove.files.values import Text
from urmove.pipeline.counting import counts_with_data
from urmove.sources.coordinates import Axes
from urmove.sources.intervals import LogClock
from urmove.sources.profiles import PROFILE_READERS
from urmove.sources.readers import LogReader
from urmove.sources.report import ImportReport
from urmove.sources.rows import Checked
from urmove.sources.trip_ends import ENDS

# To write a named zone as text, Arrow needs a database that Windows may lack. An offset needs none.
SENT_INSTANT = pa.timestamp("us", "+00:00")
_TRIP_ROLES = [
    "user",
    *PROFILE_READERS,
    *(end + part for end in ENDS for part in ("", "_name", "_lat", "_lon")),
]


def trips_to_send(reader: LogReader, checked: Checked) -> pa.Table:
    columns, (start_us, end_us) = reader.layout.columns(checked.batch), checked.times_us
    roles = [role for role in _TRIP_ROLES if role in columns]
    table = {role: Text.of(columns[role]).by_row().filter(checked.kept) for role in roles}
    times = {"start": pa.array(start_us, SENT_INSTANT), "end": pa.array(end_us, SENT_INSTANT)}
    return pa.table(table | times | {"due": end_us})


def counts_to_send(
    reader: LogReader, parts: list[Checked], clock: LogClock, report: ImportReport
) -> pa.Table:
    rows, start_us, is_repeat = counts_with_data(reader, parts, clock, report)
    length_us = rows["minutes"].to_numpy().astype(np.int64) * MINUTE_US
    table = {
        "ap": rows["ap"].cast(pa.string()),
        "start": pa.array(start_us, SENT_INSTANT),
        "end": pa.array(start_us + length_us, SENT_INSTANT, mask=length_us == 0),
        "count": rows["count"],
        "due": start_us + length_us,
    }
    if "direction" in reader.layout.roles:
        table["direction"] = rows["direction"]
    if reader.layout.has_positions:
        roles = reader.layout.roles
        written = [
            Axes().written(reader.source, roles, reader.layout.columns(p.batch)) for p in parts
        ]
        row = np.searchsorted(np.concatenate([p.batch.lines for p in parts]), rows["line"])
        x, y = np.hstack(written)[:, row]
        table |= {"lat": y, "lon": x}
    return pa.table(table).filter(~is_repeat)
