"""A log replayed as if it were happening: each row opens at its start, and ends at its end."""

import json
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np
import pyarrow as pa
from pyarrow import csv

from urmove.common.arrays import Flags, Ints, expand
from urmove.common.clock import (
    MINUTE_US,
    NO_TIME,
    SECOND_US,
    Moment,
    find_zone,
    instant_us,
    local_time,
)
from urmove.common.progress import OnProgress
from urmove.common.tasks import IN_THIS_THREAD
from urmove.errors import UrmoveError
from urmove.files.values import Text
from urmove.pipeline.finished_rows import SENT_INSTANT, counts_to_send, trips_to_send
from urmove.sources.coordinates import Axes
from urmove.sources.intervals import LogClock
from urmove.sources.known import Known
from urmove.sources.layout import WIFI_KINDS
from urmove.sources.logs import LogOptions, open_logs, read_logs, take_table
from urmove.sources.place_ids import PlaceIndex
from urmove.sources.places import SCHEMA, ids_of
from urmove.sources.profiles import PROFILE_READERS
from urmove.sources.readers import LogReader
from urmove.sources.report import ImportReport
from urmove.sources.rows import Checked
from urmove.store.rows import Event, optional_columns

BATCH_ROWS = 5000
_RENEWAL_US = 10 * MINUTE_US
_TICK_S = 0.5
_TRIES, _PATIENCE_S = 5, 300
_EVENT_WORDS = np.array(["", "start", "update", "stop", "update", "stop"])  # by Event


class Due(NamedTuple):
    rows: Ints
    known_us: Ints  # until when each is known to have been there
    is_over: Flags  # whether that is its end
    now_us: int
    share_done: float


def replay(start_us: Ints, end_us: Ints, speed: float, since_us: int = 0) -> Iterator[Due]:
    """Batches when they are due, or with a speed of 0 as fast as they are taken.

    A long row is renewed on the way, as by RADIUS's interim updates, or it would time out.
    """
    length_us = np.where(end_us == NO_TIME, 0, end_us - start_us)
    row, renewal = expand(np.zeros_like(length_us), 1 - (-length_us // _RENEWAL_US))
    due_us = (start_us[row] + np.minimum(renewal * _RENEWAL_US, length_us[row])).clip(since_us)
    order = np.argsort(due_us, kind="stable")
    row, due_us, done, began_s = row[order], due_us[order], 0, time.monotonic()
    while done < len(row):
        passed_us = (time.monotonic() - began_s) * speed * SECOND_US if speed else np.inf
        until = min(int(np.searchsorted(due_us, due_us[0] + passed_us, "right")), done + BATCH_ROWS)
        if until > done:
            rows, now_us = np.unique(row[done:until]), int(due_us[until - 1])
            known_us = np.minimum(start_us[rows] + length_us[rows], now_us)
            yield Due(rows, known_us, known_us == end_us[rows], now_us, until / len(row))
        if until - done < BATCH_ROWS and until < len(row):
            time.sleep(_TICK_S)
        done = until


def feed(
    logs: Sequence[Path],
    server: str,
    token: str,
    *,
    speed: float,
    since: Moment | None,
    options: LogOptions,
    progress: OnProgress,
) -> tuple[int, ImportReport]:
    """The rows sent, and the report on reading them."""
    client, report = _Client(server, token), ImportReport()
    zone = find_zone(client.ask("status")["timezone"])
    progress("Reading the log")
    places = PlaceIndex(ids_of(pa.Table.from_pylist(client.ask("places")["places"], SCHEMA)))
    given, known = open_logs(logs, options), Known(places, zone)
    take_table(given, known)
    readers = read_logs(given, known, report)
    since_us = instant_us(since, zone) if since else 0
    if any(reader.layout.kind not in WIFI_KINDS for reader in readers):
        table = _finished_rows(readers, options.clock(zone), report)
        table = table.filter(table["start"].cast(pa.int64()).to_numpy() >= since_us)
        if not len(table):
            raise UrmoveError("The log has no row to send.")
        due_us, rows = table["due"].to_numpy(), table.drop_columns("due")
        named = "".join(f"&column={r}%3D{r}" for r in rows.column_names)
        for due in replay(due_us, due_us, speed):
            client.send(f"kind={readers[0].layout.kind}{named}", rows.take(due.rows), report)
            progress(f"Sending {local_time(due.now_us, zone):%Y-%m-%d %H}:00", due.share_done)
        return len(table), report
    parts = [
        part
        for reader in readers
        for part in reader.read(
            partial(_as_text, reader), options.clock(zone), b"", report, workers=IN_THIS_THREAD
        )
    ]
    if parts:
        table = pa.concat_tables(parts, promote_options="default").combine_chunks()
        table = table.filter(table["start"].to_numpy() >= since_us)
    if not parts or not len(table):
        raise UrmoveError("The log has no row to send.", *report.rejections(can_list_all=False))
    start_us, end_us, event = (table[name].to_numpy() for name in ("start", "end", "event"))
    # An event is sent once, at its own time.
    for due in replay(np.where(event == Event.NONE, start_us, end_us), end_us, speed):
        for batch in _as_logs(table.take(due.rows), due):
            client.send("column=user%3Duser", batch, report)
        progress(f"Sending {local_time(due.now_us, zone):%Y-%m-%d %H}:00", due.share_done)
    return len(table), report


def _finished_rows(readers: list[LogReader], clock: LogClock, report: ImportReport) -> pa.Table:
    """All the trips, or all the counts."""
    if len({reader.layout.kind for reader in readers}) > 1:
        raise UrmoveError("Feed trips, counts and Wi-Fi logs each with a command of their own.")
    tables = []
    for reader in readers:
        parts = reader.read(lambda part: part, clock, b"", report, workers=IN_THIS_THREAD)
        if reader.layout.kind == "trips":
            tables += [trips_to_send(reader, part) for part in parts]
        elif parts:
            tables.append(counts_to_send(reader, parts, clock, report))
    if not tables:
        raise UrmoveError("The log has no row to send.", *report.rejections(can_list_all=False))
    return pa.concat_tables(tables, promote_options="default").combine_chunks()


def _as_text(reader: LogReader, checked: Checked) -> pa.Table:
    """The good rows, with their ids and profiles as written and their times as instants."""
    columns, layout = reader.layout.columns(checked.batch), reader.layout
    roles = [role for role in ("user", "ap", "session", *PROFILE_READERS) if role in columns]
    table = {role: Text.of(columns[role]).by_row().filter(checked.kept) for role in roles}
    if layout.has_positions:
        x, y = Axes().written(reader.source, layout.roles, columns)
        table |= {"lat": y[checked.kept], "lon": x[checked.kept]}
    stated, zeros = optional_columns(checked.rows), np.zeros(len(checked.rows), np.int8)
    table |= {name: stated.get(name, zeros) for name in ("event", "signal")}
    return pa.table(table | dict(zip(["start", "end"], checked.times_us, strict=True)))


def _as_logs(rows: pa.Table, due: Due) -> Iterator[pa.Table]:
    """The rows that are due, as a log of each kind that they have."""
    start_us, end_us, event, signal = (
        rows[n].to_numpy() for n in ("start", "end", "event", "signal")
    )
    ids = rows.drop_columns(["start", "end", "event", "signal"])
    is_event, is_sighting = event != Event.NONE, signal != 0
    kinds = [
        (is_sighting, {"time": pa.array(start_us, SENT_INSTANT), "signal": signal}),
        (
            is_event,
            {
                "time": pa.array(end_us, SENT_INSTANT, mask=~is_event),
                "event": _EVENT_WORDS[event],
                "duration": pa.array(
                    (end_us - start_us) / SECOND_US, mask=event >= Event.BARE_UPDATE
                ),
            },
        ),
        (
            ~is_event & ~is_sighting,
            {
                "start": pa.array(start_us, SENT_INSTANT),
                "end": pa.array(due.known_us, SENT_INSTANT, mask=~due.is_over),
                "updated": pa.array(due.known_us, SENT_INSTANT),
            },
        ),
    ]
    for is_of_kind, times in kinds:
        if is_of_kind.any():
            yield pa.table(dict(zip(ids.column_names, ids.columns, strict=True)) | times).filter(
                is_of_kind
            )


class _Client:
    def __init__(self, server: str, token: str) -> None:
        address = urlsplit(server if "//" in server else f"http://{server}")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise UrmoveError(f"Give the server like http://127.0.0.1:8050, not {server!r}.")
        self._root = address._replace(query="", fragment="").geturl().rstrip("/")
        self._token = token

    def send(self, query: str, rows: pa.Table, report: ImportReport) -> None:
        csv.write_csv(rows, content := pa.BufferOutputStream())
        reply = self.ask(f"sessions?{query}", content.getvalue().to_pybytes())
        reasons = [row["reason"] for row in reply["rejected"]]
        report.warnings += [f"The server rejected a row: {reason}" for reason in reasons]
        if more := reply.get("more_rejected"):
            report.warnings.append(f"The server rejected {more:,} more rows.")

    def ask(self, what: str, content: bytes | None = None) -> Any:
        """A batch may be sent twice, which changes nothing, so a lost connection is tried again."""
        request = urllib.request.Request(f"{self._root}/api/{what}", content)
        request.add_header("Content-Type", "text/csv")
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        for tries_left in reversed(range(_TRIES if content else 1)):
            try:
                with urllib.request.urlopen(request, timeout=_PATIENCE_S) as response:
                    return json.load(response)
            except urllib.error.HTTPError as error:
                with error:
                    said = (
                        json.load(error)["error"]
                        if "json" in error.headers.get_content_type()
                        else error.reason
                    )
                raise UrmoveError(f"The server at {self._root} refused: {said}") from None
            except (OSError, ValueError) as error:
                if not tries_left:
                    reason = getattr(error, "reason", error)
                    raise UrmoveError(
                        f"No urmove server answers at {self._root}: {reason}."
                    ) from None
                time.sleep(2)
        return None
