"""The KTH campus log, from the folder that URMOVE_REAL_DATA names, and the span that is scored."""

import os
import sys
from pathlib import Path

import pandas as pd

import urmove

SCORED = "2014-01-02 11:00", "2014-01-02 23:00"
TIMEOUT = "35m"


def files() -> Path:
    if "URMOVE_REAL_DATA" not in os.environ:
        sys.exit("Set URMOVE_REAL_DATA to the folder that holds kth/, or choose other rows.")
    return Path(os.environ["URMOVE_REAL_DATA"]) / "kth"


def read_log() -> pd.DataFrame:
    log = pd.concat(pd.read_csv(path, dtype=str) for path in sorted(files().glob("2014-*.csv")))
    log = log.rename(columns={"timestamp": "start", "client": "user", "AP": "ap"})
    return log.assign(start=pd.to_datetime(log["start"])).reset_index(drop=True)


def workspace(folder: Path, log: pd.DataFrame) -> urmove.Workspace:
    table = files() / "access_points.csv"
    return urmove.import_logs(folder, log, access_points=table, timeout=TIMEOUT, quiet=True)
