"""A log of any length. More rows make a longer history, not a busier day.

The seed decides its shape too: how many people, how long they walk and stay, and how often a row
is open or repeated.
"""

from collections.abc import Iterator
from math import isqrt
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

ROWS_A_DAY = 125_000
FIRST_DAY = np.datetime64("2014-05-05", "s")  # a Monday, so long ago that no end lies in the future
_DAYS_AT_ONCE = 16
_LANGUAGES = pa.array(["fi", "fi", "fi", "fi", "sv", "en", "ru"])


def access_points(count: int) -> pd.DataFrame:
    """On a square grid, in zones of up to 16."""
    side = isqrt(count - 1) + 1
    row, column = np.divmod(np.arange(count), side)
    zones = [f"zone{number}" for number in row // 4 * side + column // 4]
    ids = [f"ap{number:04}" for number in range(count)]
    return pd.DataFrame(
        {"ap": ids, "lat": 60 + row / 1500, "lon": 25 + column / 750, "zone": zones}
    )


def write_log(path: Path, rows: int, aps: int, seed: int) -> None:
    parts = days(rows, aps, seed)
    first = next(parts)
    options = csv.WriteOptions(quoting_style="none")
    with csv.CSVWriter(path, first.schema, write_options=options) as writer:
        writer.write_table(first)
        for part in parts:
            writer.write_table(part)


def day_count(rows: int) -> int:
    return max(rows // ROWS_A_DAY, 4)


def days(rows: int, aps: int, seed: int, first_day: int = 0) -> Iterator[pa.Table]:
    """Walks that mostly follow a few streets, in order of time. Even a small log has four days."""
    shape = np.random.default_rng(seed)
    users, stops = (
        min(int(shape.integers(100_000, 400_000)), rows // 10),
        int(shape.integers(6, 14)),
    )
    stay, open_share, repeat_share = shape.uniform(4.5, 5.5), *shape.uniform(0, 0.03, 2)
    macs = pa.array([shape.bytes(6).hex(":") for _ in range(users)])
    ids, side = pa.array(access_points(aps)["ap"]), isqrt(aps - 1) + 1
    in_all = day_count(rows)
    for first in range(0, in_all, _DAYS_AT_ONCE):
        count = min(_DAYS_AT_ONCE, in_all - first)
        random, size = np.random.default_rng([seed, first_day + first]), rows * count // in_all
        walks = -(-size // stops), stops
        steps = random.choice([1, 0, -1, side], walks, p=[0.8, 0.08, 0.06, 0.06])
        ap = (random.zipf(1.3, (walks[0], 1)) % aps * 37 + steps.cumsum(axis=1)) % aps
        stay_s = random.lognormal(stay, 1.2, walks).clip(5, 20_000).astype(int)
        day = first_day + first + random.integers(count, size=(walks[0], 1))
        out_s = day * 86_400 + random.normal(14 * 3600, 3 * 3600, day.shape).astype(int)
        start_s = out_s + stay_s.cumsum(axis=1) - stay_s
        end_s = start_s + (stay_s + random.integers(-20, 10, walks)).clip(1)
        order = np.argsort(start_s.ravel()[:size], kind="stable")
        order = order[(np.arange(size) - (random.random(size) < repeat_share)).clip(0)]
        user = random.integers(users, size=walks[0])[order // stops]
        ends = FIRST_DAY + end_s.ravel()[order].astype("timedelta64[s]")
        yield pa.table(
            {
                "user": macs.take(user),
                "ap": ids.take(ap.ravel()[order]),
                "start": FIRST_DAY + start_s.ravel()[order].astype("timedelta64[s]"),
                "end": pa.array(ends, mask=random.random(size) < open_share),
                "age": 16 + user % 61,
                "gender": pa.array(["F", "M"]).take(user % 2),
                "language": _LANGUAGES.take(user % 7),
            }
        )
