"""`Streets`: everything that urmove asks of a city's map."""

import threading
from collections.abc import Mapping
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike
lazy import networkx as nx
lazy import pandas as pd
lazy import shapely

from urmove.common.arrays import Floats, Ints
from urmove.common.geometry import Box, Geometries, decode, distance_m
from urmove.common.weighing import WeighedApart
lazy from urmove.streets.barrier import Barrier, line_across
lazy from urmove.streets.detours import Detours, find_detours
lazy from urmove.streets.network import to_graph
lazy from urmove.streets.routing import Router
lazy from urmove.streets.segments import Segments
lazy from urmove.streets.tiles import Basemap


class Streets(WeighedApart):
    """A walking graph, venues and a basemap, over the tables that `schema.py` describes.

    A table is read, and a heavy library imported, only when something needs it.
    """

    def __init__(self, tables: Mapping[str, pa.Table]) -> None:
        self.tables = tables
        self._basemap: Basemap | None = None
        self._basemap_lock = threading.Lock()

    @cached_property
    def bounds(self) -> Box:
        """The area covered, as (west, south, east, north)."""
        return tuple(self.tables["bounds"].to_pylist()[0].values())

    def graph(self) -> nx.MultiDiGraph:
        """A new copy of the simplified osmnx walking graph.

        Its ids are not OpenStreetMap's: an edge's `osmid` is its row in the edges table.
        """

        return to_graph(self.tables["edges"])

    def find_paths(self, origins: Floats, destinations: Floats) -> pa.Array:
        """The walk from each lon/lat origin to its destination, as a list of signed edges.

        Edge `i` walked backwards is `~i`. A path is empty if both ends are at one junction. It
        is null if an end is unknown or over 150 m from a street, or if the streets join the two
        only by an absurd detour or not at all.
        """
        return self._router.find_paths(_points(origins), _points(destinations))

    def lines(self, paths: pa.Array, origins: Floats, destinations: Floats) -> Geometries:
        """Lines from each origin along its path to its destination: straight for a null path."""
        return self._segments.lines(paths, _points(origins), _points(destinations))

    def load(self, paths: pa.Array, **amounts: ArrayLike) -> pd.DataFrame:
        """Each segment used, with the paths' amounts summed on it, both directions together."""
        return self._segments.load(paths, {name: np.asarray(of) for name, of in amounts.items()})

    def reroute(
        self, shape: shapely.Geometry, paths: pa.Array, origins: Floats, destinations: Floats
    ) -> Detours:
        """What becomes of the walks of `find_paths` when each street that touches a shape shuts."""

        barrier = Barrier(self._router, shape)
        return find_detours(barrier, paths, _points(origins), _points(destinations))

    def line_across(self, lon: float, lat: float, within_m: float) -> shapely.LineString | None:
        """A line across the nearest street and its sidewalks, or None if no street is that near."""

        return line_across(self._router, self._segments.names, np.array([lon, lat]), within_m)

    def segments(self, edges: Ints) -> pd.DataFrame:
        """The `name` and `geometry` of these rows of the edges table."""

        names = pd.array(self._segments.names.take(edges), dtype="str")
        return pd.DataFrame({"name": names, "geometry": self._segments.geometries[edges]})

    @cached_property
    def venues(self) -> pd.DataFrame:
        """Columns name, kind (stop, cafe, shop or other), category, lon, lat, opening_hours."""
        return self.tables["venues"].to_pandas()

    def venues_near(
        self, lon: float, lat: float, *, radius_m: float = 120, most: int = 8
    ) -> pd.DataFrame:
        """The named venues around a point, nearest first, with `distance_m`."""
        venues = self.venues
        gaps_m = distance_m(venues[["lon", "lat"]].to_numpy(), np.array([lon, lat]))
        near = venues.assign(distance_m=gaps_m)[(gaps_m <= radius_m) & venues["name"].notna()]
        # A stop is mapped once for each platform.
        near = near.sort_values("distance_m", kind="stable").drop_duplicates(["name", "category"])
        return near.head(most).reset_index(drop=True)

    @cached_property
    def tram_lines(self) -> Geometries:
        return decode(self.tables["trams"]["geometry"])

    def tile(
        self,
        layer: Literal["ground", "names"],
        theme: Literal["light", "dark"],
        z: int,
        x: int,
        y: int,
    ) -> bytes:
        """A 512-pixel PNG for a standard 256-pixel XYZ tile, at zoom 11 to 19. Thread-safe.

        "names" is transparent, to lie above whatever is drawn on the "ground".
        """

        with self._basemap_lock:
            self._basemap = self._basemap or Basemap(self.tables, self.bounds)
        return self._basemap.tile(layer, theme, z, x, y)

    @cached_property
    def _segments(self) -> Segments:

        return Segments(self.tables["edges"])

    @cached_property
    def _router(self) -> Router:

        return Router(self.tables["edges"], self._segments.geometries)


def _points(lon_lat: Floats) -> Floats:
    return np.asarray(lon_lat, dtype=float).reshape(-1, 2)
