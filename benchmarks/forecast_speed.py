"""How long the default model takes. Each measurement has a process of its own, so starts cold."""

import argparse
import tempfile
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

import urmove
from benchmarks import kth
from benchmarks.report import print_table, spread
from benchmarks.window import apart, peak_mb
from urmove.bundled import DATA
from urmove.demo.simulation import simulate
from urmove.streets import read_streets

QUESTIONS = ["from_ap", "crowd", "for_user"]
_NEW_TIMES = 10


def ms(call: Callable[[], object]) -> float:
    began = perf_counter()
    call()
    return (perf_counter() - began) * 1000


def make_demo(folder: Path) -> pd.DataFrame:
    """With its log, since `for_user` takes the ids that no workspace keeps."""
    log, access_points = simulate(read_streets(DATA / "helsinki.osm.pbf", None))
    urmove.import_logs(folder, log, access_points=access_points, quiet=True)
    return log


def make_grid(folder: Path, places: int) -> pd.DataFrame:
    """As many rows whatever the number of access points: short walks on a grid, for two days."""
    random, shape, side = np.random.default_rng(1), (20_000, 10), int(places**0.5)
    steps = random.choice([1, -1, side], shape).cumsum(axis=1)
    stay_s = random.integers(30, 900, shape)
    start_s = random.integers(2 * 86_400, size=(shape[0], 1)) + stay_s.cumsum(axis=1) - stay_s
    start = np.datetime64("2025-05-05", "s") + start_s.ravel().astype("timedelta64[s]")
    ap = (random.integers(places, size=(shape[0], 1)) + steps).ravel() % places
    user = np.arange(shape[0]).repeat(shape[1])
    log = pd.DataFrame(
        {
            "user": user,
            "ap": ap,
            "start": start,
            "end": start + stay_s.ravel().astype("timedelta64[s]"),
        }
    )
    row, column = np.divmod(np.arange(places), side)
    table = pd.DataFrame({"ap": range(places), "lat": 60 + row / 1500, "lon": 25 + column / 750})
    urmove.import_logs(folder, log, access_points=table, quiet=True)
    return log


def prepare(folder: Path, name: str) -> dict[pd.Timestamp, pd.DataFrame]:
    """Makes the workspace, and gives some open visits at moments of its last afternoon."""
    log = make_demo(folder) if name == "demo" else make_grid(folder, int(name))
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

    first, *new = [ms(partial(answer, at)) for at in visits]
    again = ""
    if question == "for_user":
        forecast, users = city.forecast(max(visits)), visits[max(visits)]["user"]
        again = spread([ms(partial(forecast.for_user, user)) for user in users][1:], 2)
    return [f"{first:,.0f}", spread(new), again, f"{peak_mb():,.0f}"]


def score_kth(folder: Path, every: int) -> list[str]:
    log = kth.read_log()
    city = kth.workspace(folder, log)
    log = log.sort_values(["start", "ap"], ascending=[True, False])
    log = log.drop_duplicates(["user", "start"], keep="last")
    before = log.groupby("user")[["ap", "start"]].shift()
    goes_on = (log["ap"] == before["ap"]) & (log["start"] - before["start"] <= kth.TIMEOUT)
    arrivals = log[~goes_on]
    fresh = arrivals.groupby(arrivals["start"].dt.ceil("min"))["user"].unique()
    began, calls = perf_counter(), 0
    for at in pd.date_range(*kth.SCORED, freq=f"{every}min", inclusive="left"):
        forecast = city.forecast(at)
        for user in fresh.get(at, []):
            forecast.for_user(user)
            calls += 1
    return [f"{calls:,}", f"{perf_counter() - began:.1f}", "90"]


def main(names: list[str], every: int, temporary: Path) -> None:
    rows = [["target on the demo", "", "3,000", "150", "1", ""]]
    for name in (name for name in names if name != "kth"):
        folder = temporary / name
        visits, label = apart(prepare, folder, name), name + " access points" * name.isdigit()
        rows += [[label, question, *apart(ask, folder, question, visits)] for question in QUESTIONS]
    header = ["log", "question", "first", "new time", "another user", "peak MB"]
    print_table("A forecast in ms, median / worst", header, rows)
    if "kth" in names:
        scoring = apart(score_kth, temporary / "kth", every)
        print_table("Scoring KTH through for_user", ["calls", "seconds", "target"], [scoring])


if __name__ == "__main__":
    logs = ["demo", "250", "5000", "kth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=logs, default=logs)
    parser.add_argument("--every", type=int, default=1, help="minutes between KTH's forecasts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder_name:
        main(arguments.only, arguments.every, Path(folder_name))
