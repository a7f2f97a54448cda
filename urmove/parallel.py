"""Work on two cores. NumPy and Arrow let go of the interpreter, so threads are enough."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

THREADS = 2

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_parallel(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    items = list(items)
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


def in_background(work: Callable[[], object]) -> threading.Thread:
    """It ends with the process, and quietly."""

    def run() -> None:
        try:
            work()
        except RuntimeError as error:
            if "interpreter shutdown" not in str(error):  # by then, no pool can be started
                raise

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
