"""How many of a log's users are MAC addresses that a phone made up."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from urmove.common.arrays import Ints
from urmove.common.ids import MAC


class Addresses:
    """Counts the users that are randomised MAC addresses. It holds only their pseudonyms."""

    def __init__(self) -> None:
        self._all: list[Ints] = []
        self._randomised: list[Ints] = []
        self.lead = 0  # how many more of the users are MAC addresses than are not

    def add(self, users: pa.Array, pseudonyms: Ints) -> None:
        is_mac = np.asarray(pc.match_substring_regex(users, MAC))
        is_mac = is_mac & ~np.asarray(pc.utf8_is_digit(users))
        is_local = np.asarray(pc.match_substring_regex(users, "^.[26aeAE]"))  # IEEE 802c
        self.lead += 2 * int(is_mac.sum()) - len(is_mac)
        self._all.append(pseudonyms[is_mac])
        self._randomised.append(pseudonyms[is_mac & is_local])

    def join(self, other: Addresses) -> None:
        self.lead += other.lead
        self._all += other._all
        self._randomised += other._randomised

    def notices(self) -> Iterator[str]:
        if any(map(len, self._randomised)):
            some, every = (len(pd.unique(np.concatenate(p))) for p in (self._randomised, self._all))
            yield (
                f"{some / every:.0%} of the MAC addresses read are randomised ({some:,} of "
                f"{every:,}): a phone that changes its address counts as several people"
            )
