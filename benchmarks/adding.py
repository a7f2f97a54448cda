"""One more day on histories of three lengths, and live rows on a large street network."""

import shutil
from math import isqrt
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pyarrow as pa
import shapely
from pyarrow import csv

import urmove
from benchmarks import synthetic
from benchmarks.bench import Bench, apart
from benchmarks.report import print_table
from urmove.common.bundled import DATA
from urmove.common.geometry import distance_m
from urmove.streets import Streets, read_streets, schema

_HISTORY_DAYS = [59, 365, 1095]
_ROWS_A_DAY = 10_000  # so that three years fit in a few minutes
_APS = 250
_RUNS = 3

_CITY_WAYS, _CITY_APS, _CITY_ROWS = 200_000, 5000, 500_000
_BATCH_ROWS, _BATCHES = 5000, 10
_JUMPING_SHARES = [0, 0.01]


def _write_days(folder: Path, seed: int, days: int) -> list[Path]:
    """The history and the next day. Every length has the same people, and days as busy."""
    synthetic.ROWS_A_DAY = _ROWS_A_DAY
    longest = synthetic.days((max(_HISTORY_DAYS) + 1) * _ROWS_A_DAY, _APS, seed)
    parts, rows = [], 0
    while rows < (days + 1) * _ROWS_A_DAY and (part := next(longest, None)) is not None:
        parts.append(part)
        rows += len(part)
    table, paths = pa.concat_tables(parts), [folder / "history.csv", folder / "day.csv"]
    csv.write_csv(table.slice(0, days * _ROWS_A_DAY), paths[0])
    csv.write_csv(table.slice(days * _ROWS_A_DAY, _ROWS_A_DAY), paths[1])
    return paths


def _cpu_s(folder: Path, log: Path, is_first: bool, has_streets: bool) -> float:
    """Of all threads. A tiny import comes first, so that start-up is left out."""
    table = synthetic.access_points(_APS)
    table[["lat", "lon"]] += [0.163, -0.068]  # onto the demo's streets
    streets = read_streets(DATA / "helsinki.osm.pbf", None) if has_streets else None
    given = {"access_points": table, "osm": streets, "timezone": "UTC", "force": True}
    with TemporaryDirectory() as scratch:
        first_rows = csv.open_csv(log).read_next_batch().slice(0, 500).to_pandas()
        urmove.import_logs(Path(scratch, "tiny"), first_rows, quiet=True, **given)
    began_s = process_time()
    urmove.import_logs(folder, log, quiet=True, **given if is_first else {"force": True})
    return process_time() - began_s


def _one_more_day_s(folder: Path, day: Path, has_streets: bool) -> float:
    with TemporaryDirectory(dir=folder.parent) as scratch:
        copy = shutil.copytree(folder, Path(scratch, "city"))
        return apart(_cpu_s, copy, day, False, has_streets)


def _street_grid(seed: int) -> Streets:
    """An uneven grid, 10 km across, with the access points in its middle."""
    side = isqrt(_CITY_WAYS // 2) + 1
    junction = np.arange(side * side).reshape(side, side)
    u = np.append(junction[:, :-1], junction[:-1])[:_CITY_WAYS]
    v = np.append(junction[:, 1:], junction[1:])[:_CITY_WAYS]
    cells = np.column_stack(np.divmod(junction.ravel(), side)[::-1])
    cells = cells + np.random.default_rng(seed).uniform(-0.3, 0.3, cells.shape)
    points = [24.957, 59.978] + cells / side * [0.18, 0.09]
    edges = {
        "u": u,
        "v": v,
        "name": pa.nulls(len(u), pa.string()),
        "highway": ["residential"] * len(u),
        "covered": np.zeros(len(u), bool),
        "penalty": np.ones(len(u)),
        "length_m": distance_m(points[u], points[v]),
        "geometry": shapely.to_wkb(shapely.linestrings(np.stack([points[u], points[v]], axis=1))),
    }
    box = [[degrees] for degrees in (*points.min(axis=0), *points.max(axis=0))]
    unused = ("venues", "trams", "shapes", "labels")
    return Streets(
        {
            "bounds": pa.table(box, schema=schema.BOUNDS),
            "edges": pa.table(edges).cast(schema.EDGES),
            **{name: getattr(schema, name.upper()).empty_table() for name in unused},
        }
    )


def _city_rows(seed: int, jumping_share: float, first_day: int) -> pa.Table:
    """Some rows are moved to any access point, which makes pairs that are new and far apart."""
    rows = pa.concat_tables(synthetic.days(_CITY_ROWS, _CITY_APS, seed, first_day))
    random, ids = np.random.default_rng([seed, first_day]), rows["ap"].to_numpy()
    anywhere = random.choice(synthetic.access_points(_CITY_APS)["ap"].to_numpy(), len(rows))
    ids = np.where(random.random(len(rows)) < jumping_share, anywhere, ids)
    return rows.set_column(rows.schema.get_field_index("ap"), "ap", pa.array(ids))


def _import_city_s(folder: Path, seed: int, jumping_share: float) -> float:
    rows, streets = _city_rows(seed, jumping_share, 0).to_pandas(), _street_grid(seed)
    given = {"access_points": synthetic.access_points(_CITY_APS), "timezone": "UTC", "force": True}
    began_s = process_time()
    urmove.import_logs(folder, rows, osm=streets, quiet=True, **given)
    return process_time() - began_s


def _add_to_city(folder: Path, seed: int, jumping_share: float) -> list[str]:
    """One person appears, and crosses the city twice. Then the next day comes in batches."""
    later = _city_rows(seed, jumping_share, synthetic.day_count(_CITY_ROWS))
    batches = [later.slice(n * _BATCH_ROWS, _BATCH_ROWS).to_pandas() for n in range(_BATCHES)]
    intake = urmove.Intake(folder)

    def cpu_s(*sent: object) -> float:
        began_s = process_time()
        for rows in sent:
            intake.add(rows)
        return process_time() - began_s

    row = "user,ap,start\nann,ap{:04},2014-05-08 23:{:02}"
    no_move_s, first_pair_s, next_pair_s = (
        cpu_s(row.format(ap, minute).encode()) for minute, ap in enumerate([1, _CITY_APS - 2, 3])
    )
    rate = _BATCHES * _BATCH_ROWS / cpu_s(*batches)
    return [f"{no_move_s:.2f}", f"{first_pair_s:.2f}", f"{next_pair_s:.2f}", f"{rate:,.0f}"]


def one_more_day(bench: Bench) -> None:
    rows = []
    for days in _HISTORY_DAYS:
        with TemporaryDirectory(dir=bench.cache) as scratch:
            history, day = apart(_write_days, Path(scratch), bench.seed, days)
            for has_streets in (False, True):
                folder = Path(scratch, "city")
                all_s = apart(_cpu_s, folder, history, True, has_streets)
                day_s = median(_one_more_day_s(folder, day, has_streets) for _ in range(_RUNS))
                shutil.rmtree(folder)
                cells = [f"{all_s:.1f}", f"{day_s:.2f}", f"{day_s / all_s:.1%}"]
                rows.append([f"{days:,}", "yes" if has_streets else "no", *cells])
    header = ["days of history", "streets", "all of them", "one more day", "share"]
    print_table("One more day, in CPU seconds; the target is 10% at 59 days", header, rows)


def large_network(bench: Bench) -> None:
    rows = []
    for share in _JUMPING_SHARES:
        with TemporaryDirectory(dir=bench.cache) as scratch:
            city = Path(scratch, "city"), bench.seed, share
            import_s = apart(_import_city_s, *city)
            rows.append([f"{share:.0%}", f"{import_s:.1f}", *apart(_add_to_city, *city)])
    header = ["rows that jump", "the import", "a first row", "a first new pair", "the next"]
    title = f"{_CITY_WAYS:,} ways and {_CITY_APS:,} access points, in CPU seconds"
    print_table(title, [*header, "live rows a second"], rows)


def run(bench: Bench) -> None:
    one_more_day(bench)
    large_network(bench)
