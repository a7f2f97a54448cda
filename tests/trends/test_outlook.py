import numpy as np
import pandas as pd
import pytest
import shapely
from tiny_logs import people, values
from trends.counters import PLACES, hourly, imported

import urmove
from urmove.common.caches import Memory
from urmove.trends.outlook import fitting

FORECAST = ["ap", "time", "expected", "low", "high"]


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("URMOVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(fitting, "_CASES", 6000)


def test_it_cannot_look_ahead(load, tmp_path, monkeypatch):
    """The later days are wild in one workspace and missing in the other. Each has its own fit."""
    counts = hourly(days=100)
    counts.loc["2015-03-30":"2015-04-02", "C"] = 0
    wild = counts.copy()
    wild.loc["2015-04-02 14:00":] *= np.random.default_rng(1).choice([0, 9, np.nan], 8)
    at = "2015-04-02 14:00"
    known = imported(load, counts[:"2015-04-02 13:00"]).outlook(at, 7)
    monkeypatch.setenv("URMOVE_CACHE", str(tmp_path / "other"))
    later = imported(load, wild).outlook(at, 7)
    assert known[FORECAST].equals(later[FORECAST]) and "note" not in known.attrs
    assert len(known) == 8 * 7 * 24 and known["actual"].isna().all() and later["actual"].any()


def test_it_beats_last_week_and_its_fit_is_kept_on_disk(load, monkeypatch):
    city = imported(load, hourly(days=116))
    scores = city.outlook_backtest("2015-04-07", every_days=3).set_index("forecast")
    assert scores["error_percent"]["outlook"] < 0.9 * scores["error_percent"]["last week"]
    assert 0.65 < scores["interval_holds"]["outlook"] < 0.92
    first = city.outlook("2015-04-09")
    monkeypatch.setattr(fitting, "_fits", Memory(1))
    monkeypatch.setattr(fitting, "_learn", None)
    assert urmove.Workspace(city.path).outlook("2015-04-09").equals(first)


def test_a_short_log_gives_its_usual_hours_and_says_so(build):
    lines = [
        f"{people(n)} A {day:02}T10:00 {day:02}T10:30"
        for day, n in enumerate([20, 22, 24, 26, 28, 9, 8, 30, 30], 5)
    ]
    city = build(*lines, "x B 05T10:00", min_people=5)
    table = city.outlook(days=4)
    assert "usual hours" in table.attrs["note"] and str(table["time"][0]).startswith(
        "2015-10-14 00"
    )
    at_ten = table[table["time"].dt.hour == 10].query("ap == 'A'")
    assert at_ten["expected"].tolist() == [24, 26, 28, 9]
    assert city.outlook("2015-10-19").query("ap == 'B'")["expected"].isna().sum() <= 1
    assert city.outlook("2016-02-03")["expected"].max() == 24
    with pytest.raises(urmove.UrmoveError, match="1 to 7 days"):
        city.outlook(days=8)


def test_hours_over_a_limit_from_the_table_or_set_later(load):
    places = PLACES.assign(zone=["West"] * 2 + [None] * 6, capacity=[None] * 7 + [150])
    city = imported(load, hourly(days=15), access_points=places)
    urmove.set_capacity(city.path, "West", 120, by="zone")
    urmove.set_capacity(city.path, "A", 9000)
    urmove.set_capacity(city.path, "Middle", 200, area=shapely.box(-0.548, 47, -0.544, 48))
    assert values(city.capacities(), "ap", "capacity") == [
        ("H", 150),
        ("West", 120),
        ("A", 9000),
        ("Middle", 200),
    ]
    over, outlook = city.over_capacity(), city.outlook().set_index(["ap", "time"])["expected"]
    likely = over[over["chance"] == "likely"].set_index("ap")
    assert set(over["ap"]) == {"H", "West", "Middle"}
    assert likely.loc["H", "time"].tolist() == list(outlook["H"].index[outlook["H"] > 150])
    assert likely.loc["Middle", "expected"].max() == (outlook["C"] + outlook["D"]).max()
    assert set(city.crowded("2015-01-19 12:30")["ap"]) == {"H", "West", "Middle"}
    assert city.crowded("2015-01-19 02:30").empty
    urmove.set_capacity(city.path, "H", None)
    assert "H" not in city.capacities()["ap"].tolist()


def test_a_wifi_place_over_its_limit_now(build):
    city = build(f"{people(12)} A 10:00 11:00", f"{people(7, 'q')} B 10:00 11:00")
    assert city.crowded("2015-10-17 10:30").empty and city.over_capacity("2015-10-18").empty
    for ap in "AB":
        urmove.set_capacity(city.path, ap, 10)
    assert values(city.crowded("2015-10-17 10:30"), "ap", "minute", "count") == [("A", 0, 12)]


def test_people_for_each_device_are_tested_on_places_left_out(build):
    lines = [f"{people(10, ap)} {ap} {hour}:00 {hour}:30" for ap in "AB" for hour in (10, 11)]
    city = build(*lines)
    with pytest.raises(urmove.UrmoveError, match="counts at some"):
        city.people_factor()
    counts = pd.DataFrame({"start": ["2015-10-17 10:00", "2015-10-17 11:00"], "A": 20, "B": 30})
    urmove.import_logs(city.path, counts, kind="counts", quiet=True)
    found = city.people_factor()
    assert (found.factor, found.left_out, found.hours, found.error_percent) == (2.5, "place", 4, 40)


def test_a_station_is_over_its_limit_only_by_the_trips_so_far(load):
    start = pd.date_range("2015-10-17 09:00", periods=40, freq="min")
    city = load(pd.DataFrame({"origin": "A", "destination": "B", "start": start, "duration": 600}))
    urmove.set_capacity(city.path, "A", 3)
    assert city.crowded("2015-10-17 09:02:30").empty
    assert values(city.crowded("2015-10-17 09:04"), "ap", "count") == [("A", 5)]
