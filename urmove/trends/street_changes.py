"""The changes of a comparison's flows, summed on each street."""

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, ratio
from urmove.mobility.shapes import Shapes
from urmove.trends.chance import change_interval

_MOST_UNHEARD = 0.05  # as a share of a street's moves


def street_changes(
    flows: pd.DataFrame, shapes: Shapes, days: tuple[int, ...], spread: float
) -> pd.DataFrame:
    """Sum the flows' changes on each street segment.

    A flow with no data in one period counts in neither, so that a silent access point never looks
    like a drop.
    """
    known = flows["change"].notna()
    before = flows["before"].fillna(flows["after"] - flows["change"])
    summed = {
        "before": before.where(known, 0),
        "after": (before + flows["change"]).where(known, 0),
        "guessed_before": before.where(known & flows["before"].isna(), 0),
        "guessed_after": (before + flows["change"]).where(known & flows["after"].isna(), 0),
        "unheard": flows["before"].fillna(flows["after"]).mask(known, 0),
    }
    load = shapes.street_load(flows.assign(**summed), list(summed))
    # Those who pass a silent access point join other flows, so its streets tell nothing either.
    silent = load.pop("unheard") > _MOST_UNHEARD * np.maximum(load["before"], load["after"])
    rough = load.pop("guessed_before") > _MOST_UNHEARD * load["before"]
    rough |= load.pop("guessed_after") > _MOST_UNHEARD * load["after"]
    load[["before", "after"]] = load[["before", "after"]].mask(silent)
    load.insert(1, "status", np.select([silent, rough], ["no data", "rough"], "ok"))
    load.insert(4, "change", load["after"] - load["before"])
    load.insert(5, "change_percent", 100 * ratio(load["change"].mask(rough), load["before"]))
    before, after = (load[side].to_numpy() for side in ("before", "after"))
    interval = change_interval(before, after, (np.array(days[0]), np.array(days[1])), spread)
    for position, column in enumerate(with_interval(*interval, is_known=~silent).items(), 6):
        load.insert(position, *column)
    return largest_first(load)


def with_interval(low: Floats, high: Floats, *, is_known: Flags) -> dict[str, object]:
    low, high = (np.where(is_known, end, np.nan) for end in (low, high))
    return {"low": low, "high": high, "beyond_chance": (low > 0) | (high < 0)}


def largest_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("change", key=lambda c: -c.abs(), kind="stable", ignore_index=True)
