"""An outlook as a table, and its backtest beside two simple forecasts."""

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, known_median, ratio
from urmove.common.clock import (
    DAY_US,
    HOUR_US,
    NO_TIME,
    local_days,
    local_index,
    utc_to_wall_us,
    wall_to_utc_us,
)
from urmove.common.progress import OnProgress
from urmove.errors import UrmoveError
from urmove.privacy import WITHHELD
from urmove.trends.outlook.features import USUAL_WEEKS, YEAR_DAYS, Cases, Past
from urmove.trends.outlook.fitting import FEWEST_DAYS, fit_for
from urmove.trends.outlook.history import DAYS_AHEAD, Source, places_with_data, read_past
from urmove.trends.series import Series
from urmove.trends.slots import clock_hours, midnights_us, slot_starts_us

MOST_DAYS = 7
NOTE = "note"  # the key in `attrs` that says why only the usual hours are given
_RECENT_DAYS = 7 * USUAL_WEEKS + 15
_MOST_PLACES_WITH_A_YEAR = 150
_Z_80 = 1.28


def make_outlook(source: Source, whole: Series, at_us: int, days: int) -> pd.DataFrame:
    """`whole` is the series with its later days, which give only the `actual` counts."""
    if not isinstance(days, int | np.integer) or not 1 <= days <= MOST_DAYS:
        raise UrmoveError(f"An outlook covers 1 to {MOST_DAYS} days, not {days!r}.")
    if not whole.has_hours:
        raise UrmoveError("These counts are of whole days, and the outlook needs hours.")
    zone, privacy = whole.zone, whole.privacy
    until_us = int(wall_to_utc_us(utc_to_wall_us(np.array([at_us]), zone) + days * DAY_US, zone)[0])
    asked = local_days(at_us, until_us + HOUR_US, zone)
    starts_us = slot_starts_us(asked, zone)
    row, slot = np.nonzero((starts_us != NO_TIME) & (starts_us >= at_us) & (starts_us < until_us))
    order = np.argsort(starts_us[row, slot])
    row, slot = row[order], slot[order]

    earlier = whole.days[whole.days < asked[0]]
    if not len(earlier):
        raise UrmoveError("An outlook needs at least one day of data before it.")
    made = int(earlier[-1]) + 1
    has_year = len(whole.places) <= _MOST_PLACES_WITH_A_YEAR
    series = source.before(made, _RECENT_DAYS + (YEAR_DAYS + 8 if has_year else 0))
    codes = places_with_data(series)
    past = read_past(series, codes, made)
    ahead = asked[row] - made
    is_stale = ahead.max() >= DAYS_AHEAD
    column = made - past.days[0] + (ahead % 7 if is_stale else ahead)
    place = np.repeat(np.arange(len(codes)), len(row))
    day, hour = (np.tile(of, len(codes)) for of in (column, clock_hours(starts_us)[row, slot]))
    cases = Cases(place, day, hour, np.full(len(place), made - past.days[0]))

    fit = None if is_stale else fit_for(source, made, len(whole.places))
    expected, low, high = fit.predict(past, cases) if fit else _usual(past, cases)
    expected = expected.round()
    low, high = np.minimum(low.clip(0), expected).round(1), np.maximum(high, expected).round(1)
    happened = whole.hourly(asked)[codes][:, row, slot]
    people = np.where(expected > 0, expected, high)
    table = pd.DataFrame(
        {
            "ap": whole.places.labels[codes[place]],
            "time": local_index(np.tile(starts_us[row, slot], len(codes)), zone),
            **{
                name: privacy.figures(values.astype(float), people)
                for name, values in {"expected": expected, "low": low, "high": high}.items()
            },
            "actual": privacy.figures(happened.whole, happened.people).astype(float).ravel(),
            "name": whole.places.frame["name"].array.take(codes[place]),
        }
    )
    table.attrs[WITHHELD] = privacy.admitted(int(privacy.too_few(people).sum()))
    if is_stale:
        table.attrs[NOTE] = "The data ends over a week earlier, so these are its last usual hours."
    elif not fit:
        table.attrs[NOTE] = (
            f"With under {FEWEST_DAYS // 7} weeks of data to learn from, these are the usual hours."
        )
    return table


def _usual(past: Past, cases: Cases) -> tuple[Floats, Floats, Floats]:
    """With so little history, the interval is that of a typical place: chance, and a fifth."""
    usual = past.usual_hours(cases)
    margin = _Z_80 * np.sqrt(2 * usual + (0.2 * usual) ** 2)
    return usual, usual - margin, usual + margin


def score_outlooks(
    source: Source, whole: Series, days: np.ndarray, ahead: int, progress: OnProgress | None
) -> pd.DataFrame:
    """Score the outlooks made at the start of those days, on their day `ahead`, counted from 1."""
    sums = np.zeros((4, 3))  # for each forecast: its error, the counts, and the hours
    held = 0
    for done, day in enumerate(days.tolist()):
        if progress:
            progress("Scoring outlooks", done / len(days))
        from_us, target_us = midnights_us(np.array([day, day + ahead - 1]), whole.zone).tolist()
        table = make_outlook(source, whole, from_us, ahead)
        table = table[table["time"] >= local_index(np.array([target_us]), whole.zone)[0]]
        place, hour = whole.places.labels.get_indexer(table["ap"]), table["time"].dt.hour.to_numpy()
        weeks = whole.hourly(day + ahead - 1 - 7 * np.arange(USUAL_WEEKS, 0, -1)).whole[
            place, :, hour
        ]
        simple = [weeks[:, -1], known_median(weeks[:, -4:]), known_median(weeks)]
        forecasts = np.array([table["expected"], *simple])
        actual = table["actual"].to_numpy()
        is_scored = np.isfinite(forecasts.sum(axis=0) + actual)
        errors = np.abs(forecasts - actual)[:, is_scored].sum(axis=1)
        sums += np.column_stack(
            np.broadcast_arrays(errors, actual[is_scored].sum(), is_scored.sum())
        )
        held += int((is_scored & table["actual"].between(table["low"], table["high"])).sum())
    error, total, hours = sums.T
    if not hours[0]:
        raise UrmoveError(
            "There is nothing to score then: it needs a week of data before each day."
        )
    return pd.DataFrame(
        {
            "forecast": ["outlook", "last week", "median of four weeks", "median of eight weeks"],
            "error_percent": (100 * ratio(error, total)).round(2),
            "interval_holds": [round(held / hours[0], 3), np.nan, np.nan, np.nan],
            "hours": hours.astype(int),
        }
    )
