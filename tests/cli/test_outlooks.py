"""The commands for the series, the outlook and the limits, on counts that repeat each day."""

import pandas as pd
import pytest
import shapely
from trends.counters import PLACES

import urmove


@pytest.fixture
def town(tmp_path):
    """In each hour A counts ten times the hour's number, and B counts 5."""
    times = pd.date_range("2015-01-05", periods=24 * 15, freq="h")
    counts = pd.DataFrame({"time": times, "A": 10 * times.hour, "B": 5})
    options = {"access_points": PLACES[:2].assign(zone="West"), "timezone": "UTC", "quiet": True}
    return urmove.import_logs(tmp_path / "town", counts, kind="counts", **options).path


def test_series(run, town):
    rows = run("series", town, "--from", "2015-01-06", "--to", "2015-01-07").rows
    assert [(row["ap"], float(row["count"])) for row in rows] == [("A", 2760), ("B", 120)]
    hours = run("series", town, "--every", "hour", "--by", "zone").rows
    assert len(hours) == 24 * 15 and float(hours[3]["count"]) == 35


def test_outlook_and_its_backtest(run, town):
    outcome = run("outlook", town, "--days", 2)
    own = [row for row in outcome.rows if row["ap"] == "A"]
    assert [float(row["expected"]) for row in own] == [10 * hour for hour in range(24)] * 2
    assert own[0]["time"].startswith("2015-01-20") and not any(row["actual"] for row in own)
    assert "usual hours" in outcome.err
    scores = run("outlook", town, "--backtest", "--from", "2015-01-13").rows
    assert [row["forecast"] for row in scores][:2] == ["outlook", "last week"]
    assert (float(scores[0]["error_percent"]), int(scores[0]["hours"])) == (0, 96)
    assert "1 to 7 days" in run("outlook", town, "--days", 8).err
    assert run("outlook", town, "--backtest", "--at", "2015-01-13").status


def test_capacity_and_the_hours_over_it(run, town, tmp_path):
    area = tmp_path / "square.geojson"
    area.write_text(shapely.to_geojson(shapely.box(-0.56, 47.4, -0.54, 47.5)))
    run("capacity", town, "A", 215)
    run("capacity", town, "West", 9000, "--by", "zone")
    listed = run("capacity", town, "Square", 232, "--area", area).rows
    assert [row["by"] for row in listed] == ["ap", "zone", "area"]
    over = run("outlook", town, "--over-capacity").rows
    likely = [(row["ap"], row["time"][11:13]) for row in over if row["chance"] == "likely"]
    assert sorted(likely) == [("A", "22"), ("A", "23"), ("Square", "23")]
    assert [row["ap"] for row in run("capacity", town, "A", 0).rows] == ["West", "Square"]
    assert run("capacity", town, "A").status and run("capacity", town, "nowhere", 5).status
