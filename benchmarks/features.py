"""Every feature through Python, the command line and HTTP, on every log."""

import os
import subprocess
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlencode

import shapely

import urmove
from benchmarks.bench import Bench, apart, cost_since, timed_ms
from benchmarks.client import Client
from benchmarks.report import print_table
from scripts.serving import URMOVE, peak_mb, running

_PEAK = "peak memory, MB"


class Case(NamedTuple):
    """What is asked of one log."""

    folder: Path
    yesterday: str
    day: str
    tomorrow: str
    ap: str
    area: shapely.Polygon

    @staticmethod
    def of(folder: Path) -> Case:
        city = urmove.Workspace(folder)
        day = (city.period[1] - timedelta(hours=20)).date()
        days = [str(day + timedelta(days=shift)) for shift in (-1, 0, 1)]
        busiest = city.stats(*days[1:]).nlargest(1, "people").iloc[0]
        return Case(folder, *days, busiest["ap"], busiest["geometry"].buffer(0.002, quad_segs=2))

    def at(self, time: str) -> str:
        return f"{self.day} {time}"


def in_python(case: Case, scratch: Path) -> dict[str, float]:
    """One after another in one process, with the libraries loaded."""
    import geopandas  # noqa: F401

    city, day = urmove.Workspace(case.folder), (case.day, case.tomorrow)
    quarter, hour = (case.at("14:00"), case.at("14:15")), (case.at("15:00"), case.at("16:00"))
    calls: dict[str, Callable[[], object]] = {
        "stats, 15 min": lambda: city.stats(*quarter),
        "flows, 15 min": lambda: city.flows(*quarter),
        "top routes, an hour": lambda: city.top_routes(*hour),
        "stats, a day": lambda: city.stats(*day),
        "stats, the whole log": city.stats,
        "flows, the whole log": city.flows,
        "weekday mornings": lambda: city.stats(
            where=urmove.Filter(weekdays="mon-fri", hours="7-10")
        ),
        "compare two days": lambda: city.compare((case.yesterday, case.day), day).streets,
        "unusual, a day": lambda: city.unusual(*day),
        "an area, a day": lambda: city.areas(case.area, *day),
        "durations, a day": lambda: city.durations(*day),
        "a first forecast": lambda: city.forecast(case.at("14:00")).from_ap(case.ap),
        "another forecast": lambda: city.forecast(case.at("14:07")).from_ap(case.ap),
        "backtest, 4 forecasts": lambda: city.backtest(*quarter, every_minutes=4),
        "a day's flows as GeoPackage": lambda: urmove.save(city.flows(*day), scratch / "f.gpkg"),
        "a day's report": lambda: urmove.write_report(city, scratch / "r.html", *day),
    }
    return {name: timed_ms(call) for name, call in calls.items()} | {_PEAK: cost_since(0).peak_mb}


def by_command(case: Case, scratch: Path) -> dict[str, float]:
    (scratch / "area.geojson").write_text(shapely.to_geojson(case.area))
    quarter = "--from", case.at("14:00"), "--to", case.at("14:15")
    day = "--from", case.day, "--to", case.tomorrow
    commands = {
        "info": (),
        "stats": quarter,
        "flows": quarter,
        "routes": quarter,
        "compare": ("--before", case.yesterday, case.day, "--after", case.day, case.tomorrow),
        "unusual": day,
        "areas": (scratch / "area.geojson", *day),
        "forecast": ("--at", case.at("14:00"), "--ap", case.ap),
        "report": (*day, "-o", scratch / "r.html"),
    }
    lines = {"--help": ["--help"]} | {c: [c, case.folder, *rest] for c, rest in commands.items()}
    peaks_mb = []

    def run_one(arguments: list[object]) -> None:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([*URMOVE, *map(str, arguments)], **quiet)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0, arguments
        peaks_mb.append(usage.ru_maxrss * 1024 / 1e6)

    times_ms = {f"`{name}`": timed_ms(lambda: run_one(line)) for name, line in lines.items()}
    return times_ms | {_PEAK: max(peaks_mb)}


def over_http(case: Case, scratch: Path) -> dict[str, float]:
    view = {"day": case.day, "minute": 840, "minutes": 15, "by": "ap"}
    corners = "_".join(map(str, shapely.get_coordinates(case.area).ravel()))
    with running(scratch, workspace=case.folder) as (address, server):
        client = Client(address)
        calls: dict[str, Callable[[], object]] = {
            "the page, on starting": lambda: (client.ask("_dash-layout"), client.scene()),
            "Explore": lambda: client.scene(**view),
            "a place's details": lambda: client.scene(**view, place=case.ap),
            "Routes": lambda: client.scene(**view, page="routes"),
            "8 frames to play": lambda: client.ask(f"frames?count=8&{urlencode(view)}"),
            "compare": lambda: client.scene(**view | {"ask": "compare", "minutes": 1440}),
            "unusual": lambda: client.scene(**view, ask="unusual"),
            "an area": lambda: client.scene(**view, ask="area", area=corners),
            "a first forecast": lambda: client.scene(**view, page="forecast"),
            "a crowd forecast": lambda: client.scene(**view, page="forecast", subject="crowd"),
            "download as Excel": lambda: client.ask(f"download/places.xlsx?{urlencode(view)}"),
        }
        return {name: timed_ms(call) for name, call in calls.items()} | {_PEAK: peak_mb(server.pid)}


def run(bench: Bench) -> None:
    cases = {name: apart(Case.of, folder) for name, folder in bench.everything()}
    interfaces = {"Python": in_python, "The command line": by_command, "HTTP": over_http}
    for title, measure in interfaces.items():
        with TemporaryDirectory(dir=bench.cache) as scratch:
            columns = [apart(measure, case, Path(scratch)) for case in cases.values()]
        rows = [[name, *(f"{column[name]:,.0f}" for column in columns)] for name in columns[0]]
        print_table(f"{title}, in ms", ["", *cases], rows)
