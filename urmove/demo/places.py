"""The demo's access points, and what draws people to each.

`data/demo_access_points.csv` has names and positions from the extract, and three invented columns:

- `uses`: what people come for, each with its pull, as in `shop:3 lunch` (no number means 1).
- `crowd`: who likes the place most: languages, `F`, `M`, `young` or `old`.
- `headway_min`: the minutes between trains or buses, where they stop.
"""

from collections import defaultdict

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.common.bundled import DATA
from urmove.common.geometry import metres_per_degree
from urmove.demo.visits import MINUTE_S

_LATITUDE = 60.17


def to_metres(lonlat: Floats) -> Floats:
    """Project to a plane, which is exact enough across one city centre."""
    return lonlat * metres_per_degree(_LATITUDE)


class Places:
    """The access points, known to the rest of the simulator by their row numbers."""

    def __init__(self) -> None:
        table = pd.read_csv(DATA / "demo_access_points.csv").fillna({"uses": "", "crowd": ""})
        self.table: pd.DataFrame = table[["ap", "name", "lat", "lon", "zone"]]
        self.lonlat = table[["lon", "lat"]].to_numpy()
        self.xy_m = to_metres(self.lonlat)
        self.apart_m: Floats = np.linalg.norm(self.xy_m[:, None] - self.xy_m, axis=2)
        self.crowd: pd.DataFrame = table["crowd"].str.get_dummies(" ")
        self._headway_s: Floats = table["headway_min"].fillna(0).to_numpy() * MINUTE_S

        pull: dict[str, Floats] = defaultdict(lambda: np.zeros(len(table)))
        for row, uses in enumerate(table["uses"]):
            for entry in uses.split():
                use, _, weight = entry.partition(":")
                pull[use][row] = float(weight or 1)
        self.pull = dict(pull)

    def __len__(self) -> int:
        return len(self.table)

    def next_service_s(self, ap: Ints, time_s: Floats) -> Floats:
        """When the next train or bus calls; straight away where there is no timetable."""
        # Offsetting by the row number keeps the platforms out of step with each other.
        return time_s + (ap * MINUTE_S - time_s) % np.maximum(self._headway_s[ap], 1)
