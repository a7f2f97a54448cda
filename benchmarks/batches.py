"""Live batches at their worst: of devices that never leave, behind an import, and of bad rows."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd

import urmove
from benchmarks import synthetic
from benchmarks.bench import Bench, timed_ms
from benchmarks.client import Client
from benchmarks.report import print_table, spread
from scripts.serving import peak_mb, running
from urmove.store.transaction import changing

_DEVICES, _BATCHES = 20, 15
_EVERY = pd.Timedelta("30min")
_BEGAN = pd.Timestamp(synthetic.FIRST_DAY)
_POSTS = 12
_BAD_BYTES = 31 * 10**6
_BAD_ROWS = {"no time": b"ann,ap0001,noon\n", "no user": b",a,1\n", "too few fields": b"x\n"}


def _reports(kind: str, steps: range) -> pd.DataFrame:
    """What each device's equipment says every half hour."""
    rows = pd.DataFrame(
        [(f"device{n}", f"ap{n:04}", _BEGAN + s * _EVERY) for s in steps for n in range(_DEVICES)],
        columns=["user", "ap", "time"],
    )
    if kind == "sessions":
        return rows.assign(end=rows["time"] + _EVERY).rename(columns={"time": "start"})
    lasted_s = (rows["time"] - _BEGAN).dt.total_seconds().astype(int)
    return rows.assign(event="Interim-Update", duration=lasted_s)


def _workspace(folder: Path, rows: pd.DataFrame) -> Path:
    table = synthetic.access_points(_DEVICES)
    return urmove.import_logs(folder, rows, access_points=table, timezone="UTC", quiet=True).path


def always_on(bench: Bench) -> list[list[str]]:
    def cpu_ms(kind: str, days: int) -> str:
        steps, times_ms = pd.Timedelta(days=days) // _EVERY, []
        with TemporaryDirectory(dir=bench.cache) as scratch:
            intake = urmove.Intake(_workspace(Path(scratch) / "w", _reports(kind, range(steps))))
            for step in range(steps, steps + _BATCHES):
                body = _reports(kind, range(step, step + 1)).to_csv(index=False).encode()
                began_s = time.process_time()
                intake.add(body)
                times_ms.append(1000 * (time.process_time() - began_s))
        return f"{median(times_ms):.0f}"

    return [[kind, cpu_ms(kind, 30), cpu_ms(kind, 300)] for kind in ("sessions", "interim updates")]


def behind_an_import(bench: Bench) -> list[list[str]]:
    """An import holds the workspace's lock, so holding it here stands in for one."""
    bodies = [_reports("sessions", range(n, n + 1)).to_csv(index=False) for n in range(_POSTS)]
    with TemporaryDirectory(dir=bench.cache) as scratch, ThreadPoolExecutor(_POSTS) as pool:
        folder = _workspace(Path(scratch) / "w", _reports("sessions", range(-96, 0)))
        with running(bench.cache, workspace=folder) as (address, _):
            (viewer := Client(address)).scene()
            with changing(folder, lambda: None):
                posts = [
                    pool.submit(Client(address).ask, "api/sessions", b.encode()) for b in bodies
                ]
                time.sleep(3)
                times_ms = [timed_ms(lambda: viewer.scene(minute=m)) for m in range(600, 660, 5)]
            stored = sum(json.loads(post.result())["accepted"] > 0 for post in posts)
    return [[spread(times_ms), f"{stored} of {_POSTS}"]]


def bad_rows(bench: Bench) -> list[list[str]]:
    rows = []
    for name, line in _BAD_ROWS.items():
        body = b"user,ap,start\n" + b"ann,ap0001,2014-05-05 10:00\n" * 60
        body += line * (_BAD_BYTES // len(line))
        with TemporaryDirectory(dir=bench.cache) as scratch:
            folder = _workspace(Path(scratch) / "w", _reports("sessions", range(48)))
            with running(bench.cache, workspace=folder) as (address, server):
                (portal := Client(address)).scene()
                began_s = time.monotonic()
                reply = portal.ask("api/sessions", body)
                figures = len(reply) / 1000, peak_mb(server.pid), time.monotonic() - began_s
        rows.append([name, f"{_BAD_BYTES // len(line):,}", *(f"{each:,.0f}" for each in figures)])
    return rows


def run(bench: Bench) -> None:
    title = f"A batch from {_DEVICES} devices that are always on, CPU ms; the target is level"
    print_table(title, ["rows", "after 30 days", "after 300"], always_on(bench))
    title = f"{_POSTS} posts wait behind an import"
    print_table(title, ["a page meanwhile, ms", "posts stored afterwards"], behind_an_import(bench))
    header = ["fault", "rows", "reply, kB", "the server's peak, MB", "s"]
    print_table("A batch of 31 MB of bad rows", header, bad_rows(bench))
