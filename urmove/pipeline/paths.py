"""The walk for each pair of places that has a move, stored so that no query searches the streets.

A search takes long on a large network, so each pair's is done once.
"""

import numpy as np
import pandas as pd
import pyarrow as pa

from urmove.common.arrays import UNKNOWN, Ints, pair_key, split_pair_key
from urmove.errors import UrmoveError
from urmove.store.places import Places
from urmove.store.transaction import Transaction
from urmove.streets import Streets

_PATH = pa.list_(pa.int32())


def stored_streets(change: Transaction) -> Streets | None:
    tables = change.tables.under("streets/")
    return Streets(tables) if tables else None


class KnownPaths:
    """The stored paths that still hold for `places`. Make it before storing those places.

    A path holds while the streets are the same and neither of its ends has moved.
    """

    def __init__(self, change: Transaction, level: str, places: Places) -> None:
        self._change, self._places, self._name = change, places, f"{level}/paths"
        self.pairs: Ints = np.zeros(0, np.int64)
        self._paths = pa.array([], _PATH)
        if self._name not in change.tables or change.has_changed("streets/"):
            return
        try:
            earlier, stored = (
                Places(change.tables[f"{level}/places"], level),
                change.tables[self._name],
            )
        except UrmoveError:  # A damaged table is repaired by finding every path again.
            return
        code = places.labels.get_indexer(earlier.labels)
        is_in_place = np.isclose(places.lon_lat[code], earlier.lon_lat, 0, 0, equal_nan=True)
        code[~is_in_place.all(axis=1)] = UNKNOWN
        origin, destination = (code[stored[end].to_numpy()] for end in ("origin", "destination"))
        holds = (origin != UNKNOWN) & (destination != UNKNOWN)
        self.pairs = pair_key(origin[holds], destination[holds])
        self._paths = stored["path"].combine_chunks().cast(_PATH).filter(holds)

    def store(self, streets: Streets, pairs: Ints) -> None:
        """Store the paths of just these pairs, which are sorted, and search only for new ones."""
        missing, paths = np.setdiff1d(pairs, self.pairs), self._paths
        if len(missing):
            ends = (self._places.lon_lat[end] for end in split_pair_key(missing))
            paths = pa.concat_arrays([paths, streets.find_paths(*ends).cast(_PATH)])
        rows = pd.Index(np.append(self.pairs, missing)).get_indexer(pairs)
        columns = [*split_pair_key(pairs), paths.take(rows)]
        self._change.put(self._name, pa.table(columns, ["origin", "destination", "path"]))
