"""Where results lie on the map: along the streets if the workspace has them, else direct."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import shapely
lazy from geopandas import GeoDataFrame

from urmove.common.arrays import Flags, factorize
from urmove.common.geometry import Geometries
from urmove.store.snapshot import Level
from urmove.streets import Streets


def located(table: pd.DataFrame, geometries: Geometries) -> GeoDataFrame:

    frame = GeoDataFrame(table, geometry=geometries, crs="EPSG:4326")
    frame.attrs = table.attrs
    return frame


class Shapes:
    """Turns places' ids into geometry, which is None for whatever is not on the map."""

    def __init__(self, level: Level, streets: Streets | None, *, fanned: bool) -> None:
        self._level = level
        self._places = level.places
        self._streets = streets
        self._lon_lat = level.places.fanned_lon_lat if fanned else level.places.lon_lat

    def points(self, ids: pd.Series) -> Geometries:
        row, place = factorize(self._places.labels.get_indexer(ids))
        points = np.where(self._places.on_map[place], shapely.points(self._lon_lat[place]), None)
        return np.asarray(points[row])

    def lines(self, origins: Sequence[str], destinations: Sequence[str]) -> Geometries:
        origin, destination = map(self._places.labels.get_indexer, (origins, destinations))
        drawn = self._places.on_map[origin] & self._places.on_map[destination]
        origin, destination = origin[drawn], destination[drawn]
        ends = self._lon_lat[origin], self._lon_lat[destination]
        lines = np.full(len(drawn), None)
        if self._streets:
            lines[drawn] = self._streets.lines(self._level.paths(origin, destination), *ends)
        else:
            lines[drawn] = shapely.linestrings(np.stack(ends, axis=1))
        return lines

    def routes(self, routes: Iterable[Sequence[str]]) -> Geometries:
        """One line for each route, through those of its stops that are on the map."""
        placed = set(self._places.labels[self._places.on_map].tolist())
        legs = [list(pairwise(stop for stop in route if stop in placed)) for route in routes]
        every_leg = [leg for route in legs for leg in route]
        lines = self.lines([a for a, _ in every_leg], [b for _, b in every_leg])
        points, leg = shapely.get_coordinates(lines, return_index=True)
        route_of_leg = np.repeat(np.arange(len(legs)), [len(route) for route in legs])
        joined = np.full(len(legs), None)
        if len(points):
            shapely.linestrings(points, indices=route_of_leg[leg], out=joined)
        return joined

    def street_load(self, flows: pd.DataFrame, columns: Sequence[str] = ("moves",)) -> pd.DataFrame:
        """Moves on each street segment, both ways together; a direct line where there is none."""
        origin, destination = (
            self._places.labels.get_indexer(flows[end]) for end in ("origin", "destination")
        )
        amounts = {name: flows[name].to_numpy() for name in columns}
        parts = []
        direct: Flags = self._places.on_map[origin] & self._places.on_map[destination]
        if self._streets:
            paths = self._level.paths(origin, destination)
            parts.append(self._streets.load(paths, **amounts).assign(direct=False))
            direct &= np.asarray(paths.is_null())
        # Direct lines are grouped by position and not by id, as many access points may share one.
        ends = np.stack([self._lon_lat[origin], self._lon_lat[destination]], axis=1)
        spots = np.sort(ends[direct] @ [1, 1j], axis=1)
        pairs, first, pair = np.unique(spots, axis=0, return_index=True, return_inverse=True)
        names = self._places.names
        examples = zip(
            origin[direct][first].tolist(), destination[direct][first].tolist(), strict=True
        )
        lines = pd.DataFrame(
            {
                "name": pd.Series([f"{names[a]} – {names[b]}" for a, b in examples], dtype="str"),
                **{
                    name: np.bincount(pair, of[direct], len(pairs)).astype(of.dtype)
                    for name, of in amounts.items()
                },
                "geometry": shapely.linestrings(np.stack([pairs.real, pairs.imag], axis=2)),
                "direct": True,
            }
        )
        parts.append(lines[pairs[:, 0] != pairs[:, 1]])
        load = pd.concat(parts, ignore_index=True)[["name", *columns, "direct", "geometry"]]
        load = load.sort_values(columns[0], ascending=False, kind="stable", ignore_index=True)
        load.attrs = flows.attrs
        return load
