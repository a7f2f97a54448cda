"""Answers that hold until the workspace changes."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from urmove.memory import Memory
from urmove.workspace import Workspace

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")
_Question = Callable[Concatenate[Workspace, _Arguments], _Answer]


def remembered(
    most: int, version: Callable[[Workspace], Hashable] = lambda city: city.version
) -> Callable[[_Question[_Arguments, _Answer]], _Question[_Arguments, _Answer]]:
    """For a function of a workspace and of hashable arguments, given by position."""

    def decorate(ask: _Question[_Arguments, _Answer]) -> _Question[_Arguments, _Answer]:
        memory: Memory[_Answer] = Memory(most)

        @wraps(ask, updated=())
        def answer(
            city: Workspace, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
        ) -> _Answer:
            return memory.get((city, version(city), args), lambda: ask(city, *args, **kwargs))

        return answer

    return decorate
