"""A closure in words, for the pages and for reports."""

import pandas as pd

from urmove.mobility.closure import REROUTED, Closure
from urmove.output import phrases
from urmove.output.colours import DISTINCT

GAIN_COLOUR, SHUT_COLOUR = DISTINCT[1], "#d6247f"
MOST_DETOURS = 5
_MOST_STREETS = 5
_UNNAMED = "Paths and sidewalks"


def longest_detours(closure: Closure) -> pd.DataFrame:
    """The two directions of a pair go the same way round, so they share a row."""
    flows = closure.flows[closure.flows["status"] == REROUTED]
    pairs = pd.Series(map(frozenset, flows[["origin", "destination"]].to_numpy()), flows.index)
    both_ways = flows["moves"].groupby(pairs, sort=False).transform("sum")
    return flows.assign(moves=both_ways)[~pairs.duplicated()].head(MOST_DETOURS)


def further(metres: float) -> str:
    return phrases.signed(round(metres), f"{abs(metres):,.0f} m")


def closure_title(closure: Closure) -> str:
    shut = closure.streets[closure.streets["shut"]].sort_values("before", ascending=False)
    used = shut[shut["before"] > 0] if shut["before"].any() else shut
    names = used["name"].dropna().unique().tolist() or ["a path" if len(shut) else "nothing"]
    more = f" and {len(names) - 2} more" if len(names) > 2 else ""
    return f"Closing {(', ' if more else ' and ').join(names[:2])}{more}"


def gaining_streets(closure: Closure) -> pd.DataFrame:
    """Each street is listed by its segment that gains the most."""
    gains = closure.streets[closure.streets["change"] > 0].drop_duplicates("name")
    is_named = gains["name"].notna()
    gains = pd.concat([gains[is_named].head(_MOST_STREETS), gains[~is_named]])
    is_part = gains["name"].isin(closure.streets.query("shut")["name"].dropna())
    names = gains["name"].mask(is_part, gains["name"] + ", where open")
    return gains.assign(name=names.fillna(_UNNAMED))
