"""The edges as flat arrays, to turn paths into lines and loads without a Python loop."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
lazy import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.common.geometry import Geometries, decode


class Segments:
    def __init__(self, edges: pa.Table) -> None:
        self.geometries = decode(edges["geometry"])
        self.names = edges["name"].combine_chunks()
        # The points are stored forwards and then backwards. As ~i counts from the end of an array,
        # a signed edge can then index `_starts` and `_counts` directly.
        points = shapely.get_coordinates(self.geometries)
        counts = shapely.get_num_coordinates(self.geometries)
        self._points = np.concatenate([points, points[::-1]])
        self._counts = np.concatenate([counts, counts[::-1]]).astype(np.intp)
        self._starts = np.cumsum(self._counts) - self._counts

    def lines(self, paths: pa.Array, origins: Floats, destinations: Floats) -> Geometries:
        steps, lengths = flatten(paths)
        if not len(lengths):
            return np.empty(0, dtype=object)
        starts = self._starts[steps] + 1
        counts = self._counts[steps] - 1
        # An edge's first point ends the edge before it, except at the start of a path.
        first_steps = np.cumsum(lengths) - lengths
        starts[first_steps[lengths > 0]] -= 1
        counts[first_steps[lengths > 0]] += 1
        # Leave a place before and after each path for its origin and destination.
        gaps = np.column_stack([first_steps, first_steps + lengths]).ravel()
        starts = np.insert(starts, gaps, 0)
        counts = np.insert(counts, gaps, 1)
        stops = np.cumsum(counts)
        rows = np.repeat(starts - stops + counts, counts) + np.arange(stops[-1])
        points = self._points.take(rows, axis=0)
        ends = stops[gaps + np.arange(len(gaps))] - 1
        points[ends[::2]], points[ends[1::2]] = origins, destinations
        offsets = np.append(ends[::2], len(points))
        lines: Geometries = shapely.from_ragged_array(
            shapely.GeometryType.LINESTRING, points, (offsets,)
        )
        return lines

    def load(self, paths: pa.Array, amounts: dict[str, Floats]) -> pd.DataFrame:

        steps, lengths = flatten(paths)
        edge = np.maximum(steps, ~steps)
        totals = {name: np.bincount(edge, np.repeat(of, lengths)) for name, of in amounts.items()}
        used = np.flatnonzero(sum(totals.values()))
        return pd.DataFrame(
            {
                "edge": used,
                "name": pd.array(self.names.take(used), dtype="str"),
                **{name: total[used].astype(amounts[name].dtype) for name, total in totals.items()},
                "geometry": self.geometries[used],
            }
        )


def flatten(paths: pa.Array) -> tuple[Ints, Ints]:
    """Every path's edges end to end, and how many each path has."""
    lengths = pc.list_value_length(paths).fill_null(0)
    return pc.list_flatten(paths).to_numpy().astype(np.intp), lengths.to_numpy()
