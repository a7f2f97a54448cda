"""The access points, or the zones, that results are about."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.arrays import Flags, Floats
from urmove.errors import UrmoveError
from urmove.ids import canonical_ap

LEVELS = {"ap": "access point", "zone": "zone"}


class Places:
    """Columns `ap`, `name`, `zone`, `lat` and `lon`, sorted by `ap`. A place's row is its code."""

    def __init__(self, table: pa.Table, level: str) -> None:
        self.table = table
        self.noun = LEVELS[level]
        self.ids: pa.Array = table["ap"].combine_chunks()

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.table.to_pandas()

    @cached_property
    def labels(self) -> pd.Index:
        return pd.Index(self.frame["ap"]).rename(None)

    @cached_property
    def lon_lat(self) -> Floats:
        return np.column_stack([self.table["lon"].to_numpy(), self.table["lat"].to_numpy()])

    @cached_property
    def on_map(self) -> Flags:
        return ~np.isnan(self.lon_lat[:, 0])

    @property
    def bounds(self) -> tuple[float, float, float, float] | None:
        """West, south, east and north."""
        if not self.on_map.any():
            return None
        (west, south), (east, north) = np.nanmin(self.lon_lat, 0), np.nanmax(self.lon_lat, 0)
        return float(west), float(south), float(east), float(north)

    def code(self, place: str) -> int:
        """The code of a place given by its id, in any spelling."""
        given = pa.array([str(place)])
        code: int = pc.index(self.ids, given[0]).as_py()
        if code < 0:
            code = pc.index(canonical_ap(self.ids), canonical_ap(given)[0]).as_py()
        if code < 0:
            some = ", ".join(self.ids[:3].to_pylist())
            raise UrmoveError(f"There is no such {self.noun} here. Their ids look like: {some}.")
        return code
