"""The best services for a context, each with its reason."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats
from urmove.output import phrases
from urmove.recommend.context import Context
from urmove.recommend.features import FIRST_GUESS, FIRST_TRAIT, TRAITS, candidates
from urmove.recommend.learner import Learner, Settings
from urmove.recommend.repeats import Shown
from urmove.recommend.services import Services

# A trait must add this much to the expected reward to be given as a reason.
_TELLING_WEIGHT = 0.02


@dataclass(frozen=True)
class Choice:
    service: int
    expected: float  # reward, from 0 to 1 if the model is right
    bonus: float
    penalty: float
    distance_m: float
    reason: str
    features: Floats = field(repr=False)

    @property
    def score(self) -> float:
        return self.expected + self.bonus - self.penalty


def new_learner(categories: list[str], settings: Settings) -> Learner:
    return Learner(pd.factorize(np.array(categories, object))[0], FIRST_GUESS, settings)


def rank(
    learner: Learner, services: Services, context: Context, k: int, shown: Shown | None = None
) -> list[Choice]:
    near = candidates(services, context)
    verdict = learner.judge(
        near.features, near.services, shown.shares(near.services) if shown else 0
    )
    best = np.argsort(-verdict.score, kind="stable")[:k]
    pulls = learner.weights(near.services[best]) * near.features[best]
    return [
        Choice(
            int(near.services[row]),
            expected=float(verdict.expected[row]),
            bonus=float(verdict.bonus[row]),
            penalty=float(verdict.penalty[row]),
            distance_m=float(near.away_m[row, 0]),
            reason=_reason(context, near.away_m[row], near.features[row], pull),
            features=near.features[row],
        )
        for row, pull in zip(best, pulls, strict=True)
    ]


def _reason(context: Context, away_m: Floats, features: Floats, pull: Floats) -> str:
    nearest = int(away_m.argmin())
    where = f"{context.forecast[nearest - 1].place.name}, a likely next stop" if nearest else "here"
    parts = [f"{max(round(away_m[nearest], -1), 10):.0f} m from {where}"]
    if features[FIRST_TRAIT - 1] > 0:
        parts.append(f"in {phrases.language_name(str(context.profile.language))}")
    if pull[FIRST_TRAIT:].max() >= _TELLING_WEIGHT:
        parts.append(f"does well {list(TRAITS.values())[pull[FIRST_TRAIT:].argmax()].phrase}")
    return "; ".join(parts)
