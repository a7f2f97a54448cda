"""A log replayed as if it were happening: each row opens at its start, and ends at its end."""

import json
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from pyarrow import csv

from urmove.common.arrays import Ints, expand
from urmove.common.clock import (
    DAY_US,
    MINUTE_US,
    NO_TIME,
    SECOND_US,
    Moment,
    find_zone,
    instant_us,
    local_time,
)
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.files.values import Text
from urmove.sources.logs import open_logs
from urmove.sources.readers import LogReader
from urmove.sources.report import ImportReport
from urmove.sources.roles import split_roles

BATCH_ROWS = 5000
_RENEWAL_US = 10 * MINUTE_US
_TICK_S = 0.5
_TRIES, _PATIENCE_S = 5, 300
_INSTANT = pa.timestamp("us", "UTC")


class Due(NamedTuple):
    rows: Ints
    end_us: Ints  # as far as it is told; NO_TIME for a row that has just opened
    now_us: int
    share_done: float


def replay(start_us: Ints, end_us: Ints, speed: float, since_us: int = 0) -> Iterator[Due]:
    """Batches when they are due, or with a speed of 0 as fast as they are taken.

    A long row is renewed on the way, as by RADIUS's interim updates, or it would time out.
    """
    length_us = np.where(end_us == NO_TIME, 0, end_us - start_us).clip(max=DAY_US)
    row, renewal = expand(np.zeros_like(length_us), 1 - (-length_us // _RENEWAL_US))
    due_us = (start_us[row] + np.minimum(renewal * _RENEWAL_US, length_us[row])).clip(since_us)
    order = np.argsort(due_us, kind="stable")
    row, due_us, done, began_s = row[order], due_us[order], 0, time.monotonic()
    while done < len(row):
        passed_us = (time.monotonic() - began_s) * speed * SECOND_US if speed else np.inf
        until = min(int(np.searchsorted(due_us, due_us[0] + passed_us, "right")), done + BATCH_ROWS)
        if until > done:
            rows, now_us = np.unique(row[done:until]), int(due_us[until - 1])
            is_told = now_us - start_us[rows] >= np.minimum(length_us[rows], _RENEWAL_US)
            told_us = np.minimum(end_us[rows], now_us + _RENEWAL_US + MINUTE_US)
            yield Due(rows, np.where(is_told, told_us, NO_TIME), now_us, until / len(row))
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
    columns: Mapping[str, str],
    date_order: str | None,
    encoding: str | None,
    progress: OnProgress,
) -> tuple[int, ImportReport]:
    """The rows sent, and the report on reading them."""
    client, report = _Client(server, token), ImportReport()
    zone = find_zone(client.ask("status")["timezone"])
    progress("Reading the log")
    roles, _ = split_roles(columns, has_table=False)
    readers = [
        LogReader(source, roles.find(source), date_order, report)
        for source in open_logs(logs, roles, encoding, report)
    ]
    parts = [part for reader in readers for part in _as_text(reader, zone)]
    if report.rows_kept:
        table = pa.concat_tables(parts, promote_options="default").combine_chunks()
        table = table.filter(table["start"].to_numpy() >= (instant_us(since, zone) if since else 0))
    if not report.rows_kept or not len(table):
        raise UrmoveError("\n".join(["The log has no row to send.", *report.rejections()]))
    start_us, end_us = table["start"].to_numpy(), table["end"].to_numpy()
    table = table.drop_columns(["start", "end"])
    for rows, told_us, now_us, share in replay(start_us, end_us, speed):
        batch = table.take(rows).append_column("start", pa.array(start_us[rows], _INSTANT))
        batch = batch.append_column("end", pa.array(told_us, _INSTANT, mask=told_us == NO_TIME))
        csv.write_csv(batch, content := pa.BufferOutputStream())
        rejected = client.ask("sessions", content.getvalue().to_pybytes())["rejected"]
        report.warnings += [f"The server rejected a row: {row['reason']}" for row in rejected]
        progress(f"Sending {local_time(now_us, zone):%Y-%m-%d %H}:00", share)
    return len(table), report


def _as_text(reader: LogReader, zone: ZoneInfo) -> Iterator[pa.Table]:
    """The good rows, with their ids and profiles as written and their times as instants."""
    for checked in reader.rows(zone, b""):
        texts = dict(zip(reader.roles, map(Text.of, checked.batch.columns), strict=True))
        kept = {role: text.values.take(text.index[checked.kept]) for role, text in texts.items()}
        kept.pop("duration", None)
        start_us, end_us = checked.times_us
        yield pa.table(kept | {"start": start_us, "end": end_us})


class _Client:
    def __init__(self, server: str, token: str) -> None:
        address = urlsplit(server if "//" in server else f"http://{server}")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise UrmoveError(f"Give the server like http://127.0.0.1:8050, not {server!r}.")
        self._root = address._replace(query="", fragment="").geturl().rstrip("/")
        self._token = token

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
