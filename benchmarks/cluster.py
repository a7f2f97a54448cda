"""What Dask costs on one machine: two workers on loopback, beside this process's own threads."""

from pathlib import Path
from tempfile import TemporaryDirectory

import urmove
from benchmarks import synthetic
from benchmarks.bench import Bench, apart, cost_since, timed_ms
from benchmarks.report import print_table


def _times_s(log: Path, aps: int, demo: Path, scheduler: str | None) -> list[float]:
    with TemporaryDirectory(dir=log.parent) as scratch:
        options = {"access_points": synthetic.access_points(aps), "timezone": "UTC", "quiet": True}
        works = [
            lambda: urmove.import_logs(Path(scratch) / "w", log, scheduler=scheduler, **options),
            lambda: urmove.Workspace(demo).backtest(scheduler=scheduler),
        ]
        return [timed_ms(work) / 1000 for work in works]


def _on_dask(*given: object) -> tuple[list[float], float]:
    """Run it apart: Dask sets MALLOC_TRIM_THRESHOLD_ here too, which would slow later suites."""
    from distributed import Client, LocalCluster

    two = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**two) as cluster, Client(cluster) as client:
        there = apart(_times_s, *given, cluster.scheduler_address)
        return there, max(cost.peak_mb for cost in client.run(cost_since, 0).values())


def run(bench: Bench) -> None:
    given = bench.log(bench.largest), bench.largest.aps, bench.demo()
    here, (there, peak_mb) = apart(_times_s, *given, None), apart(_on_dask, *given)
    names = f"import {bench.largest}", "backtest the demo's last day"
    rows = [[name, f"{a:.1f}", f"{b:.1f}"] for name, a, b in zip(names, here, there, strict=True)]
    title = f"On Dask, in s; a worker peaked at {peak_mb:,.0f} MB"
    print_table(title, ["work", "threads", "two workers"], rows)
