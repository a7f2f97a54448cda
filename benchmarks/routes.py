"""Routes across the most access points, in CPU time, and the size of a played day's frames."""

import json
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from flask.testing import FlaskClient

import urmove
from benchmarks.bench import Bench, Size, apart
from benchmarks.report import print_table
from urmove.dashboard.server.app import create_app

_DAYS = 7
_FRAMES = 24


def _cpu_s(ask: Callable[[], object]) -> float:
    began_s = time.process_time()
    ask()
    return time.process_time() - began_s


def _scene(client: FlaskClient, view: dict[str, object]) -> None:
    asked = {
        "output": "scene.data",
        "outputs": {"id": "scene", "property": "data"},
        "inputs": [{"id": "view", "property": "data", "value": view}],
    }
    answer = json.loads(client.post("/_dash-update-component", json=asked).data)
    if error := json.loads(answer["response"]["scene"]["data"]).get("error"):
        raise RuntimeError(error)


def measured(folder: Path, min_people: int) -> dict[str, str]:
    """With `min_people` at 1 every flow is in the graph, which is the hardest case."""
    city = urmove.Workspace(folder, min_people=min_people)
    first = city.days[0] + timedelta(days=1)
    span = str(first), str(first + timedelta(days=_DAYS))
    flows = city.flows(*span)
    origin, destination = flows["origin"].iloc[0], flows["destination"].iloc[-1]
    ends = {"origin": origin, "destination": destination}
    client = create_app(city).server.test_client()
    _scene(client, {"page": "routes"})  # as a viewer would have seen the page first
    week = {"page": "routes", "day": span[0], "days": _DAYS, "by": "ap", "minute": 0}
    whole = week | {"minutes": 1440}
    asks: dict[str, Callable[[], object]] = {
        "A to B, in Python": lambda: city.routes_between(origin, destination, *span),
        "A to B, on the page": lambda: _scene(client, whole | ends | {"show": "between"}),
        "heaviest paths, in Python": lambda: city.top_routes(*span, method="graph"),
        "heaviest paths, on the page": lambda: _scene(
            client, whole | {"show": "top", "ranking": "graph"}
        ),
        "the flow map, on the page": lambda: _scene(client, whole | {"show": "flows"}),
    }
    results = {"flows": f"{len(flows):,}"}
    results |= {name: f"{_cpu_s(ask):.2f} s" for name, ask in asks.items()}
    for show in ("flows", "top"):
        played = week | {"minute": 540, "minutes": 60, "count": _FRAMES, "show": show}
        size_mb = len(client.get("/frames", query_string=played).data) / 1e6
        results[f"{_FRAMES} frames of `show={show}`"] = f"{size_mb:.1f} MB"
    return results


def run(bench: Bench) -> None:
    size = Size(sorted(bench.rows)[len(bench.rows) // 2], max(bench.aps))
    folder = bench.workspace(size)
    columns = [apart(measured, folder, min_people) for min_people in (5, 1)]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    title = f"Routes over {_DAYS} days of {size}; the targets are 2 s and 5 MB"
    print_table(title, ["", "`min_people=5`", "`min_people=1`"], rows)
