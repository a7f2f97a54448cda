"""Spreadsheets, JSON, folders and map layers, and the limits on their size."""

import gzip
import json
import zipfile
from datetime import date, datetime, time, timedelta

import geopandas as gpd
import openpyxl
import pandas as pd
import pytest
from tiny_logs import INPUTS, values

from urmove import UrmoveError
from urmove.pipeline.intake import Intake

TABLE = INPUTS / "access_points.csv"
RECORD = {"user": "ann", "ap": "A", "start": "2015-10-17 10:00", "duration": 60}


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "log.xlsx")
        return tmp_path / "log.xlsx"

    return workbook


def test_a_workbook_gives_every_sheet_with_the_logs_columns(load, workbook):
    header, midnight = [None, "User", "AP", "Start", "Duration"], datetime(2015, 10, 17)
    rows = [
        [None, 123456789012345, 7, midnight, timedelta(minutes=14)],
        [None, 123456789012346, 7, midnight + timedelta(hours=1), time(0, 6)],
        [None, 2e17, 7, midnight, 60],
    ]
    more = [header, [None, "bob", "7", "2015-10-17 12:00", 600]]
    city = load(workbook(notes=[["user"]], one=[[], [None, "Title"], header, *rows], two=more))
    assert values(city.stats(), "ap", "people", "mean_duration_s") == [("7", 3, 600)]
    assert city.import_report.rejections() == [
        "log.xlsx sheet one row 6: its user has lost digits as a rounded number"
    ]


def test_typed_dates_and_times_in_their_own_columns(load, workbook):
    rows = [["Date", "Heure de début", "Heure de fin", "Utilisateur", "Borne"]]
    rows.append([date(2015, 10, 17), time(23, 50), time(0, 10), "ann", "A"])
    stats = load(workbook(log=rows)).stats("2015-10-18 00:00", "2015-10-18 00:05")
    assert values(stats, "people", "mean_duration_s") == [(1, 1200)]


def test_a_start_and_an_end_with_a_date_column_each(load, write):
    header = "user,ap,start date,start time,end date,end time"
    city = load(write(header, "ann,A,17/10/2015,10:00,18/10/2015,09:00"))
    assert city.stats()["mean_duration_s"].tolist() == [23 * 3600]


def test_json_keeps_long_ids_apart_and_reads_nested_keys(load, write):
    rest = {"ap": {"name": "A"}, "time": 1445089800, "heard": {"secret": 1}}
    rows = [{"user": 10**24 + n} | rest for n in (1, 2)]
    city = load(write(json.dumps({"links": [{"a": 1}], "a": {"b": rows}}), name="log.json"))
    assert values(city.stats(), "ap", "people") == [("A", 2)]
    assert "secret" not in str(city.import_report)


@pytest.mark.parametrize("name", ["log.jsonl", "log.json", "log.ndjson.gz"])
def test_json_lines_name_their_bad_lines(load, tmp_path, name):
    lines = [json.dumps(RECORD), "", '{"user": "secret', json.dumps(RECORD | {"user": "bob"})]
    content = "\r\n".join(lines).encode("utf-8-sig")
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    city = load(tmp_path / name)
    assert city.stats()["people"].tolist() == [2]
    assert city.import_report.rejections() == [f"{name} line 3: it is not a JSON object"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '[{"user": "secret", ', "not valid JSON"),
        ("a.json", '{"secret": {"ap": 1}}', "no list of objects"),
        ("a.json", "[" * 5000, "nested too deeply|not valid JSON"),
        ("a.geojson", '{"type": "FeatureCollection", "features": [1]}', "not valid GeoJSON"),
        ("a.xlsx", "secret", "Could not read"),
        ("a.gpkg", "secret", "not a GeoPackage"),
        ("a.csv.gz", "secret", "Could not read"),
    ],
    ids=range(7),
)
def test_broken_files_are_refused_without_being_quoted(load, write, name, content, cause):
    with pytest.raises(UrmoveError, match=cause) as refusal:
        load(write(content, name=name))
    assert "secret" not in str(refusal.value)


def test_a_folder_gives_its_logs_and_names_the_rest(load, write, tmp_path):
    (tmp_path / "in" / "more").mkdir(parents=True)
    write("user,ap,time", "bob,A,2015-10-17 10:00", name="in/a.csv")
    write(json.dumps([RECORD]), name="in/more/b.json")
    write("mac,lat,lon", "A,47,1", name="in/aps.csv")
    write("junk", name="in/._a.csv")
    city = load(tmp_path / "in")
    assert city.stats()["people"].tolist() == [2]
    assert [line for line in city.import_report.warnings if "not read" in line] == [
        "aps.csv was not read: it has no column of times"
    ]


@pytest.mark.parametrize("suffix", ["geojson", "gpkg", "zip"])
def test_map_layers_are_read_in_their_own_system(load, tmp_path, suffix):
    table = pd.read_csv(TABLE)
    points = gpd.points_from_xy(table["lon"], table["lat"], crs=4326).to_crs(2154)
    path = tmp_path / f"aps.{suffix}"
    layer = gpd.GeoDataFrame(table[["ap", "name"]], geometry=points)
    layer.to_file(path.with_suffix(".shp") if suffix == "zip" else path)
    if suffix == "zip":
        parts = list(tmp_path.glob("aps.*"))
        with zipfile.ZipFile(path, "w") as archive:
            for part in parts:
                archive.write(part, f"export/{part.name}")
    city = load(INPUTS / "clean.csv", access_points=path)
    columns = "name", "lat", "lon"
    assert values(city.stats().round(4), *columns) == values(table, *columns)


def test_positions_in_the_log_place_access_points_and_set_the_clock(load, write):
    rows = [f"ann,A,2015-10-17 10:0{n},{lat},1" for n, lat in enumerate([47, 47.5, 49, ""])]
    city = load(write("user,ap,time,lat,lon", *rows))
    assert values(city.stats(), "lat", "lon") == [(47.5, 1)]
    assert str(city.timezone) == "Europe/Paris"


def test_positions_are_pooled_over_the_logs(load, write):
    head = "user,ap,time,lat,lon"
    logs = [write(head, f"ann,A,2015-10-17 10:{n},{n},1", name=f"{n}.csv") for n in (47, 48)]
    assert values(load(logs).stats(), "lat") == values(load(logs[::-1]).stats(), "lat")
    assert load(logs).stats()["lat"].tolist() == [47.5]


def test_a_shifted_row_puts_no_user_among_the_places(load, write):
    good = [f"2015-10-17 10:0{n},A,ann,47,1" for n in range(3)]
    log = write("time,ap,user,lat,lon", *good, "B,alice,2015-10-17 10:07,47,1")
    city = load(log)
    assert "alice" not in str(city.import_report)
    assert Intake(city).add(log).accepted == 3
    assert city.places().labels.tolist() == ["A"]


def test_a_file_that_unpacks_too_far_is_refused(load, tmp_path, monkeypatch):
    monkeypatch.setattr("urmove.files.limits.ANY_RATIO_BYTES", 1000)
    content = b"user,ap,time\n" + b"\n" * 2_000_000
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(content))
    for name in ("a.xlsx", "a.zip"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a", content)
    for name in ("a.csv.gz", "a.xlsx", "a.zip"):
        with pytest.raises(UrmoveError, match="unpacks to over 200 times"):
            load(tmp_path / name)


def test_other_sizes_beyond_the_limits_are_refused(load, write, workbook, monkeypatch):
    with pytest.raises(UrmoveError, match="line of over 1,000,000"):
        load(write("user,ap,time", *[""] * 60, "x" * 1_000_001))
    monkeypatch.setattr("urmove.files.limits.JSON_CHARACTERS", 10)
    with pytest.raises(UrmoveError, match="MB of JSON"):
        load(write(json.dumps([RECORD]), name="a.json"))
    monkeypatch.setattr("urmove.files.limits.SHEET_CELLS", 55)
    with pytest.raises(UrmoveError, match="spans over 55 cells"):
        load(workbook(log=[["a"] * 28] * 2))
