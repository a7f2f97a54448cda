"""A workspace of format 1 is read as it is, and becomes format 2 when its rows change."""

import json

import pandas as pd
import pyarrow as pa
import pytest
from store.mishaps import files
from tiny_logs import log, values

import urmove
from urmove.pipeline.visiting import store_rows
from urmove.store.transaction import changing

CHANGES = {
    "import": lambda path: urmove.import_logs(path, log("new B 20T10:00"), quiet=True),
    "live row": lambda path: urmove.Intake(path).add(log("new B 20T10:00")),
    "forget": lambda path: urmove.forget(path, before="2015-10-17"),
}


def figures(path):
    city = urmove.Workspace(path, min_people=1)
    window = city.window("2015-10-17", "2015-10-19")
    tables = window.stats().drop(columns="timeout_share"), window.flows(), window.top_routes(9)
    kept = city.cell_logs["phone"].base_names, city.streets.venues["name"].tolist()
    return [values(table, *table.columns) for table in tables], kept, city.info()["timeout_s"]


def format_of(path):
    return json.loads((path / "manifest.json").read_text())["format"]


def test_reading_changes_no_file(town_path):
    before = files(town_path)
    figures(town_path)
    assert (files(town_path), format_of(town_path)) == (before, 1)


@pytest.mark.parametrize("change", CHANGES)
def test_the_first_change_keeps_every_figure(town_path, change):
    before = figures(town_path)
    CHANGES[change](town_path)
    assert (figures(town_path), format_of(town_path)) == (before, 2)


@pytest.mark.parametrize("change", CHANGES)
def test_a_placeholder_end_that_format_1_cut_to_a_day_becomes_open(town_path, change):
    with changing(town_path, lambda: None) as stored:
        row = stored.tables[stored.manifest.names("rows/")[0]][:1]
        for name, time in [("start", "2015-10-25"), ("end", "2099-12-31")]:
            times = pa.array([pd.Timestamp(time)], pa.timestamp("us"))
            row = row.set_column(row.column_names.index(name), name, times)
        store_rows(stored, row)
    CHANGES[change](town_path)
    assert f"{urmove.Workspace(town_path).period[1]:%F %R}" == "2015-10-25 00:10"
