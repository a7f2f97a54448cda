"""The chances of someone unknown who has just connected, from the counts alone."""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Floats, Ints
from urmove.forecast.habits.precedents import IMPERSONAL, SOURCES, THIS_PLACE, Found
from urmove.forecast.model import MINUTES

# Someone unknown can be matched only by place. Places are far fewer than people, so each can afford
# to look at many more observations.
NEWCOMER_SOURCES = [
    source._replace(depth=depth)
    for source, depth in zip(SOURCES[:IMPERSONAL], [12, 1500, 200, 30], strict=True)
]
_NOISE_MARGIN = 1.5


class Reached(NamedTuple):
    """A row for each state that each case's precedents reached, in order of case and state."""

    case: Ints
    state: Ints
    chances: Floats  # row, minute


def newcomer_chances(found: Found, place: Ints, unknown: int) -> Reached:
    """Blend the precedents of a newcomer at each place. `unknown` is the state "not known yet"."""
    states = unknown + 1
    cell = (found.case * states)[:, None] + found.ahead
    is_reached = np.zeros(len(place) * states, bool)
    is_reached[cell] = is_reached[np.arange(len(place)) * states + place] = True
    reached = np.flatnonzero(is_reached)
    case, state = np.divmod(reached, states)
    first_row = np.searchsorted(case, np.arange(len(place)))
    row_of_cell = np.empty(len(is_reached), np.int32)
    row_of_cell[reached] = np.arange(len(reached))

    shape = len(NEWCOMER_SOURCES), len(reached), MINUTES
    slot = (row_of_cell[cell] + (found.source * len(reached))[:, None]) * MINUTES
    slot += np.arange(MINUTES)
    counts = np.bincount(slot.ravel(), minlength=np.prod(shape)).reshape(shape).astype(float)
    counts[:, state == unknown] = 0

    chances = (state == place[case]).astype(float)[:, None]
    for index, (source, counted) in enumerate(zip(NEWCOMER_SOURCES, counts, strict=True)):
        seen = np.add.reduceat(counted, first_row)[case]
        trust = _beyond_chance(counted, seen, chances, case) if index > THIS_PLACE else 1
        weight = source.prior_weight
        chances = (trust * counted + weight * chances) / (trust * seen + weight)
    is_known = state != unknown
    return Reached(case[is_known], state[is_known], chances[is_known])


def _beyond_chance(counts: Floats, seen: Floats, chances: Floats, case: Ints) -> Floats:
    """Find how much of each case's difference from the chances is more than sampling noise."""
    noise = np.bincount(case, (seen * chances * (1 - chances)).sum(axis=1))
    difference = np.bincount(case, ((counts - seen * chances) ** 2).sum(axis=1))
    beyond = (difference - _NOISE_MARGIN * noise).clip(0) / (difference + 1e-300)
    return np.asarray(beyond[case, None])
