"""What journeys run between, and their sums, for the pages and for reports."""

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats
from urmove.mobility.grouping import CLUSTER_RADII_M, OTHER, OUTSIDE, Grouping
from urmove.mobility.journeys import journey_totals
from urmove.output import phrases
from urmove.workspace import Workspace

NOUNS = {"districts": "district", "zone": "zone", "clusters": "cluster"}
_MOST_CLUSTERS = 50


class Groups:
    """A grouping, as the map and the matrix need it. A group's code is its row in the level."""

    def __init__(self, kind: str, grouping: Grouping) -> None:
        self.kind = kind
        self.noun = NOUNS[kind]
        self.grouping = grouping
        frame = grouping.frame.query("places > 0")
        self.ids: list[str] = frame["ap"].tolist()
        self.codes = {group: code for code, group in enumerate(self.ids)}
        names = frame["name"]
        if kind == "clusters":
            names = names.str.replace(phrases.LEADING_CODE, "", regex=True)
        self.names: dict[str, str] = dict(zip(self.ids, names, strict=True))
        self.names.setdefault(OTHER, OTHER)
        self.lon_lat: Floats = frame[["lon", "lat"]].to_numpy().round(6)
        if kind == "districts" and OUTSIDE in self.codes:
            # The places outside lie all around, so their centre would mislead.
            self.lon_lat[self.codes[OUTSIDE]] = np.nan

    def line(self, origin: str, destination: str) -> list[float]:
        """It is empty if either end is not on the map, or if both are at one point."""
        if not {origin, destination} <= self.codes.keys():
            return []
        ends = self.lon_lat[[self.codes[origin], self.codes[destination]]]
        return [] if np.isnan(ends).any() or (ends[0] == ends[1]).all() else ends.ravel().tolist()


def kinds_of(city: Workspace) -> list[str]:
    """Those that this workspace has, the best first."""
    has_zones = 1 < len(city.places("zone")) < len(city.places())
    offered = {"districts": city.has_districts, "zone": has_zones, "clusters": True}
    return [kind for kind, is_offered in offered.items() if is_offered]


def readable_clusters(city: Workspace) -> Grouping:
    """The finest that are few enough to read. They follow the positions alone, so keep still."""
    for radius_m in CLUSTER_RADII_M:
        clusters = city.grouping(radius_m=radius_m)
        if clusters.frame["lat"].count() <= _MOST_CLUSTERS:
            break
    return clusters


class Counted:
    """`table` is as `Workspace.journeys` gives it, and `pairs` lacks its last row, of the rest."""

    def __init__(self, groups: Groups, table: pd.DataFrame) -> None:
        self.groups = groups
        self.table = table
        is_other = table["origin"] == OTHER
        self.pairs = table[~is_other]
        self.between = self.pairs[self.pairs["origin"] != self.pairs["destination"]]
        self.other = int(table["journeys"][is_other].sum())
        self.totals = journey_totals(table)


def journey_noun(city: Workspace) -> str:
    return "trips" if city.manifest.has_trips else "journeys"


def of_journeys(city: Workspace, count: int) -> str:
    noun = journey_noun(city)
    return f"{count:,} {noun.removesuffix('s') if count == 1 else noun}"
