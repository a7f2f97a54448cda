"""The ids of a place: its own, its name, its radios' addresses, and any of those with an SSID."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from urmove.common.arrays import UNKNOWN, Ints
from urmove.common.ids import canonical_ap

type Ids = Sequence[tuple[int, str]]  # each a place's number and an id in its one spelling


def keys_of(ids: Iterable[str | None]) -> list[str]:
    """The one spelling of each id; "" for none."""
    return list(canonical_ap(pa.array(ids, pa.string()).fill_null("")).to_pylist())


class PlaceIndex:
    """Finds a place by any of its ids. An id that several places share finds none."""

    def __init__(self, ranked: Iterable[Ids]) -> None:
        """An id in an earlier group wins over the same one in a later group."""
        self._place_of: dict[str, int] = {}
        for ids in ranked:
            own: dict[str, int] = {}
            for place, key in ids:
                own[key] = place if own.get(key, place) == place else UNKNOWN
            self._place_of = own | self._place_of
        self._place_of.pop("", None)

    def before(self, other: PlaceIndex) -> PlaceIndex:
        """Both, with the other's places numbered after these."""
        first = max(self._place_of.values(), default=0) + 1
        later = [(first + at, key) for key, at in other._place_of.items() if at != UNKNOWN]
        return PlaceIndex([[(place, key) for key, place in self._place_of.items()], later])

    def __len__(self) -> int:
        return len(self._place_of)

    def find(self, ids: pa.Array) -> Ints:
        """The number of each id's place, or UNKNOWN."""
        return np.array([self._find(key) for key in canonical_ap(ids).to_pylist()], np.int64)

    def _find(self, key: str) -> int:
        # RADIUS puts the SSID after a colon, and both the id and the SSID may hold more colons.
        while key not in self._place_of and ":" in key:
            key = key.rpartition(":")[0].rstrip()
        return self._place_of.get(key, UNKNOWN)
