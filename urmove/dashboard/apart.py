"""Long work in a process of its own, so that pages stay quick and the work can be stopped.

`serve` is that process: a pickled call comes in; its progress and result go out.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from urmove.errors import UrmoveError


class _Progress(NamedTuple):
    stage: str
    share_done: float | None


class Apart:
    """`work` is picklable and takes `progress`. Its `stage` and `share_done` can be watched."""

    def __init__(self, work: Callable[..., object]) -> None:
        self.stage: str = "Starting"
        self.share_done: float | None = None
        self._work, self._stopped = work, False
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, on_progress: Callable[[], None] = lambda: None) -> Any:
        """Waits for the result. None if it was stopped."""
        command = [sys.executable, "-P", "-c", f"import {__name__} as apart; apart.serve()"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            self._process = process
            assert process.stdin
            assert process.stdout
            try:
                if self._stopped:
                    process.terminate()
                with process.stdin:
                    pickle.dump(self._work, process.stdin)
                while isinstance(message := pickle.load(process.stdout), _Progress):
                    self.stage, self.share_done = message
                    on_progress()
            except (EOFError, OSError, pickle.UnpicklingError):
                if self._stopped:
                    return None
                raise UrmoveError("The work stopped. The server's terminal says why.") from None
        if isinstance(message, UrmoveError):
            raise message
        return message

    def stop(self) -> None:
        self._stopped = True
        if self._process:
            self._process.terminate()


def serve() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that an import tidies up
    if hasattr(os, "nice"):
        os.nice(5)
    out, sys.stdout = sys.stdout.buffer, sys.stderr

    def send(message: object) -> None:
        try:
            pickle.dump(message, out)
            out.flush()
        except OSError:  # the server has gone
            sys.exit()

    work = pickle.load(sys.stdin.buffer)
    try:
        send(work(progress=lambda stage, share_done=None: send(_Progress(stage, share_done))))
    except UrmoveError as error:
        send(error)
