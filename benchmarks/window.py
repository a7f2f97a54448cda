"""A new 15-minute window's stats, flows and top routes, and the CSV import, beside pandas."""

import argparse
import os
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import pandas as pd

import urmove
from benchmarks import synthetic, with_pandas
from benchmarks.report import print_table, spread
from urmove.bundled import DATA
from urmove.demo import demo_workspace

_HOURS = [16, 8, 12, 14, 18]  # the first finds its day cold
_QUARTER = pd.Timedelta(minutes=15)

T = TypeVar("T")
Answer = tuple[int, int, list[int]]  # people, moves and top scores, which must agree
Ask = Callable[[pd.Timestamp, pd.Timestamp], Answer]


class Windows(NamedTuple):
    ms: list[float]
    answers: list[Answer]

    def cells(self) -> list[str]:
        warm = [ms for index, ms in enumerate(self.ms) if index % len(_HOURS)]
        return [spread(self.ms[:: len(_HOURS)]), spread(warm)]


def apart(function: Callable[..., T], *arguments: Any) -> T:
    """In a new process, so that caches and peak memory are its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_mb() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def cost(began: float) -> list[str]:
    return [f"{perf_counter() - began:.1f}", f"{peak_mb():,.0f}"]


def time_windows(ask: Ask, days: list[pd.Timestamp]) -> Windows:
    """The first day only loads the libraries and the tables that all days share."""
    ask(days[0] + 48 * _QUARTER, days[0] + 49 * _QUARTER)
    windows = Windows([], [])
    for start in (day + pd.Timedelta(hours=hour) for day in days[1:] for hour in _HOURS):
        began = perf_counter()
        windows.answers.append(ask(start, start + _QUARTER))
        windows.ms.append(1000 * (perf_counter() - began))
    return windows


def urmove_import(folder: Path, log: Path) -> list[str]:
    began = perf_counter()
    urmove.import_logs(
        folder, log, access_points=synthetic.access_points(), timezone="UTC", quiet=True
    )
    return cost(began)


def urmove_windows(folder: Path, days: list[pd.Timestamp], geometry: bool) -> Windows:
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


def pandas_run(log: Path | None, days: list[pd.Timestamp]) -> tuple[list[str], Windows]:
    began = perf_counter()
    city = with_pandas.City(with_pandas.read(log) if log else demo_rows())
    cleaning = cost(began)

    def ask(start: pd.Timestamp, end: pd.Timestamp) -> Answer:
        people, moves = city.stats(start, end)["people"], city.flows(start, end)["moves"]
        return people.sum(), moves.sum(), city.top_scores(start, end)

    return cleaning, time_windows(ask, days)


def demo_rows() -> pd.DataFrame:
    from urmove.demo.simulation import simulate
    from urmove.streets import read_streets

    return simulate(read_streets(DATA / "helsinki.osm.pbf", None))[0]


def compare(name: str, folder: Path, log: Path | None) -> tuple[list[list[str]], list[str]]:
    first, last = urmove.Workspace(folder).period
    days = list(pd.date_range(first.date(), last.date(), inclusive="left"))
    days = days[:: max(len(days) // 8, 1)]
    cleaning, peer = apart(pandas_run, log, days)
    ours = {
        "urmove, with geometry": apart(urmove_windows, folder, days, True),
        "urmove, window()": apart(urmove_windows, folder, days, False),
    }
    for windows in ours.values():
        assert windows.answers == peer.answers, f"urmove and pandas disagree on {name}"
    rows = [[name, who, *windows.cells()] for who, windows in ours.items()]
    return [*rows, [name, "pandas, in memory", *peer.cells()]], cleaning


def main(sizes: list[int], temporary: Path) -> None:
    os.environ["URMOVE_CACHE"] = str(temporary)
    windows, _ = compare("demo", apart(demo_workspace), None)
    imports = []
    for size in sizes:
        name, folder, log = f"{size:,} rows", temporary / str(size), temporary / "log.csv"
        apart(synthetic.write_log, log, size)
        imports.append([name, "urmove", *apart(urmove_import, folder, log)])
        rows, cleaning = compare(name, folder, log)
        imports.append([name, "pandas", *cleaning])
        windows += rows
    title = "A new window in ms, median / worst; the target is 50"
    print_table(title, ["log", "by", "cold day", "warm day"], windows)
    print_table("From CSV to visits and moves", ["log", "by", "seconds", "peak MB"], imports)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[1_000_000, 10_000_000])
    with tempfile.TemporaryDirectory() as folder_name:
        main(parser.parse_args().rows, Path(folder_name))
