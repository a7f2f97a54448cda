"""Replaying a cell log, and a log ten times as long."""

import argparse
from pathlib import Path
from time import perf_counter, process_time

import pandas as pd

from benchmarks.report import print_table
from urmove.cells import DEFAULT_MODEL, MODELS, Replay, read_log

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


def main(path: Path, bases: Path | None) -> None:
    log = pd.read_csv(path, parse_dates=["time"])
    longer, rows = lengthened(log), []
    cases = {"routes": ["routes"], DEFAULT_MODEL: [DEFAULT_MODEL], "all five": [*MODELS]}
    for name, models in cases.items():
        short, long = replay_s(log, bases, models), replay_s(longer, bases, models)
        times = [f"{elapsed:.1f} / {cpu:.1f}" for elapsed, cpu in (short, long)]
        rows.append([name, *times, f"{long[1] / short[1]:.1f}"])
    print_table(
        f"Seconds to replay with {'given' if bases else 'learnt'} bases, elapsed / processor",
        ["model", f"{len(log):,} rows", f"{len(longer):,} rows", "processor ratio"],
        rows,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, help="a CSV file of time and cell")
    parser.add_argument("--bases", type=Path)
    arguments = parser.parse_args()
    main(arguments.log, arguments.bases)
