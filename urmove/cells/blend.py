"""The default predictor: a log-linear blend of the evidence, with weights learnt as it goes."""

from collections import deque
from datetime import datetime

import numpy as np

from urmove.cells.evidence import Evidence
from urmove.cells.predicting import HISTORY_CELLS, Prediction, shares
from urmove.common.arrays import Floats

# These three were chosen on the Helsinki log; docs/cells.md says how.
_PRIOR_PRECISION = 2.0
_TRIP_LENGTH_POWER = 0.25  # a trip's cells are far from independent: n count as n ** this
# Most round trips are flips to a neighbouring cell, which would drown out real journeys.
_ROUND_TRIP_WEIGHT = 0.5

# Only this many of a trip's last steps are learnt from, which bounds the memory.
_MOST_STEPS_LEARNT = 512
_LEAST_CURVING_CHANCE = 0.005
# Blocks are small enough for BLAS to stay on one thread. On a busy machine, threads took ten times
# as long.
_BLOCK_ROWS = 12
_LEAST_SHARE = 0.001  # of the first choice's probability, for a base to be listed


class OnlineLogit:
    """A conditional logit that takes one Newton step for each trip, keeping all past curvature."""

    def __init__(self, features: int) -> None:
        self.weights = np.zeros(features, np.float32)
        self._covariance = np.eye(features) / _PRIOR_PRECISION

    def probabilities(self, features: Floats) -> Floats:
        """Give each choice's probability. The last two axes of `features` are feature, choice."""
        scores = self.weights @ features
        odds: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def learn(self, steps: Floats, choice: int, weight: float) -> None:
        chances = self.probabilities(steps)
        centred = (steps - steps @ chances[:, :, None]).transpose(0, 2, 1)
        likely = chances > _LEAST_CURVING_CHANCE
        curvature = centred[likely] * np.sqrt(weight * chances[likely], dtype=float)[:, None]
        for first in range(0, len(curvature), _BLOCK_ROWS):  # Woodbury's identity
            block = curvature[first : first + _BLOCK_ROWS]
            gain = block @ self._covariance
            self._covariance -= gain.T @ np.linalg.solve(np.eye(len(block)) + gain @ block.T, gain)
        self.weights += self._covariance @ (weight * centred[:, choice].sum(axis=0))


class Blend:
    def __init__(self, history_cells: int = HISTORY_CELLS) -> None:
        self._evidence = Evidence(history_cells)
        self._logit: OnlineLogit | None = None
        self._steps: deque[Floats] = deque(maxlen=_MOST_STEPS_LEARNT)

    def leave(self, base: str, time: datetime) -> None:
        self._evidence.leave(base, time)
        self._origin = base
        self._steps.clear()

    def enter(self, cell: str, time: datetime) -> Prediction:
        features = self._evidence.enter(cell, time)
        self._steps.append(features)
        self._logit = self._logit or OnlineLogit(len(features))
        chances = self._logit.probabilities(features).tolist()
        least = max(chances) * _LEAST_SHARE
        bases = zip(self._evidence.candidates, chances, strict=True)
        return shares({base: chance for base, chance in bases if chance >= least})

    def arrive(self, base: str, time: datetime) -> None:
        if self._logit and self._steps and base in self._evidence.candidates:
            weight = len(self._steps) ** (_TRIP_LENGTH_POWER - 1)
            weight *= _ROUND_TRIP_WEIGHT if base == self._origin else 1
            self._logit.learn(np.array(self._steps), self._evidence.candidates[base], weight)
        self._evidence.arrive(base, time)

    def memory(self) -> int:
        features = len(self._logit.weights) if self._logit else 0
        return self._evidence.memory() + features + features**2
