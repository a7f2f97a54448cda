"""Answers that hold until the workspace changes."""

import math
import threading
from collections.abc import Callable, Hashable
from functools import partial, wraps
from pathlib import Path
from typing import Any, Concatenate

from urmove.common.caches import Memory
from urmove.workspace import Workspace

type _Question[**Arguments, Answer] = Callable[Concatenate[Workspace, Arguments], Answer]

_VERSIONS_KEPT = 2  # The live forecast is of an earlier version than the other pages.


def coarse_version(city: Workspace) -> Hashable:
    """A key for results, such as colour scales, that should stay still while live rows arrive."""
    manifest, totals = city.manifest, city.manifest.totals
    names = ("ap/places", "counters/ap/places", "streets/edges", "streets/venues", "services")
    tables = [manifest.tables.get(name) for name in names]
    settings = (
        manifest.rows_check,
        repr(manifest.counters),
        manifest.name,
        manifest.timezone,
        manifest.timeout_s,
        manifest.bounce_s,
    )
    return (*tables, *settings, *city.days, *totals.profiles, _size_class(totals.visits))


def _size_class(visits: int) -> int:
    """It rises by one each time that the log grows by about a quarter."""
    return int(math.log(visits + 1, 1.26))


class _Recent:
    """Live rows make a version a second. Answers about the old ones would only fill the memory."""

    def __init__(self) -> None:
        self.memories: list[Memory[Any]] = []
        self._versions: dict[Path, list[Hashable]] = {}
        self._lock = threading.Lock()

    def note(self, path: Path, version: Hashable) -> None:
        with self._lock:
            before = self._versions.get(path, [])
            asked = [version, *(each for each in before if each != version)]
            self._versions[path] = asked[:_VERSIONS_KEPT]
        for old in asked[_VERSIONS_KEPT:]:
            for memory in self.memories:
                memory.forget(partial(_is_about, path, old))


def _is_about(path: Path, version: Hashable, key: tuple[Hashable, ...]) -> bool:
    return key[:2] == (path, version)


_recent = _Recent()


def remembered[**Arguments, Answer](
    most: int, version: Callable[[Workspace], Hashable] | None = None
) -> Callable[[_Question[Arguments, Answer]], _Question[Arguments, Answer]]:
    """For a function of a workspace and of hashable arguments, given by position.

    An answer holds until the workspace changes, or if `version` is given, until that does.
    """

    def decorate(ask: _Question[Arguments, Answer]) -> _Question[Arguments, Answer]:
        memory: Memory[Answer] = Memory(most)
        if not version:
            _recent.memories.append(memory)

        @wraps(ask, updated=())
        def answer(city: Workspace, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
            now = version(city) if version else city.version
            if not version:
                _recent.note(city.path, now)
            asker = type(city).__name__, city.min_people, city.privacy.blurs
            return memory.get(
                (city.path, now, asker, tuple(args)), lambda: ask(city, *args, **kwargs)
            )

        return answer

    return decorate
