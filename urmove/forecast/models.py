"""The models: each chooses the evidence for a chain. docs/forecasts.md explains the weights."""

from collections.abc import Callable
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from urmove.clock import MINUTE_US, instant_us, local_time
from urmove.forecast.chain import MINUTES, Evidence
from urmove.forecast.transitions import observe
from urmove.store.snapshot import Level

_RECENT_MINUTES = 24 * 60
_HALF_LIFE_MINUTES = 30
_OLD_MINUTE_WEIGHT = 0.05
_EARLIER_DAYS = 14
_AROUND_MINUTES = 20
_OTHER_KIND_OF_DAY_WEIGHT = 0.25


def stay(level: Level, at_us: int, zone: ZoneInfo) -> list[Evidence]:
    return []


def markov(level: Level, at_us: int, zone: ZoneInfo) -> list[Evidence]:
    """The last minutes, the rest of the last day, and the same time on earlier days."""
    age_minutes = np.arange(_RECENT_MINUTES)[::-1]
    fading = 0.5 ** (age_minutes / _HALF_LIFE_MINUTES) + _OLD_MINUTE_WEIGHT
    recent = observe(level, at_us - _RECENT_MINUTES * MINUTE_US, _RECENT_MINUTES)
    evidence = [(recent, fading[np.newaxis])]

    minutes = np.arange(1 - _AROUND_MINUTES, MINUTES + _AROUND_MINUTES - 1)
    apart = np.abs(minutes - np.arange(MINUTES)[:, np.newaxis])
    nearness = np.maximum(1 - apart / _AROUND_MINUTES, 0)
    now = local_time(at_us, zone)
    for days in range(1, _EARLIER_DAYS + 1):
        then = now - timedelta(days=days)  # on the wall clock
        weight = 1 if _is_weekend(then) == _is_weekend(now) else _OTHER_KIND_OF_DAY_WEIGHT
        from_us = instant_us(then, zone) + int(minutes[0]) * MINUTE_US
        evidence.append((observe(level, from_us, len(minutes)), weight * nearness))
    return evidence


def hindsight(level: Level, at_us: int, zone: ZoneInfo) -> list[Evidence]:
    """What then happened in each minute: a replay, not a forecast."""
    return [(observe(level, at_us, MINUTES), np.eye(MINUTES))]


def _is_weekend(moment: datetime) -> bool:
    return moment.weekday() >= 5


MODELS: dict[str, Callable[[Level, int, ZoneInfo], list[Evidence]]] = {
    "markov": markov,
    "stay": stay,
    "hindsight": hindsight,
}
DEFAULT_MODEL = "markov"
REPLAYS = {"hindsight"}
