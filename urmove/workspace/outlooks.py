"""Whether a change worked, and how busy the coming days will be."""

from collections.abc import Iterable
from datetime import timedelta

import numpy as np
import pandas as pd

from urmove.common.clock import HOUR_US, Moment, instant_us, local_days, local_time
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.store.words import words_for
from urmove.trends.capacity import hours_over, list_capacities, minutes_over
from urmove.trends.effect import Effect, find_effect
from urmove.trends.outlook.forecast import make_outlook, score_outlooks
from urmove.trends.outlook.history import Source
from urmove.trends.people_factor import PeopleFactor, fit_people_factor
from urmove.trends.table import series_table
from urmove.workspace.folder import from_one_state
from urmove.workspace.forecasts import ForecastQuestions
from urmove.workspace.trends import chosen_codes
from urmove.workspace.windows import WindowQuestions
lazy from urmove.sources.areas import Areas

_SCORED_DAYS = 56


class OutlookQuestions(ForecastQuestions, WindowQuestions):
    @from_one_state
    def effect(
        self,
        places: Iterable[str] | Areas,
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
        codes, words = chosen_codes(series.places, places), words_for(self.manifest, series.of)
        return find_effect(series, codes, self._day_of(on), days, words)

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

    @from_one_state
    def capacities(self) -> pd.DataFrame:
        """List the limits: those in the table of places, and those from `urmove.set_capacity`.

        Returns:
            A row for each, with `by` ("ap", "zone" or "area"), `ap`, `name`, `capacity` and the ids
            of its `places`.

        Example:
            >>> city.capacities()
        """
        return list_capacities(self._data().tables, self.places)

    @from_one_state
    def over_capacity(self, at: Moment | None = None, days: int = 1) -> pd.DataFrame:
        """List the hours in which the outlook may pass a limit.

        Args:
            at: When the outlook is made; by default, at the end of the data.
            days: How many days it covers, from 1 to 7.

        Returns:
            A row for each limit and hour, with `by`, `ap`, `name`, `capacity`, `time`, `expected`,
            `low` and `high`. Its `chance` is "likely" if `expected` passes the limit, and
            "possible" if only `high` does.

        Example:
            >>> city.over_capacity("2015-10-03", days=2)
        """
        return hours_over(self.capacities(), lambda by: self.outlook(at, days, by=by))

    @from_one_state
    def crowded(self, at: Moment | None = None) -> pd.DataFrame:
        """List the limits that are passed at a moment, or will be within 15 minutes.

        Wi-Fi gives those who are connected, and its forecast. Trips give the departures and
        arrivals
        so far in that hour, and counters that hour's count.

        Args:
            at: The moment; by default, that of the newest row.

        Returns:
            A row for each such limit, with `by`, `ap`, `name`, `capacity`, the first `minute` in
            which it is passed (0 is now), and the `count` then.

        Example:
            >>> city.crowded("2015-10-03 16:00")
        """
        moment = self.newest if at is None else at

        def crowd_by(by: str) -> pd.DataFrame:
            if self.manifest.has_trips:
                after = local_time(instant_us(moment, self.timezone) + 1, self.timezone)
                began = (after - timedelta.resolution).replace(minute=0, second=0, microsecond=0)
                so_far = self.window(began, after, by=by).stats().set_index("ap")
                return so_far[["visits"]].astype(float).T.set_axis([0])
            if not self.has_wifi:
                from_us = instant_us(moment, self.timezone)
                hour = series_table(self._series(by, None), from_us, from_us + 1, "hour")
                return hour.set_index("ap")[["count"]].T.set_axis([0])
            now = self.forecast(moment, "stay", by=by).crowd()[:1].set_axis([0])
            return pd.concat([now, self.forecast(moment, by=by).crowd()])

        return minutes_over(self.capacities(), crowd_by)

    @from_one_state
    def people_factor(self) -> PeopleFactor:
        """Fit how many people a device stands for, from counts at the same places as a Wi-Fi log.

        Returns:
            The `factor`, its `error_percent` on counts that were left out of the fit, the `hours`
            that it rests on, and its `places`. Printed, it is a sentence.

        Example:
            >>> if city.manifest.counters:
            ...     print(city.people_factor())
        """
        if not (self.has_wifi and self.manifest.counters):
            raise UrmoveError(
                "Estimating people needs a Wi-Fi log, and counts at some of its places."
            )
        return fit_people_factor(self._series("ap", "log"), self._series("ap", "counts"))

    def _day_of(self, moment: Moment) -> int:
        time_us = instant_us(moment, self.timezone)
        return int(local_days(time_us, time_us + 1, self.timezone)[0])
