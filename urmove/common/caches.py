"""Results that are kept for the next caller."""

import os
import threading
from collections.abc import Callable, Hashable
from pathlib import Path

import platformdirs
from cachetools import LRUCache, cached


class Memory[Value]:
    """A cache of the most recently used values, up to a size.

    If several threads ask for the same key at once, its value is made only once.
    """

    def __init__(self, most: int, size_of: Callable[[Value], int] | None = None) -> None:
        remembering = cached(
            LRUCache(most, size_of), key=lambda key, _make: key, condition=threading.Condition()
        )
        self.get: Callable[[Hashable, Callable[[], Value]], Value] = remembering(
            lambda _key, make: make()
        )


def cache_folder() -> Path:
    """Where things that can be made again are kept between runs."""
    return Path(os.environ.get("URMOVE_CACHE") or platformdirs.user_cache_path("urmove"))
