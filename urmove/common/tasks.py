"""Where work runs: on this machine's cores, or on a Dask cluster.

A task is a plain function of values that can be pickled. It may be run twice, if a worker dies.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ContextDecorator, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_limits
lazy from distributed import Client

from urmove.common.allocator import reuse_freed_memory
from urmove.errors import UrmoveError

THREADS = 2  # for a query, which shares the machine with others
_MOST_THREADS = 6  # each holds about 250 MB
_PATIENCE_S = 10
_WORKER_PATIENCE_S = 60  # It is long enough for a worker that died to be started again.


@dataclass(frozen=True)
class Workers:
    executor: Executor
    at_once: int

    def map[Item, Result](
        self, task: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """In order. Items are taken only as there is room, so they may be large."""
        under_way: deque[Future[Result]] = deque()
        for item in items:
            under_way.append(self.executor.submit(task, item))
            if len(under_way) > self.at_once:
                yield self._result(under_way.popleft())
        while under_way:
            yield self._result(under_way.popleft())

    def _result[Result](self, future: Future[Result]) -> Result:
        return future.result()


@dataclass(frozen=True)
class _OnCluster(Workers):
    client: Client

    def map[Item, Result](
        self, task: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        return super().map(partial(_reusing_memory, task), items)

    def _result[Result](self, future: Future[Result]) -> Result:
        """Dask leaves a future waiting for ever if its scheduler, or the last worker, has gone."""
        had_worker_s = time.monotonic()
        while not wait([future], timeout=1).done:
            if self.client.status != "running" or future.cancelled():
                raise CancelledError
            if self.client.nthreads():
                had_worker_s = time.monotonic()
            elif time.monotonic() - had_worker_s > _WORKER_PATIENCE_S:
                raise UrmoveError("The cluster has no worker left. Nothing changed.")
        return future.result()


class _InThisThread(Workers):
    def map[Item, Result](
        self, task: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        return map(task, items)


IN_THIS_THREAD: Workers = _InThisThread(Executor(), 1)


class _OneBlasThread(ContextDecorator):
    """While any thread is inside, BLAS uses one core. Its own threads spin on a busy machine."""

    def __init__(self) -> None:
        self._lock, self._inside, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.close()


one_blas_thread = _OneBlasThread()


@contextmanager
def on_this_machine(threads: int | None = None) -> Iterator[Workers]:
    """NumPy and Arrow let go of the interpreter. One thread more covers waiting for the disk."""
    threads = threads or min((os.cpu_count() or 1) + 1, _MOST_THREADS)
    pool = ThreadPoolExecutor(threads)
    try:
        yield Workers(pool, threads + 1)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def on_cluster(scheduler: str, shared: Path) -> Iterator[Workers]:
    """Every worker must see the folder `shared` at the same path."""
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm.core import CommClosedError
    except ImportError:
        raise UrmoveError("A cluster needs Dask: pip install 'urmove[cluster]'") from None
    try:
        client = Client(scheduler, timeout=_PATIENCE_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UrmoveError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, _PATIENCE_S)
            sees = client.run(_sees, str(shared))
        except TimeoutError:
            raise UrmoveError(f"The scheduler at {scheduler} has no workers.") from None
        except ImportError:
            raise UrmoveError("Install urmove on every worker, in the same version.") from None
        for worker, (theirs, is_there) in sees.items():
            if theirs != (ours := version("urmove")):
                raise UrmoveError(f"The worker {worker} has urmove {theirs}, not {ours}.")
            if not is_there:
                raise UrmoveError(f"The worker {worker} cannot see {shared}. Use a shared disk.")
        try:
            # Closing the client ends its tasks. The executor's own exit would wait for them.
            executor = client.get_executor(pure=False)
            yield _OnCluster(executor, 4 * sum(client.nthreads().values()), client)
        except KilledWorker as error:
            raise UrmoveError("A task kept killing its worker. Give them more memory.") from error
        except (CancelledError, CommClosedError, ClosedClientError) as error:
            raise UrmoveError(f"The scheduler at {scheduler} was lost. Nothing changed.") from error


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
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


def _reusing_memory[Item, Result](task: Callable[[Item], Result], item: Item) -> Result:
    """Dask has its workers give memory back at once, which nearly doubles a task's time.

    Each task undoes that, so a worker that joins or is started again gets the setting too.
    """
    reuse_freed_memory()
    return task(item)


def _sees(folder: str) -> tuple[str, bool]:
    return version("urmove"), Path(folder).exists()
