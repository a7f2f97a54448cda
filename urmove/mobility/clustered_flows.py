"""Flows between clusters of places, and the size of cluster that shows them best."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Ints
from urmove.common.geometry import Box, metres_per_degree
from urmove.mobility.grouping import CLUSTER_RADII_M, Grouping
from urmove.privacy import WITHHELD_SHARE

ENOUGH_SHARE = 0.8  # of the moves, between clusters or within them
_CLUSTERS_ACROSS = 13  # With more than this across a map, the arrows are too short to read.
_WORTH_SPLITTING = 0.25  # of the moves that the best clusters show between them


class ClusteredFlows:
    """The result of `Window.flows_between`, as arrays. Each total is of the flows shown.

    Attributes:
        origin: The row in `groups.frame` where each flow between two groups starts.
        destination: The row where it ends.
        moves: Its moves, largest first.
        arriving: Each group's moves from other groups.
        leaving: Each group's moves to other groups.
        within: Each group's moves between its own places.
        shown_share: The share of all moves that these hold.
    """

    def __init__(self, groups: Grouping, table: pd.DataFrame) -> None:
        self.groups = groups
        self.table = table
        ids = pd.Index(groups.frame["ap"])
        origin = ids.get_indexer(table["origin"])
        destination = ids.get_indexer(table["destination"])
        moves = table["moves"].to_numpy()
        crosses = origin != destination
        self.origin: Ints = origin[crosses]
        self.destination: Ints = destination[crosses]
        self.moves: Ints = moves[crosses]
        self.arriving = self._summed(self.destination, self.moves)
        self.leaving = self._summed(self.origin, self.moves)
        self.within = self._summed(origin[~crosses], moves[~crosses])
        self.totals: Ints = self.arriving + self.leaving + self.within
        self.shown_share: float = 1 - table.attrs[WITHHELD_SHARE] if len(table) else 0
        self.lon_lat = groups.frame[["lon", "lat"]].to_numpy()
        self.on_map = ~np.isnan(self.lon_lat[:, 0])

    def _summed(self, group: Ints, moves: Ints) -> Ints:
        return np.bincount(group, moves, len(self.groups.frame)).astype(np.int64)


FlowsAtRadius = Callable[[int], ClusteredFlows]


class Radii(NamedTuple):
    """A flow map's clusters: those that it opens on, and the smallest that are worth drawing."""

    opening_m: int
    finest_m: int

    def at_zoom_m(self, closer: int) -> int:
        """Halve the radius for each level by which the map is `closer` than where it opens."""
        level = CLUSTER_RADII_M.index(self.opening_m) - closer
        return max(CLUSTER_RADII_M[min(max(level, 0), len(CLUSTER_RADII_M) - 1)], self.finest_m)


def opening_radius_m(flows_at: FlowsAtRadius, in_sight: Box | None) -> int:
    """Of the radii that show enough of the moves, find the one with most between clusters.

    If those have no flow between clusters at all, the flows matter more than the share.
    """
    least_m = _width_m(in_sight) / _CLUSTERS_ACROSS if in_sight else 0
    legible = [radius for radius in CLUSTER_RADII_M if radius >= min(least_m, CLUSTER_RADII_M[-1])]
    merits: dict[int, tuple[bool, int]] = {}
    for radius_m in legible:
        flows = flows_at(radius_m)
        between = int(flows.moves.sum())
        is_enough = flows.shown_share >= ENOUGH_SHARE
        merits[radius_m] = is_enough and between > 0, between
        is_past_the_best = is_enough and between < max(most for _, most in merits.values())
        if is_past_the_best or flows.on_map.sum() <= 1:
            break
    return max(merits, key=merits.__getitem__)


def radii_for(flows_at: FlowsAtRadius, in_sight: Box | None) -> Radii:
    """Clusters stop splitting where the privacy rule would leave the map nearly blank."""
    opening_m = finest_m = opening_radius_m(flows_at, in_sight)
    least_moves = _WORTH_SPLITTING * flows_at(opening_m).moves.sum()
    for radius_m in reversed(CLUSTER_RADII_M[: CLUSTER_RADII_M.index(opening_m)]):
        if flows_at(radius_m).moves.sum() < least_moves:
            break
        finest_m = radius_m
    return Radii(opening_m, finest_m)


def _width_m(box: Box) -> float:
    west, south, east, north = box
    sides_m = np.array([east - west, north - south]) * metres_per_degree((south + north) / 2)
    return math.hypot(*sides_m) / math.sqrt(2)
