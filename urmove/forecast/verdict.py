"""Which model a backtest found best, in a sentence."""

import pandas as pd

_DECIMALS = 3


def verdict(summary: pd.DataFrame, person: str = "person") -> str:
    """Name the model with the lowest Brier score. `summary` is indexed by the names to use."""
    if len(summary) == 1:
        return f"Only {summary.index[0]} was scored, so there is no winner."
    races = [_race(summary["brier"], f"when the {person} is known")]
    if summary["from_ap_brier"].count() > 1:
        races.insert(0, _race(summary["from_ap_brier"], "from the place alone"))
    return f"By Brier score, where lower is better, {', and '.join(races)}."


def _race(briers: pd.Series, how: str) -> str:
    ranked = briers.dropna().round(_DECIMALS).sort_values(kind="stable")
    best = ranked.iloc[0]
    winners = [str(name) for name in ranked.index[ranked == best]]
    if len(winners) > 1:
        return f"{', '.join(winners[:-1])} and {winners[-1]} tie {how} ({best:.3f})"
    return (
        f"{winners[0]} wins {how} ({best:.3f} against {ranked.iloc[1]:.3f} for {ranked.index[1]})"
    )
