"""A forecast model and a cell predictor of your own, scored beside urmove's.

It runs on the demo, whose people are simulated: the scores say nothing about real accuracy.
"""

from collections import Counter, defaultdict
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

import urmove
from urmove.cells import Replay


def drifting(known: urmove.Known, people: pd.DataFrame) -> np.ndarray:
    """People leave at the pace of the last hour, for where others then went from that place."""
    visits, states = known.visits(timedelta(hours=1)), len(known.states)
    following = visits.groupby("user")["state"].shift(-1, fill_value=states - 1)  # or offline
    ended = visits["end"].notna()
    went = np.zeros((states, states))
    went[:, -1] = 0.1  # so that a place that nobody left has somewhere to go
    np.add.at(went, (visits["state"][ended], following[ended]), 1)
    spent = (visits["end"].fillna(known.at) - visits["start"]) / timedelta(minutes=1)
    leaving_a_minute = went.sum(axis=1) / (np.bincount(visits["state"], spent, states) + 1)

    here = people["state"].to_numpy()
    staying = np.exp(-np.outer(leaving_a_minute[here], np.arange(1, 16)))
    onward = went[here] / went[here].sum(axis=1, keepdims=True)
    chances = (1 - staying)[:, :, np.newaxis] * onward[:, np.newaxis, :]
    chances[np.arange(len(here)), :, here] += staying
    return chances


class LastCell:
    """Predicts the bases that earlier trips through this cell ended at."""

    def __init__(self) -> None:
        self.ends: dict[str, Counter[str]] = defaultdict(Counter)
        self.trip: list[str] = []

    def leave(self, base: str, time: datetime) -> None:
        self.trip = []

    def enter(self, cell: str, time: datetime) -> dict[str, float]:
        self.trip.append(cell)
        return {base: count / self.ends[cell].total() for base, count in self.ends[cell].items()}

    def arrive(self, base: str, time: datetime) -> None:
        for cell in set(self.trip):
            self.ends[cell][base] += 1

    def memory(self) -> int:
        return sum(2 * len(ends) + 1 for ends in self.ends.values())


if __name__ == "__main__":
    city = urmove.Workspace(urmove.demo_workspace())
    lunch = "2026-05-12 12:00", "2026-05-12 12:30"
    backtest = city.backtest(*lunch, models=["habits", "markov", drifting], every_minutes=7)
    print(backtest.summary()[["cases", "brier", "top_1", "movers_top_1"]].round(3))

    replay = Replay(city.cell_logs["Phone A"], models={"last cell": LastCell})
    scores = replay.evaluate(["blend", "routes", "last cell"]).set_index("model")
    print(scores[["cells", "accuracy", "familiar_accuracy", "memory"]].round(3))
