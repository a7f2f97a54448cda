"""What a live batch needs of the rows before it, without reading them all each time.

A table of rows never changes, so what is learnt of it holds for as long as it is stored.
"""

from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Ints, expand, number, run_starts
from urmove.common.caches import Memory
from urmove.pipeline.cleaning import (
    LONGEST_BREAK_US,
    Stays,
    full_ends_us,
    latest_stated,
    reach_so_far_us,
)
from urmove.pipeline.visiting import PROFILES, Profiles, decode
from urmove.store.manifest import Manifest
from urmove.store.tables import Tables

_SIDES: list[Literal["left", "right"]] = ["left", "right"]
_ROWS_IN_MEMORY = 8_000_000  # about 200 MB


class Digest(NamedTuple):
    """One table of rows, by user."""

    aps: pa.Array
    users: Ints  # pseudonyms, in order
    row_edges: Ints
    first_us: Ints
    reach_us: Ints  # the latest end
    stated: dict[str, tuple[Ints, Ints]]  # each one's latest value, and its time

    def find(self, users: Ints) -> tuple[Ints, Ints]:
        """Which of these users it has, and where."""
        at, after = (np.searchsorted(self.users, users, side) for side in _SIDES)
        which = np.flatnonzero(at < after)
        return which, at[which]


class Part(NamedTuple):
    """`stays` are by user and then by start, with places in the digest's `aps`."""

    digest: Digest
    stays: Stays


def part_of(table: pa.Table, manifest: Manifest) -> Part:
    stays, aps, stated = decode(table, manifest.zone)
    user, pseudonyms = number(stays.user)
    users = np.sort(pseudonyms)
    stays = stays._replace(user=np.searchsorted(users, pseudonyms).astype(np.int32)[user])
    latest = {name: latest_stated(stays, stated[name], len(users)) for name in PROFILES}
    stays = stays.in_order()
    firsts = np.flatnonzero(run_starts(stays.user))
    reach_us = np.maximum.reduceat(full_ends_us(stays, manifest.timeout_us), firsts)
    edges = np.append(firsts, len(stays.user))
    return Part(Digest(aps, users, edges, stays.start_us[firsts], reach_us, latest), stays)


def profiles_in(digests: list[Digest], users: Ints) -> Profiles:
    found = [digest.find(users) for digest in digests]
    user = np.concatenate([which for which, _ in found])
    profiles = {}
    for name in PROFILES:
        each = [
            [of[at] for of in d.stated[name]] for d, (_, at) in zip(digests, found, strict=True)
        ]
        values, times_us = map(np.concatenate, zip(*each, strict=True))
        profiles[name] = latest_stated(Stays(user, user, times_us, times_us), values, len(users))[0]
    return profiles


def rows_in(part: Part, which: Ints, at: Ints, aps: pa.Array) -> Stays:
    """Of the users at `at` in the part, numbered as `which`, and with their places in `aps`."""
    edges = part.digest.row_edges
    owner, row = expand(edges[at], edges[at + 1] - edges[at])
    place = np.asarray(pc.index_in(part.digest.aps, aps))[part.stays.place[row]]
    return Stays(which[owner], place, part.stays.start_us[row], part.stays.end_us[row])


class RowHistory:
    def __init__(self) -> None:
        self._settings: tuple[object, ...] = ()
        self._digests: dict[str, Digest] = {}
        self._parts: Memory[Part] = Memory(_ROWS_IN_MEMORY, lambda part: len(part.stays.user))

    def follow(self, manifest: Manifest, tables: Tables) -> list[Digest]:
        """Catch up with the stored rows, whoever changed them."""
        self._manifest, self._rows = manifest, tables.under("rows/")
        if self._settings != (settings := (manifest.timezone, manifest.timeout_s)):
            self._settings, self._digests = settings, {}
        known = self._digests
        self._digests = {name: known.get(name) or self._part(name).digest for name in self._rows}
        return list(self._digests.values())

    def sizes(self) -> dict[str, int]:
        return {name: int(digest.row_edges[-1]) for name, digest in self._digests.items()}

    def around(self, users: Ints, since_us: Ints, aps: pa.Array) -> Stays:
        """Each user's rows from their last clean break before `since_us`.

        Across a break longer than a trip's and a bounce's, no rule links a row to an earlier one.
        """
        break_us = max(LONGEST_BREAK_US, self._manifest.bounce_us)
        waiting = {name: digest.find(users) for name, digest in self._digests.items()}
        from_us, taken, is_growing = since_us.copy(), [], True
        while is_growing:  # rows that reach into those taken may themselves start earlier
            is_growing = False
            for name, (which, at) in waiting.items():
                digest = self._digests[name]
                if (reaches := digest.reach_us[at] + break_us >= from_us[which]).any():
                    waiting[name], is_growing = (which[~reaches], at[~reaches]), True
                    which, at = which[reaches], at[reaches]
                    from_us[which] = np.minimum(from_us[which], digest.first_us[at])
                    taken.append(rows_in(self._part(name), which, at, aps))
        rows = Stays.join(taken).in_order()
        begins = run_starts(rows.user)
        reach_us = reach_so_far_us(full_ends_us(rows, self._manifest.timeout_us), begins)
        begins[1:] |= rows.start_us[1:] > reach_us[:-1] + break_us
        spell = np.cumsum(begins) - 1
        is_touched = np.bincount(spell, reach_us + break_us >= since_us[rows.user]) > 0
        return rows.pick(is_touched[spell])

    def _part(self, name: str) -> Part:
        key = name, self._settings
        return self._parts.get(key, lambda: part_of(self._rows[name], self._manifest))
