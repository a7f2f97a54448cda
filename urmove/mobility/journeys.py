"""Journeys: a user's moves in a row, from one stay to the next. See docs/definitions.md."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import UNKNOWN, Ints, factorize, group_order, run_ends, run_starts
from urmove.common.clock import HOUR_US, MINUTE_US, Spans
from urmove.mobility.filters import Filter
from urmove.mobility.grouping import OTHER
from urmove.store.snapshot import Snapshot
from urmove.store.visits import Visits

STAY_US = 10 * MINUTE_US
_FIRST_LOOK_BACK_US = 3 * HOUR_US
_LOOK_AHEAD_US = HOUR_US  # It is longer than a stay and the longest break between two moves.


class Journeys(NamedTuple):
    user: Ints  # pseudonyms
    origin: Ints
    destination: Ints


def find_journeys(snapshot: Snapshot, spans: Spans, where: Filter) -> Journeys:
    """Find those that end in the spans, between access points or stations."""
    level, (from_us, to_us) = snapshot.level("ap"), spans.extent
    if snapshot.manifest.has_trips:
        visits = where.people(level.visits(from_us, to_us))
        trips = visits[(visits.origin != UNKNOWN) & (spans.holding(visits.start_us) != UNKNOWN)]
        return Journeys(trips.user, trips.origin, trips.place)
    back_us = _FIRST_LOOK_BACK_US
    while True:
        visits = where.people(level.visits(from_us - back_us, to_us + _LOOK_AHEAD_US))
        journeys, is_cut = _ending_in(visits, spans)
        if not is_cut or from_us - back_us < snapshot.manifest.totals.first_us:
            return journeys
        back_us *= 4


def _ending_in(visits: Visits, spans: Spans) -> tuple[Journeys, bool]:
    """Also say whether any of them may have begun before these visits."""
    visits = visits[group_order(factorize(visits.user)[0])]
    move = np.flatnonzero(visits.ends_move)
    is_first_read = run_starts(visits.user[move])
    # A stay runs from one move to the end of the visit before the next, across any bounces.
    stayed_us = visits.end_us[move - 1] - np.roll(visits.start_us[move], 1)
    begins = is_first_read | ~visits.continues[move] | (stayed_us >= STAY_US)
    first, last = move[begins], move[run_ends(begins)]
    ends_here = spans.holding(visits.start_us[last]) != UNKNOWN
    # If the visit before it is itself a long stay, it does not matter how the user came there.
    follows_stay = ~run_starts(visits.user)[move] & (
        (visits.end_us - visits.start_us)[move - 1] >= STAY_US
    )
    is_cut = (is_first_read & visits.continues[move] & ~follows_stay)[begins] & ends_here
    first, last = first[ends_here], last[ends_here]
    return Journeys(visits.user[last], visits.origin[first], visits.place[last]), bool(is_cut.any())


def journey_totals(journeys: pd.DataFrame) -> pd.DataFrame:
    """Sum a table of journeys for each group, the busiest first, leaving out its OTHER row.

    Only figures that are shown are summed, so a total gives no withheld one back.
    `within_share` is the share of the journeys that begin in a group which also end there.
    """
    pairs = journeys[journeys["origin"] != OTHER]
    stays = pairs["origin"] == pairs["destination"]
    sums = {
        "out": pairs[~stays].groupby("origin")["journeys"].sum(),
        "in": pairs[~stays].groupby("destination")["journeys"].sum(),
        "within": pairs[stays].groupby("origin")["journeys"].sum(),
    }
    totals = pd.DataFrame(sums).fillna(0).astype(np.int64).sort_index().rename_axis("id")
    order = np.argsort(-totals.sum(axis=1).to_numpy(), kind="stable")
    totals["net"] = totals["in"] - totals["out"]
    totals["within_share"] = totals["within"] / (totals["within"] + totals["out"])
    return totals.iloc[order]
