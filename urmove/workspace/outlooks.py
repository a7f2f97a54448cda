"""Whether a change worked, and how busy the coming days will be."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from urmove.common.clock import HOUR_US, Moment, instant_us, local_days
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.trends.effect import Effect, find_effect
from urmove.trends.outlook.forecast import make_outlook, score_outlooks
from urmove.trends.outlook.history import Source
from urmove.workspace.folder import WorkspaceFolder, from_one_state
from urmove.workspace.trends import chosen_codes

if TYPE_CHECKING:
    from urmove.sources.areas import Areas

_SCORED_DAYS = 56


class OutlookQuestions(WorkspaceFolder):
    @from_one_state
    def effect(
        self,
        places: "Iterable[str] | Areas",
        on: Moment,
        days: int = 28,
        *,
        by: str = "ap",
        of: str | None = None,
    ) -> Effect:
        """Measure the effect of a change at some places, against places that it did not touch.

        Args:
            places: A list of ids, or an area as `area` takes it.
            on: The first day of the change.
            days: How many days from then to study, from 7 to 366.
            by: "ap" for places, or "zone" for zones.
            of: "log" or "counts", if the workspace has both. By default it is the log.

        Returns:
            An `Effect`, with `percent`, its 90% interval `low` to `high`, and the tables
            `controls`,
            `series`, `earlier` and `neighbours`. Printed, it is a sentence. If nothing can be
            claimed, `reason` says why and the figures are NaN.

        Example:
            >>> print(city.effect(["a406"], "2015-10-02"))
        """
        series = self._series(by, of)
        return find_effect(series, chosen_codes(series.places, places), self._day_of(on), days)

    @from_one_state
    def outlook(
        self, at: Moment | None = None, days: int = 1, *, by: str = "ap", of: str | None = None
    ) -> pd.DataFrame:
        """Forecast each place's count in each hour of the coming days.

        It uses only the days before the one that `at` is in. The first outlook of a month fits a
        model, which takes some seconds and is kept on disk.

        Args:
            at: When the outlook is made; by default, at the end of the data.
            days: How many days it covers, from 1 to 7.
            by: "ap" for places, or "zone" for zones.
            of: "log" or "counts", if the workspace has both. By default it is the log.

        Returns:
            A row for each place and hour, with `ap`, `time`, `expected`, the 80% interval `low` to
            `high`, the `actual` count where it is known, and `name`. If these are only the usual
            hours, `attrs["note"]` says why.

        Example:
            >>> city.outlook("2015-10-03", days=1)
        """
        series = self._series(by, of)
        at_us = series.extent_us[1] if at is None else instant_us(at, self.timezone)
        if at is None and self.manifest.has_live_rows:
            at_us = instant_us(self.newest, self.timezone) // HOUR_US * HOUR_US
        return make_outlook(Source(self._data(), by, series.of, self.privacy), series, at_us, days)

    @from_one_state
    def outlook_backtest(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        every_days: int = 5,
        ahead: int = 1,
        by: str = "ap",
        of: str | None = None,
        progress: OnProgress | None = None,
    ) -> pd.DataFrame:
        """Make outlooks at past midnights, and score them beside simple forecasts.

        Args:
            start: The first midnight; by default, eight weeks before the end.
            end: When they end; by default, at the end of the data.
            every_days: The days between outlooks.
            ahead: Which of each outlook's days is scored, from 1 to 7.
            by: "ap" for places, or "zone" for zones.
            of: "log" or "counts", if the workspace has both. By default it is the log.
            progress: Called with a stage and the share done.

        Returns:
            A row for each `forecast`, with `error_percent` (the sum of its misses over the sum of
            the counts), the share of the hours that the outlook's `interval_holds`, and the
            `hours`.

        Example:
            >>> if len(city.series()["time"].unique()) > 7:
            ...     print(city.outlook_backtest())
        """
        if not isinstance(every_days, int) or every_days < 1:
            raise UrmoveError(f"Outlooks are a whole number of days apart, not {every_days!r}.")
        series = self._series(by, of)
        after = series.days[-1] + 1 if end is None else self._day_of(end)
        first = after - _SCORED_DAYS if start is None else self._day_of(start)
        days = np.arange(first, after, every_days)
        days = days[np.isin(days, series.days) & (days >= series.days[0] + 7)]
        source = Source(self._data(), by, series.of, self.privacy)
        return score_outlooks(source, series, days, ahead, progress)

    def _day_of(self, moment: Moment) -> int:
        time_us = instant_us(moment, self.timezone)
        return int(local_days(time_us, time_us + 1, self.timezone)[0])
