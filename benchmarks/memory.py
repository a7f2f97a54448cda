"""A server's memory: with forecasts open on a month's log, and through a month of live rows."""

import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import synthetic
from benchmarks.bench import Bench, Size
from benchmarks.client import Client
from benchmarks.live import as_csv
from benchmarks.report import print_table
from scripts.serving import peak_mb, running

_MONTH = Size(30 * synthetic.ROWS_A_DAY, 250)
_VIEWERS = 30
_LIVE = Size(750_000, 250)  # It makes a workspace of about 40 MB.
_LIVE_DAYS, _BATCHES_A_DAY, _LIVE_ROWS_A_DAY = 30, 4, 2000


def _open_forecasts(address: str, days: list[int], dice: random.Random) -> None:
    viewer = Client(address)
    for day in days:
        when = {"day": str(synthetic.FIRST_DAY.astype("datetime64[D]") + day)}
        when["minute"] = str(dice.randrange(600, 1080, 15))
        viewer.scene(page="forecast", place=f"ap{dice.randrange(_MONTH.aps):04}", **when)
        viewer.scene(page="forecast", subject="crowd", **when)
    viewer.close()


def forecasts(bench: Bench) -> list[list[str]]:
    """One viewer goes through the month. Then thirty open days of its last week, all at once."""
    dice, rows = random.Random(bench.seed), []
    crowds = {
        "one viewer, on six days": [[29, 2, 9, 15, 21, 26]],
        f"{_VIEWERS} viewers": [[dice.randrange(23, 30)] for _ in range(_VIEWERS)],
    }
    with running(bench.cache, workspace=bench.workspace(_MONTH)) as (address, server):
        for name, viewers in crowds.items():
            began_s = time.monotonic()
            with ThreadPoolExecutor(len(viewers)) as pool:
                list(pool.map(lambda days: _open_forecasts(address, days, dice), viewers))
            figures = peak_mb(server.pid, "VmRSS"), peak_mb(server.pid), time.monotonic() - began_s
            rows.append([name, *(f"{figure:,.0f}" for figure in figures)])
    return rows


def live_month(bench: Bench) -> list[list[str]]:
    """After each batch, a viewer follows it live, and the server renews its forecast."""
    first_day, memory_mb = synthetic.day_count(_LIVE.rows), []
    with TemporaryDirectory(dir=bench.cache) as scratch:
        folder = Path(shutil.copytree(bench.workspace(_LIVE), Path(scratch) / "live"))
        with running(bench.cache, workspace=folder) as (address, server):
            client = Client(address)
            for day in range(first_day, first_day + _LIVE_DAYS):
                rows = next(synthetic.days(4 * _LIVE_ROWS_A_DAY, _LIVE.aps, bench.seed, day))
                each = _LIVE_ROWS_A_DAY // _BATCHES_A_DAY
                for first in range(0, _LIVE_ROWS_A_DAY, each):
                    client.ask("api/sessions", as_csv(rows.slice(first, each)))
                    client.scene(live=1, page="routes" if first else "explore")
                    time.sleep(0.5)
                    memory_mb.append(peak_mb(server.pid, "VmRSS"))
            peak = peak_mb(server.pid)
    thirds = np.array_split(memory_mb, 3)
    cells = [f"{np.median(third):,.0f} / {third.max():,.0f}" for third in thirds]
    return [[*cells, f"{peak:,.0f}"]]


def run(bench: Bench) -> None:
    title = f"Forecasts on 30 days of {_MONTH.rows:,} rows; the target is 1,500 MB"
    print_table(title, ["after", "MB", "peak MB", "s"], forecasts(bench))
    title = "A live server on a 40 MB workspace, median / most MB; the target is 600, and level"
    print_table(title, ["days 1 to 10", "11 to 20", "21 to 30", "peak"], live_month(bench))
