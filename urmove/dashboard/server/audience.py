"""The workspace as the read-only link sees it. The limits are here, under every page."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from urmove.cells import CellLogs
from urmove.common.clock import MINUTE_US, Moment, day_bounds_us, local_time
from urmove.errors import UrmoveError
from urmove.forecast.result import Forecast
from urmove.mobility.filters import EVERYONE, Filter
from urmove.store.manifest import Manifest
from urmove.store.snapshot import Snapshot
from urmove.workspace import Workspace

QUARTER_MINUTES = 15
_QUARTER_US = QUARTER_MINUTES * MINUTE_US


class Audience(Workspace):
    """Two windows a minute apart, or two filters or areas that nearly agree, can differ by one
    person. So times snap to quarter hours, and there are no profile filters and no areas."""

    def __init__(self, path: Path, *, min_people: int, shared_cell_logs: Collection[str]) -> None:
        """Logs are shared by version: another trace under the same name is not."""
        self._shared = shared_cell_logs
        super().__init__(path, min_people=min_people)

    @property
    def is_fed(self) -> bool:
        """With live rows. Then the quarter under way would show each arrival."""
        return super().manifest.has_live_rows

    @property
    def manifest(self) -> Manifest:
        whole = super().manifest
        version = CellLogs(self.path, whole).version
        logs = whole.cell_logs.items()
        shared = {name: log for name, log in logs if log.simulated or version(name) in self._shared}
        return replace(whole, cell_logs=shared)

    def forecast(self, at: Moment, model: str | None = None, *, by: str = "ap") -> Forecast:
        forecast = super().forecast(
            min(self.limits(at)) if self.is_fed else self.limits(at)[0], model, by=by
        )
        if forecast.is_replay:
            raise UrmoveError("The read-only link does not replay single minutes.")
        return forecast

    def _area_use(self, *_: object) -> NoReturn:
        raise UrmoveError("The read-only link does not get areas.")

    def _limits_us(
        self, start: Moment | None, end: Moment | None, *, whole_days: bool = False
    ) -> tuple[int, int]:
        from_us, to_us = super()._limits_us(start, end, whole_days=whole_days)
        from_us, to_us = from_us - from_us % _QUARTER_US, to_us + -to_us % _QUARTER_US
        if not self.is_fed:
            return from_us, to_us
        newest_us = self._wifi().newest_us
        today_us, _ = day_bounds_us(local_time(newest_us, self.timezone).date(), self.timezone)
        return from_us, min(to_us, today_us if whole_days else newest_us - newest_us % _QUARTER_US)

    def _wifi(self, where: Filter = EVERYONE) -> Snapshot:
        if where.profiles or any(minute % QUARTER_MINUTES for minute in where.minutes or ()):
            raise UrmoveError("The read-only link filters only by weekday and quarter hour.")
        return super()._wifi(where)
