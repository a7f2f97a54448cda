"""What new rows need of the rows before it, without reading them all each time.

A table of rows never changes, so what is learnt of it holds for as long as it is stored.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Flags, Ints, expand, factorize, run_starts
from urmove.common.caches import Memory
from urmove.common.clock import SECOND_US
from urmove.pipeline.cleaning import latest_stated
from urmove.pipeline.events_to_sessions import LONGEST_SILENCE_US
from urmove.pipeline.stays import (
    LONGEST_BREAK_US,
    Rows,
    Stays,
    as_stays,
    in_order,
    join,
    pick,
    spell_starts,
)
from urmove.pipeline.summary import (
    SUMMARY,
    Extent,
    People,
    Summary,
    add_people,
    extent_of,
    joined,
    read_summary,
    store_coverage,
)
from urmove.pipeline.visiting import PROFILES, Profiles, Rules, as_rows, decode
from urmove.store.layout import LIVE
from urmove.store.manifest import Manifest
from urmove.store.tables import Tables
from urmove.store.transaction import Transaction

_NEVER_US = np.iinfo(np.int64).max
_ROWS_IN_MEMORY = 8_000_000  # about 250 MB


@dataclass
class Digest(People):
    """One table of rows, by user."""

    aps: pa.Array
    row_edges: Ints
    first_us: Ints
    reach_us: Ints  # the latest end
    extent: Extent


class Part(NamedTuple):
    """`rows` are by user and then by start, with places in the digest's `aps`."""

    digest: Digest
    rows: Rows


def part_of(table: pa.Table, manifest: Manifest) -> Part:
    columns, aps = decode(table, manifest.zone)
    user, pseudonyms = factorize(columns["user"])
    users = np.sort(pseudonyms)
    rows = as_rows(columns)._replace(user=np.searchsorted(users, pseudonyms).astype(np.int32)[user])
    latest = {
        name: latest_stated(rows.user, rows.start_us, columns[name], len(users))
        for name in PROFILES
    }
    rows = in_order(rows)
    firsts = np.flatnonzero(run_starts(rows.user))
    reach_us = np.maximum.reduceat(as_stays(rows, manifest.timeout_us).end_us, firsts)
    edges = np.append(firsts, len(rows.user))
    extent = extent_of(rows.start_us, rows.end_us, rows.event)
    return Part(Digest(users, latest, aps, edges, rows.start_us[firsts], reach_us, extent), rows)


def are_among(parts: Iterable[People], users: Ints) -> Flags:
    is_found = np.zeros(len(users), bool)
    for people in parts:
        is_found[people.find(users)[0]] = True
    return is_found


def profiles_in(digests: Sequence[People], users: Ints) -> Profiles:
    found = [digest.find(users) for digest in digests]
    user = np.concatenate([which for which, _ in found])
    profiles = {}
    for name in PROFILES:
        each = [
            [of[at] for of in d.stated[name]] for d, (_, at) in zip(digests, found, strict=True)
        ]
        values, times_us = map(np.concatenate, zip(*each, strict=True))
        profiles[name] = latest_stated(user, times_us, values, len(users))[0]
    return profiles


def rows_in(part: Part, which: Ints, at: Ints, aps: pa.Array) -> Rows:
    """Of the users at `at` in the part, numbered as `which`, and with their places in `aps`."""
    edges = part.digest.row_edges
    owner, row = expand(edges[at], edges[at + 1] - edges[at])
    rows = pick(part.rows, row)
    code = np.asarray(pc.index_in(part.digest.aps, aps))
    return rows._replace(
        user=which[owner], place=code[rows.place], destination=code[rows.destination]
    )


class RowHistory:
    def __init__(self, only_users: Ints | None = None) -> None:
        """If it will be asked about only these users, others' older rows are not sorted."""
        self._only_users = only_users
        self._settings: tuple[object, ...] = ()
        self._digests: dict[str, Digest] = {}
        self._parts: Memory[Part] = Memory(_ROWS_IN_MEMORY, lambda part: len(part.rows.user))
        self._summaries: Memory[Summary] = Memory(1)

    def follow(self, manifest: Manifest, tables: Tables, but_for: Collection[str] = ()) -> None:
        """Catch up with the stored rows, whoever changed them, but for the tables named."""
        self._manifest, self._rows = manifest, tables.under("rows/")
        if self._settings != (settings := (manifest.timezone, manifest.timeout_s)):
            self._settings, self._digests = settings, {}
        files = tuple(tables.under(SUMMARY).files)
        self._summary = self._summaries.get(files, lambda: read_summary(tables))
        covered = self._summary.extents
        names = [name for name in self._rows if f"rows/{name}" not in but_for]
        self._covered = {name: covered[name] for name in names if name in covered}
        stored = set(names)
        self._parts.forget(lambda key: key[0] not in stored)
        known = self._digests
        self._digests = {
            name: known.get(name) or self._part(name).digest
            for name in names
            if name not in covered
        }

    @property
    def people(self) -> list[People]:
        """Together, these have everyone in the stored rows."""
        return [*self._digests.values(), *self._summary.people.values()]

    @property
    def aps(self) -> list[pa.Array]:
        """Together, these have every place id in the stored rows."""
        return [*(digest.aps for digest in self._digests.values()), self._summary.aps]

    @property
    def extents(self) -> dict[str, Extent]:
        return self._covered | {name: digest.extent for name, digest in self._digests.items()}

    def sum_up(self, change: Transaction, added: Digest, extents: Mapping[str, Extent]) -> None:
        """Make the summary cover every table. `added` is of those with these full names."""
        add_people(change, joined([*self._digests.values(), added]), self._summary.people)
        new = {name.removeprefix("rows/"): extent for name, extent in extents.items()}
        store_coverage(change, pa.concat_arrays([*self.aps, added.aps]), self.extents | new)

    def live_sizes(self) -> dict[str, int]:
        """Count the rows of each table that belongs to no import."""
        return {
            name: int(digest.row_edges[-1])
            for name, digest in self._digests.items()
            if name.startswith(f"{LIVE}/")
        }

    def around(
        self, users: Ints, since_us: Ints, needed_us: Ints, batch: Rows, rules: Rules
    ) -> tuple[Rows, Flags]:
        """Each user's stored rows from their last clean break before `since_us`.

        A clean break is longer than a trip's and a bounce's, and no session spans it, either with
        the batch or without. No rule links a row to one before such a break.

        The search goes back no further than it takes to find a break at `needed_us`. The flags
        mark the users for whom it stopped there, and whose first rows may thus be missing.
        """
        break_us = max(LONGEST_BREAK_US, rules.bounce_us)
        look_back_us = break_us
        if batch.event.any() or any(extent.has_events for extent in self.extents.values()):
            look_back_us += LONGEST_SILENCE_US + rules.timeout_us
        unread = {name: digest.find(users) for name, digest in self._digests.items()}
        floor_us = needed_us - look_back_us
        stored = pick(batch, np.zeros(0, int))
        from_us = np.maximum(since_us - look_back_us, floor_us)
        cut_us = since_us
        covered = sorted(self._covered, key=lambda name: self._covered[name].latest_us)
        summed_up = are_among(self._summary.people.values(), users)
        while True:
            # A table that the summary covers is opened only if it ends late enough to matter.
            earliest_us = from_us[summed_up].min(initial=_NEVER_US) - rules.timeout_us - SECOND_US
            while covered and self._covered[covered[-1]].latest_us >= earliest_us:
                name = covered.pop()
                unread[name] = self._part(name).digest.find(users)
            if not (more := self._read_reaching(from_us, unread, rules.seen)):
                break
            stored = join([stored, *(_reaching(rows, floor_us, rules) for rows in more)])
            extents = [as_stays(stored, rules.timeout_us), as_stays(batch, rules.timeout_us)]
            extents += [
                *rules.session_extents(stored),
                *rules.session_extents(join([stored, batch])),
            ]
            cut_us = _last_break_us(join(extents), since_us, break_us)
            # Looking twice as far each time keeps the turns few for a device that never leaves.
            is_unsure = cut_us - look_back_us < from_us
            from_us = np.where(is_unsure, cut_us - look_back_us - (since_us - cut_us), from_us)
            from_us = np.maximum(from_us, floor_us)
        return pick(stored, stored.start_us >= cut_us[stored.user]), cut_us < needed_us

    def _read_reaching(
        self, from_us: Ints, unread: dict[str, tuple[Ints, Ints]], aps: pa.Array
    ) -> list[Rows]:
        """Users' rows in each table in which they reach that time. They leave `unread`."""
        read = []
        for name, (which, at) in unread.items():
            if not len(which):
                continue
            digest = self._digests.get(name) or self._part(name).digest
            if (reaches := digest.reach_us[at] >= from_us[which]).any():
                unread[name] = which[~reaches], at[~reaches]
                read.append(rows_in(self._part(name), which[reaches], at[reaches], aps))
        return read

    def _part(self, name: str) -> Part:
        key = name, self._settings
        return self._parts.get(key, lambda: part_of(self._table(name), self._manifest))

    def _table(self, name: str) -> pa.Table:
        table = self._rows[name]
        # A table that the summary lacks is needed whole, to be summed up.
        if self._only_users is None or name not in self._covered:
            return table
        is_kept = pc.is_in(table["user"], pa.array(self._only_users)).to_numpy()
        is_kept[0] = True  # A table with no rows cannot be decoded.
        return table.filter(is_kept)


def _reaching(rows: Rows, from_us: Ints, rules: Rules) -> Rows:
    latest_us = np.maximum(rows.start_us, rows.end_us) + rules.timeout_us + SECOND_US
    return pick(rows, latest_us >= from_us[rows.user])


def _last_break_us(extents: Stays, since_us: Ints, break_us: int) -> Ints:
    """For each user, the start of the first spell that comes within a break of `since_us`."""
    extents = in_order(extents)
    first = np.flatnonzero(spell_starts(extents, run_starts(extents.user), break_us))
    user = extents.user[first]
    is_touched = np.maximum.reduceat(extents.end_us, first) + break_us >= since_us[user]
    cut_us = since_us.copy()
    np.minimum.at(cut_us, user[is_touched], extents.start_us[first[is_touched]])
    return cut_us
