"""A first look at a file: what it seems to be, and what an import would have to be told."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.cells.reading import CELL_NAMES
from urmove.common.clock import MINUTE_US
from urmove.errors import UrmoveError
from urmove.files.opening import open_source
from urmove.files.times import date_order_of, date_order_votes, read_times
from urmove.files.values import Text
from urmove.sources.places import timezone_of
from urmove.sources.roles import Roles, split_roles
from urmove.sources.services import SERVICE_ROLES

_ROWS_SHOWN = 5
_ROWS_SAMPLED = 100_000
_POSITIONS_SAMPLED = 200
_ENOUGH_GAPS, _TELLING_SHARE = 50, 0.25


@dataclass
class Preview:
    """`rows` are as written, user ids included: show them only to whoever gave the file."""

    kind: str | None  # log, access_points, services, cells or osm
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # role -> heading
    all_roles: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    timezone: str | None = None
    date_order: str | None = None  # dmy, mdy or ambiguous, from the first rows
    needs_crs: bool = False
    resighted_minutes: int = 0  # if its rows have no end, and devices sign in again at this pace


def preview(
    path: str | PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    kind: str | None = None,
) -> Preview:
    """Raises only if the file cannot be read. A file of no known kind gets a log's roles."""
    if kind == "osm" or (kind is None and {".osm", ".pbf"} & {*Path(str(path).lower()).suffixes}):
        return Preview("osm")
    kinds = _roles_by_kind(columns or {})
    if kind not in (None, *kinds):
        raise UrmoveError(f"The kind of a file is {', '.join(kinds)} or osm, not {kind!r}.")
    tried = {kind: kinds[kind]} if kind else kinds
    source = open_source(
        path, lambda cell: any(roles.is_heading(cell) for roles in tried.values()), encoding
    )
    kind = kind or _guess_kind(kinds, source.header)
    roles = kinds[kind or "log"]
    found = roles.guess(source.header)
    seen = Preview(
        kind,
        source.header,
        roles={roles.option(role): source.header[column] for role, column in found.items()},
        all_roles=[roles.option(role) for role in roles.names],
        missing=[roles.option(role) for role in roles.missing(found)],
    )
    if kind == "services":  # its columns go by their names alone
        seen.all_roles, seen.missing = [], []
        roles.find(source)
    if batch := next(source.batches(source.plain_columns()), None):
        read = dict(zip(source.plain_columns(), batch.columns, strict=True))
        shown = [_first_values(read.get(i), len(batch.lines)) for i in range(len(source.header))]
        seen.rows = [list(row) for row in zip(*shown, strict=True)]
        _look_at(seen, {role: read[i][:_ROWS_SAMPLED] for role, i in found.items() if i in read})
    return seen


def _roles_by_kind(columns: Mapping[str, str]) -> dict[str, Roles]:
    of_wifi = {role: name for role, name in columns.items() if role not in CELL_NAMES}
    of_wifi |= {role: columns[role] for role in ("lat", "lon") if role in columns}
    of_cells = {role: name for role, name in columns.items() if role in CELL_NAMES}
    return {
        "log": split_roles(of_wifi, has_table=False)[0],
        "cells": Roles(CELL_NAMES, [("time",), ("cell",)], of_cells),
        "access_points": split_roles(of_wifi)[1],
        "services": SERVICE_ROLES,
    }


def _guess_kind(kinds: dict[str, Roles], header: list[str]) -> str | None:
    found = {kind: roles.guess(header) for kind, roles in kinds.items()}
    complete = [kind for kind, roles in kinds.items() if not roles.missing(found[kind])]
    if (
        complete == ["access_points", "services"]
        and found["access_points"]["ap"] == found["services"]["name"]
    ):
        return "services"  # it has a category, and no ids
    signs = {"cells": {"cell"}, "log": {"start", "end"}, "access_points": {"lat", "lon"}}
    return next(iter(complete + [kind for kind in signs if signs[kind] & {*found[kind]}]), None)


def _first_values(column: pa.Array | None, rows: int) -> list[str]:
    if column is not None:
        with suppress(pa.ArrowException):  # bytes that are not text
            text = Text.of(column[:_ROWS_SHOWN])
            return list(text.values.take(text.index).to_pylist())
    return [""] * min(rows, _ROWS_SHOWN)


def _look_at(seen: Preview, columns: dict[str, pa.Array]) -> None:
    times = [columns[role] for role in ("start", "end", "time") if role in columns]
    seen.date_order, _ = date_order_of([date_order_votes(column) for column in times])
    if columns.keys() >= {"user", "ap", "start"} and not columns.keys() & {"end", "duration"}:
        seen.resighted_minutes = _pace_minutes(columns, seen.date_order or "dmy")
    if "lat" in columns and "lon" in columns:
        lat, lon = (Text.of(columns[role]).numbers() for role in ("lat", "lon"))
        stated = np.isfinite(lat + lon) & ((lat != 0) | (lon != 0))
        placed = np.flatnonzero(stated & (np.abs(lat) <= 90) & (np.abs(lon) <= 180))
        seen.needs_crs = bool(len(placed) * 2 < stated.sum())
        if not seen.needs_crs and len(some := placed[:_POSITIONS_SAMPLED]):
            seen.timezone = timezone_of(pa.table({"lat": lat[some], "lon": lon[some]}))


def _pace_minutes(columns: dict[str, pa.Array], date_order: str) -> int:
    """The usual time between a device's sightings at one place, if one stands out; else 0."""
    rows = pd.DataFrame({role: Text.of(columns[role]).index for role in ("user", "ap")})
    rows["start"] = read_times(columns["start"], lambda: date_order).us
    steps = rows[rows["start"] > 0].sort_values(["user", "start"]).diff()
    minutes = (steps["start"][(steps["user"] == 0) & (steps["ap"] == 0)] / MINUTE_US).round()
    shares = minutes[minutes.between(5, 120)].value_counts(normalize=True)
    is_telling = len(minutes) >= _ENOUGH_GAPS and len(shares) and shares.iloc[0] >= _TELLING_SHARE
    return int(shares.index[0]) if is_telling else 0
