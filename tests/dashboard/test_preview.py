"""What a page needs around an import: a preview, corrected columns, progress and cancelling."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from tiny_logs import INPUTS

import urmove
from urmove.dashboard.pages.data.file_cards import file_cards
from urmove.dashboard.pages.data.preview import preview
from urmove.dashboard.pages.data.uploads import Uploads
from urmove.dashboard.ui.widgets import to_json
from urmove.sources.known import knowledge


def test_a_log():
    seen = preview(INPUTS / "spreadsheet_fr.csv")
    assert (seen.kind, seen.date_order, seen.missing) == ("log", "dmy", [])
    assert seen.roles["start"] == seen.header[2] == "Début"
    assert (len(seen.rows), seen.rows[0][2]) == (5, "17/10/2015 15:50:00")
    assert preview(INPUTS / "ambiguous_dates.csv").date_order == "ambiguous"
    assert preview(INPUTS / "clean.csv").date_order is None


def test_a_table():
    seen = preview(INPUTS / "access_points_fr.csv")
    assert (seen.kind, seen.roles["id"], seen.timezone) == (
        "access_points",
        "Borne",
        "Europe/Paris",
    )
    assert not seen.needs_crs
    assert preview(INPUTS / "access_points_projected.csv").needs_crs


def test_other_kinds(write):
    assert preview(write("time,cell,lat,lon")).kind == "cells"
    assert preview(write(name="city.osm.pbf")).kind == "osm"
    assert preview(write("a,b")).kind is None
    assert preview(write("a,b"), kind="access_points").missing == ["id", "lat", "lon"]


def test_a_role_can_be_given_no_column(load):
    assert preview(INPUTS / "clean.csv", columns={"user": ""}).missing == ["user"]
    assert load(INPUTS / "clean.csv", columns={"age": ""}).stats()["mean_age"].isna().all()


def test_cancelling_changes_nothing_and_leaves_no_folder(tmp_path):
    def cancel(stage, share=None):
        if stage.startswith("Finding") and share:
            raise KeyError

    before = urmove.import_logs(tmp_path / "old", INPUTS / "clean.csv", quiet=True).info()
    for name in ("old", "new"):
        with pytest.raises(KeyError):
            urmove.import_logs(tmp_path / name, INPUTS / "numeric_ids.csv", progress=cancel)
    assert urmove.Workspace(tmp_path / "old").info() == before
    assert [path.name for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("gaps", "expected"), [([30], 30), (range(5, 60), 0)])
def test_the_pace_at_which_devices_sign_in_again(write, gaps, expected):
    times = pd.Timestamp("2015-10-17") + pd.to_timedelta(np.resize(gaps, 80).cumsum(), "min")
    assert (
        preview(write("user,ap,time", *(f"x,A,{t}" for t in times))).resighted_minutes == expected
    )


@pytest.mark.parametrize(
    "ids",
    [
        ["0a:1b:2c:3d:4e:5f", "0a:1b:2c:3d:4e:60"],
        ["0A 1B 2C 3D 4E 5F", "0A 1B 2C 3D 4E 60"],
        ["0a1b2c-3d4e5f", "0a1b2c-3d4e60"],
        ["jsmith", "mdupont"],
        ["33612345678", "33612345679"],
    ],
)
@pytest.mark.parametrize(
    "lines",
    [
        ["zork,ap,start", "{0},Gare,2015-10-17 10:00", "{1},Gare,2015-10-17 10:05"],
        ["zork,blip,quux", "{0},Gare,2015-10-17 10:00", "{1},Gare,2015-10-17 10:05"],
        ["user,ap,start,note", "x1,Gare,2015-10-17 10:00,{0}", "x2,Gare,2015-10-17 10:05,by {1}"],
        ["zork,lat,lon", "{0},47.47,-0.55", "{1},47.48,-0.55"],
        ["{0},Gare,2015-10-17 10:00", "{1},Gare,2015-10-17 10:05"],
    ],
    ids=["user unknown", "all unknown", "in a note", "like a table", "no header"],
)
def test_the_page_shows_no_whole_id_in_any_column(tmp_path, ids, lines):
    uploads = Uploads(tmp_path)
    file = uploads.add("log.csv", io.BytesIO("\n".join(lines).format(*ids).encode()))
    file.look(None, knowledge(None, None))
    shown = " ".join(texts(json.loads(to_json(file_cards([file])))))
    assert "log.csv" in shown
    assert not [each for each in ids if each in shown]


def texts(part):
    if isinstance(part, dict):
        return texts(part["props"].get("children"))
    return (
        [text for each in part for text in texts(each)] if isinstance(part, list) else [str(part)]
    )


def test_places_and_times_stay_readable(write):
    seen = preview(write("user,ap,start,seen", "17,Gare,2015-10-17 10:00,2015-10-17 10:01:02"))
    assert seen.rows == [["1•••", "Gare", "2015-10-17 10:00", "2015-10-17 10:01:02"]]
