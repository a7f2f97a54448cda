"""How long the default model takes. Each measurement has a process of its own, so starts cold."""

import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

import pandas as pd

import urmove
from benchmarks import kth
from benchmarks.bench import Bench, Size, apart, cost_since, timed_ms
from benchmarks.report import print_table, spread
from urmove.common.bundled import DATA
from urmove.demo.simulation import simulate
from urmove.streets import read_streets

QUESTIONS = ["from_ap", "crowd", "for_user"]
_NEW_TIMES = 10
_WIDE_NETWORKS = [Size(100_000, 20_000), Size(1_000_000, 20_000)]


def make_demo(folder: Path) -> pd.DataFrame:
    """With its log, since `for_user` takes the ids that no workspace keeps."""
    log, access_points = simulate(read_streets(DATA / "helsinki.osm.pbf", None))
    urmove.import_logs(folder, log, access_points=access_points, quiet=True)
    return log


def prepare(folder: Path) -> dict[pd.Timestamp, pd.DataFrame]:
    """Makes the workspace, and gives some open visits at moments of its last afternoon."""
    log = make_demo(folder)
    start, end = log["start"], log["end"]
    first = (start.max() - timedelta(hours=18)).normalize() + timedelta(hours=14)
    moments = pd.date_range(first, periods=_NEW_TIMES + 1, freq="7min")
    return {at: log[(start <= at) & (end > at)].head(50).astype(str) for at in moments}


def ask(folder: Path, question: str, visits: dict[pd.Timestamp, pd.DataFrame]) -> list[str]:
    city = urmove.Workspace(folder)

    def answer(at: pd.Timestamp) -> object:
        forecast, visit = city.forecast(at), visits[at].iloc[0]
        if question == "crowd":
            return forecast.crowd()
        if question == "from_ap":
            return forecast.from_ap(visit["ap"])
        return forecast.for_user(visit["user"])

    first, *new = [timed_ms(partial(answer, at)) for at in visits]
    again = ""
    if question == "for_user":
        forecast, users = city.forecast(max(visits)), visits[max(visits)]["user"]
        again = spread([timed_ms(partial(forecast.for_user, user)) for user in users][1:], 2)
    return [f"{first:,.0f}", spread(new), again, f"{cost_since(0).peak_mb:,.0f}"]


def score_kth(folder: Path) -> list[str]:
    log = kth.read_log()
    city = kth.workspace(folder, log)
    log = log.sort_values(["start", "ap"], ascending=[True, False])
    log = log.drop_duplicates(["user", "start"], keep="last")
    before = log.groupby("user")[["ap", "start"]].shift()
    goes_on = (log["ap"] == before["ap"]) & (log["start"] - before["start"] <= kth.TIMEOUT)
    arrivals = log[~goes_on]
    fresh = arrivals.groupby(arrivals["start"].dt.ceil("min"))["user"].unique()
    began, calls = perf_counter(), 0
    for at in pd.date_range(*kth.SCORED, freq="1min", inclusive="left"):
        forecast = city.forecast(at)
        for user in fresh.get(at, []):
            forecast.for_user(user)
            calls += 1
    return [f"{calls:,}", f"{perf_counter() - began:.1f}", "90"]


def time_backtest(folder: Path) -> list[str]:
    began, began_cpu_s = perf_counter(), process_time()
    result = urmove.Workspace(folder).backtest()
    seconds, peak_mb = cost_since(began)
    return [
        f"{result.every_minutes}",
        f"{result.scores['cases'].iloc[0]:,}",
        f"{seconds:.1f}",
        f"{process_time() - began_cpu_s:.1f}",
        f"{peak_mb:,.0f}",
    ]


def run_backtests(bench: Bench) -> None:
    rows = [[str(size), *apart(time_backtest, bench.workspace(size))] for size in _WIDE_NETWORKS]
    header = ["log", "minutes apart", "people scored", "seconds", "CPU seconds", "peak MB"]
    print_table("The default backtest of a wide network; the target is 30 s", header, rows)


def run(bench: Bench) -> None:
    with tempfile.TemporaryDirectory(dir=bench.cache) as scratch:
        visits = apart(prepare, folder := Path(scratch, "demo"))
        rows = [[question, *apart(ask, folder, question, visits)] for question in QUESTIONS]
        header = ["question", "first", "new time", "another user", "peak MB"]
        targets = ["target", "3,000", "150", "1", ""]
        print_table("A forecast on the demo in ms, median / worst", header, [targets, *rows])
        if bench.real_data:
            scoring = apart(score_kth, Path(scratch, "kth"))
            print_table("Scoring KTH through for_user", ["calls", "seconds", "target"], [scoring])
    run_backtests(bench)
