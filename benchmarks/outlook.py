"""Tomorrow's hours, forecast at midnight, on Auckland's counters and MiBici's stations."""

import os
import tempfile
from statistics import median

import urmove
from benchmarks.bench import Bench, timed_ms
from benchmarks.report import print_table


def run(bench: Bench) -> None:
    sets = {
        "Auckland": (bench.auckland(), "2024-01-01", "2025-01-01"),
        "MiBici": (bench.mibici(), "2015-03-01", "2015-07-01"),
    }
    for name, (folder, start, end) in sets.items():
        if not folder:
            continue
        city = urmove.Workspace(folder, min_people=1)
        with tempfile.TemporaryDirectory() as empty:
            os.environ["URMOVE_CACHE"] = empty
            first_ms = timed_ms(lambda: city.outlook(start))
            later_ms = median(timed_ms(lambda: city.outlook(f"{start[:8]}1{n}")) for n in range(5))
            scores = city.outlook_backtest(start, end)
        os.environ["URMOVE_CACHE"] = str(bench.cache)
        rows = [
            [forecast, f"{error:.1f}%", f"{holds:.0%}" if holds == holds else ""]
            for forecast, error, holds, _ in scores.itertuples(index=False)
        ]
        print_table(f"{name}, {start} to {end}", ["forecast", "error", "80% interval holds"], rows)
        print(
            f"\nThe first outlook, with its fit: {first_ms / 1000:.1f} s. Later: {later_ms:.0f} ms."
        )
