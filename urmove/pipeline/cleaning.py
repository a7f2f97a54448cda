"""The rules that turn rows into visits, and visits into moves. See docs/definitions.md."""

import numpy as np

from urmove.common.arrays import UNKNOWN, Flags, Ints, run_ends, run_starts
from urmove.common.clock import NO_TIME
from urmove.pipeline.events_to_sessions import stays_of_events
from urmove.pipeline.placing import Lottery, best_heard, one_for_each_start
from urmove.pipeline.stays import (
    LONGEST_BREAK_US,
    Rows,
    Stays,
    as_stays,
    in_order,
    join,
    pick,
    reach_so_far_us,
)
from urmove.store.rows import Event


def distinct_stays(rows: Rows, timeout_us: int, lottery: Lottery) -> Stays:
    """Rules 1 and 2: from rows of any kind, in any order, to stays by user and start."""
    if len(heard := np.flatnonzero(rows.signal)):
        place = rows.place.copy()
        place[heard] = best_heard(pick(rows, heard), lottery)
        rows = rows._replace(place=place)
    if rows.event.any():
        is_event = rows.event != Event.NONE
        whole = as_stays(pick(rows, ~is_event), timeout_us)
        stays = join([whole, stays_of_events(pick(rows, is_event), whole, timeout_us, lottery)])
    else:
        stays = as_stays(rows, timeout_us)
    return one_for_each_start(in_order(stays), lottery)


def merge(stays: Stays) -> Stays:
    """Rules 3 and 4: join what touches at one place, and end each visit by the next one's start."""
    begins = run_starts(stays.user, stays.place)
    reach_us = reach_so_far_us(stays.end_us, begins)
    begins[1:] |= stays.start_us[1:] > reach_us[:-1]
    first, end_us = np.flatnonzero(begins), reach_us[run_ends(begins)]
    user, start_us = stays.user[first], stays.start_us[first]
    np.minimum(end_us[:-1], start_us[1:], out=end_us[:-1], where=user[1:] == user[:-1])

    opened = np.flatnonzero(stays.is_open)
    visit = np.searchsorted(first, opened, "right") - 1
    is_open = np.zeros(len(first), bool)
    is_open[visit[stays.end_us[opened] == end_us[visit]]] = True
    return Stays(user, stays.place[first], start_us, end_us, is_open, stays.lot[first])


def find_moves(visits: Stays, bounce_us: int) -> tuple[Ints, Flags]:
    """For each visit, the origin of the move that it ends, and whether that continues a trip."""
    user, place, start_us, end_us = visits[:4]
    bounce = np.zeros(len(user), bool)
    bounce[1:-1] = (
        (user[:-2] == user[2:])
        & (place[:-2] == place[2:])
        & (place[:-2] != place[1:-1])
        & (start_us[2:] - end_us[:-2] < bounce_us)
    )
    real = np.flatnonzero(~bounce)
    user, place, start_us, end_us = (column[real] for column in visits[:4])
    new_trip = run_starts(user)
    new_trip[1:] |= start_us[1:] - end_us[:-1] > LONGEST_BREAK_US
    arrivals = np.flatnonzero(~new_trip & run_starts(place))

    origin, continues = np.full(len(bounce), UNKNOWN, np.int32), np.zeros(len(bounce), bool)
    origin[real[arrivals]] = place[arrivals - 1]
    continues[real[arrivals]] = ~run_starts(np.cumsum(new_trip)[arrivals])
    return origin, continues


def latest_stated(user: Ints, start_us: Ints, values: Ints, users: int) -> tuple[Ints, Ints]:
    """Each user's last known value, the smallest on a tie, and its time. Rows are in any order."""
    start_us = np.where(values == UNKNOWN, NO_TIME, start_us)
    latest_us = np.full(users, NO_TIME)
    np.maximum.at(latest_us, user, start_us)
    last = np.flatnonzero(start_us == latest_us[user])
    smallest = np.full(users, np.iinfo(values.dtype).max, values.dtype)
    np.minimum.at(smallest, user[last], values[last])
    return np.where(latest_us == NO_TIME, UNKNOWN, smallest).astype(np.int16), latest_us
