"""The fits that are kept in memory. Each takes some hundreds of bytes for a visit."""

import math
import threading
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from urmove.common.allocator import release_freed_memory
from urmove.common.caches import Memory
from urmove.common.clock import DAY_US
from urmove.forecast.habits.checkpoints import Epoch
from urmove.store.snapshot import Snapshot, day_name

_MOST_FITS = 10
_BYTES_A_VISIT = 350
_VIEWED_FOR_S = 120

# Fits are large, so none refers back to its snapshot. That way they are freed as soon as it is.
_fits: WeakKeyDictionary[Snapshot, Memory[Any]] = WeakKeyDictionary()
_listing = threading.Lock()


class _Turns:
    """A fit that is in use cannot be dropped, so a server's viewers take turns to forecast."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.last_s = -math.inf

    def __enter__(self) -> None:
        self.last_s = time.monotonic()
        self.lock.acquire()

    def __exit__(self, *_: object) -> None:
        self.lock.release()


forecasting = _Turns()


def kept_fit[Fit](snapshot: Snapshot, by: str, epoch: Epoch, make: Callable[[], Fit]) -> Fit:
    """Live rows need a new fit each minute, so those of the workspace's earlier states go first."""
    with _listing:
        if snapshot not in _fits:
            for other, fits in list(_fits.items()):
                if _is_earlier(other, snapshot):
                    fits.forget()
            _fits[snapshot] = Memory(_MOST_FITS)
        fits = _fits[snapshot]
    fit: Fit = fits.get((by, epoch), make, grows_to_bytes=_BYTES_A_VISIT * _visits(snapshot, epoch))
    return fit


def drop_fits_unless_viewed(snapshot: Snapshot) -> None:
    """A live forecast's fit serves only its own minute, and then only a viewer of forecasts."""
    if time.monotonic() - forecasting.last_s > _VIEWED_FOR_S and (fits := _fits.get(snapshot)):
        fits.forget()
        release_freed_memory()


def _is_earlier(one: Snapshot, other: Snapshot) -> bool:
    is_same_state = one.manifest.tables == other.manifest.tables
    return one.folder == other.folder and one.opened_ns < other.opened_ns and not is_same_state


def _visits(snapshot: Snapshot, epoch: Epoch) -> int:
    by_day = snapshot.manifest.totals.visits_by_utc_day
    days = range(epoch.from_us // DAY_US, epoch.until_us // DAY_US + 1)
    return sum(by_day.get(day_name(day), 0) for day in days)
