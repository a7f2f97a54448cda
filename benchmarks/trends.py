"""Years of data: Auckland's import, the Trends page, and the unusual hours of a year.

Times are CPU time over all threads, so other work on the machine hardly changes them.
"""

import os
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

import urmove
from benchmarks import synthetic
from benchmarks.bench import Bench, apart
from benchmarks.report import print_table
from scripts.serving import peak_mb

_DAYS = 3 * 365 + 1
_ROWS_A_DAY = 5000
_DEVICES = 200_000


def cpu_ms(work: Callable[[], object]) -> float:
    began = process_time()
    work()
    return 1000 * (process_time() - began)


def import_auckland(folder: Path, files: Path) -> tuple[float, float]:
    from urmove import import_logs  # It is loaded before the clock starts.

    counts, table = files / "hourly_counts.csv.gz", files / "locations.csv"
    taken_ms = cpu_ms(lambda: import_logs(folder, counts, access_points=table, quiet=True))
    return taken_ms, peak_mb(os.getpid())


def import_long_log(folder: Path, places: int, seed: int) -> None:
    """Each row is a visit of its own, so few rows fill many of the series' cells."""
    random, rows = np.random.default_rng(seed), _DAYS * _ROWS_A_DAY
    table, weights = synthetic.access_points(places), random.lognormal(0, 1, places)
    in_day_s = random.normal(14 * 3600, 3 * 3600, rows).clip(0, 84_000).astype(int)
    start_s = np.sort(np.arange(rows) // _ROWS_A_DAY * 86_400 + in_day_s)
    start = synthetic.FIRST_DAY + start_s.astype("timedelta64[s]")
    log = {
        "user": pa.array(random.integers(_DEVICES, size=rows)).cast(pa.string()),
        "ap": pa.array(table["ap"]).take(random.choice(places, rows, p=weights / weights.sum())),
        "start": start,
        "end": start + np.timedelta64(20, "m"),
    }
    with TemporaryDirectory() as scratch:
        parquet.write_table(pa.table(log), path := Path(scratch, "log.parquet"))
        urmove.import_logs(folder, path, access_points=table, timezone="UTC", quiet=True)


def _views(city: urmove.Workspace) -> dict[str, dict[str, Any]]:
    places = city.places()
    west, south, east, north = places.bounds
    middle = (south + north) / 2
    half = "_".join(map(str, [west, south, east, south, east, middle, west, middle]))
    return {
        "the first view: 12 months": {},
        "everything, by month": {"span": "all", "every": "month"},
        "everything but a day, by day": {"since": str(city.days[0] + timedelta(1)), "every": "day"},
        "last month": {"span": "month"},
        "three places, all years": {"span": "all", "places": "|".join(places.labels[:3])},
        "half the map, all years": {"span": "all", "outline": half},
        "zones, all years": {"span": "all", "by": "zone"},
    }


def view_costs(folder: Path) -> dict[str, float]:
    """Each view is asked once, in turn, of one new server. Nothing is withheld."""
    from urmove.dashboard.server.app import create_app
    from urmove.dashboard.server.warming import load_series

    city = urmove.Workspace(folder, min_people=1)
    client = create_app(city).server.test_client()
    client.get("/")

    def ask(view: dict[str, Any]) -> None:
        inputs = [{"id": "view", "property": "data", "value": view | {"page": "trends"}}]
        asked = {"output": "scene.data", "outputs": {"id": "scene", "property": "data"}}
        reply = client.post("/_dash-update-component", json=asked | {"inputs": inputs})
        if "trend-calendar" not in reply.text:
            raise RuntimeError(f"There was no answer to {view}.")

    views = _views(urmove.Workspace(folder))
    costs = {"reading the series, as the server starts": cpu_ms(lambda: load_series(city))}
    costs |= {name: cpu_ms(lambda view=view: ask(view)) for name, view in views.items()}
    return costs | {"peak memory, MB": peak_mb(os.getpid())}


def unusual_year(folder: Path, min_people: int) -> tuple[float, float]:
    city = urmove.Workspace(folder, min_people=min_people)
    last = city.days[1]
    taken_ms = cpu_ms(lambda: city.unusual(str(last - timedelta(365)), str(last)))
    return taken_ms, peak_mb(os.getpid())


def run(bench: Bench) -> None:
    places = max(bench.aps)
    long_log = bench.cache / f"three-years-{places}-{bench.seed}"
    if not long_log.exists():
        apart(import_long_log, long_log, places, bench.seed)
    whole = {
        f"unusual, a year of {places:,} places, min_people {limit}": apart(
            unusual_year, long_log, limit
        )
        for limit in (5, 1)
    }
    columns = {f"three years of {places:,} (target 1,000)": apart(view_costs, long_log)}
    if bench.real_data:
        with TemporaryDirectory() as scratch:
            auckland = Path(scratch, "auckland")
            cost = apart(import_auckland, auckland, bench.real_data / "auckland")
            whole["import six years of Auckland (target 3 s)"] = cost
            columns["Auckland (target 300)"] = apart(view_costs, auckland)
    rows = [[name, f"{ms / 1000:.1f}", f"{mb:,.0f}"] for name, (ms, mb) in whole.items()]
    print_table("Years of data", ["work", "CPU s", "peak MB"], rows)
    names = next(iter(columns.values()))
    rows = [[name, *(f"{costs[name]:,.0f}" for costs in columns.values())] for name in names]
    print_table("The server's answer on Trends, in CPU ms", ["view", *columns], rows)
