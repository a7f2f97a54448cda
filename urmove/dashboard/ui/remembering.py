"""Answers that hold until the workspace changes."""

import math
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate

from urmove.common.caches import Memory
from urmove.workspace import Workspace

type _Question[**Arguments, Answer] = Callable[Concatenate[Workspace, Arguments], Answer]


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


def remembered[**Arguments, Answer](
    most: int, version: Callable[[Workspace], Hashable] = lambda city: city.version
) -> Callable[[_Question[Arguments, Answer]], _Question[Arguments, Answer]]:
    """For a function of a workspace and of hashable arguments, given by position."""

    def decorate(ask: _Question[Arguments, Answer]) -> _Question[Arguments, Answer]:
        memory: Memory[Answer] = Memory(most)

        @wraps(ask, updated=())
        def answer(city: Workspace, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
            asker = type(city).__name__, city.path, city.min_people, city.privacy.blurs
            return memory.get(
                (asker, version(city), tuple(args)), lambda: ask(city, *args, **kwargs)
            )

        return answer

    return decorate
