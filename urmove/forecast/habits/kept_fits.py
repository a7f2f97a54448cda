"""The fits that are kept in memory. Each takes some hundreds of bytes for a visit."""

import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from typing import Any
from weakref import WeakKeyDictionary

from urmove.common.allocator import release_freed_memory
from urmove.common.caches import Memory
from urmove.common.clock import DAY_US, instant_us
from urmove.forecast.habits.checkpoints import Epoch, epoch_at
from urmove.store.snapshot import Snapshot, day_name

_MOST_FITS = 10
_BYTES_A_VISIT = 350
_VIEWED_FOR_S = 120
_MOST_OVERTAKES = 50

# Fits are large, so none refers back to its snapshot. That way they are freed as soon as it is.
_fits: WeakKeyDictionary[Snapshot, Memory[Any]] = WeakKeyDictionary()
_listing = threading.Lock()


class Turns:
    """A fit that is in use cannot be dropped, so a server's viewers take turns to forecast.

    Those who need the last turn's fit go first, as the next fit may take its place in memory.
    """

    def __init__(self) -> None:
        self.viewed_s = -math.inf
        self._changed = threading.Condition()
        self._waiting: list[Hashable] = []
        self._last: Hashable = None
        self._is_taken = False
        self._overtakes = 0

    @contextmanager
    def take(self, fit: Hashable) -> Iterator[None]:
        with self._changed:
            self._waiting.append(fit)
            self._changed.wait_for(lambda: not self._is_taken and fit == self._next())
            self._overtakes = 0 if fit == self._waiting[0] else self._overtakes + 1
            self._waiting.remove(fit)
            self._last, self._is_taken = fit, True
        try:
            yield
        finally:
            with self._changed:
                self._is_taken = False
                self._changed.notify_all()

    def _next(self) -> Hashable:
        may_overtake = self._last in self._waiting and self._overtakes < _MOST_OVERTAKES
        return self._last if may_overtake else self._waiting[0]


_turns = Turns()


def turn_to_forecast(
    snapshot: Snapshot, by: str, at: datetime, *, is_viewer: bool = True
) -> AbstractContextManager[None]:
    if is_viewer:
        _turns.viewed_s = time.monotonic()
    return _turns.take((snapshot.folder, by, epoch_at(snapshot, instant_us(at, snapshot.zone))))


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
    if time.monotonic() - _turns.viewed_s > _VIEWED_FOR_S and (fits := _fits.get(snapshot)):
        fits.forget()
        release_freed_memory()


def _is_earlier(one: Snapshot, other: Snapshot) -> bool:
    is_same_state = one.manifest.tables == other.manifest.tables
    return one.folder == other.folder and one.opened_ns < other.opened_ns and not is_same_state


def _visits(snapshot: Snapshot, epoch: Epoch) -> int:
    by_day = snapshot.manifest.totals.visits_by_utc_day
    days = range(epoch.from_us // DAY_US, epoch.until_us // DAY_US + 1)
    return sum(by_day.get(day_name(day), 0) for day in days)
