"""A log of any length. More rows make a longer history, not a busier day."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

ROWS_A_DAY = 125_000
_SIDE = 16  # the access points lie on a square grid
_STOPS = 10  # in each walk
_USERS = 200_000


def access_points() -> pd.DataFrame:
    row, column = np.divmod(np.arange(_SIDE**2), _SIDE)
    ids = [f"ap{number:03}" for number in range(_SIDE**2)]
    zones = [f"zone{number}" for number in row // 4 * 4 + column // 4]
    return pd.DataFrame(
        {"ap": ids, "lat": 60 + row / 1500, "lon": 25 + column / 750, "zone": zones}
    )


def write_log(path: Path, rows: int) -> None:
    """Walks that mostly follow a few streets, around the afternoon, in order of time."""
    random, walks = np.random.default_rng(1), rows // _STOPS
    shape = walks, _STOPS
    steps = random.choice([1, 0, -1, _SIDE], shape, p=[0.8, 0.08, 0.06, 0.06])
    ap = (random.zipf(1.3, (walks, 1)) * 37 + steps.cumsum(axis=1)) % _SIDE**2
    stay_s = random.lognormal(5, 1.2, shape).clip(5, 20_000).astype(int)
    day = random.integers(max(rows // ROWS_A_DAY, 1), size=(walks, 1))
    out_s = day * 86_400 + random.normal(14 * 3600, 3 * 3600, (walks, 1)).astype(int)
    start_s = out_s + stay_s.cumsum(axis=1) - stay_s
    end_s = start_s + (stay_s + random.integers(-20, 10, shape)).clip(1)
    order = np.argsort(start_s, axis=None, kind="stable")
    user = random.integers(_USERS, size=walks)[order // _STOPS]
    monday = np.datetime64("2025-05-05", "s")
    macs = [f"06:00:00:{number.to_bytes(3).hex(':')}" for number in range(_USERS)]
    columns = {
        "user": pa.array(macs).take(user),
        "ap": pa.array(access_points()["ap"]).take(ap.ravel()[order]),
        "start": monday + start_s.ravel()[order].astype("timedelta64[s]"),
        "end": monday + end_s.ravel()[order].astype("timedelta64[s]"),
        "age": 16 + user % 61,
        "gender": pa.array(["F", "M"]).take(user % 2),
        "language": pa.array(["fi", "fi", "fi", "fi", "sv", "en", "ru"]).take(user % 7),
    }
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))
