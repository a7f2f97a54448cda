"""The slow work on one log: every model replayed and scored, and the cells laid out."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from urmove.cells import Replay
from urmove.common.arrays import Floats
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.workspace import Workspace
lazy from urmove.dashboard.pages.cells.graph_layout import lay_out

_DEGREES_A_TRANSITION = 0.001  # a graph is drawn on the map's sheet, at the equator
_PLACED_SHARE = 0.5  # of the cell changes, for the map to say more than the graph
_GOOD_TRIP_STEPS = 8, 30
_SURE = 0.8


@dataclass(eq=False)
class Study:
    replay: Replay
    cells: pd.Index  # a cell's code is its place here
    lon_lat: Floats  # NaN for a cell that is not on the map
    on_map: bool
    trips: pd.DataFrame  # those with a step, numbered from 1
    opening_trip: int | None
    scores: pd.DataFrame
    weeks: pd.DataFrame
    _outcomes: dict[tuple[str, float], list[str]] = field(default_factory=dict)

    def outcomes(self, model: str, threshold: float) -> list[str]:
        """Kept for the latest threshold."""
        kept = {key: each for key, each in self._outcomes.items() if key[1] == threshold}
        if (model, threshold) not in kept:
            kept[model, threshold] = self.replay.outcomes(model, threshold)
        self._outcomes = kept
        return kept[model, threshold]


def study(city: Workspace, *, cell_log: str, history_cells: int, progress: OnProgress) -> Study:

    if cell_log not in city.manifest.cell_logs:
        raise UrmoveError("That cell log is no longer in the workspace.")
    replay = Replay(city.cell_logs[cell_log], history_cells=history_cells)
    for done, model in enumerate(replay.models, 1):
        progress(model, done / (len(replay.models) + 2))
        replay.probabilities(model)
    progress("Scoring", 1 - 1 / (len(replay.models) + 2))
    table, cells = replay.cells, pd.Index(replay.cells["cell"])
    lon_lat = table[["lon", "lat"]].to_numpy(float)
    on_map = bool(np.average(table["lat"].notna(), weights=table["entries"]) >= _PLACED_SHARE)
    if not on_map:
        sequence = cells.get_indexer(replay.log.cells)
        lon_lat = lay_out(sequence[sequence >= 0], len(cells)) * _DEGREES_A_TRANSITION
    trips = replay.trips[replay.trips["steps"] > 0]
    trips = trips.set_axis(range(1, len(trips) + 1))
    if trips.empty:
        return Study(replay, cells, lon_lat, on_map, trips, None, pd.DataFrame(), pd.DataFrame())
    opening = _worth_seeing(replay, trips)
    return Study(
        replay, cells, lon_lat, on_map, trips, opening, replay.evaluate(), replay.by_week()
    )


def _worth_seeing(replay: Replay, trips: pd.DataFrame) -> int:
    """A familiar trip that gets somewhere, on which doubt gives way to the right answer."""
    default, routes = replay.predictions(), replay.predictions("routes")
    hits, cells = default["hit"].to_numpy(), default["cell"].tolist()
    doubts = ~(default["probability"] > _SURE).to_numpy() * (1 + ~routes["hit"].to_numpy())

    def merit(number: int) -> tuple[bool, bool, bool, float, int]:
        first, count = trips.at[number, "first_step"], trips.at[number, "steps"]
        end = first + count
        onward = len(set(cells[first:end])) / count  # low if it flips between cells
        return (
            _GOOD_TRIP_STEPS[0] <= count <= _GOOD_TRIP_STEPS[1],
            trips.at[number, "familiar"],
            bool(hits[first + 2 * count // 3 : end].all()),
            doubts[first : first + count // 2].sum() * onward**3,
            number,
        )

    return int(max(trips.index, key=merit))
