"""Adding up how right one model was. docs/forecasts.md defines each score."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints
from urmove.forecast.model import MINUTES, Crowd, SparseChances, Stated

LARGE_CROWD = 10  # intervals are judged where at least this many people are expected
_CALIBRATION_LIMITS = np.array([0.005, 0.02, 0.05, *np.arange(0.1, 1, 0.1)])
_FROM_AP = ["brier", "top_1", "top_3", "movers_top_1"]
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
    *(f"from_ap_{name}" for name in _FROM_AP),
]


def brier_scores(chances: Floats, truth: Ints) -> Floats:
    """By person and minute."""
    right = np.take_along_axis(chances, truth[..., None], axis=2)[..., 0]
    return np.asarray(np.einsum("pms,pms->pm", chances, chances) - 2 * right + 1)


class _Judged(NamedTuple):
    """By person and minute."""

    right: Floats  # the chance given to the true state
    measures: dict[str, Floats | Flags]


def _judge(chances: SparseChances, origin: Ints, truth: Ints) -> _Judged:
    rows, offline = chances.shape[0], chances.shape[1] - 1
    row = np.repeat(np.arange(rows), np.diff(chances.indptr))
    state, chance, true_state = chances.indices, chances.data, truth.ravel()[row]
    is_true = np.flatnonzero(state == true_state)
    right = np.zeros(rows)
    right[row[is_true]] = chance[is_true]
    brier = np.bincount(row, chance * chance, rows) - 2 * right + 1

    # Ties go to the smallest id. A state that was ruled out is never ranked.
    to_beat = np.where(right > 0, right, np.inf)[row]
    better = np.flatnonzero((chance > to_beat) | ((chance == to_beat) & (state < true_state)))
    row, state = row[better], state[better]
    is_other_place = (state != origin[row // MINUTES]) & (state != offline)
    rank, among_others = (
        np.where(right > 0, np.bincount(above, minlength=rows), np.inf).reshape(truth.shape)
        for above in (row, row[is_other_place])
    )
    moved = (truth != origin[:, None]) & (truth != offline)
    return _Judged(
        right,
        {
            "cases": np.ones(truth.shape),
            "brier": brier.reshape(truth.shape),
            "top_1": rank < 1,
            "top_3": rank < 3,
            "movers": moved,
            "movers_top_1": moved & (among_others < 1),
            "movers_top_3": moved & (among_others < 3),
        },
    )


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

    def add_people(self, stated: Stated, origin: Ints, truth: Ints) -> None:
        """Score some people's chances. `truth` is their states, by person and minute."""
        right, measures = of_user = _judge(stated.for_user, origin, truth)
        for name, values in measures.items():
            self._sums[name] += values.sum(axis=0)
        np.add.at(self._by_place[0], origin, 1)
        np.add.at(self._by_place[1], origin, measures["brier"].mean(axis=1))
        self._add_calibration(stated.for_user.data, right)

        if stated.from_ap is None:
            for name in _FROM_AP:
                self._sums[f"from_ap_{name}"] += np.nan
            return
        is_same = stated.from_ap is stated.for_user
        of_place = of_user if is_same else _judge(stated.from_ap, origin, truth)
        for name in _FROM_AP:
            self._sums[f"from_ap_{name}"] += of_place.measures[name].sum(axis=0)

    def _add_calibration(self, chances: Floats, right: Floats) -> None:
        stated = chances[chances >= _CALIBRATION_LIMITS[0]]
        stated_bin, right_bin = (
            np.searchsorted(_CALIBRATION_LIMITS, p, "right") for p in (stated, right)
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
            "cases": ["brier", "top_1", "top_3", "from_ap_brier", "from_ap_top_1", "from_ap_top_3"],
            "movers": ["movers_top_1", "movers_top_3", "from_ap_movers_top_1"],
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
