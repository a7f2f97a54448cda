"""Replaying a cell log, and a log ten times as long."""

from pathlib import Path
from time import perf_counter, process_time

import pandas as pd

from benchmarks.bench import Bench
from benchmarks.report import print_table
from urmove.cells import DEFAULT_MODEL, Replay, read_log

COPIES = 10


def lengthened(log: pd.DataFrame) -> pd.DataFrame:
    """Copies end to end. Each lacks a different tenth of the rows, so that its trips are new."""
    weeks = (log["time"].max() - log["time"].min()).days // 7 + 1
    copies = [
        log.sample(frac=0.9, random_state=copy)
        .sort_index()
        .assign(time=log["time"] + pd.Timedelta(weeks=weeks * copy))
        for copy in range(COPIES + 2)
    ]
    return pd.concat(copies, ignore_index=True).head(COPIES * len(log))


def replay_s(log: pd.DataFrame, bases: Path | None, models: list[str]) -> tuple[float, float]:
    """From the rows to the table of predictions: time elapsed, and processor time."""
    began, began_cpu = perf_counter(), process_time()
    replay = Replay(read_log(log, bases=bases))
    for model in models:
        replay.predictions(model)
    return perf_counter() - began, process_time() - began_cpu


def run(bench: Bench) -> None:
    if not bench.real_data:
        return
    path, bases = (bench.real_data / "helsinki-cells" / name for name in ("cells.csv", "bases.csv"))
    log = pd.read_csv(path, parse_dates=["time"])
    longer, rows = lengthened(log), []
    cases = {"routes": ["routes"], DEFAULT_MODEL: [DEFAULT_MODEL]}
    for name, models in cases.items():
        short, long = replay_s(log, bases, models), replay_s(longer, bases, models)
        times = [f"{elapsed:.1f} / {cpu:.1f}" for elapsed, cpu in (short, long)]
        rows.append([name, *times, f"{long[1] / short[1]:.1f}"])
    print_table(
        "Seconds to replay with given bases, elapsed / processor",
        ["model", f"{len(log):,} rows", f"{len(longer):,} rows", "processor ratio"],
        rows,
    )
