"""The most unusual hours of a period of any length, for the pages and for reports."""

from itertools import pairwise

import numpy as np
import pandas as pd

from urmove.common.clock import Moment, instant_us, local_time
from urmove.mobility.filters import Filter
from urmove.privacy import WITHHELD
from urmove.trends.slots import midnights_us
from urmove.trends.unusual import FEWEST_DAYS
from urmove.workspace import Workspace, stored_series

TOO_FEW_DAYS = f"“Usual” needs the same hour on at least {FEWEST_DAYS} other days."
_PLACE_DAYS_AT_ONCE = 10_000
_LEAST_DAYS_AT_ONCE = 28


def can_tell_usual(city: Workspace) -> bool:
    series = stored_series(city)
    return series.has_hours and len(series.days) > FEWEST_DAYS


def most_unusual(
    city: Workspace, start: Moment | None, end: Moment | None, by: str, where: Filter
) -> pd.DataFrame:
    """Give the rows of `unusual` that lead for their place or for their hour.

    It asks for some weeks at a time, so that memory does not grow with the period.
    """
    series, zone = stored_series(city, by), city.timezone
    first, last = city.limits(start, end)
    at_once = max(_PLACE_DAYS_AT_ONCE // len(series.places), _LEAST_DAYS_AT_ONCE)
    cuts_us = midnights_us(series.days[at_once::at_once], zone)
    cuts_us = cuts_us[(cuts_us > instant_us(first, zone)) & (cuts_us < instant_us(last, zone))]
    edges = [start, *(local_time(cut_us, zone) for cut_us in cuts_us.tolist()), end]
    parts, withheld = [], 0
    for limits in pairwise(edges):
        part = city.unusual(*limits, by=by, where=where)
        withheld += part.attrs[WITHHELD]
        parts.append(part[~(part.duplicated("ap") & part.duplicated("hour"))])
    table = pd.concat(parts).sort_values("score", key=lambda score: -np.abs(score), kind="stable")
    table.attrs = {WITHHELD: withheld}
    return table.reset_index(drop=True)


def on_holiday(holiday: object) -> str:
    """Give what follows an hour's date: its holiday, if it has one."""
    return f" · {holiday}" if isinstance(holiday, str) else ""
