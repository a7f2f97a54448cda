"""The workspace as the read-only link sees it: published figures, in the link's scope."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from urmove.cells import CellLogs
from urmove.common.clock import Moment, day_bounds_us, instant_us
from urmove.errors import UrmoveError
from urmove.forecast.result import Forecast
from urmove.mobility.filters import EVERYONE, Filter
from urmove.privacy import Scope
from urmove.store.manifest import Manifest
from urmove.store.snapshot import Snapshot
from urmove.workspace import Workspace


class Audience(Workspace):
    """It lies under every page, so a page that ignores `scope` gets no finer answer."""

    def __init__(self, path: Path, *, min_people: int, shared_cell_logs: Collection[str]) -> None:
        """Logs are shared by version: another trace under the same name is not."""
        self._shared = shared_cell_logs
        super().__init__(path, min_people=min_people)
        self._is_published = True

    @property
    def scope(self) -> Scope:
        return Scope.of_link(self.min_people) if self.has_log else Scope()  # Counts name nobody.

    @property
    def manifest(self) -> Manifest:
        whole = super().manifest
        version = CellLogs(self.path, whole).version
        logs = whole.cell_logs.items()
        shared = {name: log for name, log in logs if log.simulated or version(name) in self._shared}
        return replace(whole, cell_logs=shared)

    def forecast(self, at: Moment, model: str | None = None, *, by: str = "ap") -> Forecast:
        at = min(self.limits(at)[0], self.shown_until or self.limits(at)[0])
        forecast = super().forecast(at, model, by=by)
        if forecast.is_replay:
            raise UrmoveError("The read-only link does not replay single minutes.")
        return forecast

    def _limits_us(
        self, start: Moment | None, end: Moment | None, *, whole_days: bool = False
    ) -> tuple[int, int]:
        asked_us = super()._limits_us(start, end, whole_days=whole_days)
        from_us, to_us = self.scope.snapped_us(*asked_us)
        if not (until := self.shown_until):
            return from_us, to_us
        today_us, _ = day_bounds_us(until.date(), self.timezone)
        return from_us, min(to_us, today_us if whole_days else instant_us(until, self.timezone))

    def _data(self, where: Filter = EVERYONE) -> Snapshot:
        self.scope.check_filter(where.profiles, where.minutes or ())
        return super()._data(where)
