"""Long work in a process of its own, so that pages stay quick and the work can be cancelled."""

import logging
import multiprocessing
import os
import secrets
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from multiprocessing.connection import Connection
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import flask

from urmove.common.tasks import in_background
from urmove.common.weighing import WeighedApart
from urmove.errors import UrmoveError

_POLL_S = 0.05
_TIDYING_S = 5  # A process that is told to stop has this long to remove its unfinished files.
_CRASHED = "The work stopped. The server's terminal says why."
_MOST_ALIKE_FOR_AUDIENCE = 2  # It counts the unfinished jobs of one kind, such as backtests.

_running_slots = threading.Semaphore(2)
_audiences_slot = threading.Semaphore(1)  # The other running slot is thus always the owner's.
_audiences_jobs: dict[Job, str] = {}  # Each unfinished one is here, with its kind.
_admitting = threading.Lock()
_jobs: WeakValueDictionary[str, Job] = WeakValueDictionary()


class BusyError(UrmoveError):
    """The audience has asked for as much of this work as it may. It can ask again later."""


class _Progress(NamedTuple):
    stage: str
    share_done: float | None = None


class Job(WeighedApart):
    """Work that starts at once, or waits its turn if two other jobs are running.

    Those that the read-only link starts run one at a time, and a third of one kind is not taken
    until an earlier one ends. The page then waits, and asks again by itself.

    The new process imports the main script, so a script that serves the dashboard needs the usual
    `if __name__ == "__main__":` guard.

    Args:
        work: A picklable function. It is given `progress(stage, share_done=None)` by keyword.

    Attributes:
        id: What `Job.find` knows it by.
        stage: What the work last said that it was doing.
        share_done: From 0 to 1, if the work has said.
        result: What the work returned, or None until then.
        error: Why the work failed, if it did.
    """

    def __init__(self, work: Callable[..., object]) -> None:
        self.id = secrets.token_hex(8)
        self.stage = "Starting"
        self.share_done: float | None = None
        self.result: Any = None
        self.error: UrmoveError | None = None
        self._work = work
        self._is_done = False
        self._cancelled = cancelled = threading.Event()
        self._restarting = threading.Lock()
        if flask.has_request_context() and not flask.g.get("is_owner"):
            self._admit_for_audience()
        self._thread = in_background(lambda: self._run(cancelled))
        _jobs[self.id] = self

    @staticmethod
    def find(job_id: str) -> Job | None:
        """The job with this id, for as long as it runs or a page keeps it."""
        return _jobs.get(job_id)

    @property
    def is_running(self) -> bool:
        """Whether it is at work or waiting its turn."""
        return not self._is_done and not self._cancelled.is_set()

    @property
    def is_cancelled(self) -> bool:
        return not self._is_done and self._cancelled.is_set()

    def cancel(self) -> None:
        """Stops the work. A job that has finished keeps its result."""
        self._cancelled.set()

    def restart(self) -> None:
        """Starts a cancelled job again from the beginning."""
        with self._restarting:
            if not self.is_cancelled:
                return
            earlier = self._thread
            self._cancelled = cancelled = threading.Event()
            self.stage, self.share_done = "Starting", None

            def run_again() -> None:
                earlier.join()
                if not self._is_done:
                    self._run(cancelled)

            self._thread = in_background(run_again)

    def wait(self, timeout_s: float | None = None) -> None:
        """Returns once its process has ended, whether it finished or was cancelled."""
        self._thread.join(timeout_s)

    def _admit_for_audience(self) -> None:
        function = getattr(self._work, "func", self._work)
        kind = getattr(function, "__qualname__", type(function).__qualname__)
        with _admitting:
            if list(_audiences_jobs.values()).count(kind) >= _MOST_ALIKE_FOR_AUDIENCE:
                raise BusyError("Waiting for other viewers’ work to end…")
            _audiences_jobs[self] = kind

    def _run(self, cancelled: threading.Event) -> None:
        needed = [_audiences_slot, _running_slots] if self in _audiences_jobs else [_running_slots]
        try:
            with ExitStack() as held:
                for slots in needed:
                    while not slots.acquire(timeout=_POLL_S):
                        if cancelled.is_set():
                            return
                        self.stage = "Waiting for other work to end"
                    held.callback(slots.release)
                if not cancelled.is_set():
                    self.stage = "Starting"
                    self._run_process(cancelled)
        except Exception:  # Otherwise the page would show a progress bar for ever.
            logging.getLogger(__name__).exception("A background job could not be run.")
            self._finish(UrmoveError(_CRASHED))
        finally:
            with _admitting:
                _audiences_jobs.pop(self, None)

    def _run_process(self, cancelled: threading.Event) -> None:
        context = multiprocessing.get_context("spawn")  # Forking is unsafe in a threaded server.
        receiver, sender = context.Pipe(duplex=False)
        # Python stops a daemon process at exit, where it would wait for an executor's.
        process = context.Process(target=_work_in_process, args=(self._work, sender), daemon=True)
        with receiver:
            with sender:
                process.start()
            try:
                self._listen(receiver, cancelled)
            finally:
                if not self._is_done:
                    process.terminate()
                process.join(_TIDYING_S)
                process.kill()
                process.join()

    def _listen(self, receiver: Connection, cancelled: threading.Event) -> None:
        while not self._is_done and not cancelled.is_set():
            if not receiver.poll(_POLL_S):
                continue
            try:
                message = receiver.recv()
            except EOFError, OSError:
                message = UrmoveError(_CRASHED)
            if isinstance(message, _Progress):
                self.stage, self.share_done = message
            else:
                self._finish(message)

    def _finish(self, outcome: object) -> None:
        if isinstance(outcome, UrmoveError):
            self.error = outcome
        else:
            self.result = outcome
        self._is_done = True


def _work_in_process(work: Callable[..., object], sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server takes Ctrl+C, and then stops this.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # An import then removes its files.
    if hasattr(os, "nice"):
        os.nice(5)
    in_background(_stop_with_server)

    def send(message: object) -> None:
        try:
            sender.send(message)
        except OSError:  # The server has gone.
            sys.exit()

    try:
        send(work(progress=lambda stage, share_done=None: send(_Progress(stage, share_done))))
    except UrmoveError as error:
        send(error)


def _stop_with_server() -> None:
    """A server that is killed cannot stop its jobs, so each job watches for that."""
    if server := multiprocessing.parent_process():
        server.join()
        os.kill(os.getpid(), signal.SIGTERM)
