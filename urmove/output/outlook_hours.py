"""An outlook as hours and as words, for the pages and for reports."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.store.places import Places
from urmove.trends.outlook.forecast import NOTE

ABOUT_CHANCES = (
    "Likely: the forecast passes the limit. Possible: only the top of its interval does."
)
_MOST_STRETCHES = 7
_HOUR = pd.Timedelta(hours=1)


@dataclass(frozen=True)
class Hours:
    """Each array has a row for every place and a column for every hour, and NaN for no figure."""

    times: pd.DatetimeIndex
    expected: Floats
    low: Floats
    high: Floats
    actual: Floats
    note: str


def hours_in(table: pd.DataFrame, places: Places) -> Hours:
    column, times = pd.factorize(table["time"], sort=True)
    grids = np.full((4, len(places), len(times)), np.nan)
    figures = table[["expected", "low", "high", "actual"]].to_numpy(float)
    grids[:, places.labels.get_indexer(table["ap"]), column] = figures.T
    expected, low, high, actual = grids
    return Hours(pd.DatetimeIndex(times), expected, low, high, actual, table.attrs.get(NOTE, ""))


def summed(hours: Hours, codes: Ints) -> pd.DataFrame:
    """What happened is summed only if it is known at just the places that have a forecast."""
    course = pd.DataFrame(
        {
            name: pd.DataFrame(getattr(hours, name)[codes]).sum(min_count=1).to_numpy()
            for name in ("expected", "low", "high", "actual")
        },
        hours.times,
    )
    if len(codes) > 1:
        is_alike = np.isnan(hours.expected[codes]) == np.isnan(hours.actual[codes])
        course["actual"] = course["actual"].where(is_alike.all(axis=0))
    return course


def peak_sentence(course: pd.DataFrame, counted: str) -> str:
    time = pd.Timestamp(course["expected"].idxmax())
    expected, low, high, actual = course.loc[time]
    sentence = (
        f"Busiest on {time:%A} at {time:%H:%M}, with about {expected:,.0f} {counted} in the hour "
        f"(80% interval {low:,.0f} to {high:,.0f})."
    )
    return sentence if np.isnan(actual) else f"{sentence} The count was {actual:,.0f}."


def stretches(times: pd.Series) -> str:
    """Hours that follow each other within a day become one, such as "Tue 12:00–15:00"."""
    is_new = (times.diff() != _HOUR) | (times.dt.hour == 0)
    texts, last_day = [], None
    for _, run in times.groupby(is_new.cumsum()):
        start, end = run.iloc[0], f"{run.iloc[-1] + _HOUR:%H:%M}".replace("00:00", "24:00")
        texts.append(f"{start:%a} " * (start.date() != last_day) + f"{start:%H:%M}–{end}")
        last_day = start.date()
    more = len(texts) - _MOST_STRETCHES
    return ", ".join(texts[:_MOST_STRETCHES]) + f" and {more} more" * (more > 0)


def limit_notes(over: pd.DataFrame) -> list[str]:
    """Say when one limit may be passed, from its rows of `over_capacity`."""
    notes = [
        f"{str(chance).capitalize()}: {stretches(hours)}."
        for chance, hours in over.groupby("chance")["time"]
    ]
    return notes or ["No hour that has a figure is expected to pass it."]
