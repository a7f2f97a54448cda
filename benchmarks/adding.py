"""One more day, on histories of three lengths, beside importing everything at once."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import pyarrow as pa
from pyarrow import csv

import urmove
from benchmarks import synthetic
from benchmarks.bench import Bench, apart
from benchmarks.report import print_table
from urmove.common.bundled import DATA
from urmove.streets import read_streets

_HISTORY_DAYS = [59, 365, 1095]
_ROWS_A_DAY = 10_000  # so that three years fit in a few minutes
_APS = 250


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


def run(bench: Bench) -> None:
    rows = []
    for days in _HISTORY_DAYS:
        with TemporaryDirectory(dir=bench.cache) as scratch:
            history, day = apart(_write_days, Path(scratch), bench.seed, days)
            for has_streets in (False, True):
                folder = Path(scratch, "city")
                all_s = apart(_cpu_s, folder, history, True, has_streets)
                day_s = apart(_cpu_s, folder, day, False, has_streets)
                shutil.rmtree(folder)
                cells = [f"{all_s:.1f}", f"{day_s:.2f}", f"{day_s / all_s:.0%}"]
                rows.append([f"{days:,}", "yes" if has_streets else "no", *cells])
    header = ["days of history", "streets", "all of them", "one more day", "share"]
    print_table("One more day, in CPU seconds; the target is 10% at 59 days", header, rows)
