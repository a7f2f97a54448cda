"""DataFrames and Parquet, whose columns already have types."""

import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tiny_logs import values

from urmove import UrmoveError

START = pd.Series(pd.to_datetime(["2015-10-17 10:00", "2015-10-17 10:00"]))
ZONED = START.dt.tz_localize("Europe/Paris")
MINUTE = pd.to_timedelta([60, 60], unit="s")
BASE = {"user": ["ann", "bob"], "ap": ["6", "6"], "start": START, "duration": [60, 60]}
FRAMES = {
    "numbers": {"user": np.array([2**64 - 1, 2**64 - 2], "u8"), "ap": 6, "duration": 60.0},
    "floats": {"user": [1.0, 2.0], "ap": 6.0, "end": np.nan, "age": np.nan},
    "nullable": {"ap": pd.array([6, 6], "Int8"), "age": pd.array([None, 30], "Int64")},
    "objects": {
        "user": pd.Series([1, "bob"], dtype=object),
        "start": ZONED.astype(object),
        "duration": MINUTE.astype(object),
        "end": None,
    },
    "nanoseconds": {"start": START.dt.as_unit("ns"), "duration": MINUTE.as_unit("ns")},
    "other zone": {"start": ZONED.dt.tz_convert("Asia/Tokyo"), "end": pd.NaT},
    "epoch": {"start": 1445068800},
    "categories": {
        "user": pd.Categorical(["ann", "bob"]),
        "ap": pd.Categorical([6.0, 6.0]),
        "start": ZONED.astype("category"),
        "duration": MINUTE.astype("category"),
    },
    "arrow": {"start": START.astype("timestamp[ms][pyarrow]"), "ap": pd.array(["6"] * 2, "string")},
}
PARQUET = {
    "views": {"user": pa.array(["ann", "bob"], pa.string_view()), "end": pa.nulls(2)},
    "uuids": {"user": pa.array([uuid.UUID(int=2**127 + n).bytes for n in (1, 2)], pa.uuid())},
    "decimals": {"user": [b"ann", b"bob"], "ap": [Decimal(6)] * 2, "duration": [Decimal(60)] * 2},
}


def check(city):
    assert values(city.stats(), "ap", "people", "mean_duration_s") == [("6", 2, 60)]
    assert city.period[0] == ZONED[0]


@pytest.mark.parametrize("kind", FRAMES)
def test_frames_and_their_parquet_files(load, tmp_path, kind):
    frame = pd.DataFrame(BASE | FRAMES[kind])
    check(load(frame, timezone="Europe/Paris"))
    if kind not in ("objects", "categories"):  # Parquet cannot hold these as they are
        frame.to_parquet(tmp_path / "log.parquet")
        check(load(tmp_path / "log.parquet", timezone="Europe/Paris"))


@pytest.mark.parametrize("kind", PARQUET)
def test_parquet_from_other_tools(load, tmp_path, kind):
    pq.write_table(pa.table(BASE | PARQUET[kind]), tmp_path / "log.parquet")
    check(load(tmp_path / "log.parquet", timezone="Europe/Paris"))


@pytest.mark.parametrize("index", ["start", ["user", "start"]])
def test_an_index_counts_as_columns(load, index):
    check(load(pd.DataFrame(BASE).set_index(index), timezone="Europe/Paris"))


def test_a_bad_row_is_reported_by_its_position(load, monkeypatch):
    monkeypatch.setattr("urmove.files.typed._BATCH_ROWS", 2)
    frame = pd.DataFrame({"user": [1, 2, None, 2e17], "ap": "A", "start": START[0]}, [9, 8, 7, 6])
    assert load(frame).import_report.rejected["line"].tolist() == [3, 4]


@pytest.mark.parametrize(
    "user", [[1j, 2j], [b"\xff", b"a"], pd.array([[1], [2]], pd.ArrowDtype(pa.list_(pa.int8())))]
)
def test_an_unusable_column_is_named(load, user):
    with pytest.raises(UrmoveError, match="'user' is not text, numbers or times"):
        load(pd.DataFrame(BASE | {"user": user}))


def test_what_is_not_a_log_is_refused(load, write):
    with pytest.raises(UrmoveError, match="a path or a pandas DataFrame"):
        load(pa.table(BASE))
    with pytest.raises(UrmoveError, match="Could not read"):
        load(write("user,ap,start", name="log.parquet"))
