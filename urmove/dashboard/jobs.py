"""Backtests and replays for the pages, one at a time."""

import threading
import time
from collections.abc import Callable

from urmove.dashboard.apart import Apart
from urmove.errors import UrmoveError

_FORGOTTEN_S = 3  # unwatched for this long, a job gives way to one that is waiting

_one_at_a_time = threading.Lock()
_waiting: set["Job"] = set()


class Job:
    def __init__(self, work: Callable[..., object]) -> None:
        self.result: object = None  # text says why there is none
        self._work, self._apart = work, Apart(work)
        self._thread: threading.Thread | None = None
        self._asked_s = time.monotonic()

    @property
    def share_done(self) -> float:
        return self._apart.share_done or 0

    def keep_going(self) -> None:
        self._asked_s = time.monotonic()
        if self.result is None and not (self._thread and self._thread.is_alive()):
            self._apart = Apart(self._work)
            self._thread = threading.Thread(target=self._run, daemon=True)
            self._thread.start()

    def _give_way(self) -> None:
        if _waiting and time.monotonic() - self._asked_s > _FORGOTTEN_S:
            self._apart.stop()

    def _run(self) -> None:
        _waiting.add(self)
        with _one_at_a_time:
            _waiting.discard(self)
            self._give_way()
            try:
                self.result = self._apart.run(self._give_way)
            except UrmoveError as error:
                self.result = str(error)
