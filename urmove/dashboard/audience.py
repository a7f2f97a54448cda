"""The workspace as the read-only link sees it. The limits are here, under every page."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from urmove.cells import CellLogs
from urmove.clock import MINUTE_US, Moment, instant_us, local_time
from urmove.errors import UrmoveError
from urmove.forecast.result import Forecast
from urmove.mobility.window import Window
from urmove.store.manifest import Manifest
from urmove.workspace import Workspace

QUARTER_MINUTES = 15


class Audience(Workspace):
    """Times snap to quarter hours, since two windows a minute apart can differ by one person."""

    def __init__(self, path: Path, *, min_people: int, shared_cell_logs: Collection[str]) -> None:
        """Logs are shared by version: another trace under the same name is not."""
        self._shared = shared_cell_logs
        super().__init__(path, min_people=min_people)

    @property
    def manifest(self) -> Manifest:
        whole = super().manifest
        version = CellLogs(self.path, whole).version
        logs = whole.cell_logs.items()
        shared = {name: log for name, log in logs if log.simulated or version(name) in self._shared}
        return replace(whole, cell_logs=shared)

    def window(
        self, start: Moment | None = None, end: Moment | None = None, *, by: str = "ap"
    ) -> Window:
        start = None if start is None else self._snap(start)
        return super().window(start, None if end is None else self._snap(end, up=True), by=by)

    def forecast(self, at: Moment, model: str | None = None, *, by: str = "ap") -> Forecast:
        forecast = super().forecast(self._snap(at), model, by=by)
        if forecast.is_replay:
            raise UrmoveError("The read-only link does not replay single minutes.")
        return forecast

    def _snap(self, moment: Moment, *, up: bool = False) -> datetime:
        time_us, quarter_us = instant_us(moment, self.timezone), QUARTER_MINUTES * MINUTE_US
        return local_time(
            time_us + (-time_us % quarter_us if up else -(time_us % quarter_us)), self.timezone
        )
