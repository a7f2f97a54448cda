"""Positions from a log's own columns, for access points that the table lacks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import UNKNOWN
from urmove.common.ids import canonical_ap
from urmove.files.values import Text
from urmove.sources.coordinates import Axes
from urmove.sources.faults import id_faults
from urmove.sources.place_ids import PlaceIndex
from urmove.sources.places import SCHEMA, ids_of, to_listed, update_access_points
from urmove.sources.readers import LogReader
from urmove.store.transaction import Transaction


def logged_positions(readers: Sequence[LogReader], known: pa.Table, axes: Axes) -> pa.Table:
    """Each at the median of its rows' distinct positions, over all the logs."""
    logged = SCHEMA.empty_table()
    for has_own_crs in (False, True):
        alike = [
            r for r in readers if r.layout.has_positions and r.source.in_degrees == has_own_crs
        ]
        if not (parts := [part for reader in alike for part in _distinct_positions(reader, axes)]):
            continue
        table = pd.concat(parts).drop_duplicates().groupby("ap", as_index=False).median()
        table = table[PlaceIndex(ids_of(known)).find(pa.array(table["ap"].tolist())) == UNKNOWN]
        if len(table):
            x, y = table["x"].to_numpy(), table["y"].to_numpy()
            table["lon"], table["lat"] = axes.in_degrees(x, y, alike[0].source)
            logged = update_access_points(
                logged, to_listed(pa.Table.from_pandas(table).to_pylist())
            )
    return logged


def add_positions(change: Transaction, logged: pa.Table, kept_aps: Sequence[pa.Array]) -> bool:
    """Only of the access points in kept rows: a shifted row may have a user id in that column."""
    logged = logged.filter(pc.is_in(logged["ap"], pa.chunked_array(kept_aps, pa.string())))
    if len(logged):
        listed = change.tables.get("access_points", SCHEMA.empty_table())
        change.put("access_points", update_access_points(listed, logged))
    return bool(len(logged))


def _distinct_positions(reader: LogReader, axes: Axes) -> list[pd.DataFrame]:
    parts, layout = [], reader.layout
    for batch in reader.source.batches(list(layout.roles.values())):
        columns = layout.columns(batch)
        ap, (x, y) = Text.of(columns["ap"]), axes.written(reader.source, layout.roles, columns)
        rows = pd.DataFrame({"ap": ap.index, "x": x, "y": y})
        faulty = np.any([*id_faults("access point", ap).values()], axis=0)
        rows = rows[~faulty & ((x != 0) | (y != 0))].dropna().drop_duplicates()
        if len(rows):
            keys = canonical_ap(ap.values).take(rows["ap"].to_numpy())
            parts.append(rows.assign(ap=keys.to_pylist()))
    return parts
