"""Positions from a log's own columns, for access points that the table lacks."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import UNKNOWN, Flags, Floats
from urmove.common.ids import canonical_ap
from urmove.errors import UrmoveError
from urmove.files.source import Source
from urmove.files.values import Text
from urmove.sources.coordinates import Axes
from urmove.sources.faults import id_faults
from urmove.sources.place_ids import PlaceIndex
from urmove.sources.places import SCHEMA, ids_of, to_listed, update_access_points
from urmove.sources.readers import LogReader
from urmove.sources.trip_ends import ENDS
from urmove.store.layout import given_prefix
from urmove.store.transaction import Transaction


def logged_positions(readers: Sequence[LogReader], known: pa.Table, axes: Axes) -> pa.Table:
    """Each at the median of its rows' distinct positions, over all the logs.

    Those of `known` access points are included, because their table may be undone.
    """
    logged = SCHEMA.empty_table()
    for has_own_crs in (False, True):
        alike = [
            r for r in readers if r.layout.has_positions and r.source.in_degrees == has_own_crs
        ]
        if not (parts := [part for reader in alike for part in _distinct_positions(reader, axes)]):
            continue
        rows = pd.concat(parts).drop_duplicates()
        table = rows.drop_duplicates(["ap", "x", "y"]).groupby("ap")[["x", "y"]].median()
        table = table.assign(name=rows.dropna().sort_values("name").groupby("ap")["name"].first())
        table = table.reset_index().astype({"name": object})
        is_new = _lacks(known, pa.array(table["ap"].tolist()))
        source = alike[0].source
        logged = update_access_points(logged, _in_degrees(table[is_new], axes, source))
        with suppress(UrmoveError):  # These are not needed now, so they cannot stop an import.
            logged = update_access_points(logged, _in_degrees(table[~is_new], axes, source))
    return logged


def unlisted(logged: pa.Table, listed: pa.Table) -> pa.Table:
    """Keep the positions of the access points that are not listed."""
    return logged.filter(_lacks(listed, logged["ap"].combine_chunks())) if len(logged) else logged


def add_positions(
    change: Transaction, owner: str, logged: pa.Table, kept_aps: Sequence[pa.Array]
) -> bool:
    """Store an owner's positions and apply them. Say whether any access point is new.

    Only access points in kept rows count, as a shifted row may have a user id in that column.
    """
    logged = logged.filter(pc.is_in(logged["ap"], pa.chunked_array(kept_aps, pa.string())))
    if not len(logged):
        return False
    # Only an owner's first position of an access point counts. They stay in order of arrival, so
    # that a count says which of the live ones came before an import.
    earlier = positions_of(change, owner)
    logged = logged.filter(pc.invert(pc.is_in(logged["ap"], earlier["ap"])))
    if len(logged):
        change.put(f"{given_prefix(owner)}positions", pa.concat_tables([earlier, logged]))
    return apply_positions(change, logged)


def positions_of(change: Transaction, owner: str) -> pa.Table:
    return change.tables.get(f"{given_prefix(owner)}positions", SCHEMA.empty_table())


def apply_positions(change: Transaction, logged: pa.Table) -> bool:
    """List those of the access points that are not yet listed. Say whether there were any."""
    if not len(logged):
        return False
    listed = change.tables.get("access_points", SCHEMA.empty_table())
    new = unlisted(logged, listed)
    if len(new):
        change.put("access_points", update_access_points(listed, new))
    return bool(len(new))


def _lacks(listed: pa.Table, aps: pa.Array) -> Flags:
    return np.asarray(PlaceIndex(ids_of(listed)).find(aps) == UNKNOWN)


def _in_degrees(written: pd.DataFrame, axes: Axes, source: Source) -> pa.Table:
    if not len(written):
        return SCHEMA.empty_table()
    lon, lat = axes.in_degrees(written["x"].to_numpy(), written["y"].to_numpy(), source)
    return to_listed(pa.Table.from_pandas(written.assign(lon=lon, lat=lat)).to_pylist())


def _distinct_positions(reader: LogReader, axes: Axes) -> list[pd.DataFrame]:
    parts, layout = [], reader.layout
    for batch in reader.source.batches(layout.positions):
        columns = layout.columns(batch)
        if layout.kind != "trips":
            x, y = axes.written(reader.source, layout.roles, columns)
            parts.append(_positions_of(columns["ap"], columns.get("ap_name"), x, y))
        for end in (end for end in ENDS if f"{end}_lat" in columns):
            x, y = (columns[f"{end}_{axis}"].to_numpy() for axis in ("lon", "lat"))
            x, y = (y, x) if axes.are_swapped else (x, y)
            parts.append(_positions_of(columns[end], columns.get(f"{end}_name"), x, y))
    return [part for part in parts if len(part)]


def _positions_of(ids: pa.Array, names: pa.Array | None, x: Floats, y: Floats) -> pd.DataFrame:
    ap, name = Text.of(ids), Text.of(pa.nulls(len(ids), pa.string()) if names is None else names)
    rows = pd.DataFrame({"ap": ap.index, "x": x, "y": y, "name": name.index})
    faulty = np.any([*id_faults("access point", ap).values()], axis=0)
    rows = rows[~faulty & ((x != 0) | (y != 0))].dropna().drop_duplicates()
    return rows.assign(
        ap=canonical_ap(ap.values).take(rows["ap"].to_numpy()).to_pylist(),
        name=[text or None for text in name.values.take(rows["name"].to_numpy()).to_pylist()],
    )
