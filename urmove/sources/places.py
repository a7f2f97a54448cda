"""The access point table, and the places that it and the log's rows give."""

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import Floats, Ints
from urmove.errors import UrmoveError
from urmove.files.layers import to_degrees
from urmove.files.opening import Batch, Input, Source, open_source
from urmove.files.values import Text
from urmove.sources.report import ImportReport, count_of
from urmove.sources.roles import Roles
from urmove.sources.rows import ap_keys, id_faults, is_filler
from urmove.store.places import zone_ids

SCHEMA = pa.schema(
    {
        **dict.fromkeys(["ap", "name", "zone"], pa.string()),
        **dict.fromkeys(["lat", "lon"], pa.float64()),
    }
)


def read_access_points(
    given: Input, roles: Roles, *, crs: str | None, encoding: str | None, report: ImportReport
) -> pa.Table:
    given, crs = with_positions(given, crs)
    source = open_source(given, roles.is_heading, encoding)
    found = roles.find(source)
    batches = [_check(source, found, batch, report) for batch in source.batches([*found.values()])]
    if not sum(map(len, batches)):
        raise UrmoveError(
            "\n".join([f"{source.name} lists no access point.", *report.rejections()])
        )
    table = pd.concat(batches, ignore_index=True)
    table["lon"], table["lat"] = in_degrees(table["lon"], table["lat"], crs, source)

    table["key"] = keys_of(table["ap"])
    table = table.drop_duplicates(["key", "name", "zone", "lat", "lon"])
    if len(twice := table[table.duplicated("key", keep=False)]):
        lines = twice["line"][twice["key"] == twice["key"].iloc[0]]
        raise UrmoveError(
            f"{source.name} lists {twice['ap'].iloc[0]} in different ways, on {source.unit}s "
            f"{lines.iloc[0]} and {lines.iloc[1]}. Keep one."
        )
    if len(unplaced := table["line"][table["lat"].isna()]):
        report.warnings.append(
            f"{source.name} gives no usable position on {count_of(len(unplaced), source.unit)}: "
            + ", ".join(map(str, unplaced[:10]))
        )
    report.sources.append(f"{source.name} ({count_of(len(table), 'access point')})")
    return to_table(table)


def with_positions(given: Input, crs: str | None) -> tuple[Input, str | None]:
    """A GeoDataFrame's shapes become columns in degrees."""
    if isinstance(given, pd.DataFrame) and getattr(given, "crs", None):
        points = given.representative_point().to_crs(4326)
        return given.assign(lon=points.x, lat=points.y), None
    return given, crs


def update_access_points(known: pa.Table, new: pa.Table) -> pa.Table:
    """A new table replaces the rows that it has, and leaves the others."""
    both = pa.concat_tables([known, new]).to_pandas()
    return to_table(both[~keys_of(both["ap"]).duplicated(keep="last")])


def timezone_of(access_points: pa.Table) -> str | None:
    """That of most access points."""
    from tzfpy import get_tz

    placed = access_points.select(["lon", "lat"]).drop_null().to_pandas()
    zones = pd.Series([get_tz(lon, lat) for lon, lat in placed.itertuples(index=False)])
    return next(iter(zones[zones != ""].mode()), None)


def find_places(access_points: pa.Table, seen: pa.Array) -> tuple[pa.Table, Ints]:
    """Every access point that is listed or seen in the log, and the row of each one seen."""
    listed = access_points.to_pandas()
    named = listed.dropna(subset="name").drop_duplicates("name", keep=False)
    # A log may give an access point's name in place of its id.
    spelling = dict(zip(keys_of(named["name"]), named["ap"], strict=True))
    spelling.update(zip(keys_of(listed["ap"]), listed["ap"], strict=True))
    ids = [spelling.get(key, key) for key in seen.to_pylist()]
    labels = pd.Index(sorted({*listed["ap"], *ids}), name="ap", dtype="str")
    places = listed.set_index("ap").reindex(labels).reset_index()
    places["name"] = places["name"].fillna(places["ap"])
    return to_table(places), labels.get_indexer(ids)


def find_zones(access_points: pa.Table) -> tuple[pa.Table, Ints]:
    """The zones, each at the centre of its access points, and the row of each one's zone."""
    places = access_points.to_pandas()
    alone = places["zone"].isna()
    places["name"] = places["name"].where(alone, places["zone"])
    places["ap"] = zone_ids(places)
    zones = places.groupby("ap", as_index=False).agg(
        {"name": "first", "zone": "first", "lat": "mean", "lon": "mean"}
    )
    return to_table(zones), pd.Index(zones["ap"]).get_indexer(places["ap"])


def _check(
    source: Source, found: dict[str, int], batch: Batch, report: ImportReport
) -> pd.DataFrame:
    text = dict(zip(found, map(Text.of, batch.columns), strict=True))
    headings = [source.header[position] for position in found.values()]
    filler = is_filler(
        list(zip(batch.columns, headings, strict=True)), text["ap"], source.header[found["ap"]]
    )
    keep = report.screen(source, batch, filler, id_faults("access point", text["ap"]))
    table = pd.DataFrame({"line": batch.lines, "name": None, "zone": None})
    for role, column in text.items():
        if role in ("lat", "lon"):
            table[role] = column.numbers()
        else:
            table[role] = column.values.take(column.index).to_pandas().replace("", None)
    return table[keep]


def in_degrees(
    x: pd.Series, y: pd.Series, crs: str | None, source: Source
) -> tuple[Floats, Floats]:
    lon, lat, name = x.to_numpy(), y.to_numpy(), source.name
    stated = np.isfinite(lon) & np.isfinite(lat) & ((lon != 0) | (lat != 0))  # 0, 0 is a blank
    if crs and not source.in_degrees:
        lon, lat = to_degrees(lon, lat, crs)
    placed = stated & (np.abs(lon) <= 180) & (np.abs(lat) <= 90)
    if not stated.any():
        raise UrmoveError(f"{name} has no position written as two numbers, like 47.4712, -0.5519.")
    if placed.sum() * 2 < stated.sum():
        raise UrmoveError(
            f"The positions in {name} are not degrees of latitude and longitude. Check that the "
            "two are not swapped, or name their coordinate system, like --crs EPSG:2154."
        )
    return np.where(placed, lon, np.nan), np.where(placed, lat, np.nan)


def keys_of(ids: pd.Series) -> pd.Series:
    keys = ap_keys(pa.array(ids.tolist(), pa.string()))
    return pd.Series(keys.to_pylist(), ids.index, dtype="str")


def to_table(frame: pd.DataFrame) -> pa.Table:
    table = pa.Table.from_pandas(frame, SCHEMA, preserve_index=False)
    return table.replace_schema_metadata().sort_by("ap")
