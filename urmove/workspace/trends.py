"""The questions about months and years, which the series answers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import shapely

from urmove.common.arrays import Ints
from urmove.common.clock import Moment, local_days
from urmove.errors import UrmoveError
from urmove.store.places import Places
from urmove.trends.table import series_table
from urmove.trends.trend import Trend
from urmove.workspace.folder import WorkspaceFolder, from_one_state
lazy from urmove.sources.areas import Areas, read_areas


class TrendQuestions(WorkspaceFolder):
    @from_one_state
    def series(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        every: str = "day",
        by: str = "ap",
        of: str | None = None,
    ) -> pd.DataFrame:
        """Give each place's count in each hour, day, week or month.

        It is the distinct devices of a Wi-Fi log, the departures plus arrivals of trips, or a
        counter's sum. For a week or a month, it is the mean of the whole days in the window.

        Args:
            start: When the window starts, or None for the start of the data.
            end: When the window ends, or None for the end of the data.
            every: "hour", "day", "week" or "month".
            by: "ap" for places, or "zone" for zones.
            of: "log" or "counts", if the workspace has both. By default it is the log's places,
                and the counters that are not among those.

        Returns:
            A row for each place and step, with `ap`, `time`, `count`, `coverage` (the share of the
            step with data) and `name`. `count` is NaN where there is no data or it is withheld.

        Example:
            >>> city.series("2015-10-01", "2015-10-03", every="hour")
        """
        limits_us = self._given_limits_us(start, end)
        series = self._series(by, of or ("log" if self.manifest.has_log_series else None))
        table = series_table(series, *limits_us, every)
        if of or not (self.manifest.has_log_series and self.manifest.counters):
            return table
        counts = series_table(self._series(by, "counts"), *limits_us, every)
        counts = counts[~counts["ap"].isin(series.places.labels[series.has_counted])]
        both = pd.concat(
            [table[~table["ap"].isin(counts["ap"].unique())], counts], ignore_index=True
        )
        both.attrs = table.attrs
        return both

    @from_one_state
    def trend(
        self,
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        places: Iterable[str] | Areas | None = None,
        by: str = "ap",
        of: str | None = None,
    ) -> Trend:
        """Follow the total of some places from day to day, comparing like with like.

        Args:
            start: The first day, or None for the start of the data.
            end: The day after the last, or None for the end of the data.
            places: A list of ids, or an area as `area` takes it; by default, all places.
            by: "ap" for places, or "zone" for zones.
            of: "log" or "counts", if the workspace has both. By default it is the log.

        Returns:
            A `Trend`. It has the `mean` per day and its `change_percent` on the year before; the
            tables `days`, `places` and `week`; and `line(every)` and `coverage(every)`.

        Example:
            >>> city.trend(places=["a406", "b"]).line("week")
        """
        series = self._series(by, of)
        from_us, to_us = self._given_limits_us(start, end)
        days = series.days
        if from_us is not None:
            days = days[days >= local_days(from_us, from_us + 1, series.zone)[0]]
        if to_us is not None:
            days = days[days <= local_days(to_us - 1, to_us, series.zone)[0]]
        return Trend(series, chosen_codes(series.places, places), days)

    def _given_limits_us(
        self, start: Moment | None, end: Moment | None
    ) -> tuple[int | None, int | None]:
        """A series has its own first and last day, which need not be the log's."""
        from_us, to_us = self._limits_us(start, end)
        is_open_ended = end is None and not self.shown_until
        return None if start is None else from_us, None if is_open_ended else to_us


def chosen_codes(places: Places, chosen: Iterable[str] | Areas | None) -> Ints:
    """Text is a place's id if there is such a place, and otherwise the path of a map file."""
    if chosen is None:
        return np.arange(len(places))
    if isinstance(chosen, str) and chosen in places.labels:
        chosen = [chosen]
    if isinstance(chosen, list | tuple | set | pd.Index | pd.Series | np.ndarray):
        codes = np.unique([places.code(place) for place in chosen]).astype(int)
    else:
        outline = shapely.union_all(read_areas(chosen)["geometry"].to_numpy())
        codes = np.flatnonzero(places.inside(outline))
    if not len(codes):
        raise UrmoveError(f"No {places.noun} is chosen, or lies inside that area.")
    return codes
