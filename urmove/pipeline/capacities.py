"""Setting the limit of a place, a zone or an area."""

import math
from os import PathLike
from pathlib import Path

import pyarrow as pa
import shapely

from urmove.errors import UrmoveError
from urmove.store.transaction import changing
from urmove.trends.capacity import TYPED, TYPED_SCHEMA
from urmove.workspace import Workspace, stored_series
lazy from urmove.sources.areas import Areas, read_areas

_LONGEST_NAME = 200


def set_capacity(
    workspace: str | PathLike[str],
    name: str,
    capacity: float | None,
    *,
    by: str = "ap",
    area: Areas | None = None,
) -> None:
    """Give a place, a zone or an area a limit, which the outlook and live mode then watch.

    Args:
        workspace: Its folder.
        name: The id of the place or the zone, or what to call the area.
        capacity: The limit on its count, or None to remove the limit.
        by: "ap" for a place, "zone" for a zone, or "area" to remove an area's limit.
        area: A polygon, a GeoDataFrame or a map file, if the limit is an area's.

    Example:
        >>> urmove.set_capacity("angers", "a406", 150)
    """
    if capacity is not None and not (isinstance(capacity, int | float) and 0 < capacity < math.inf):
        raise UrmoveError(f"A limit is a number above 0, not {capacity!r}.")
    city, outline = Workspace(workspace), None
    if area is not None:
        by, shape = "area", shapely.union_all(read_areas(area)["geometry"].to_numpy())
        if not city.places().inside(shape).any():
            raise UrmoveError(f"No {city.places().noun} lies inside that area.")
        name, outline = str(name).strip()[:_LONGEST_NAME] or "Area", shapely.to_wkb(shape)
    elif by != "area":
        places = stored_series(city, by).places
        name = places.labels[places.code(name)]
    elif capacity is not None:
        raise UrmoveError("An area's limit needs its outline.")
    with changing(Path(workspace), lambda: None) as change:
        rows = change.tables.get(TYPED, TYPED_SCHEMA.empty_table()).to_pylist()
        rows = [row for row in rows if (row["by"], row["ap"]) != (by, name)]
        # A place keeps a row with no limit, which overrides one from the table.
        if capacity is not None or by != "area":
            rows.append({"by": by, "ap": name, "capacity": capacity, "outline": outline})
        change.put(TYPED, pa.Table.from_pylist(rows, TYPED_SCHEMA))
