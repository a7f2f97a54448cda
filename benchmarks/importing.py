"""From CSV to visits and moves, beside pandas doing the same cleaning."""

import shutil
from pathlib import Path
from statistics import median_low
from time import perf_counter

from benchmarks import with_pandas
from benchmarks.bench import Bench, Cost, Size, apart, cost_since, import_log
from benchmarks.report import print_table

_MOST_PANDAS_ROWS = 20_000_000
_RUNS = 3  # in turns


def pandas_cost(log: Path) -> Cost:
    began = perf_counter()
    with_pandas.City(with_pandas.read(log))
    return cost_since(began)


def our_cost(bench: Bench, size: Size) -> Cost:
    log = bench.log(size)
    shutil.rmtree(log.with_suffix(""), ignore_errors=True)
    return apart(import_log, log.with_suffix(""), log, size.aps)


def run(bench: Bench) -> None:
    rows = []
    for size in bench.sizes:
        if size.rows > _MOST_PANDAS_ROWS:
            ours, cells = our_cost(bench, size), ["", "", ""]
        else:
            log = bench.log(size)
            runs = [(our_cost(bench, size), apart(pandas_cost, log)) for _ in range(_RUNS)]
            ours, peer = map(median_low, zip(*runs, strict=True))
            cells = [
                f"{peer.seconds:.1f}",
                f"{peer.peak_mb:,.0f}",
                f"{peer.seconds / ours.seconds:.2f}×",
            ]
        rows.append([str(size), f"{ours.seconds:.1f}", f"{ours.peak_mb:,.0f}", *cells])
    header = ["rows × access points", "urmove, s", "MB", "pandas, s", "MB", "speed-up"]
    print_table("Importing; the target is 2× on 10M rows, within 2 GB", header, rows)
