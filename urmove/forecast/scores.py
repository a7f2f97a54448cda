"""Adding up how right one model was. docs/forecasts.md defines each score."""

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.forecast.model import MINUTES, Crowd

LARGE_CROWD = 10  # intervals are judged where at least this many people are expected
_CALIBRATION_LIMITS = np.array([0.005, 0.02, 0.05, *np.arange(0.1, 1, 0.1)])
_BY_MINUTE = [
    "cases",
    "brier",
    "top_1",
    "top_3",
    "movers",
    "movers_top_1",
    "movers_top_3",
    "crowd_error",
    "large_crowds",
    "interval_holds",
]


def brier_scores(chances: Floats, truth: Ints) -> Floats:
    """By person and minute."""
    right = np.take_along_axis(chances, truth[..., None], axis=2)[..., 0]
    return np.asarray(np.einsum("pms,pms->pm", chances, chances) - 2 * right + 1)


class Scores:
    def __init__(self, places: int) -> None:
        self._places = places
        self._crowds = 0
        self._sums = {name: np.zeros(MINUTES) for name in _BY_MINUTE}
        self._calibration = np.zeros((3, len(_CALIBRATION_LIMITS) + 1))
        self._by_place = np.zeros((3, places))

    def add(self, other: Scores) -> None:
        self._crowds += other._crowds
        self._calibration += other._calibration
        self._by_place += other._by_place
        for name, sums in other._sums.items():
            self._sums[name] += sums

    def add_people(self, chances: Floats, origin: Ints, truth: Ints) -> None:
        """`chances` by person, minute and state; `truth` by person and minute."""
        right = np.take_along_axis(chances, truth[..., None], axis=2)[..., 0]
        brier = brier_scores(chances, truth)
        # Ties go to the smallest id. A state that was ruled out is never ranked.
        first_in_tie = np.arange(self._places + 1) < truth[..., None]
        better = np.where(first_in_tie, chances >= right[..., None], chances > right[..., None])
        rank = np.where(right > 0, better.sum(axis=2), np.inf)
        moved = (truth != origin[:, None]) & (truth != self._places)
        among_others = rank - better[np.arange(len(origin)), :, origin] - better[..., -1]
        for name, values in {
            "cases": np.ones_like(brier),
            "brier": brier,
            "top_1": rank < 1,
            "top_3": rank < 3,
            "movers": moved,
            "movers_top_1": moved & (among_others < 1),
            "movers_top_3": moved & (among_others < 3),
        }.items():
            self._sums[name] += values.sum(axis=0)
        np.add.at(self._by_place[0], origin, 1)
        np.add.at(self._by_place[1], origin, brier.mean(axis=1))

        stated = chances[chances >= _CALIBRATION_LIMITS[0]]
        stated_bin, right_bin = (
            np.searchsorted(_CALIBRATION_LIMITS, p, "right") for p in (stated, right.ravel())
        )
        for row, (bins, weights) in enumerate(
            [(stated_bin, None), (stated_bin, stated), (right_bin, None)]
        ):
            self._calibration[row] += np.bincount(bins, weights, self._calibration.shape[1])

    def add_crowd(self, crowd: Crowd, truth: Floats) -> None:
        error = np.abs(crowd.people - truth)
        self._crowds += 1
        self._sums["crowd_error"] += error.mean(axis=1)
        self._by_place[2] += error[-1]
        if crowd.interval:
            large = crowd.people >= LARGE_CROWD
            (low, high) = crowd.interval
            self._sums["large_crowds"] += large.sum(axis=1)
            self._sums["interval_holds"] += (large & (low <= truth) & (truth <= high)).sum(axis=1)

    def by_minute(self) -> pd.DataFrame:
        table = pd.DataFrame({"minute": np.arange(MINUTES) + 1, **self._sums})
        for total, shares in {
            "cases": ["brier", "top_1", "top_3"],
            "movers": ["movers_top_1", "movers_top_3"],
            "large_crowds": ["interval_holds"],
        }.items():
            table[shares] = table[shares].div(table[total], axis=0)
            table[total] = table[total].astype(int)
        return table.assign(crowd_error=table["crowd_error"] / self._crowds)

    def calibration(self) -> pd.DataFrame:
        stated, chances, came_true = self._calibration[:, self._calibration[0] > 0]
        return pd.DataFrame(
            {
                "stated": chances / stated,
                "came_true": came_true / stated,
                "count": stated.astype(int),
            }
        )

    def by_place(self) -> pd.DataFrame:
        cases, brier, crowd_error = self._by_place
        return pd.DataFrame(
            {
                "brier": brier / np.where(cases, cases, np.nan),
                "crowd_error": crowd_error / self._crowds,
            }
        )
