"""The access points that a workspace lists, and the places that they and its rows give."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy from tzfpy import get_tz

from urmove.common.arrays import Ints
from urmove.sources.place_ids import Ids, PlaceIndex, keys_of
from urmove.store.places import zone_ids

SCHEMA = pa.schema(
    {
        **dict.fromkeys(["ap", "name", "zone"], pa.string()),
        **dict.fromkeys(["lat", "lon"], pa.float64()),
        "aliases": pa.list_(pa.string()),  # its other ids, each in its one spelling
    }
)


type Row = dict[str, Any]  # with the columns of SCHEMA


def to_listed(rows: Iterable[Row]) -> pa.Table:
    """With no value in the columns that a row lacks. It has a `capacity` only if a row does."""
    whole = [row | {"aliases": row.get("aliases") or []} for row in rows]
    has_capacity = any(row.get("capacity") for row in whole)
    schema = SCHEMA.append(pa.field("capacity", pa.float64())) if has_capacity else SCHEMA
    return pa.Table.from_pylist(whole, schema).sort_by("ap")


def ids_of(listed: pa.Table, numbers: Sequence[int] | None = None) -> list[Ids]:
    """The rows' own ids, their names and their aliases, under those numbers or the rows' own."""
    columns, numbers = listed.to_pydict(), numbers or range(len(listed))
    own, names = (list(zip(numbers, keys_of(columns[n]), strict=True)) for n in ("ap", "name"))
    aliases = zip(numbers, columns.get("aliases", []), strict=False)  # format 1 has none
    return [own, names, [(number, key) for number, keys in aliases for key in keys]]


def update_access_points(known: pa.Table, new: pa.Table) -> pa.Table:
    """A new table replaces the rows that it has, and leaves the others and the columns it lacks.

    A row is also the same one if each of the two has the other's id among its aliases.
    """
    (old_ids, _, old_aliases), (new_ids, _, new_aliases) = ids_of(known), ids_of(new)
    crossed = {(alias, new_ids[row][1]): row for row, alias in new_aliases}
    row_of = {key: row for row, key in new_ids}
    replaced_by = {
        row: crossed[pair]
        for row, alias in old_aliases
        if (pair := (old_ids[row][1], alias)) in crossed
    }
    replaced_by |= {row: row_of[key] for row, key in old_ids if key in row_of}
    lacking = [name for name in ("name", "zone", "lat", "lon") if new[name].null_count == len(new)]
    if "capacity" in known.column_names and "capacity" not in new.column_names:
        lacking.append("capacity")
    old_rows, new_rows = known.to_pylist(), new.to_pylist()
    for old_row, new_row in replaced_by.items():
        new_rows[new_row] |= {name: old_rows[old_row][name] for name in lacking}
    kept = [row for number, row in enumerate(old_rows) if number not in replaced_by]
    return to_listed([*kept, *new_rows])


def timezone_of(access_points: pa.Table) -> str | None:
    """That of most access points."""

    placed = access_points.select(["lon", "lat"]).drop_null().to_pylist()
    zones = Counter(get_tz(row["lon"], row["lat"]) for row in placed)
    return min(filter(None, zones), key=lambda zone: (-zones[zone], zone), default=None)


def find_places(listed: pa.Table, seen: pa.Array) -> tuple[pa.Table, Ints]:
    """Every access point that is listed or seen in the log, and the row of each one seen."""
    rows = listed.to_pylist()
    labels = _joined_ids(rows)
    numbers = pd.factorize(np.array(labels, object))[0].tolist()
    label_of = dict(zip(numbers, labels, strict=True))
    found = PlaceIndex(ids_of(listed, numbers)).find(seen).tolist()
    seen_as = [
        label_of.get(number, key) for number, key in zip(found, seen.to_pylist(), strict=True)
    ]

    places: dict[str, Row] = {label: {"ap": label, "name": label} for label in seen_as}
    for row, label, key in zip(rows, labels, keys_of(listed["ap"].to_pylist()), strict=True):
        earlier = places.get(label, {})
        aliases = {
            *earlier.get("aliases", []),
            *row.get("aliases", []),
            *([key] if label != row["ap"] else []),
        }
        zone = earlier.get("zone") or row["zone"]
        places[label] = row | {
            "ap": label,
            "name": row["name"] or label,
            "zone": zone,
            "aliases": sorted(aliases),
        }
    table = to_listed(places.values())
    return table, np.asarray(
        pc.index_in(pa.array(seen_as, pa.string()), table["ap"].combine_chunks())
    )


def _joined_ids(rows: list[Row]) -> list[str]:
    """Rows with the same name and position are one place, known by that name if it is free."""
    spots = [
        (row["name"], row["lat"], row["lon"])
        if row["name"] and row["lat"] is not None
        else row["ap"]
        for row in rows
    ]
    ids_at, spots_called = defaultdict(list), defaultdict(set)
    for row, spot in zip(rows, spots, strict=True):
        ids_at[spot].append(row["ap"])
        spots_called[row["name"]].add(spot)
        spots_called[row["ap"]].add(spot)
    return [
        row["name"]
        if len(ids_at[spot]) > 1 and len(spots_called[row["name"]]) == 1
        else min(ids_at[spot])
        for row, spot in zip(rows, spots, strict=True)
    ]


def find_zones(access_points: pa.Table) -> tuple[pa.Table, Ints]:
    """The zones, each at the centre of its access points, and the row of each one's zone."""
    places = access_points.drop_columns("aliases").to_pandas()
    alone = places["zone"].isna()
    places["name"] = places["name"].where(alone, places["zone"])
    places["ap"] = zone_ids(places)
    zones = places.groupby("ap", as_index=False).agg(
        {"name": "first", "zone": "first", "lat": "mean", "lon": "mean"}
    )
    table = to_listed(pa.Table.from_pandas(zones).to_pylist())
    return table, pd.Index(zones["ap"]).get_indexer(places["ap"])


def ids_in_path(path: PurePath) -> list[str]:
    """What a file's name could say of its place, likeliest first: 'Gare_2024-03-14' has 'Gare'."""
    stem = path.name.partition(".")[0]
    cuts = [at for at, letter in enumerate(stem) if letter in "_- "]
    starts, ends = [0, *(at + 1 for at in cuts)], [*cuts, len(stem)]
    parts = [stem[start:end] for start in starts for end in ends if start < end]
    # A number among other words is more likely a part of a date.
    parts = [part for part in parts if part == stem or not part.isdigit()]
    folders = [path.parent.name] if not path.parent.name.isdigit() else []
    return [*sorted(parts, key=len, reverse=True), *folders]
