"""How much memory a value keeps alive."""

import gc
import sys
from collections.abc import Container
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType

import numpy as np
import pyarrow as pa

_PROGRAM = (type, ModuleType, CodeType, FrameType, BuiltinFunctionType)
_PLAIN = {str, bytes, int, float, bool, type(None)}
_CONTAINERS = {list, tuple, dict, set, frozenset}
_ARROW = (pa.Array, pa.ChunkedArray, pa.Table)
_OBJECT_BYTES = 100  # It is a guess for an instance, or for an item of an array of objects.


class WeighedApart:
    """What an instance holds is no part of the weight of a value that refers to it."""


def weigh(value: object, counted: Container[int] = ()) -> tuple[int, set[int]]:
    """Give about how many bytes a value reaches, and the ids of the objects that hold them.

    Objects whose ids are `counted` are left out, so what two values share can be counted once.
    """
    total_bytes, reached, waiting = 0, set[int](), [value]
    while waiting:
        each = waiting.pop()
        if (kind := type(each)) in _PLAIN:
            total_bytes += sys.getsizeof(each)
        elif id(each) not in reached and id(each) not in counted:
            reached.add(id(each))
            if kind in _CONTAINERS:
                own_bytes, held = sys.getsizeof(each), gc.get_referents(each)
            else:
                own_bytes, held = _opened(each)
            total_bytes += own_bytes
            waiting += held
    return total_bytes, reached


def _opened(value: object) -> tuple[int, list[object]]:
    """An object's own bytes, and the objects that it holds."""
    if isinstance(value, np.ndarray):
        # A view keeps the whole of its array alive. A sliding window is one step further from it.
        for owner in (value.base, getattr(value.base, "base", None)):
            if isinstance(owner, np.ndarray):
                return _OBJECT_BYTES, [owner]
        return value.nbytes + _OBJECT_BYTES * (value.size if value.dtype.hasobject else 1), []
    if isinstance(value, _ARROW):
        return value.get_total_buffer_size(), []
    if isinstance(value, FunctionType):
        return _OBJECT_BYTES, [value.__closure__, value.__defaults__]
    if isinstance(value, (*_PROGRAM, WeighedApart)):
        return 0, []
    return _OBJECT_BYTES, gc.get_referents(value)
