"""Results that are kept for the next caller, all within one budget of memory."""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any
from weakref import WeakSet

import platformdirs

from urmove.common.allocator import release_freed_memory
from urmove.common.weighing import WeighedApart, weigh
from urmove.errors import UrmoveError

_DEFAULT_BUDGET_MB = 600
_SMALL_BYTES = 1 << 20
_SMALL_SHARE = 0.1  # of the budget, which large values cannot take from small ones
_SPARE_SHARE = 0.2  # of the budget, for other values beside one that is larger than all of it
_REST_FACTOR = 30  # Weighing rests this many times as long as it took.
_LEAST_REST_S, _MOST_REST_S = 0.2, 2

_uses = count()


@dataclass(slots=True)
class _Entry[Value]:
    value: Value
    size: int
    grows_to_bytes: int
    last_use: int


class Memory[Value](WeighedApart):
    """A cache of the most recently used values, up to a size and within the shared budget.

    If several threads ask for the same key at once, its value is made only once.
    """

    def __init__(self, most: int, size_of: Callable[[Value], int] | None = None) -> None:
        self._most, self._size_of, self._size = most, size_of, 0
        self._entries: OrderedDict[Hashable, _Entry[Value]] = OrderedDict()
        self._being_made: set[Hashable] = set()
        self._changed = threading.Condition()
        BUDGET.memories.add(self)

    def get(self, key: Hashable, make: Callable[[], Value], *, grows_to_bytes: int = 0) -> Value:
        """Room for a large value is cleared before it is made, if `grows_to_bytes` is given."""
        with self._changed:
            self._changed.wait_for(lambda: key not in self._being_made)
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
                entry.last_use = next(_uses)
                return entry.value
            self._being_made.add(key)
        try:
            if grows_to_bytes > _SMALL_BYTES:
                BUDGET.enforce(grows_to_bytes)
            value = make()
            size = self._size_of(value) if self._size_of else 1
            self._keep(key, _Entry(value, size, grows_to_bytes, next(_uses)))
        finally:
            with self._changed:
                self._being_made.remove(key)
                self._changed.notify_all()
        BUDGET.enforce_if_due()
        return value

    def forget(self, is_outdated: Callable[[Any], bool] = lambda _: True) -> None:
        """Drop the values whose keys pass a test, or else all of them."""
        with self._changed:
            for key in list(filter(is_outdated, self._entries)):
                self.drop(key)

    def drop(self, key: Hashable) -> None:
        with self._changed:
            if entry := self._entries.pop(key, None):
                self._size -= entry.size

    def entries(self) -> list[tuple[Hashable, _Entry[Value]]]:
        with self._changed:
            return list(self._entries.items())

    def _keep(self, key: Hashable, entry: _Entry[Value]) -> None:
        if entry.size <= self._most:
            with self._changed:
                self._entries[key] = entry
                self._size += entry.size
                while self._size > self._most:
                    self.drop(next(iter(self._entries)))


class Budget:
    """Drops the least recently used values of all caches, once they hold too much together.

    Values grow after they are made, and share their arrays, so all are weighed anew each time.
    """

    def __init__(self) -> None:
        self.memories: WeakSet[Memory[Any]] = WeakSet()
        self._weighing = threading.Lock()
        self._due_s = 0.0

    @property
    def most_bytes(self) -> int:
        given = os.environ.get("URMOVE_MEMORY_MB", "").strip() or str(_DEFAULT_BUDGET_MB)
        if not given.isdecimal() or not int(given):
            raise UrmoveError(f"URMOVE_MEMORY_MB must be a number such as 2000, not {given!r}.")
        return int(given) * 10**6

    def enforce_if_due(self) -> None:
        if time.monotonic() >= self._due_s and not self._weighing.locked():
            self.enforce()

    def enforce(self, wanted_bytes: int = 0) -> int:
        """Leave room for so many bytes more, and give how many the caches still hold."""
        with self._weighing:
            began_s = time.thread_time()
            held_bytes, has_dropped = self._drop_excess(wanted_bytes)
            if has_dropped or wanted_bytes:
                release_freed_memory()
            rest_s = max(_REST_FACTOR * (time.thread_time() - began_s), _LEAST_REST_S)
            self._due_s = time.monotonic() + min(rest_s, _MOST_REST_S)
        return held_bytes

    def _drop_excess(self, wanted_bytes: int) -> tuple[int, bool]:
        most_bytes = self.most_bytes
        spare_bytes = int(_SPARE_SHARE * most_bytes)
        room_for_small = int(_SMALL_SHARE * most_bytes)
        room = max(most_bytes - room_for_small - wanted_bytes, spare_bytes)
        kept = [(*item, memory) for memory in list(self.memories) for item in memory.entries()]
        growing = [entry for _, entry, _ in kept if entry.grows_to_bytes]
        counted, held_bytes, large_bytes, has_dropped = set[int](), 0, wanted_bytes, False
        for key, entry, memory in sorted(kept, key=lambda each: -each[1].last_use):
            size_bytes, reached = weigh(entry.value, counted)
            soon_bytes = sum(each.grows_to_bytes for each in growing if id(each.value) in reached)
            size_bytes = max(size_bytes, soon_bytes)
            if size_bytes <= min(_SMALL_BYTES, room_for_small):
                room_for_small -= size_bytes
            elif size_bytes <= room:
                room, large_bytes = room - size_bytes, large_bytes + size_bytes
            elif large_bytes <= spare_bytes:
                # What is in use stays however large it is, or each question would make it again.
                room, large_bytes = spare_bytes - large_bytes, large_bytes + size_bytes
            else:
                memory.drop(key)
                has_dropped = True
                continue
            counted |= reached
            held_bytes += size_bytes
        return held_bytes, has_dropped


BUDGET = Budget()


def cache_folder() -> Path:
    """Where things that can be made again are kept between runs."""
    return Path(os.environ.get("URMOVE_CACHE") or platformdirs.user_cache_path("urmove"))
