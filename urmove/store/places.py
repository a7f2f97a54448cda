"""The access points, or the zones, that results are about."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from urmove.common.arrays import Flags, Floats, Ints
from urmove.common.geometry import Box, metres_per_degree
from urmove.common.ids import canonical_ap, label_keys
from urmove.errors import UrmoveError

LEVELS = {"ap": "access point", "zone": "zone"}

_UNKNOWN_DISTANCE_M = 500
_FEW_PLACES = 50  # So few stay apart on one map of a city centre, and each of them matters.
_CENTRE_M = 2000
_NEIGHBOURHOOD_M = 400
_SEED_M = 4
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def zone_ids(access_points: pd.DataFrame) -> pd.Series:
    """Give each access point's zone. An access point with no zone is a zone of its own."""
    ap = access_points["ap"]
    zone = access_points["zone"]
    return zone.fillna(ap.mask(ap.isin(zone), ap + " (access point)"))


class Places:
    """Columns `ap`, `name`, `zone`, `lat` and `lon`, sorted by `ap`. A place's row is its code."""

    def __init__(self, table: pa.Table, level: str, noun: str | None = None) -> None:
        """`noun` is what one place is called, if it is not an access point."""
        self.table = table
        self.noun = noun if noun and level == "ap" else LEVELS[level]
        self.level = level
        self.ids: pa.Array = table["ap"].combine_chunks()

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.table.select(["ap", "name", "zone", "lat", "lon"]).to_pandas()

    @cached_property
    def has_zones(self) -> bool:
        """Whether the table puts any place in a zone."""
        return bool(self.frame["zone"].notna().any())

    @cached_property
    def labels(self) -> pd.Index:
        return pd.Index(self.frame["ap"]).rename(None)

    @cached_property
    def keys(self) -> Ints:
        """A number for each place that, unlike its code, does not change as places are added."""
        return label_keys(self.labels)

    @cached_property
    def names(self) -> list[str]:
        return list(self.table["name"].to_pylist())

    def name_of(self, place: str) -> str:
        return self.names[int(self.labels.get_loc(place))]

    @cached_property
    def lon_lat(self) -> Floats:
        return np.column_stack([self.table["lon"].to_numpy(), self.table["lat"].to_numpy()])

    @cached_property
    def on_map(self) -> Flags:
        return ~np.isnan(self.lon_lat[:, 0])

    @cached_property
    def fanned_lon_lat(self) -> Floats:
        """Positions for drawing: places that share one are laid around it like sunflower seeds."""
        sharing = self.frame.groupby(["lon", "lat"], dropna=False)["ap"]
        seed = sharing.cumcount().to_numpy()
        seeds = sharing.transform("size").to_numpy()
        radius_m = np.where(seeds > 1, np.sqrt(seed + 0.5) * _SEED_M * (1 + 2 / seeds), 0)
        away_m = radius_m * [np.cos(seed * _GOLDEN_ANGLE), np.sin(seed * _GOLDEN_ANGLE)]
        fanned: Floats = self.lon_lat + away_m.T / self.metres_per_degree
        return fanned

    @cached_property
    def metres_per_degree(self) -> Floats:
        _, south, _, north = self.bounds or (0, 0, 0, 0)
        return metres_per_degree((south + north) / 2)

    def distance_m(self, one: Ints, other: Ints) -> Floats:
        """Measure between places by code. It is a short walk if either is not on the map."""
        east, north = self._metres
        distance_m = np.hypot(east[one] - east[other], north[one] - north[other])
        return np.where(np.isnan(distance_m), _UNKNOWN_DISTANCE_M, distance_m)

    @cached_property
    def _metres(self) -> Floats:
        return np.ascontiguousarray((self.lon_lat * self.metres_per_degree).T)

    @property
    def bounds(self) -> Box | None:
        if not self.on_map.any():
            return None
        (west, south), (east, north) = np.nanmin(self.lon_lat, 0), np.nanmax(self.lon_lat, 0)
        return float(west), float(south), float(east), float(north)

    def busy_bounds(self, stats: pd.DataFrame) -> Box | None:
        """Find a box around most of the people in these stats, leaving out far-off sites."""
        weight = np.full(len(self), 0.01)
        weight[self.labels.get_indexer(stats["ap"])] = stats["people"].fillna(1)
        lon_lat = self.fanned_lon_lat[self.on_map]
        weight = weight[self.on_map]
        if not len(weight):
            return None
        metres = lon_lat * self.metres_per_degree
        middle = np.quantile(metres, 0.5, axis=0, weights=weight, method="inverted_cdf")
        away_m = np.linalg.norm(metres - middle, axis=1)
        half_m, most_m = np.quantile(away_m, [0.5, 0.8], weights=weight, method="inverted_cdf")
        least_m = _CENTRE_M if len(weight) <= _FEW_PLACES else _NEIGHBOURHOOD_M
        near = lon_lat[away_m <= max(min(most_m, 2 * half_m), least_m)]
        (west, south), (east, north) = near.min(axis=0).tolist(), near.max(axis=0).tolist()
        return west, south, east, north

    def inside(self, area: shapely.Geometry) -> Flags:
        return np.asarray(shapely.intersects_xy(area, *self.lon_lat.T))

    def has(self, place: str) -> bool:
        return self._find(str(place)) >= 0

    def code(self, place: str) -> int:
        """The code of a place given by any of its ids, in any spelling."""
        if (code := self._find(str(place))) < 0:
            some = ", ".join(self.ids[:3].to_pylist())
            raise UrmoveError(f"There is no such {self.noun} here. Their ids look like: {some}.")
        return code

    def _find(self, place: str) -> int:
        if place in self.labels:
            return int(self.labels.get_loc(place))
        key = canonical_ap(pa.array([place]))[0]
        code: int = pc.index(canonical_ap(self.ids), key).as_py()
        if code < 0 and "aliases" in self.table.column_names:
            aliases = self.table["aliases"].combine_chunks()
            at = pc.index(aliases.flatten(), key).as_py()
            if at >= 0:
                code = aliases.value_parent_indices()[at].as_py()
        return code
