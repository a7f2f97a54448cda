"""A cell log's replay: its accuracy, its cost on disk, and its time at ten times the length."""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import pandas as pd

from benchmarks.bench import Bench
from benchmarks.report import print_table
from urmove.cells import DEFAULT_MODEL, HISTORY_CELLS, Replay, add, read_log
from urmove.dashboard.pages.cells.study import kept_study, study
from urmove.store.layout import REPLAYS_FOLDER
from urmove.workspace import Workspace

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


def print_accuracy(log: pd.DataFrame, bases: Path | None) -> None:
    replay = Replay(read_log(log, bases=bases))
    rows = []
    for model in replay.models:
        steps = replay.predictions(model)
        parts = steps, steps[: len(steps) // 2], steps[len(steps) // 2 :]
        shares = [(part["hit"].mean(), part["hit"][part["familiar"]].mean()) for part in parts]
        rows.append([model, *(f"{every:.1%} / {familiar:.1%}" for every, familiar in shares)])
    how = "given bases" if bases else "bases learnt as the replay goes"
    title = f"Strict accuracy with {how}, on all trips / familiar ones"
    print_table(title, ["model", "whole log", "first half", "second half"], rows)


def print_keeping(path: Path) -> None:
    """The Cells page's work on a log, and what is left of it after a restart."""
    with TemporaryDirectory() as folder:
        name = add(folder, path).name
        city, began = Workspace(folder), process_time()
        study(city, cell_log=name, history_cells=HISTORY_CELLS, progress=lambda *_: None)
        made = process_time()
        kept_study(city, name, HISTORY_CELLS)
        times_s = made - began, process_time() - made
        size_mb = sum(file.stat().st_size for file in (city.path / REPLAYS_FOLDER).iterdir()) / 1e6
    print_table(
        "Every model's replay, kept on disk",
        ["processor seconds to make", "to read", "MB"],
        [[f"{figure:.1f}" for figure in (*times_s, size_mb)]],
    )


def run(bench: Bench) -> None:
    if not bench.real_data:
        return
    path, bases = (bench.real_data / "helsinki-cells" / name for name in ("cells.csv", "bases.csv"))
    log = pd.read_csv(path, parse_dates=["time"])
    print_accuracy(log, bases)
    print_accuracy(log, None)
    print_keeping(path)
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
