"""What the outlook's model reads: each hour's usual count, and how the last days lay against
theirs.
"""

from typing import NamedTuple

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints, known_median, ratio
from urmove.common.clock import weekday_of
from urmove.trends.holidays import SATURDAY, SUNDAY

HOURS = 24
YEAR_DAYS = 364
USUAL_WEEKS = 8
_BAND_HOURS = 6
_NAN = np.float32(np.nan)


class Cases(NamedTuple):
    """Hours to forecast. Days are columns of the history."""

    place: Ints
    day: Ints
    hour: Ints
    made: Ints  # the day at whose start the forecast is made

    def pick(self, rows: Ints | Flags) -> Cases:
        return Cases(*(column[rows] for column in self))


class _Ratios:
    """How counts lay against the usual, as logarithms. Arrays are by place, day and part of a
    day.
    """

    def __init__(self, seen: Floats, usual: Floats) -> None:
        self._sums = [
            np.pad(of.cumsum(axis=1, dtype=float), [(0, 0), (1, 0), (0, 0)]) for of in (seen, usual)
        ]

    def over(self, place: Ints | int, after: Ints, days: int, part: Ints | int = 0) -> Floats:
        """Over the `days` days that end just before the day `after`."""
        seen, usual = (
            of[place, after.clip(0), part] - of[place, (after - days).clip(0), part]
            for of in self._sums
        )
        return np.log(ratio(seen + 2, np.where(usual > 0, usual + 2, 0)))


class Past:
    """Counts by place, day and hour, with NaN for no data and for the days to come.

    What it gives for a case up to a week ahead depends only on the days before the case's `made`.
    """

    def __init__(self, counts: Floats, days: Ints, is_holiday: Flags) -> None:
        self.counts = counts
        self.days = days
        self._is_holiday = is_holiday
        self._weekday = weekday_of(days)
        self._ordinary = np.where(is_holiday[:, np.newaxis], _NAN, counts)

    def usual_hours(self, cases: Cases) -> Floats:
        """Give the median of the last same weekdays, or for want of those of the last like days."""
        usual = known_median(self._same_weekdays(cases))
        for days in (
            self._like_days(cases),
            self._on(cases, cases.made - np.arange(1, 8)[:, None]),
        ):
            usual = np.where(np.isnan(usual), known_median(days), usual)
        return usual

    def describe(self, cases: Cases) -> tuple[Floats, Floats]:
        """Give each case's features, and the first guess that the model corrects."""
        place, day, hour, made = cases
        weeks, like = self._same_weekdays(cases), self._like_days(cases)
        hours, bands, days, city = self._ratios()
        median = self.usual_hours(cases)
        typical = np.where(np.isnan(weeks).all(axis=1), median, (median + _mean(weeks)) / 2)
        level = [days.over(place, made, length) for length in (1, 2, 4, 7, 14)]
        # A counter whose level has shifted needs a larger correction than trees can learn.
        shift = np.nan_to_num(known_median(np.column_stack(level)))
        shift = np.sign(shift) * np.maximum(np.abs(shift) - 0.1, 0)
        guess = typical * np.exp(shift)

        def against_guess(counts: Floats) -> Floats:
            return np.asarray(np.log((counts + 1) / (guess + 1)))

        sundays = made - 1 - (self._weekday[made] - 1 - SUNDAY) % 7 - 7 * np.arange(3)[:, None]
        year_ago, date_ago = day - YEAR_DAYS + 1, self._date_a_year_before(day) + 1
        band = hour // _BAND_HOURS
        features = [
            *(hour, self._weekday[day], day - made, np.log1p(guess), shift),
            *(self._is_holiday[(day + n).clip(0, len(self.days) - 1)] for n in (-1, 0, 1)),
            self._is_holiday[made - 1],
            *(each - shift for each in level),
            *(city.over(0, made, length) for length in (1, 3, 7)),
            *(bands.over(place, made, 1, each) - shift for each in range(HOURS // _BAND_HOURS)),
            *(bands.over(place, made, length, band) - shift for length in (1, 3, 7)),
            *(hours.over(place, made, length, hour) - shift for length in (1, 3, 7)),
            *map(against_guess, (median, weeks[:, 0], weeks[:, 1], known_median(weeks[:, :3]))),
            *map(against_guess, (_mean(like), known_median(like[:, :5]), like[:, 0])),
            against_guess(known_median(self._on(cases, sundays))),
            *(city.over(0, then, 1) for then in (year_ago, date_ago)),
            city.over(0, year_ago, 1) - city.over(0, made - YEAR_DAYS, 7),
            *(bands.over(place, then, 1, band) for then in (year_ago, date_ago)),
            days.over(place, year_ago + 3, 7) - days.over(place, made - YEAR_DAYS, 7),
        ]
        return np.column_stack(features).astype(np.float32), guess

    def _ratios(self) -> tuple[_Ratios, _Ratios, _Ratios, _Ratios]:
        """Give them by hour, by band of hours and by day, and by day for the whole city."""
        count = len(self.days)
        padded = np.pad(
            self._ordinary, [(0, 0), (7 * USUAL_WEEKS, 0), (0, 0)], constant_values=_NAN
        )
        weeks = np.stack([padded[:, 7 * n : 7 * n + count] for n in range(USUAL_WEEKS)], axis=-1)
        weeks = weeks.reshape(-1, USUAL_WEEKS)
        typical = ((known_median(weeks) + _mean(weeks)) / 2).reshape(self.counts.shape)
        is_known = np.isfinite(self.counts + typical)
        hours = [np.where(is_known, of, 0) for of in (self.counts, typical)]
        bands = [of.reshape(len(of), count, -1, _BAND_HOURS).sum(axis=3) for of in hours]
        seen, usual = days = [of.sum(axis=2, keepdims=True) for of in bands]
        # The city's ratio is the median over places, which one broken counter does not move.
        middle = known_median(((seen + 2) / np.where(usual > 0, usual + 2, _NAN))[..., 0].T)
        city = [1000 * of.reshape(1, -1, 1) for of in (np.nan_to_num(middle), np.isfinite(middle))]
        return _Ratios(*hours), _Ratios(*bands), _Ratios(*days), _Ratios(*city)

    def _on(self, cases: Cases, days: Ints) -> Floats:
        """Give each case's hour on some earlier days, which have a column for each case."""
        counts = self._ordinary[cases.place, days.clip(0), cases.hour]
        return np.where((days >= 0) & (days < cases.made), counts, _NAN).T

    def _same_weekdays(self, cases: Cases) -> Floats:
        return self._on(cases, cases.day - 7 * np.arange(1, USUAL_WEEKS + 1)[:, np.newaxis])

    def _like_days(self, cases: Cases) -> Floats:
        """Give the hour on the last fifteen workdays, or on the last weekends, the latest first."""
        is_weekend = self._weekday >= SATURDAY
        days = np.full((15, len(cases.day)), -1)
        for kind, most in ((False, 15), (True, 6)):
            alike = np.append(-1, np.flatnonzero(is_weekend == kind))
            own = is_weekend[cases.day] == kind
            latest = np.searchsorted(alike, cases.made[own]) - 1
            days[:most, own] = alike[(latest - np.arange(most)[:, np.newaxis]).clip(0)]
        return self._on(cases, days)

    def _date_a_year_before(self, day: Ints) -> Ints:
        date = self.days[day].astype("datetime64[D]")
        month = date.astype("datetime64[M]")
        year_before = (month - np.timedelta64(12, "M")).astype("datetime64[D]")
        earlier = year_before + (date - month.astype("datetime64[D]"))
        return np.asarray(earlier.astype(np.int64) - self.days[0])


def _mean(values: Floats) -> Floats:
    return ratio(np.nansum(values, axis=1), np.isfinite(values).sum(axis=1, dtype=np.float32))
