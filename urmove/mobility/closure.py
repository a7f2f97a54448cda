"""Where the flows would go if some streets were shut."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
lazy from geopandas import GeoDataFrame

from urmove.common.arrays import Flags, Ints
from urmove.common.geometry import distance_m
from urmove.mobility.shapes import located
from urmove.store.places import Places
from urmove.store.snapshot import Level
from urmove.streets import Streets
lazy from urmove.streets.detours import Detours

ASSUMPTION = "This assumes that people make the same journeys, each by the shortest walk."
NEEDS_STREETS = (
    "Closing a street needs the street network, to find the ways round, and this workspace has "
    "no street extract."
)
UNCHANGED, REROUTED, CUT_OFF, DIRECT = "unchanged", "rerouted", "cut off", "direct"


@dataclass(frozen=True)
class Closure:
    """What shutting some streets would do, if people made the same journeys by the shortest walk.

    Attributes:
        streets: A line for each segment that is shut or that has moves, the greatest gain first,
            with `name`, `shut`, and the moves `before`, `after` and their `change`.
        flows: A line for each flow as it would go, the longest detour first, with `origin`,
            `destination`, their names, `moves`, `people`, `status`, `before_m`, `after_m` and
            `detour_m`. The status is "unchanged", "rerouted", "cut off" (which has no `after_m`)
            or "direct" (which never followed the streets).
        cut_off: A point for each place that would lose its way to the others, with `ap`, `name`
            and the `moves` from it and to it that could not be made.
    """

    streets: GeoDataFrame
    flows: GeoDataFrame
    cut_off: GeoDataFrame

    @property
    def rerouted_moves(self) -> int:
        """The moves that would go another way."""
        return int(self._with(REROUTED)["moves"].sum())

    @property
    def cut_off_moves(self) -> int:
        """The moves that would have no way left."""
        return int(self._with(CUT_OFF)["moves"].sum())

    @property
    def mean_detour_m(self) -> float:
        """How much further the mean rerouted move would be; 0 if there is none."""
        flows = self._with(REROUTED)
        return float(np.average(flows["detour_m"], weights=flows["moves"])) if len(flows) else 0.0

    @property
    def longest_detour_m(self) -> float:
        """The most that a rerouted flow would add; 0 if there is none."""
        flows = self._with(REROUTED)
        return float(flows["detour_m"].max()) if len(flows) else 0.0

    def _with(self, status: str) -> pd.DataFrame:
        return self.flows[self.flows["status"] == status]


def close_streets(
    shape: shapely.Geometry, flows: pd.DataFrame, level: Level, streets: Streets
) -> Closure:
    """`flows` have passed the privacy rule, and nothing else of the log is read."""
    places = level.places
    ends = np.stack([places.labels.get_indexer(flows[end]) for end in ("origin", "destination")])
    paths = level.paths(*ends)
    detours = streets.reroute(shape, paths, *places.lon_lat[ends])
    tables = (
        _street_table(flows, paths, detours, streets),
        _flow_table(flows, ends, detours, places, streets),
        _cut_off_table(flows, ends, detours.is_stranded, places),
    )
    for table in tables:
        table.attrs = dict(flows.attrs)
    return Closure(*tables)


def _street_table(
    flows: pd.DataFrame, paths: pa.Array, detours: Detours, streets: Streets
) -> GeoDataFrame:
    before, after = (
        streets.load(walked, moves=flows["moves"]).set_index("edge")["moves"]
        for walked in (paths, detours.paths)
    )
    edges = np.unique(np.concatenate([before.index, after.index, detours.shut]))
    segments, is_shut = streets.segments(edges), np.isin(edges, detours.shut)
    table = segments[["name"]].assign(
        shut=is_shut,
        before=before.reindex(edges, fill_value=0).to_numpy(),
        # Those who only step out of a door on a shut street do not go through it.
        after=np.where(is_shut, 0, after.reindex(edges, fill_value=0)),
    )
    table["change"] = table["after"] - table["before"]
    drawn = located(table, segments["geometry"].to_numpy())
    return drawn.sort_values(["change", "after"], ascending=False, ignore_index=True)


def _flow_table(
    flows: pd.DataFrame, ends: Ints, detours: Detours, places: Places, streets: Streets
) -> GeoDataFrame:
    is_direct = np.isnan(detours.before_m)
    is_cut_off = detours.is_stopped & np.isnan(detours.after_m)
    origins, destinations = places.lon_lat[ends]
    before_m, after_m = (
        np.where(is_direct, distance_m(origins, destinations), walk_m).round(1)
        for walk_m in (detours.before_m, detours.after_m)
    )
    names = np.array(places.names, dtype=object)
    table = flows[["origin", "destination"]].assign(
        origin_name=pd.array(names[ends[0]], dtype="str"),
        destination_name=pd.array(names[ends[1]], dtype="str"),
        moves=flows["moves"],
        people=flows["people"],
        status=np.select(
            [is_direct, is_cut_off, detours.is_stopped], [DIRECT, CUT_OFF, REROUTED], UNCHANGED
        ),
        before_m=before_m,
        after_m=after_m,
        # Walks keep to main streets, so a way round can be shorter, which is no detour.
        detour_m=(after_m - before_m).clip(min=0).round(1),
    )
    lines = np.full(len(table), None)
    has_line = places.on_map[ends].all(axis=0) & ~is_cut_off
    lines[has_line] = streets.lines(
        detours.paths.filter(has_line), origins[has_line], destinations[has_line]
    )
    order = np.lexsort([-table["detour_m"].fillna(0), ~detours.is_stopped, ~is_cut_off])
    return located(table.iloc[order].reset_index(drop=True), lines[order])


def _cut_off_table(
    flows: pd.DataFrame, ends: Ints, is_stranded: Flags, places: Places
) -> GeoDataFrame:
    lost = (is_stranded * flows["moves"].to_numpy()).ravel()
    moves = np.bincount(ends.ravel(), lost, len(places)).astype(np.int64)
    codes = np.argsort(-moves, kind="stable")[: np.count_nonzero(moves)]
    table = places.frame.iloc[codes][["ap", "name"]].reset_index(drop=True)
    return located(table.assign(moves=moves[codes]), shapely.points(places.lon_lat[codes]))
