"""Closing each of the demo's busiest streets, in CPU time."""

import time
from collections.abc import Callable
from pathlib import Path

import shapely

import urmove
from benchmarks.bench import Bench, apart
from benchmarks.report import print_table, spread

_STREETS = 20
_AREA_DEGREES = 0.001


def cpu_ms(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return (time.process_time() - began) * 1000


def first_ms(folder: Path, shape: shapely.Geometry) -> float:
    """In a new process, so that it also loads its libraries, the streets and the flows."""
    city = urmove.Workspace(folder)
    return cpu_ms(lambda: city.closure(shape))


def run(bench: Bench) -> None:
    city = urmove.Workspace(bench.demo())
    busiest = city.street_load().dropna(subset="name").drop_duplicates("name").head(_STREETS)
    points = shapely.line_interpolate_point(busiest.geometry.to_numpy(), 0.5, normalized=True)
    lines = [city.streets.line_across(point.x, point.y, 10) for point in points]
    rows = [["the first in a process", spread([apart(first_ms, city.path, s) for s in lines[:3]])]]
    for name, shapes in {
        "a street": lines,
        "a block": shapely.buffer(points, _AREA_DEGREES),
    }.items():
        rows.append([name, spread([cpu_ms(lambda: city.closure(shape)) for shape in shapes])])
    title = "A closure over the demo's whole log; the target is 1,000 ms"
    print_table(title, ["closing", "CPU ms, median / worst"], rows)
