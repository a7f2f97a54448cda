"""Scoring predictions: the slides' four outcomes, and strict accuracy."""

from collections.abc import Collection, Mapping
from itertools import islice

import numpy as np
import pandas as pd

from urmove.errors import UrmoveError

THRESHOLD = 0.3
OUTCOMES = ("correct", "low correct", "low fail", "fail")
_NEAR_TIE = 0.15
_ROUNDING = 1e-9
_RESAMPLES = 1000


def outcome(
    prediction: Mapping[str, float],
    actual: str,
    onward: Collection[str] = (),
    threshold: float = THRESHOLD,
) -> str:
    """Judge a prediction as one of `OUTCOMES` (Laasonen's slide 19).

    `prediction` has the likeliest base first. `onward` has the bases whose routes go on through the
    next cell.
    """
    if not 0 <= threshold <= 1:
        raise UrmoveError(f"The threshold is a probability from 0 to 1, not {threshold}.")
    if not prediction:
        return "fail"
    first, probability = next(iter(prediction.items()))
    confident = probability > threshold + _ROUNDING
    if first == actual:
        return "correct" if confident else "low correct"
    if is_near_miss(prediction, actual, onward):
        return "low correct"
    return "fail" if confident else "low fail"


def is_near_miss(prediction: Mapping[str, float], actual: str, onward: Collection[str]) -> bool:
    """Whether the first choice is wrong, but nearly ties with the right one or shares its route.

    Two bases share a route until the fork point, so while both are in `onward`.
    """
    first, *second = list(islice(prediction, 2)) or [actual]
    if first == actual:
        return False
    tied = second == [actual] and prediction[first] - prediction[actual] <= _NEAR_TIE + _ROUNDING
    return tied or (first in onward and actual in onward)


def accuracy(steps: pd.DataFrame) -> tuple[float, float, float]:
    """Give the share of steps that `hit`, and its 95% interval from resampling whole trips."""
    by_trip = steps.groupby("trip")["hit"].agg(["sum", "size"]).to_numpy(dtype=float)
    if len(by_trip) < 2:
        return float(steps["hit"].mean()), np.nan, np.nan
    random = np.random.default_rng(0)
    trips = len(by_trip)
    totals = np.array(
        [
            np.bincount(random.integers(trips, size=trips), minlength=trips) @ by_trip
            for _ in range(_RESAMPLES)
        ]
    )
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975])
    return float(steps["hit"].mean()), float(low), float(high)


def by_week(steps: pd.DataFrame) -> pd.DataFrame:
    weeks = steps["time"].dt.tz_localize(None).dt.to_period("W").dt.start_time.rename("week")
    hits = pd.DataFrame({"hit": steps["hit"].astype(float)})
    hits["familiar"] = hits["hit"].where(steps["familiar"])
    table = hits.groupby(weeks).agg(
        cells=("hit", "size"),
        accuracy=("hit", "mean"),
        familiar_cells=("familiar", "count"),
        familiar_accuracy=("familiar", "mean"),
    )
    return table.reset_index()
