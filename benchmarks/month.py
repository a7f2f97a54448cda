"""A simulated month of RADIUS traffic, with viewers, a nightly import, retention and two kills.

The server runs on a clock that this benchmark moves, so a day takes seconds. In the end its
figures must equal those of one import of the same packets and logs.
"""

import mmap
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import urmove
from benchmarks import synthetic
from benchmarks.bench import Bench
from benchmarks.client import Client
from benchmarks.report import print_table
from scripts.radius_client import attributes, send_all
from scripts.serving import peak_mb

_DAYS, _KEPT_DAYS, _KILLED_ON = 30, 7, (4, 11)
_SESSIONS_A_DAY, _APS = 3_000, 250
_NIGHTLY_EVERY = 10  # One device in so many is on another network, which sends a log each night.
_UPDATE_S = 600
_SECRET = b"benchmark"
_SOCKETS = 4
_DAY_S = 86_400
_FIRST_S = int(synthetic.FIRST_DAY.astype(int))
_VIEWS = [{"live": 1}, {"page": "routes", "live": 1}, {"page": "trends"}, {"page": "forecast"}]


def _sessions(seed: int) -> pd.DataFrame:
    synthetic.ROWS_A_DAY = _SESSIONS_A_DAY
    parts = synthetic.days(_DAYS * _SESSIONS_A_DAY, _APS, seed)
    table = pd.concat(part.select(["user", "ap", "start", "end"]).to_pandas() for part in parts)
    return table.dropna().drop_duplicates(["user", "start"]).reset_index(drop=True)


def _events(sessions: pd.DataFrame) -> pd.DataFrame:
    start_s, end_s = (
        sessions[name].to_numpy("datetime64[s]").astype(int) for name in ("start", "end")
    )
    counts = (end_s - start_s - 1) // _UPDATE_S + 2
    row = np.repeat(np.arange(len(sessions)), counts)
    number = np.arange(len(row)) - np.repeat(np.cumsum(counts) - counts, counts)
    lasted_s = np.minimum(number * _UPDATE_S, (end_s - start_s)[row])
    events = sessions.iloc[row][["user", "ap"]].assign(
        event=np.select([number == 0, number == counts[row] - 1], ["start", "stop"], "update"),
        time=start_s[row] + lasted_s,
        duration=lasted_s,
        session=row.astype(str),
    )
    return events.sort_values("time", kind="stable")


def _packets(events: pd.DataFrame) -> Iterator[bytes]:
    for user, ap, event, stamp, lasted_s, session in events.itertuples(index=False):
        yield attributes(
            event,
            device=user,
            called=f"{ap}:City",
            stamp=stamp,
            session_s=lasted_s,
            session=session,
        )


class _Server:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.port = 0
        self.start()

    def command(self, *arguments: object) -> list[str]:
        return [sys.executable, "-m", __name__, *map(str, [self._folder / "clock", *arguments])]

    def start(self) -> None:
        options = "--no-browser", "--port", 0, "--radius", self.port
        self.process = subprocess.Popen(
            self.command("serve", self._folder / "live", *options),
            env=os.environ | {"URMOVE_RADIUS_SECRET": _SECRET.decode()},
            stderr=subprocess.PIPE,
            text=True,
        )
        said = ""
        while "UDP port" not in said and (line := self.process.stderr.readline()):
            said += line
        self.address = re.findall(r"urmove is at ([^\s?]+)", said)[0]
        self.port = int(re.findall(r"UDP port (\d+)", said)[0])
        threading.Thread(target=sys.stderr.writelines, args=[self.process.stderr]).start()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def kill_in_mid_day(self, answered: int) -> None:
        if answered == _SESSIONS_A_DAY:
            time.sleep(0.05)  # The next batch is then being stored.
            self.kill()
            self.start()


def _view(server: _Server, stop: threading.Event, counts: list[int]) -> None:
    while not stop.wait(1):
        with suppress(OSError, HTTPException):  # The server has been killed.
            client = Client(server.address)
            try:
                client.scene(**_VIEWS[sum(counts) % len(_VIEWS)])
                counts[0] += 1
            except RuntimeError as error:
                counts[1] += 1
                print(error, file=sys.stderr)
            client.close()


def _differences(live: urmove.Workspace, whole: urmove.Workspace) -> list[str]:
    first, after = (
        str(synthetic.FIRST_DAY + np.timedelta64(n, "D")) for n in (_DAYS - _KEPT_DAYS, _DAYS)
    )
    questions = {
        "stats": lambda city: city.stats(first, after),
        "flows": lambda city: city.flows(first, after).drop(columns="geometry"),
        "series": lambda city: city.series(first, after, every="hour"),
        "kept series": lambda city: city.published().series(None, first),
    }
    return [name for name, ask in questions.items() if not ask(live).equals(ask(whole))]


def _month(folder: Path, seed: int) -> None:
    sessions, table = _sessions(seed), synthetic.access_points(_APS)
    is_nightly = pd.factorize(sessions["user"])[0] % _NIGHTLY_EVERY == 0
    events, logged = _events(sessions[~is_nightly]), sessions[is_nightly]
    end_s = _FIRST_S + _DAYS * _DAY_S
    events, logged = events[events["time"] < end_s], logged[logged["end"].astype(int) < end_s]
    given = {"access_points": table, "timezone": "UTC", "quiet": True}
    live = urmove.import_logs(folder / "live", keep=_KEPT_DAYS, **given)
    # Both get one key, so that their published figures have the same noise.
    whole = folder / "whole"
    live.path.copy(whole)

    def set_clock(day: int) -> None:
        with (folder / "clock").open("r+b" if day > 1 else "wb") as clock:
            clock.write((_FIRST_S + day * _DAY_S + 60).to_bytes(8))

    set_clock(1)
    server, stop, views, rows = _Server(folder), threading.Event(), [0, 0], []
    for _ in range(2):
        threading.Thread(target=_view, args=[server, stop, views]).start()
    try:
        for day in range(1, _DAYS + 1):
            set_clock(day)
            today = events[((events["time"] - _FIRST_S) // _DAY_S + 1).clip(1) == day]
            began_s = time.perf_counter()
            watch = {"on_answer": server.kill_in_mid_day} if day in _KILLED_ON else {}
            retries = send_all(server.port, _SECRET, _packets(today), _SOCKETS, **watch)
            rate = len(today) / (time.perf_counter() - began_s)
            ended = ((logged["end"].astype(int) - _FIRST_S) // _DAY_S + 1).clip(1)
            logged[ended == day].to_csv(night := folder / "night.csv", index=False)
            command = server.command("import", live.path, night, "--force")
            subprocess.run(command, check=True, capture_output=True)
            memory = f"{peak_mb(server.process.pid, 'VmRSS'):,.0f}"
            kill = "yes" * (day in _KILLED_ON)
            rows.append([str(day), f"{len(today):,}", f"{rate:,.0f}", str(retries), kill, memory])
    finally:
        stop.set()
        server.kill()
    header = ["day", "packets", "a second", "sent again", "killed", "server's MB"]
    print_table("A month of RADIUS; the targets are 1,000 a second and 600 MB", header, rows)
    print(f"\n{views[0]} views were answered, and {views[1]} failed.")
    whole_city = urmove.import_logs(whole, [events, logged], keep="all", force=True, quiet=True)
    if differing := _differences(live, whole_city):
        raise AssertionError(f"These differ from one import: {differing}")
    print("Stats, flows, the series and the kept series equal those of one import.")


def run(bench: Bench) -> None:
    with TemporaryDirectory(dir=bench.cache) as folder:
        _month(Path(folder), bench.seed)


if __name__ == "__main__":  # It runs urmove's command line on the clock in a file.
    from urmove.cli import main

    with Path(sys.argv.pop(1)).open("rb") as file:
        now = mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ)
    time.time_ns = lambda: int.from_bytes(now[:]) * 10**9
    main()
