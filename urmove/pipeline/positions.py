"""Positions from a log's own columns, for access points that the table lacks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.files.values import Text
from urmove.sources.places import (
    SCHEMA,
    in_degrees,
    keys_of,
    to_table,
    update_access_points,
)
from urmove.sources.readers import LogReader
from urmove.sources.rows import ap_keys, id_faults
from urmove.store.transaction import Transaction


def logged_positions(readers: Sequence[LogReader], known: pa.Table, crs: str | None) -> pa.Table:
    """Each at the median of its rows' distinct positions, over all the logs."""
    logged = SCHEMA.empty_table()
    for has_own_crs in (False, True):
        alike = [r for r in readers if {"lat", "lon"} <= r.roles.keys()]
        alike = [r for r in alike if r.source.in_degrees == has_own_crs]
        if not (parts := [part for reader in alike for part in _distinct_positions(reader)]):
            continue
        table = pd.concat(parts).drop_duplicates().groupby("ap", as_index=False).median()
        listed = known.to_pandas()
        table = table[
            ~table["ap"].isin([*keys_of(listed["ap"]), *keys_of(listed["name"].dropna())])
        ]
        if len(table):
            table["lon"], table["lat"] = in_degrees(
                table["lon"], table["lat"], crs, alike[0].source
            )
            logged = update_access_points(logged, to_table(table.assign(name=None, zone=None)))
    return logged


def add_positions(change: Transaction, logged: pa.Table, kept_aps: Sequence[pa.Array]) -> bool:
    """Only of the access points in kept rows: a shifted row may have a user id in that column."""
    logged = logged.filter(pc.is_in(logged["ap"], pa.chunked_array(kept_aps, pa.string())))
    if len(logged):
        listed = change.tables.get("access_points", SCHEMA.empty_table())
        change.put("access_points", update_access_points(listed, logged))
    return bool(len(logged))


def _distinct_positions(reader: LogReader) -> list[pd.DataFrame]:
    parts = []
    for batch in reader.source.batches([reader.roles[role] for role in ("ap", "lat", "lon")]):
        ap, lat, lon = map(Text.of, batch.columns)
        rows = pd.DataFrame({"ap": ap.index, "lat": lat.numbers(), "lon": lon.numbers()})
        faulty = np.any([*id_faults("access point", ap).values()], axis=0)
        rows = rows[~faulty & ((rows["lat"] != 0) | (rows["lon"] != 0))].dropna().drop_duplicates()
        if len(rows):
            keys = ap_keys(ap.values).take(rows["ap"].to_numpy())
            parts.append(rows.assign(ap=keys.to_pylist()))
    return parts
