"""Backtests for the page, one at a time, each in a process of its own so that pages stay quick."""

import pickle
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from urmove.dashboard.view import View
from urmove.forecast.backtest import Backtest
from urmove.store.places import Places
from urmove.workspace import Workspace

_FORGOTTEN_S = 3  # unwatched for this long, a job gives way to one that is waiting

_one_at_a_time = threading.Lock()
_waiting: set["Job"] = set()


@dataclass(eq=False)
class Job:
    request: dict[str, object]
    share_done: float = 0
    result: Backtest | str | None = None  # text says why there is none
    _thread: threading.Thread | None = None
    _asked_s: float = field(default_factory=time.monotonic)

    def keep_going(self) -> None:
        self._asked_s = time.monotonic()
        if self.result is None and not (self._thread and self._thread.is_alive()):
            self.share_done = 0
            self._thread = threading.Thread(target=self._run, daemon=True)
            self._thread.start()

    def _gives_way(self) -> bool:
        return bool(_waiting) and time.monotonic() - self._asked_s > _FORGOTTEN_S

    def _run(self) -> None:
        _waiting.add(self)
        with _one_at_a_time:
            _waiting.discard(self)
            if self._gives_way():
                return
            command = [sys.executable, "-P", "-m", "urmove.dashboard.backtest_worker"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
                assert worker.stdin
                assert worker.stdout
                try:
                    pickle.dump(self.request, worker.stdin)
                    worker.stdin.close()
                    while isinstance(message := pickle.load(worker.stdout), float):
                        self.share_done = message
                        if self._gives_way():
                            worker.kill()
                            return
                    self.result = message
                except (EOFError, OSError):
                    self.result = "The backtest stopped. The server's terminal says why."


def backtest_job(city: Workspace, view: View) -> Job:
    """The chosen day's backtest, started if need be."""
    job = _job(city, city.places(view.by), view.day, view.by)
    job.keep_going()
    return job


@lru_cache(maxsize=32)
def _job(city: Workspace, _version: Places, day: date, by: str) -> Job:
    start, end = View(day, 0).whole_day().span(city.timezone)
    return Job(
        {"path": city.path, "min_people": city.min_people, "start": start, "end": end, "by": by}
    )
