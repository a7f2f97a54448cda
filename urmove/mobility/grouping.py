"""Places taken together, as zones, districts or clusters, and the movement between such groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
lazy from scipy.spatial import KDTree

from urmove.common.arrays import Ints, factorize, pair_key, ratio, split_pair_key
from urmove.privacy import WITHHELD, WITHHELD_SHARE, Privacy, Users, joint_key
from urmove.store.places import Places

OUTSIDE = "(outside)"
OTHER = "(other)"
# Each is twice the last, as one zoom level is. At 0, only places at one position are joined.
CLUSTER_RADII_M = (0, *(25 * 2**level for level in range(12)))


@dataclass(frozen=True)
class Grouping:
    frame: pd.DataFrame  # each group's `ap` (its id), `name`, `lat`, `lon` and number of `places`
    of_place: Ints
    keys: Ints  # They follow from the places in each, so redrawing a group gives no new noise.

    @staticmethod
    def of(places: Places, of_place: Ints, ids: list[str], names: list[str]) -> Grouping:
        """A group lies at the centre of its places."""
        on_map = np.bincount(of_place, places.on_map, len(ids))
        lon, lat = (
            ratio(np.bincount(of_place, np.nan_to_num(axis), len(ids)), on_map)
            for axis in places.lon_lat.T
        )
        size = np.bincount(of_place, minlength=len(ids))
        frame = pd.DataFrame({"ap": ids, "name": names, "lat": lat, "lon": lon, "places": size})
        keys = np.zeros(len(ids), np.uint64)
        np.add.at(keys, of_place, places.keys)
        return Grouping(frame.astype({"ap": "str", "name": "str"}), of_place, keys)

    @cached_property
    def ids(self) -> list[str]:
        return list(self.frame["ap"].tolist())

    @cached_property
    def names(self) -> list[str]:
        return list(self.frame["name"].tolist())

    def between(
        self,
        origin: Ints,
        destination: Ints,
        users: Users,
        privacy: Privacy,
        what: str,
        *,
        pools: bool,
    ) -> pd.DataFrame:
        """Count rows by the groups of their two places, and only then apply the privacy rule.

        If it `pools`, what is withheld is summed in a last row, from and to OTHER.
        """
        pair, pairs = factorize(pair_key(self.of_place[origin], self.of_place[destination]))
        first, second = split_pair_key(pairs)
        groups = privacy.groups(pair, users, joint_key(self.keys[first], self.keys[second]))
        ids = pd.Index(self.frame["ap"])
        people = groups.people()
        counts = {what: np.maximum(groups.rows(), people), "people": people}
        table = groups.listed(
            pd.DataFrame({"origin": ids[first], "destination": ids[second], **counts})
        )
        table = table.sort_values([what, "origin", "destination"], ascending=[False, True, True])
        if pools and (rest := groups.rest()).people()[0] > 0:
            other = {
                "origin": OTHER,
                "destination": OTHER,
                what: rest.rows(),
                "people": rest.people(),
            }
            table = pd.concat([table, pd.DataFrame(other)])
        table = table.astype({what: np.int64, "people": np.int64}).reset_index(drop=True)
        table.attrs = {WITHHELD: groups.withheld, WITHHELD_SHARE: groups.share_left_out()}
        return table


def as_level(aps: Places, level: Places, of_place: Ints) -> Grouping:
    return Grouping.of(aps, of_place, level.labels.tolist(), level.names)


def each_alone(places: Places) -> Grouping:
    """Make each place a group of its own, where a map draws it."""
    alone = as_level(places, places, np.arange(len(places)))
    alone.frame[["lon", "lat"]] = places.fanned_lon_lat
    return alone


def by_districts(places: Places, districts: pd.DataFrame) -> Grouping:
    """Polygons with one name are one district, and a place in two belongs to the first."""
    district, names = pd.factorize(districts["name"])
    place, shape = shapely.STRtree(districts["geometry"].to_numpy()).query(
        shapely.points(places.lon_lat[places.on_map]), predicate="intersects"
    )
    first = np.full(len(places), len(districts))
    np.minimum.at(first, np.flatnonzero(places.on_map)[place], shape)
    ids = [*names, OUTSIDE]
    return Grouping.of(places, np.append(district, len(names))[first], ids, ids)


def clustered(places: Places, radius_m: float) -> Grouping:
    """Join places that lie within about that distance. A larger radius only joins clusters.

    It depends on the positions alone, so that clusters keep still while time moves.
    """
    metres = places.lon_lat * places.metres_per_degree
    cluster: Ints = np.arange(len(places))
    for step_m in CLUSTER_RADII_M:
        if step_m <= radius_m:
            cluster[places.on_map] = _joined(cluster[places.on_map], metres[places.on_map], step_m)
    cluster, _ = factorize(cluster)
    frame = places.frame.assign(cluster=cluster)
    middle = pd.DataFrame(metres).groupby(cluster).transform("mean").to_numpy()
    frame["away_m"] = np.nan_to_num(np.hypot(*(metres - middle).T)).round(1)
    central = frame.sort_values(["cluster", "away_m"], kind="stable").drop_duplicates("cluster")
    names = _cluster_names(frame, central["name"].tolist())
    return Grouping.of(places, cluster, central["ap"].tolist(), names)


def _cluster_names(frame: pd.DataFrame, central_names: list[str]) -> list[str]:
    """Name a cluster for the largest zone that lies mostly in it, or else for its middle place."""
    size = np.bincount(frame["cluster"])
    names = [
        name if count == 1 else f"{name} area"
        for name, count in zip(central_names, size, strict=True)
    ]
    zone_size = frame["zone"].value_counts().to_dict()
    parts = frame.groupby(["cluster", "zone"]).size().sort_values(kind="stable")
    for (cluster, zone), count in parts.items():
        if count > 1 and 2 * count > zone_size[zone]:
            names[cluster] = zone if count == zone_size[zone] == size[cluster] else f"{zone} area"
    return names


def _joined(cluster: Ints, metres: np.ndarray, radius_m: float) -> Ints:
    """Let each cluster, the largest first, take those near it that are still free."""

    code, ids = factorize(cluster)
    size = np.bincount(code)
    centres = np.column_stack([np.bincount(code, axis) for axis in metres.T]) / size[:, np.newaxis]
    near = KDTree(centres).query_ball_point(centres, radius_m + 0.01)
    taken_by = np.full(len(ids), -1)
    # Positions settle ties, so that the places' ids do not.
    for each in np.lexsort([*centres.T, -size]).tolist():
        if taken_by[each] < 0:
            free = [other for other in near[each] if taken_by[other] < 0]
            taken_by[free] = each
    return np.asarray(ids[taken_by][code])
