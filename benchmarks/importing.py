"""From CSV to visits and moves as a whole command, beside pandas and Polars cleaning alike."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from benchmarks import synthetic
from benchmarks.bench import Bench, Size
from benchmarks.report import print_table
from scripts.serving import URMOVE, peak_mb

_PEERS = {"pandas": "benchmarks.with_pandas", "Polars": "benchmarks.with_polars"}
_MOST_PEER_ROWS = 20_000_000
_RUNS = 3  # in turns


class Run(NamedTuple):
    seconds: float
    cpu_s: float
    peak_mb: float
    printed: str


def timed(*command: str | Path) -> Run:
    """Its memory is read while it runs, as `getrusage` would give this process's if it is more."""
    began, before, most_mb = time.perf_counter(), os.times(), 0.0
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        while process.poll() is None:
            with suppress(IndexError):  # It has just ended.
                most_mb = peak_mb(process.pid)
            time.sleep(0.01)
        seconds, after, (printed, _) = (
            time.perf_counter() - began,
            os.times(),
            process.communicate(),
        )
    if process.returncode:
        raise RuntimeError(printed)
    cpu_s = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Run(seconds, cpu_s, most_mb, printed)


def our_import(bench: Bench, size: Size) -> Run:
    log, table = bench.log(size), bench.cache / f"access-points-{size.aps}.csv"
    synthetic.access_points(size.aps).to_csv(table, index=False)
    shutil.rmtree(folder := log.with_suffix(""), ignore_errors=True)
    return timed(*URMOVE, "import", folder, log, "--access-points", table, "--timezone", "UTC")


def run(bench: Bench) -> None:
    rows = []
    for size in bench.sizes:
        peers = _PEERS if size.rows <= _MOST_PEER_ROWS else {}
        turns = [
            [
                our_import(bench, size),
                *(timed(sys.executable, "-m", peer, bench.log(size)) for peer in peers.values()),
            ]
            for _ in range(_RUNS if peers else 1)
        ]
        runs = [median_low(each) for each in zip(*turns, strict=True)]
        assert len({each.printed for each in runs[1:]}) <= 1, "the peers disagree"
        for who, each in zip(["urmove", *peers], runs, strict=True):
            figures = f"{each.seconds:.1f}", f"{each.cpu_s:.1f}", f"{each.peak_mb:,.0f}"
            rows.append([str(size), who, *figures, f"{each.seconds / runs[0].seconds:.2f}×"])
    header = ["rows × access points", "by", "s", "CPU s", "MB", "against urmove"]
    print_table(
        "Importing; the target is 2× the faster peer on 10M rows, within 2 GB", header, rows
    )
