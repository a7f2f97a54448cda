"""Pseudonyms for a log's users, each worked out once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import UNKNOWN, Ints
from urmove.common.ids import pseudonyms
from urmove.sources.addresses import Addresses
from urmove.store.visits import from_nullable

_MOST_REMEMBERED = 1_000_000  # beyond that, looking them up costs more than it saves


class Users:
    """A cache of pseudonyms, which threads may share.

    A copy sent to another process starts empty, so that no raw id goes along.
    """

    def __init__(self) -> None:
        self._known: list[tuple[pa.Array, Ints]] = []

    def __reduce__(self) -> tuple[type[Users], tuple[()]]:
        return Users, ()

    def pseudonyms(self, ids: pa.Array, key: bytes, addresses: Addresses) -> Ints:
        """Give each id's pseudonym, and add the ids not seen before to `addresses`."""
        known = self._known[:]
        found = np.zeros(len(ids), np.uint64)
        is_new = np.ones(len(ids), bool)
        if known:
            at = from_nullable(pc.index_in(pa.chunked_array([part[0] for part in known]), ids))
            again = np.flatnonzero(at != UNKNOWN)
            found[at[again]] = np.concatenate([part[1] for part in known])[again]
            is_new[at[again]] = False
        new_ids = ids.filter(is_new)
        found[is_new] = pseudonyms(new_ids, key)
        addresses.add(new_ids, found[is_new])
        if sum(len(part[1]) for part in known) < _MOST_REMEMBERED:
            self._known.append((new_ids, found[is_new]))
        return found
