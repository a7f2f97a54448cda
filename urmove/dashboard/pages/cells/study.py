"""The slow work on one log: every model replayed and scored, and the cells laid out."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from urmove.cells import Replay
from urmove.cells.kept_replays import KeptReplays
from urmove.cells.results import Results
from urmove.common.arrays import Floats
from urmove.common.progress import OnProgress
from urmove.dashboard.pages.cells.verdicts import Verdict, verdict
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
    _verdicts: dict[tuple[str, float], list[Verdict]] = field(default_factory=dict)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.replay.evaluate()

    @cached_property
    def weeks(self) -> pd.DataFrame:
        return self.replay.by_week()

    def verdicts(self, model: str, threshold: float) -> list[Verdict]:
        """One for each step. They are kept for the latest threshold."""
        kept = {key: each for key, each in self._verdicts.items() if key[1] == threshold}
        if (model, threshold) not in kept:
            outcomes = self.replay.outcomes(model, threshold)
            firsts = (next(iter(each), None) for each in self.replay.probabilities(model))
            steps = zip(outcomes, firsts, self.replay.steps["actual"].tolist(), strict=True)
            kept[model, threshold] = [
                verdict(outcome, is_right=first == actual) for outcome, first, actual in steps
            ]
        self._verdicts = kept
        return kept[model, threshold]


def study(city: Workspace, *, cell_log: str, history_cells: int, progress: OnProgress) -> Study:
    """Replay a log, and keep the result in the workspace."""
    logs = city.cell_logs
    if cell_log not in logs:
        raise UrmoveError("That cell log is no longer in the workspace.")
    replay = Replay(logs[cell_log], history_cells=history_cells)
    for done, model in enumerate(replay.models, 1):
        progress(model, done / (len(replay.models) + 2))
        replay.probabilities(model)
    progress("Scoring", 1 - 1 / (len(replay.models) + 2))
    made = _scored(replay, _positions(replay))
    plain = {"results": replay.results.as_plain(), "lon_lat": made.lon_lat.tolist()}
    KeptReplays(city.path, logs.version(cell_log)).write(history_cells, plain)
    return made


def kept_study(city: Workspace, cell_log: str, history_cells: int) -> Study | None:
    logs = city.cell_logs
    plain = KeptReplays(city.path, logs.version(cell_log)).read(history_cells)
    if plain is None:
        return None
    replay = Replay(logs[cell_log], history_cells=history_cells)
    replay.results = Results.from_plain(plain["results"])
    return _scored(replay, np.array(plain["lon_lat"], float))


def _is_on_map(replay: Replay) -> bool:
    cells = replay.cells
    return bool(np.average(cells["lat"].notna(), weights=cells["entries"]) >= _PLACED_SHARE)


def _positions(replay: Replay) -> Floats:
    if _is_on_map(replay):
        return replay.cells[["lon", "lat"]].to_numpy(float)
    sequence = pd.Index(replay.cells["cell"]).get_indexer(replay.log.cells)
    return lay_out(sequence[sequence >= 0], len(replay.cells)) * _DEGREES_A_TRANSITION


def _scored(replay: Replay, lon_lat: Floats) -> Study:
    cells, on_map = pd.Index(replay.cells["cell"]), _is_on_map(replay)
    trips = replay.trips[replay.trips["steps"] > 0]
    trips = trips.set_axis(range(1, len(trips) + 1))
    opening = None if trips.empty else _worth_seeing(replay, trips)
    return Study(replay, cells, lon_lat, on_map, trips, opening)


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
