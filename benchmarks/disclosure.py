"""What published figures give away, and what they cost in accuracy. The tests use these measures.

Two logs differ by one woman. Twelve regulars are at the hall all day. She is at the office, which
is in the hall's zone, from 10:00 to 11:00, and then alone at the clinic and the bar.
"""

from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

import urmove
from benchmarks.bench import Bench
from benchmarks.report import print_table
from urmove.privacy import Scope
from urmove.workspace import Workspace, stored_state

DAY = datetime(2015, 10, 14)
HER_AGE = 34
HER_STOPS = [("office", 10, 11), ("clinic", 11, 12), ("bar", 12, 13)]
PLACES = pd.DataFrame(
    [("hall", "North"), ("office", "North"), ("clinic", "East"), ("bar", "West")],
    columns=["ap", "zone"],
).assign(lat=47.47, lon=[-0.550, -0.552, -0.554, -0.556])

Window = tuple[datetime, datetime]


def hours(first: float, last: float) -> Window:
    return DAY + timedelta(hours=first), DAY + timedelta(hours=last)


def regulars() -> pd.DataFrame:
    start, end = hours(8, 18)
    people = {"user": [f"p{n}" for n in range(12)], "age": np.linspace(20, 64, 12).astype(int)}
    return pd.DataFrame(people).assign(ap="hall", start=start, end=end, gender="M", language="fr")


def her_rows() -> pd.DataFrame:
    stops = [(ap, *hours(first, last)) for ap, first, last in HER_STOPS]
    rows = pd.DataFrame(stops, columns=["ap", "start", "end"])
    return rows.assign(user="her", age=HER_AGE, gender="F", language="sv")


def two_logs(folder: Path) -> tuple[Workspace, Workspace]:
    """The published workspaces without her and with her."""
    logs = {"without": regulars(), "with": pd.concat([regulars(), her_rows()])}
    return tuple(
        urmove.import_logs(folder / name, log, access_points=PLACES, quiet=True).published()
        for name, log in logs.items()
    )


def under_many_keys(city: Workspace, keys: int, seed: int) -> Iterator[Workspace]:
    """The same figures, as that many workspaces with their own secrets would publish them."""
    random = np.random.default_rng(seed)
    for _ in range(keys):
        stored_state(city).secret = random.bytes(16)
        yield city


def zone_and_hall(city: Workspace, window: Window) -> list[pd.Series | None]:
    tables = (city.window(*window, by=by).stats() for by in ("zone", "ap"))
    return [table.iloc[0] if len(table) else None for table in tables]


def people_gap(city: Workspace, window: Window) -> float:
    """Her zone less the hall. Only they are shown, so their people are those of all places."""
    zone, hall = (city.window(*window, by=by).people() for by in ("zone", "ap"))
    return float(np.nan_to_num(zone - hall))


def age_error(city: Workspace) -> float:
    """It is generous: whoever subtracts is told that there are exactly 13 people and 12."""
    zone, hall = zone_and_hall(city, hours(10, 11))
    if zone is None or hall is None:
        return np.nan
    return abs(13 * zone["mean_age"] - 12 * hall["mean_age"] - HER_AGE)


def guessed_right(
    logs: tuple[Workspace, Workspace], clue: Callable[[Workspace], float], keys: int, seed: int
) -> float:
    """How often the best rule "she was there if the clue is outside this range" is right.

    The rule is chosen on the very trials that score it, which favours whoever is guessing.
    """
    absent, present = (
        np.array([clue(city) for city in under_many_keys(log, keys, seed + offset)])
        for offset, log in enumerate(logs)
    )
    limits = np.unique(np.quantile(absent, np.linspace(0, 1, 21)))
    low, high = (grid.reshape(-1, 1) for grid in np.meshgrid([-np.inf, *limits], limits))
    inside = [((low <= clues) & (clues <= high)).mean(axis=1) for clues in (absent, present)]
    return float((inside[0] + 1 - inside[1]).max() / 2)


def windows_with_her(scope: Scope) -> list[Window]:
    """Every window of that day which the scope allows, and in which she is at the office."""
    widths = {scope.width_minutes(minutes) for minutes in range(15, 24 * 60 + 1, 15)}
    return [
        hours(start / 60, min((start + width) / 60, 24))
        for width in sorted(widths)
        for start in range(0, max(24 * 60 - width, 0) + 1, max(scope.stride_minutes(width), 15))
        if start < 11 * 60 and start + width > 10 * 60
    ]


def periods_with_her(scope: Scope, days_around: int) -> list[Window]:
    periods = {
        scope.period(DAY.date() - timedelta(before), before + after + 1)
        for before in range(days_around)
        for after in range(days_around)
    }
    return [_midnights(*period) for period in sorted(periods) if period[1] > 1]


def mean_gap(windows: list[Window]) -> Callable[[Workspace], float]:
    return lambda city: float(np.mean([people_gap(city, window) for window in windows]))


def share_within_a_tenth(city: Workspace, windows: list[Window], keys: int, seed: int) -> float:
    """Of the places with 50 people or more."""
    exact = Workspace(city.path, min_people=1)
    truths = [exact.window(*window).stats().set_index("ap")["people"] for window in windows]
    errors = [
        (published.window(*window).stats().set_index("ap")["people"] / truth - 1)[truth >= 50]
        for published in under_many_keys(city.published(), keys, seed)
        for window, truth in zip(windows, truths, strict=True)
    ]
    return float((pd.concat(errors).abs().fillna(1) <= 0.1).mean())


def _midnights(first: date, days: int) -> Window:
    start = datetime(first.year, first.month, first.day)
    return start, start + timedelta(days)


def run(bench: Bench) -> None:
    logs, seed = two_logs(bench.cache / f"disclosure-{bench.seed}"), bench.seed
    link = windows_with_her(Scope.of_link(5))
    # Each of those hours can also be asked for over her week and her month, and their workdays.
    repeats = 1 + 2 * len({end - start for start, end in periods_with_her(Scope.of_link(5), 8)})
    any_quarters = windows_with_her(Scope.of_link(1))
    attempts = {
        "one subtraction": ([hours(10, 11)], 1000),
        "the link's windows on her day": (link, 300),
        "as many as the link has, with weeks and months": (
            any_quarters[: repeats * len(link)],
            300,
        ),
        "200 windows, which the link refuses": (any_quarters[:200], 60),
    }
    rows = [
        [f"{name} ({len(windows)})", f"{guessed_right(logs, mean_gap(windows), keys, seed):.0%}"]
        for name, (windows, keys) in attempts.items()
    ]
    ages = [age_error(city) for city in under_many_keys(logs[1], 1000, seed)]
    rows.append(["median error in her age", f"{np.nanmedian(ages):.0f} years"])
    demo = Workspace(bench.demo())
    noon = datetime(2026, 5, 12, 12)
    windows = [(noon, noon + timedelta(hours=length)) for length in (1, 3, 12)]
    rows.append(["demo places within 10%", f"{share_within_a_tenth(demo, windows, 20, seed):.1%}"])
    print_table("Published figures", ["measure", "result"], rows)
