"""The owner's districts. They belong to no import, so an undo leaves them."""

import pandas as pd
import pyarrow as pa
import shapely

from urmove.store.tables import Tables

# It names their table, and is the value of `by` that asks for them.
DISTRICTS = "districts"

_SCHEMA = pa.schema([("name", pa.string()), ("outline", pa.binary())])


def districts_table(areas: pd.DataFrame) -> pa.Table:
    outlines = shapely.to_wkb(areas["geometry"].to_numpy())
    return pa.table([areas["name"].tolist(), outlines.tolist()], schema=_SCHEMA)


def read_districts(tables: Tables) -> pd.DataFrame:
    """Give a `name` and a `geometry` for each polygon, in the order in which they were given."""
    table = tables.get(DISTRICTS, _SCHEMA.empty_table()).to_pandas()
    outlines = shapely.from_wkb(table["outline"].to_numpy())
    return pd.DataFrame({"name": table["name"], "geometry": outlines})
