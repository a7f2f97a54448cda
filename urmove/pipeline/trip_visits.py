"""From trips to visits: a moment at the place that each one left, and one where it arrived."""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import UNKNOWN, Ints, run_starts
from urmove.pipeline.stays import Rows, Stays


class TripEnds(NamedTuple):
    """Departures and arrivals, by user and time."""

    stays: Stays
    origin: Ints  # of an arrival; UNKNOWN for a departure

    def grouped(self, group_of_place: Ints) -> TripEnds:
        origin = np.where(self.origin == UNKNOWN, UNKNOWN, group_of_place[self.origin])
        stays = self.stays._replace(place=group_of_place[self.stays.place])
        return TripEnds(stays, origin.astype(np.int32))


def trip_ends(rows: Rows, place_of_seen: Ints) -> TripEnds:
    """Rows that are alike in user, times and places are one trip."""
    columns = [rows.user, rows.start_us, rows.end_us]
    columns += [place_of_seen[rows.place], place_of_seen[rows.destination]]
    order = np.lexsort(columns[::-1])
    order = order[run_starts(*(column[order] for column in columns))]
    user, start_us, end_us, left, reached = (column[order] for column in columns)

    def in_turn(departure: Ints, arrival: Ints) -> Ints:
        return np.column_stack([departure, arrival]).ravel()

    user, time_us = in_turn(user, user), in_turn(start_us, end_us)
    order = np.lexsort((time_us, user))
    time_us, none = time_us[order], np.zeros(len(order), np.int8)
    place = in_turn(left, reached)[order]
    stays = Stays(user[order], place, time_us, time_us + 1, none.astype(bool), none)
    return TripEnds(stays, in_turn(np.full_like(left, UNKNOWN), left)[order])
