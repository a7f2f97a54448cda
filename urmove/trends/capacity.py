"""The limits of places, zones and areas, and the counts that pass them."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from urmove.store.places import Places
from urmove.store.tables import Tables

TYPED = "capacities"  # the table of the limits that the owner has set
TYPED_SCHEMA = pa.schema(
    {"by": pa.string(), "ap": pa.string(), "capacity": pa.float64(), "outline": pa.binary()}
)
_COLUMNS = ["by", "ap", "name", "capacity", "places"]


def list_capacities(tables: Tables, places_of: Callable[[str], Places]) -> pd.DataFrame:
    """A limit that was set replaces the table's. `places` are the ids whose counts are summed."""
    aps, found = places_of("ap"), {}
    listed = tables.get("access_points", pa.table({}))
    if "capacity" in listed.column_names:
        for row in listed.select(["ap", "capacity"]).drop_null().to_pylist():
            if aps.has(row["ap"]):
                found["ap", aps.labels[aps.code(row["ap"])]] = row["capacity"], None
    for row in tables.get(TYPED, TYPED_SCHEMA.empty_table()).to_pylist():
        found[row["by"], row["ap"]] = row["capacity"], row["outline"]
    rows = []
    for (by, ap), (capacity, outline) in found.items():
        if by == "area":
            inside = tuple(aps.labels[aps.inside(shapely.from_wkb(outline))])
            rows.append((by, ap, ap, capacity, inside))
        elif capacity and ap in places_of(by).labels:
            rows.append((by, ap, places_of(by).name_of(ap), capacity, (ap,)))
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"capacity": float})


def area_outlines(tables: Tables) -> dict[str, shapely.Geometry]:
    rows = tables.get(TYPED, TYPED_SCHEMA.empty_table()).to_pylist()
    return {row["ap"]: shapely.from_wkb(row["outline"]) for row in rows if row["by"] == "area"}


def summed_for_limits(
    limits: pd.DataFrame, counts_by: Callable[[str], pd.DataFrame], step: str
) -> pd.DataFrame:
    """Give each limit a row for each `step`, with the sums of its places' counts.

    `counts_by` gives a level's table of `ap`, `step` and counts. An area is its access points.
    """
    members = limits.explode("places").assign(level=lambda of: of["by"].replace("area", "ap"))
    parts = [
        own.merge(counts_by(level).rename(columns={"ap": "places"}), on="places")
        for level, own in members.groupby("level")
    ]
    keys = ["by", "ap", "name", "capacity", step]
    if not parts:
        return pd.DataFrame(columns=keys)
    joined = pd.concat(parts).drop(columns=["places", "level"])
    return joined.groupby(keys, as_index=False, sort=False).sum(min_count=1)


def hours_over(limits: pd.DataFrame, outlook_by: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
    def counts_by(level: str) -> pd.DataFrame:
        return outlook_by(level)[["ap", "time", "expected", "low", "high"]]

    table = summed_for_limits(limits, counts_by, "time")
    table = table.reindex(columns=[*_COLUMNS[:-1], "time", "expected", "low", "high"])
    table = table[table["high"] > table["capacity"]]
    chance = np.where(table["expected"] > table["capacity"], "likely", "possible")
    return table.assign(chance=chance).sort_values("time", kind="stable", ignore_index=True)


def minutes_over(limits: pd.DataFrame, crowd_by: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
    """`crowd_by` gives a level's counts, with a row for each minute from 0 and a column for
    each place.
    """

    def counts_by(level: str) -> pd.DataFrame:
        crowd = crowd_by(level).rename_axis("minute").reset_index()
        return crowd.melt("minute", var_name="ap", value_name="count")

    table = summed_for_limits(limits, counts_by, "minute")
    table = table.reindex(columns=[*_COLUMNS[:-1], "minute", "count"])
    over = table[table["count"] > table["capacity"]].sort_values("minute", kind="stable")
    return over.drop_duplicates(["by", "ap"], ignore_index=True)
