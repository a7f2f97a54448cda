"""Studies of changes that never happened, at Auckland's counters (Heart of the City, CC BY 4.0)."""

from time import perf_counter

import numpy as np
import pandas as pd

import urmove
from benchmarks.bench import Bench
from benchmarks.report import print_table
from urmove.trends.effect import find_effect
from urmove.workspace import stored_series

DAYS = 28


class WithAddedShare:
    """A series in which one place has so much more from a day on."""

    def __init__(self, series, code: int, day: int, share: float) -> None:
        self._series, self._change = series, (code, day, share)

    def __getattr__(self, name: str):
        return getattr(self._series, name)

    def comparable(self, days):
        code, day, share = self._change
        counts = self._series.comparable(days)
        counts[code, days >= day] *= 1 + share
        return counts


def after_against_before(daily: pd.DataFrame, ap: str, on: pd.Timestamp) -> float:
    span = pd.Timedelta(days=DAYS - 1)
    before = daily[ap][on - span - pd.Timedelta(days=1) : on - pd.Timedelta(days=1)]
    return 100 * (daily[ap][on : on + span].mean() / before.mean() - 1)


def run(bench: Bench, first: str = "2024-01-15") -> None:
    if not (folder := bench.auckland()):
        return
    city = urmove.Workspace(folder)
    series, table = stored_series(city), city.series()
    daily = table.assign(time=table["time"].dt.tz_localize(None)).pivot(
        index="time", columns="ap", values="count"
    )
    studies = []
    for on in pd.date_range(first, periods=12, freq="29D"):
        for code, ap in enumerate(series.places.labels):
            began = perf_counter()
            found = city.effect([ap], on, DAYS)
            study = {"seconds": perf_counter() - began, "percent": found.percent, "low": found.low}
            day = (on - pd.Timestamp(0)).days
            for share in (0.2, 0.3):
                added = WithAddedShare(series, code, day, share)
                study[share] = find_effect(added, np.array([code]), day, DAYS).percent
            studies.append(
                study | {"high": found.high, "simple": after_against_before(daily, ap, on)}
            )
    every = pd.DataFrame(studies)
    told = every.dropna(subset="percent")
    rows = [
        ["studies answered", f"{len(told)} of {len(every)}", ""],
        [
            "median error",
            f"{told['percent'].abs().median():.1f}%",
            f"{told['simple'].abs().median():.1f}%",
        ],
        [
            "the 90% interval holds 0",
            f"{((told['low'] <= 0) & (told['high'] >= 0)).mean():.0%}",
            "",
        ],
        ["median half-width", f"{(told['high'] - told['low']).median() / 2:.1f} points", ""],
        *(
            [f"an added {share:.0%} is found as", f"{told[share].median():.1f}%", ""]
            for share in (0.2, 0.3)
        ),
        ["slowest study", f"{every['seconds'].max():.2f} s", ""],
    ]
    print_table("Effects on Auckland", ["measure", "urmove", "after against before"], rows)
    print(f"\nThe lockdown: {city.effect(['45 Queen Street'], '2021-08-18')}")
