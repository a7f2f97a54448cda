"""The raw log and the access point table, before any import."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

from urmove import Workspace
from urmove.demo import demo_workspace
from urmove.demo.simulation import simulate


def in_metres(table):
    return table[["lon", "lat"]].to_numpy() * [55_400, 111_400]


@pytest.fixture(scope="module")
def city(demo_path):
    return Workspace(demo_path)


@pytest.fixture(scope="module")
def simulated(city):
    return simulate(city.streets)


@pytest.fixture(scope="module")
def aps(simulated):
    return simulated[1]


@pytest.fixture(scope="module")
def log(simulated, aps):
    """Each user's rows in order, with the access point's name."""
    rows = simulated[0].sort_values(["user", "start"], ignore_index=True)
    return rows.assign(name=rows["ap"].cat.rename_categories(aps.set_index("ap")["name"].to_dict()))


def test_a_second_run_gives_the_same_log(city, log):
    assert len(log) == city.info()["rows"]
    assert log["user"].nunique() == city.info()["people"]


def test_a_later_start_reuses_the_cache_without_loading_the_simulator(demo_path, monkeypatch):
    monkeypatch.setenv("URMOVE_CACHE", str(demo_path.parent))
    assert demo_workspace() == demo_path
    code = "import sys, urmove.demo as d; d.demo_workspace(); sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_access_points_are_named_zoned_and_spread_over_the_extract(city, aps):
    assert len(aps) == aps["ap"].nunique() == aps["name"].nunique() == 250
    assert 18 <= aps["zone"].nunique() <= 25
    west, south, east, north = city.streets.bounds
    assert (aps["lon"].between(west, east) & aps["lat"].between(south, north)).all()
    apart_m = pdist(in_metres(aps))
    assert apart_m[apart_m < 30].tolist() == [0, 0]  # two floors of Stockmann, and of Forum


def test_every_tram_stop_has_an_access_point(city, aps):
    venues = city.streets.venues
    platforms = venues[venues["category"].str.contains("tram")]
    stops = aps[aps["name"].str.contains("tram stop")]
    assert len(platforms) >= 20
    assert cdist(in_metres(platforms), in_metres(stops)).min(axis=1).max() < 35


def test_nobody_is_in_two_places_or_outruns_a_tram(log, aps):
    same_user = (log["user"] == log["user"].shift()).to_numpy()[1:]
    start, end = log["start"].to_numpy(), log["end"].to_numpy()
    assert not (start[1:] < end[:-1])[same_user].any()

    steps_m = np.hypot(*np.diff(in_metres(aps)[log["ap"].cat.codes], axis=0).T)
    took_s = (end[1:] - start[:-1]) / np.timedelta64(1, "s")
    assert (steps_m / took_s)[same_user].max() < 8
    assert np.median(steps_m[same_user]) < 100  # they are seen along the way


def test_trams_keep_a_timetable(log):
    # Only line 7 calls at both, so these riders all come on one tram every ten minutes.
    arrivals = log[
        (log["name"] == "Kansallisarkisto tram stop")
        & (log["name"].shift() == "Senaatintori tram stop")
    ]
    by_minute = (arrivals["start"].dt.minute % 10).value_counts(normalize=True)
    assert by_minute.head(3).sum() > 0.8


def test_workers_come_back_to_their_own_office(log):
    long_stays = log[log["end"] - log["start"] > pd.Timedelta(hours=3)]
    at_desks = long_stays[long_stays["start"].dt.hour < 10]
    habits = at_desks.groupby("user", observed=True)["ap"].agg(["size", "nunique"])
    regulars = habits[habits["size"] >= 4]
    assert len(regulars) > 300
    assert (regulars["nunique"] == 1).mean() > 0.9


def test_a_few_profile_fields_are_blank(log):
    people = log.drop_duplicates("user")
    assert people[["age", "gender", "language"]].isna().mean().between(0.01, 0.06).all()
    assert set(people["gender"].dropna()) == {"F", "M", "other"}
    assert {"fi", "sv", "en", "de", "ja", "zh", "et", "ru", "es"} <= set(people["language"])
