"""The walk between every two access points, and the access points passed on the way."""

import numpy as np
import pyarrow as pa
import shapely

from urmove.common.arrays import Floats, Ints, expand, run_ends, run_starts
from urmove.common.geometry import decode
from urmove.demo.places import Places, to_metres
from urmove.demo.visits import Visits
from urmove.streets import Streets

RANGE_M = 25.0
DOORSTEP_M = 15.0  # from an access point to the street


class Walks:
    """The streets' own shortest paths, so that people walk where the map draws their flows."""

    def __init__(self, streets: Streets, places: Places) -> None:
        # Each pair is routed once; the way back is its mirror image.
        low, high = np.triu_indices(len(places))
        self._path = np.empty((len(places), len(places)), dtype=np.int64)
        self._path[low, high] = self._path[high, low] = np.arange(len(low))
        paths = streets.find_paths(places.lonlat[low], places.lonlat[high])
        path_m, path, ap, along_m = _survey(paths, streets.tables["edges"], places)

        # The straight line stands in where the streets do not join the two.
        path_m = np.where(low == high, 0, np.maximum(path_m, places.apart_m[low, high]))
        self.length_m: Floats = path_m[self._path]

        first_sight = np.sort(np.unique(path * len(places) + ap, return_index=True)[1])
        passed = first_sight[((ap != low[path]) & (ap != high[path]))[first_sight]]
        path = path[passed]
        self._ap = ap[passed]
        along_m = along_m[passed]
        self._count = np.bincount(path, minlength=len(low))
        self._first = np.cumsum(self._count) - self._count

        # A phone is handed over halfway to the next access point, if it is still in range then.
        starts = run_starts(path)
        before_m = np.where(starts, 0, np.roll(along_m, 1))
        after_m = np.where(run_ends(starts), path_m[path], np.roll(along_m, -1))
        self._enter_m = np.maximum(along_m - RANGE_M, (before_m + along_m) / 2)
        self._leave_m = np.minimum(along_m + RANGE_M, (along_m + after_m) / 2)

    def walk(
        self, who: Ints, origin: Ints, destination: Ints, leave_s: Floats, speed_m_s: Floats
    ) -> tuple[Visits, Floats]:
        """The visits made in passing, and when each walker arrives."""
        path = self._path[origin, destination]
        length_m = self.length_m[origin, destination]
        walker, passed = expand(self._first[path], self._count[path])
        enter_m, leave_m = self._enter_m[passed], self._leave_m[passed]
        start_s, end_s = (
            leave_s[walker]
            + np.where(
                (origin < destination)[walker],
                [enter_m, leave_m],
                length_m[walker] - np.array([leave_m, enter_m]),
            )
            / speed_m_s[walker]
        )
        visits = Visits(who[walker], self._ap[passed], start_s, end_s)
        return visits, leave_s + length_m / speed_m_s


def _survey(paths: pa.Array, edges: pa.Table, places: Places) -> tuple[Floats, Ints, Ints, Floats]:
    """Measure the paths, and find the access points that they pass.

    Returns each path's length. Then, for each edge in range of an access point: its path, that
    access point, and the distance along the path.
    """
    edge_m = edges["length_m"].to_numpy().astype(float)
    edge_ap, edge_share = _nearest_access_points(edges, places)
    signed = paths.flatten().to_numpy()
    path = paths.value_parent_indices().to_numpy()
    edge = np.maximum(signed, ~signed)

    street_m = np.bincount(path, edge_m[edge], minlength=len(paths)).astype(float)
    edge_end_m = np.cumsum(edge_m[edge]) - (np.cumsum(street_m) - street_m)[path]
    share_left = np.where(signed < 0, edge_share[edge], 1 - edge_share[edge])
    along_m = DOORSTEP_M + edge_end_m - share_left * edge_m[edge]
    heard = edge_ap[edge] >= 0
    return street_m + 2 * DOORSTEP_M, path[heard], edge_ap[edge][heard], along_m[heard]


def _nearest_access_points(edges: pa.Table, places: Places) -> tuple[Ints, Floats]:
    """Each edge's access point (-1 if none is in range), and the share of the edge before it."""
    lines = shapely.transform(decode(edges["geometry"]), to_metres)
    # If access points share a position, as on two floors, the one listed first covers the street.
    spots, ap_at = np.unique(places.xy_m, axis=0, return_index=True)
    edge, spot = shapely.STRtree(shapely.points(spots)).query_nearest(
        lines, max_distance=RANGE_M, all_matches=False
    )
    ap = np.full(len(lines), -1)
    share = np.zeros(len(lines))
    ap[edge] = ap_at[spot]
    share[edge] = shapely.line_locate_point(
        lines[edge], shapely.points(spots[spot]), normalized=True
    )
    return ap, share
