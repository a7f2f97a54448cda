"""Stats, flows and top routes of a 15-minute window not seen before, beside pandas."""

from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pandas as pd

import urmove
from benchmarks import with_pandas
from benchmarks.bench import Bench, apart, timed_ms
from benchmarks.report import print_table

_HOURS = [16, 9, 12, 14, 18]  # the first finds its day cold
_QUARTER = pd.Timedelta(minutes=15)
_MOST_PANDAS_ROWS = 20_000_000

Answer = tuple[int, int, list[int]]  # people, moves and top scores, which must agree
Ask = Callable[[pd.Timestamp, pd.Timestamp], Answer]


class Windows(NamedTuple):
    ms: list[float]
    answers: list[Answer]

    def cells(self) -> list[str]:
        warm = [ms for index, ms in enumerate(self.ms) if index % len(_HOURS)]
        return [f"{median(self.ms[:: len(_HOURS)]):.0f}", f"{median(warm):.0f}"]


def time_windows(ask: Ask, days: list[pd.Timestamp]) -> Windows:
    """The first day only loads the libraries and the tables that all days share."""
    ask(days[0] + 48 * _QUARTER, days[0] + 49 * _QUARTER)
    windows = Windows([], [])
    for start in (day + pd.Timedelta(hours=hour) for day in days[1:] for hour in _HOURS):
        windows.ms.append(timed_ms(lambda: windows.answers.append(ask(start, start + _QUARTER))))
    return windows


def ours(folder: Path, days: list[pd.Timestamp], geometry: bool) -> Windows:
    city = urmove.Workspace(folder)

    def ask(start: pd.Timestamp, end: pd.Timestamp) -> Answer:
        if geometry:
            stats, flows = city.stats(start, end), city.flows(start, end)
            routes = city.top_routes(start, end)
        else:
            window = city.window(start, end)
            stats, flows, routes = window.stats(), window.flows(), window.top_routes(5)
        return stats["people"].sum(), flows["moves"].sum(), routes["score"].tolist()

    return time_windows(ask, days)


def peers(log: Path, days: list[pd.Timestamp]) -> dict[str, Windows]:
    city = with_pandas.City(with_pandas.read(log))

    def ask(start: pd.Timestamp, end: pd.Timestamp) -> Answer:
        people, moves = city.stats(start, end)["people"], city.flows(start, end)["moves"]
        return people.sum(), moves.sum(), city.top_scores(start, end)

    by_search = time_windows(ask, days)
    city.starting = with_pandas.scanning
    return {"pandas, sorted and searched": by_search, "pandas, scanned": time_windows(ask, days)}


def run(bench: Bench) -> None:
    rows = []
    for size in (
        size for size in bench.sizes if size.rows >= 2 * 10**6 and size.aps == min(bench.aps)
    ):
        folder = bench.workspace(size)
        first, last = urmove.Workspace(folder).period
        days = list(pd.date_range(first.date(), last.date()))[1:-1]
        days = days[:: len(days) // 8]
        timed = {
            "`window()`": apart(ours, folder, days, False),
            "`stats`, `flows`, `top_routes`, with geometry": apart(ours, folder, days, True),
        }
        timed |= apart(peers, bench.log(size), days) if size.rows <= _MOST_PANDAS_ROWS else {}
        assert all(each.answers == timed["`window()`"].answers for each in timed.values()), (
            "they disagree"
        )
        rows += [[str(size), who, *windows.cells()] for who, windows in timed.items()]
    title = "A new window, median ms; the target is 10× pandas, and no slower at 100M"
    print_table(title, ["log", "by", "day not yet read", "day in memory"], rows)
