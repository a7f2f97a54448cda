"""The services that are candidates in a context, and the numbers that LinUCB sees of each."""

from collections.abc import Callable
from typing import NamedTuple, get_args

import numpy as np

from urmove.common.arrays import Floats, Ints
from urmove.recommend.context import Activity, Context
from urmove.recommend.learner import INTERCEPT
from urmove.recommend.services import Services

REACH_M = 250
_NEAR_M = 120  # at which nearness has fallen to 1/e
_MOST_CANDIDATES = 200


class Trait(NamedTuple):
    phrase: str  # completes "Cafés do well …"
    of: Callable[[Context], float]


def _aged(least: int, most: int) -> Callable[[Context], float]:
    return lambda c: c.profile.age is not None and least <= c.profile.age <= most


def _between(first: int, last: int) -> Callable[[Context], float]:
    return lambda c: (c.environment.time.hour - first) % 24 < (last - first) % 24


def _doing(activity: str) -> Callable[[Context], float]:
    return lambda c: c.activity == activity


def _is_foreign(context: Context) -> float:
    own = context.profile.language
    crowds = context.environment.crowd_language
    return bool(own and crowds and own != crowds)


# What a workspace has learnt is stored by these names.
TRAITS = {
    "mobile": Trait("with people on the move", lambda c: c.state == "mobile"),
    "static": Trait("with people who have settled", lambda c: c.state == "static"),
    "young": Trait("with the under-30s", _aged(0, 29)),
    "middle": Trait("with those aged 30 to 59", _aged(30, 59)),
    "old": Trait("with the over-60s", _aged(60, 200)),
    "woman": Trait("with women", lambda c: c.profile.gender == "women"),
    "man": Trait("with men", lambda c: c.profile.gender == "men"),
    "foreign": Trait("with speakers of other languages", _is_foreign),
    "morning": Trait("in the morning", _between(5, 11)),
    "lunch": Trait("at lunchtime", _between(11, 14)),
    "afternoon": Trait("in the afternoon", _between(14, 18)),
    "evening": Trait("in the evening", _between(18, 5)),
    "weekend": Trait("at weekends", lambda c: c.environment.time.weekday() >= 5),
    "crowd": Trait("where it is busy", lambda c: np.log1p(c.environment.crowd or 0) / 5),
    "sun": Trait("in the sun", lambda c: c.environment.weather == "sun"),
    "wet": Trait("in rain or snow", lambda c: c.environment.weather in ("rain", "snow")),
    "laptop": Trait("with laptop users", lambda c: c.device == "laptop"),
    "tablet": Trait("with tablet users", lambda c: c.device == "tablet"),
    **{name: Trait(f"during {name}", _doing(name)) for name in get_args(Activity)},
}
# Before any feedback: what is near, on the way and in one's language is a little better.
_OF_PAIR = {"constant": 0.1, "near": 0.1, "ahead": 0.1, "language": 0.1}
FEATURES = [*_OF_PAIR, *TRAITS]
FIRST_GUESS = np.array([*_OF_PAIR.values(), *[0] * len(TRAITS)])
FIRST_TRAIT = len(_OF_PAIR)


class Candidates(NamedTuple):
    services: Ints
    features: Floats
    away_m: Floats  # by candidate, from the person's place and then from each heading


def candidates(services: Services, context: Context) -> Candidates:
    """Find the services that are open, and near where the person is or is heading."""
    places = [context.environment.place, *(heading.place for heading in context.forecast)]
    away_m = np.nan_to_num([services.away_m(at.lon, at.lat) for at in places], nan=np.inf).T
    nearest_m = away_m.min(axis=1)
    codes = np.flatnonzero(nearest_m <= REACH_M)
    codes = codes[services.are_open(codes, context.environment.time)]
    codes = codes[np.argsort(nearest_m[codes], kind="stable")[:_MOST_CANDIDATES]]
    nearness = np.exp(-away_m[codes] / _NEAR_M)
    chances = np.array([heading.chance for heading in context.forecast])
    features = np.empty((len(codes), len(FEATURES)))
    features[:, 0] = INTERCEPT
    features[:, 1] = INTERCEPT * nearness[:, 0] * (1 - context.moving_on)
    features[:, 2] = (
        INTERCEPT * nearness[:, 1:] @ (chances / (chances.sum() or 1)) * context.moving_on
    )
    features[:, 3] = services.speak(codes, context.profile.language)
    features[:, FIRST_TRAIT:] = [trait.of(context) for trait in TRAITS.values()]
    return Candidates(codes, features.round(3), away_m[codes])
