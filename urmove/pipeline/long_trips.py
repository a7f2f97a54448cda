"""Live rows of a device that never leaves, at a cost that does not grow with its history.

Such a trip has no break from which to derive it again. So only its last days are derived, with
the new rows and without. Both results are wrong about the trip's beginning, and in the same way.
The last visit on whose start they agree is the *joint*: it takes its start and its move from the
stored visit, and those before it are left as they are stored. Wherever older rows could still
matter, the user is marked as unsure, and the caller derives the whole trip.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Flags, Ints, expand, run_starts
from urmove.common.clock import DAY_US, NO_TIME
from urmove.pipeline.events_to_sessions import CLOCK_ERROR_US
from urmove.pipeline.stays import Rows, in_order, join, pick
from urmove.pipeline.visiting import Derived, Rules
from urmove.store.places import Places
from urmove.store.rows import Event
from urmove.store.snapshot import day_name
from urmove.store.tables import Tables
from urmove.store.visits import Visits

CHANGED_US = DAY_US  # New rows may change visits this long before their own time.
# The rows read before that. It is over a day, since longer visits have no `assumed_s`.
LEAD_IN_US = DAY_US + DAY_US // 2
_HEAD = ("place", "start_us", "origin", "continues")


class LongTrips(NamedTuple):
    """Arrays with a value for each of a batch's users."""

    users: Ints  # their pseudonyms, in order
    news_us: Ints
    is_cut: Flags  # whether the beginning of the trip was left unread


def news_times_us(batch: Rows, users: int) -> Ints:
    """When each user's first new row happened. An interim update tells of its own time."""
    time_us = np.where(batch.event == Event.UPDATE, batch.end_us, batch.start_us)
    first_us = np.full(users, np.iinfo(np.int64).max)
    np.minimum.at(first_us, batch.user, time_us)
    return first_us


def may_rest_on_older_rows(old: Rows, batch: Rows, trips: LongTrips) -> Flags:
    """Signals and ties are settled by all of a trip, and so is a session that is not under way."""
    is_unsure = np.zeros(len(trips.users), bool)
    old, batch = pick(old, trips.is_cut[old.user]), pick(batch, trips.is_cut[batch.user])
    rows = join([old, batch])
    is_unsure[rows.user[rows.signal != 0]] = True
    whole = in_order(pick(rows, rows.event == Event.NONE))
    is_tie = ~run_starts(whole.user, whole.start_us) & run_starts(whole.place)
    is_unsure[whole.user[is_tie]] = True

    late = pick(batch, batch.start_us < trips.news_us[batch.user] - CHANGED_US)
    is_unsure[late.user[~_repeat_a_claim(late, pick(old, old.event == Event.UPDATE))]] = True
    return is_unsure


def _repeat_a_claim(updates: Rows, known: Rows) -> Flags:
    """Which updates give the session, the place and the start that a known one gave."""
    known = in_order(known)
    known = pick(known, run_starts(known.user, known.start_us, known.place, known.session))
    first, after = (np.searchsorted(known.user, updates.user, side) for side in ("left", "right"))
    update, other = expand(first, after - first)
    is_alike = (
        (updates.place[update] == known.place[other])
        & (updates.session[update] == known.session[other])
        & (np.abs(updates.start_us[update] - known.start_us[other]) <= CLOCK_ERROR_US)
    )
    return np.isin(np.arange(len(updates.user)), update[is_alike])


def joined_to_stored(
    before: Derived, after: Derived, trips: LongTrips, tables: Tables, rules: Rules
) -> tuple[Derived, Derived, Flags]:
    """Give both results from each cut trip's joint on, and the users who are unsure."""
    is_unsure = np.zeros(len(trips.users), bool)
    old, new = {}, {}
    for level, places in rules.places.items():
        old[level], new[level], is_joined = _join(
            before.visits[level], after.visits[level], trips, tables.under(f"{level}/"), places
        )
        is_unsure |= trips.is_cut & ~is_joined
    return _with_visits(before, old), _with_visits(after, new), is_unsure


def _with_visits(derived: Derived, visits: dict[str, Visits]) -> Derived:
    """The other totals are only ever subtracted from each other."""
    first_us = int(visits["ap"].start_us.min()) if len(visits["ap"]) else 0
    return Derived(visits, replace(derived.totals, first_us=first_us))


def _join(
    old: Visits, new: Visits, trips: LongTrips, tables: Tables, places: Places
) -> tuple[Visits, Visits, Flags]:
    old_user, new_user = (np.searchsorted(trips.users, of.user) for of in (old, new))
    old_first, new_first = (
        np.searchsorted(of, np.arange(len(trips.users) + 1)) for of in (old_user, new_user)
    )
    shared = _shared_visits(old, new, old_first, new_first)
    user = np.flatnonzero(trips.is_cut & (shared > 0))
    old_joint, new_joint = (first[user] + shared[user] - 1 for first in (old_first, new_first))

    joint, sure_us = old[old_joint], trips.news_us[user] - CHANGED_US
    stored = _stored_visits(joint, tables, places)
    is_joined = np.zeros(len(trips.users), bool)
    is_joined[user] = (
        (stored.end_us == joint.end_us)
        & (stored.place == joint.place)
        & (joint.start_us <= trips.news_us[user])
        & (np.minimum(joint.end_us, new.end_us[new_joint]) >= sure_us)
        & (
            (stored.start_us == joint.start_us)
            | (np.maximum(stored.start_us, joint.start_us) < sure_us - DAY_US)
        )
    )

    def from_joint(visits: Visits, owner: Ints, joints: Ints) -> tuple[Visits, Ints]:
        first = np.zeros(len(trips.users), np.int64)
        first[user] = joints
        columns = {name: getattr(visits, name).copy() for name in (*_HEAD, "age")}
        for name, column in columns.items():
            column[joints] = getattr(stored, name)
        past_joint = np.arange(len(visits)) - first[owner]
        return replace(visits, **columns)[past_joint >= 0], past_joint

    (old, _), (kept, past_joint) = (
        from_joint(old, old_user, old_joint),
        from_joint(new, new_user, new_joint),
    )
    # A move that seems to be the trip's first may follow one that was not read.
    is_joined[new_user[(past_joint > 0) & new.ends_move & ~new.continues]] = False
    return old, kept, is_joined


def _shared_visits(old: Visits, new: Visits, old_first: Ints, new_first: Ints) -> Ints:
    """How many of each user's first visits are alike, but for the end of the last."""
    shared: Ints = np.asarray(np.minimum(np.diff(old_first), np.diff(new_first)), np.int64)
    user, step = expand(np.zeros(len(shared), np.int64), shared)
    one, other = old[old_first[user] + step], new[new_first[user] + step]
    differs = np.any([getattr(one, name) != getattr(other, name) for name in _HEAD], axis=0)
    np.minimum.at(shared, user[differs], step[differs])
    ends_differ = one.end_us != other.end_us
    np.minimum.at(shared, user[ends_differ], step[ends_differ] + 1)
    return shared


def _stored_visits(visits: Visits, tables: Tables, places: Places) -> Visits:
    """For each of these, its user's stored visit that ends with it; or else one with no end."""
    found = visits[np.arange(len(visits))]
    found.end_us[:] = NO_TIME
    last_day = (visits.end_us - 1) // DAY_US
    for day in np.unique(last_day).tolist():
        if (name := f"visits/{day_name(day)}") not in tables:
            continue
        stored = Visits.from_table(tables[name], places.ids)
        # The visits have a user each, in order.
        at = np.searchsorted(visits.user, stored.user).clip(max=len(visits) - 1)
        is_it = (visits.user[at] == stored.user) & (visits.end_us[at] == stored.end_us)
        is_it &= last_day[at] == day
        for column, values in zip(vars(found).values(), vars(stored).values(), strict=True):
            column[at[is_it]] = values[is_it]
    return found
