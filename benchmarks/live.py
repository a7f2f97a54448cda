"""Live rows in batches of 5,000 while the dashboard answers, and a month of small batches."""

import shutil
import threading
import time
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyarrow import csv

import urmove
from benchmarks import synthetic
from benchmarks.bench import Bench, Size, timed_ms
from benchmarks.client import Client
from benchmarks.painting import browsing, wait_until_drawn
from benchmarks.report import print_table, spread
from scripts.serving import serving

_BATCH_ROWS, _BATCHES = 5000, 40
_CHANGED = """(was) => ![undefined, was].includes(
    document.querySelector("#details .figures b")?.innerText)"""
_SMALL_BATCHES = 30 * 24


def as_csv(table: pa.Table) -> bytes:
    csv.write_csv(table, content := pa.BufferOutputStream())
    return content.getvalue().to_pybytes()


def flood(bench: Bench, size: Size, scratch: Path) -> list[str]:
    """The same people go on into the days after the log."""
    folder = Path(shutil.copytree(bench.workspace(size), scratch / str(size.rows)))
    later = next(synthetic.days(*size, bench.seed, first_day=synthetic.day_count(size.rows)))
    bodies = [as_csv(later.slice(n * _BATCH_ROWS, _BATCH_ROWS)) for n in range(_BATCHES + 6)]
    answers_ms, done = [], threading.Event()

    def browse(address: str) -> None:
        viewer = Client(address)
        for minute in cycle(range(600, 1000, 5)):
            answers_ms.append(timed_ms(lambda: viewer.scene(minute=minute)))
            if done.wait(0.5):
                return

    with serving(bench.cache, workspace=folder) as address:
        portal = Client(address)
        portal.scene()
        first_ms = timed_ms(lambda: portal.ask("api/sessions", bodies[0]))
        (browser := threading.Thread(target=browse, args=[address])).start()
        took_ms = timed_ms(
            lambda: [portal.ask("api/sessions", b) for b in bodies[1 : _BATCHES + 1]]
        )
        done.set()
        browser.join()
        seen_ms = follow(address, portal, bodies[_BATCHES + 1 :])
    rate = f"{_BATCH_ROWS * _BATCHES / took_ms * 1000:,.0f}"
    return [str(size), f"{first_ms:,.0f}", rate, spread(answers_ms), spread(seen_ms)]


def follow(address: str, portal: Client, bodies: list[bytes]) -> list[float]:
    """From sending a batch until a live page has drawn it."""
    times_ms = []
    with browsing() as page:
        page.goto(f"{address}?live=1")
        wait_until_drawn(page)
        for body in bodies:
            page.wait_for_selector("#details .figures b")
            before, began = page.inner_text("#details .figures b"), time.perf_counter()
            portal.ask("api/sessions", body)
            page.wait_for_function(
                _CHANGED,
                arg=before,
            )
            times_ms.append(1000 * (time.perf_counter() - began))
    return times_ms


def month(bench: Bench, scratch: Path) -> list[list[str]]:
    rows = pa.concat_tables(synthetic.days(30 * synthetic.ROWS_A_DAY, 250, bench.seed))
    rows = rows.filter(rows["age"].to_numpy() < 22)  # about a tenth of the people
    options = {"access_points": synthetic.access_points(250), "timezone": "UTC", "quiet": True}
    whole = urmove.import_logs(scratch / "whole", rows.to_pandas(), **options).path
    fed = urmove.import_logs(scratch / "fed", **options).path
    intake, each = urmove.Intake(fed), -(-len(rows) // _SMALL_BATCHES)
    for first in range(0, len(rows), each):
        intake.add(as_csv(rows.slice(first, each)))
    table, figures = [], []
    for name, folder in {"one import": whole, f"{_SMALL_BATCHES} batches": fed}.items():
        city, days = urmove.Workspace(folder), [f"2014-05-{day:02}" for day in range(6, 31)]
        times_ms = [timed_ms(lambda: city.stats(f"{d} 14:00", f"{d} 14:15")) for d in days]
        figures.append(city.flows().drop(columns="geometry"))
        files = len(list((folder / "tables").iterdir()))
        table.append([name, f"{len(rows):,}", str(files), f"{median(times_ms):.0f}"])
    assert figures[0].equals(figures[1]), "live and batch disagree"
    return table


def run(bench: Bench) -> None:
    sizes = [size for size in bench.sizes if size.rows >= 10**6 and size.aps == min(bench.aps)]
    with TemporaryDirectory(dir=bench.cache) as scratch:
        rows = [flood(bench, size, Path(scratch)) for size in sizes]
        header = [
            "workspace",
            "first batch, ms",
            "rows a second",
            "a view meanwhile, ms",
            "to a live map, ms",
        ]
        print_table("Live rows; the targets are 10,000 a second, and 2 s to the map", header, rows)
        header = ["stored by", "rows", "files", "a new day's stats, ms"]
        print_table("A month", header, month(bench, Path(scratch)))
