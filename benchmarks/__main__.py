"""Every benchmark, or those named. docs/speed.md has the results."""

import argparse
import secrets
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.bench import Bench

SUITES = [
    "features",
    "importing",
    "adding",
    "window",
    "flows",
    "routes",
    "cluster",
    "stepping",
    "clicks",
    "questions",
    "closure",
    "trends",
    "playback",
    "workshop",
    "live",
    "memory",
    "batches",
    "month",
    "recommending",
    "forecast_gain",
    "start",
    "forecast_speed",
    "cells",
    "disclosure",
    "effects",
    "outlook",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--rows", type=int, nargs="+", default=[10**5, 10**6, 10**7])
    parser.add_argument("--aps", type=int, nargs="+", default=[250, 5000], help="access points")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="new each run")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the logs, to use again")
    asked = parser.parse_args()
    if unknown := set(asked.suites) - set(SUITES):
        parser.error(f"There is no suite {unknown.pop()}.")
    print(f"Seed {asked.seed}")
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench((asked.keep or Path(temporary)).absolute(), asked.seed, asked.rows, asked.aps)
        for suite in asked.suites or SUITES:
            import_module(f"benchmarks.{suite}").run(bench)
