"""Adding a few rows to a workspace, with exactly the result that importing them all would give.

Only the trips that the new rows touch are derived again, once with those rows and once without.
Where the two results differ, the day's table is rewritten.
"""

from collections import Counter
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import Flags, Ints, pair_key
from urmove.common.caches import Memory
from urmove.common.clock import DAY_US
from urmove.common.tasks import in_parallel
from urmove.pipeline.long_trips import (
    CHANGED_US,
    LEAD_IN_US,
    LongTrips,
    joined_to_stored,
    may_rest_on_older_rows,
    news_times_us,
)
from urmove.pipeline.notices import Watch, sightings
from urmove.pipeline.paths import KnownPaths, stored_streets
from urmove.pipeline.row_history import Part, RowHistory, are_among, part_of, profiles_in, rows_in
from urmove.pipeline.series import store_series
from urmove.pipeline.stays import LONGEST_BREAK_US, as_stays, join
from urmove.pipeline.summary import Extent
from urmove.pipeline.visiting import (
    TABLE_OPTIONS,
    Derived,
    Rules,
    by_day,
    pairs_moved,
    store_rows,
)
from urmove.store.places import LEVELS, Places
from urmove.store.snapshot import SURE_DAYS, day_name
from urmove.store.transaction import Transaction
from urmove.store.visits import Visits
from urmove.streets import Streets

_MOST_MERGED_ROWS = 250_000


class Updater:
    """Adds batches of rows, and keeps what it has read of the workspace from one to the next."""

    def __init__(self) -> None:
        self._history = RowHistory()
        self._rules: Memory[Rules] = Memory(1)

    def add(self, change: Transaction, rows: pa.Table, streets: Streets | None) -> Ints:
        """Add the rows, and return the users for whom they begin a new trip."""
        self._history.follow(change.manifest, change.tables)
        days_before = len(change.manifest.totals.visits_by_utc_day)
        batch = part_of(rows, change.manifest)
        new_users, _ = self._derive(change, self._history, batch, streets, may_cut=True)
        self._store(change, rows)
        # Readers count the days that have changed, so storing them once a day is enough.
        if len(change.manifest.totals.visits_by_utc_day) > days_before:
            store_series(change)
        return new_users

    def add_imported(
        self, change: Transaction, extents: Mapping[str, Extent], watch: Watch
    ) -> None:
        """Take in these tables of rows, which the change has just stored."""
        manifest, tables = change.manifest, (change.tables[name] for name in extents)
        batch = part_of(pa.concat_tables(tables, promote_options="permissive"), manifest)
        history = RowHistory(only_users=batch.digest.users)
        history.follow(manifest, change.tables, but_for=extents)
        earlier = deepcopy(manifest.totals)
        _, after = self._derive(change, history, batch, stored_streets(change), may_cut=False)
        rules = self._rules_for(change, [*history.aps, batch.digest.aps])
        watch.add(sightings(after.visits["ap"], rules.places["ap"]))
        watch.add_earlier(rules.place_of_seen, earlier)
        history.sum_up(change, batch.digest, extents)
        store_series(change)

    def _derive(
        self,
        change: Transaction,
        history: RowHistory,
        batch: Part,
        streets: Streets | None,
        *,
        may_cut: bool,
    ) -> tuple[Ints, Derived]:
        """Give the users who begin a trip, and the visits that were derived again.

        If it `may_cut`, a very long trip is derived only for its last days; see long_trips.py.
        """
        manifest, stored = change.manifest, history.people
        users = batch.digest.users
        rules = self._rules_for(change, [*history.aps, batch.digest.aps])
        was, now = profiles_in(stored, users), profiles_in([*stored, batch.digest], users)
        # A profile is written into every visit, so a new one reaches back to the user's first.
        is_changed = np.any([was[name] != now[name] for name in was], axis=0)
        since_us = np.where(is_changed, 0, batch.digest.first_us)
        everyone = np.arange(len(users))
        added = rows_in(batch, everyone, everyone, rules.seen)
        news_us = news_times_us(added, len(users))
        is_whole = is_changed | (manifest.has_trips or not may_cut)
        while True:
            needed_us = np.where(is_whole, 0, news_us - CHANGED_US - LEAD_IN_US)
            old, is_cut = history.around(users, since_us, needed_us, added, rules)
            before, after = in_parallel(
                lambda a: rules.apply(a[0], users, a[1]), [(old, was), (join([old, added]), now)]
            )
            if not is_cut.any():
                break
            trips = LongTrips(users, news_us, is_cut)
            before, after, is_unsure = joined_to_stored(before, after, trips, change.tables, rules)
            is_unsure |= may_rest_on_older_rows(old, added, trips)
            if not is_unsure.any():
                break
            is_whole = is_whole | is_unsure
        # Earlier days' tables need not know the true end of a visit that lasts so long after them.
        changed_from_us = np.where(is_cut, news_us - CHANGED_US - SURE_DAYS * DAY_US, 0)

        def rewrite(level: str) -> None:
            old_days, new_days = (
                by_day(visits, changed_from_us[np.searchsorted(users, visits.user)])
                for visits in (before.visits[level], after.visits[level])
            )
            _rewrite_days(change, level, rules.places[level], old_days, new_days)
            _update_places(change, level, rules.places[level], after.visits[level], streets)

        # The stored flows count distinct people, which cannot be updated by adding. So they are
        # dropped, and queries count the flows from the visits.
        for level in LEVELS:
            manifest.tables.pop(f"{level}/flows", None)
        in_parallel(rewrite, LEVELS)
        _update_totals(change, before, after, int(np.count_nonzero(~are_among(stored, users))))
        first_us = batch.digest.first_us[old.user]
        end_us = as_stays(old, rules.timeout_us).end_us
        leads_up = (old.start_us <= first_us) & (end_us + LONGEST_BREAK_US >= first_us)
        return np.delete(users, np.append(old.user[leads_up], np.flatnonzero(is_cut))), after

    def _rules_for(self, change: Transaction, aps: list[pa.Array]) -> Rules:
        manifest = change.manifest
        seen = frozenset(pa.concat_arrays(aps).unique().to_pylist())
        key = (
            seen,
            manifest.tables.get("access_points"),
            manifest.timezone,
            manifest.has_trips,
            manifest.timeout_s,
            manifest.bounce_s,
        )
        return self._rules.get(
            key, lambda: Rules(manifest, change.tables.get("access_points"), set(seen))
        )

    def _store(self, change: Transaction, rows: pa.Table) -> None:
        """Store the rows, merged with any small live tables so that files never pile up."""
        tables = [rows]
        count = len(rows)
        for name, size in sorted(self._history.live_sizes().items(), key=lambda item: item[1]):
            if size > 2 * count or size + count > _MOST_MERGED_ROWS:
                break
            tables.append(change.tables[f"rows/{name}"])
            change.drop(f"rows/{name}")
            count += size
        store_rows(change, pa.concat_tables(tables, promote_options="permissive"))


def _rewrite_days(
    change: Transaction,
    level: str,
    places: Places,
    old_days: dict[int, Visits],
    new_days: dict[int, Visits],
) -> None:
    none = next(iter(new_days.values()), Visits.join([]))[:0]
    for day in old_days.keys() | new_days.keys():
        old, new = old_days.get(day, none), new_days.get(day, none)
        if _are_alike(old, new, day):
            continue
        name = f"{level}/visits/{day_name(day)}"
        if name in change.tables:
            stored = Visits.from_table(change.tables[name], places.ids)
            new = Visits.join([stored[np.flatnonzero(~_among(stored, old))], new])
        if len(new):
            table = new[np.argsort(new.start_us, kind="stable")].to_table(places.ids)
            change.put(name, table, **TABLE_OPTIONS)
        else:
            del change.manifest.tables[name]


def _are_alike(old: Visits, new: Visits, day: int) -> bool:
    """Whether a day's visits are unchanged, ignoring ends that lie days later.

    Otherwise a device that never leaves would have all its days rewritten with each batch.
    """
    sure_us = (day + SURE_DAYS) * DAY_US
    one, other = (vars(replace(of, end_us=of.end_us.clip(max=sure_us))) for of in (old, new))
    return all(np.array_equal(one[column], other[column]) for column in one)


def _among(stored: Visits, old: Visits) -> Flags:
    """Mark the stored visits that are in `old`.

    For each of its users, `old` holds all their visits from some time on.
    """
    users, first = np.unique(old.user, return_index=True)
    from_us = np.append(old.start_us[first], np.iinfo(np.int64).max)
    return np.asarray(stored.start_us >= from_us[pd.Index(users).get_indexer(stored.user)])


def _update_places(
    change: Transaction, level: str, places: Places, visits: Visits, streets: Streets | None
) -> None:
    earlier = change.tables[f"{level}/places"]
    is_new = not earlier["ap"].combine_chunks().equals(places.ids)
    if streets:
        pairs = pairs_moved(visits)
        # Most batches bring no new pair, and then the paths themselves need not be read.
        ends = change.tables.read(f"{level}/paths", columns=["origin", "destination"])
        if is_new or not np.isin(pairs, pair_key(*(end.to_numpy() for end in ends))).all():
            known = KnownPaths(change, level, places)
            known.store(streets, np.union1d(known.pairs, pairs))
    if is_new:
        change.put(f"{level}/places", places.table)


def _update_totals(change: Transaction, before: Derived, after: Derived, new_people: int) -> None:
    totals = change.manifest.totals
    old = before.totals
    new = after.totals
    for name in ("rows", "repeated_rows", "visits", "moves", "zone_moves"):
        setattr(totals, name, getattr(totals, name) + getattr(new, name) - getattr(old, name))
    by_day = Counter(totals.visits_by_utc_day) + Counter(new.visits_by_utc_day)
    totals.visits_by_utc_day = dict(sorted((by_day - Counter(old.visits_by_utc_day)).items()))
    totals.people += new_people
    totals.profiles = sorted({*totals.profiles, *new.profiles})
    if 0 < new.first_us <= totals.first_us:
        totals.first_us = new.first_us
    elif old.first_us == totals.first_us:  # a later event moved the first visit's start
        first_day = change.tables.read(change.manifest.names("ap/visits/")[0], columns=["start"])
        totals.first_us = int(first_day["start"].to_numpy().view(np.int64).min())
    if new.last_us >= totals.last_us:
        totals.last_us = new.last_us
    elif old.last_us == totals.last_us:  # the last visit turned out shorter than its timeout
        last_day = change.tables.read(change.manifest.names("ap/visits/")[-1], columns=["end"])
        totals.last_us = int(last_day["end"].to_numpy().view(np.int64).max())
