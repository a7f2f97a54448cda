"""Counts as they were given: a table for each file, and one for all live batches.

| column | |
| --- | --- |
| `ap` | the place's id, as written |
| `direction` | a hash of the direction or class that was counted, or 0. A place's are added up |
| `start`, `start_is_utc` | in microseconds, as written, so that a new time zone is exact |
| `minutes` | the interval's length, or 0 if the file does not state it |
| `count` | never missing: an interval with no data has no row |
| `turn` | how many rows of its file came before with the same place, direction and start |
| `batch` | the number of its file or live batch, which is higher for a later one |
"""

import re
from collections.abc import Callable
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from urmove.common.arrays import Ints
from urmove.common.clock import DAY_US, wall_to_utc_us
from urmove.store.layout import given_prefix
from urmove.store.manifest import Manifest

COUNTERS = "counters/"  # the prefix of all that is derived from counts
DAY_MINUTES = 24 * 60

_GIVEN_COUNTS = re.compile(r"given/[^/]+/counts/")


def counts_group(owner: str) -> str:
    return f"{given_prefix(owner)}counts"


def count_tables(manifest: Manifest) -> list[str]:
    return [name for name in manifest.names("given/") if _GIVEN_COUNTS.match(name)]


def count_starts_us(rows: pa.Table, zone: ZoneInfo) -> Ints:
    """A time's second turn is the second pass, if the clocks went back over it.

    A time that the clocks skipped is an hour and a microsecond later, so that it falls in the next
    hour and is not taken for a repeat of that hour's own count.
    """
    start_us = rows["start"].to_numpy().copy()
    on_wall = np.flatnonzero(~rows["start_is_utc"].to_numpy())
    which, wall_us = _distinct(start_us[on_wall])
    first_us, second_us = (
        converted(partial(wall_to_utc_us, zone=zone, second_pass=p), wall_us) for p in (False, True)
    )
    first_us += second_us < first_us
    is_again = rows["turn"].to_numpy()[on_wall] == 1
    start_us[on_wall] = np.where(is_again, np.maximum(first_us, second_us)[which], first_us[which])
    return np.asarray(start_us)


def converted(convert: Callable[[Ints], Ints], times_us: Ints) -> Ints:
    """Convert years of hours between clocks quickly: one by one only on days when clocks change."""
    which, days = _distinct(times_us // DAY_US)
    early_us, late_us = (convert(at_us) - at_us for at_us in (days * DAY_US, (days + 1) * DAY_US))
    result_us = times_us + early_us[which]
    changing = np.flatnonzero((early_us != late_us)[which])
    result_us[changing] = convert(times_us[changing])
    return np.asarray(result_us)


def _distinct(times_us: Ints) -> tuple[Ints, Ints]:
    encoded = pa.array(times_us).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_numpy()
