import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from tiny_logs import ACCESS_POINTS, at, people, values, walk

COLUMNS = "origin", "destination", "journeys", "people"


def test_a_journey_runs_from_one_stay_to_the_next(build):
    city = build(
        *["ann A 09:00 10:00", "ann B 10:00 10:02", "ann C 10:02 10:12", "ann D 10:12 10:13"],
        *["bob A 10:00 10:01", "bob B 10:01 10:02", "bob C 10:30 10:31", "bob D 10:31 10:32"],
        *walk("cy", "ABCA"),
        *["di A 10:00 10:01", "di B 10:01 10:06", "di C 10:06 10:06:20", "di B 10:06:20 10:12"],
        "di D 10:12 10:13",
    )
    assert sorted(values(city.journeys(), *COLUMNS)) == [
        ("A", "A", 1, 1),
        ("A", "B", 2, 2),
        ("A", "C", 1, 1),
        ("B", "D", 1, 1),  # A bounce does not break a stay.
        ("C", "D", 2, 2),
    ]
    assert values(city.journeys(at("10:02"), at("10:03")), *COLUMNS) == [("A", "C", 1, 1)]


def test_windows_add_up_however_long_a_journey_is(load):
    random = np.random.default_rng(0)
    lengths = random.choice([120, 300, 590, 600, 2000], (6, 300), p=[0.6, 0.3, 0.08, 0.01, 0.01])
    ends = pd.Timestamp(at("00:00")) + pd.to_timedelta(lengths.cumsum(axis=1).ravel(), "s")
    log = pd.DataFrame(
        {"user": np.arange(6).repeat(300), "ap": random.choice(list("ABCDEF"), 1800)}
    )
    city = load(
        log.assign(start=ends - pd.to_timedelta(lengths.ravel(), "s"), end=ends), force=True
    )
    hours = pd.date_range(at("00:00"), periods=16, freq="2h")
    parts = pd.concat(city.journeys(start, start + hours.freq) for start in hours)
    summed, whole = (
        of.groupby(["origin", "destination"])["journeys"].sum() for of in (parts, city.journeys())
    )
    assert summed.equals(whole) and whole.sum() > 30


def test_places_are_grouped_first_and_the_rest_is_one_row(build):
    lines = [*walk(people(3), "AC"), *walk(people(3, "q"), "BC"), *walk(people(4, "r"), "CD")]
    city = build(*lines, *walk("x,y", "DA"), min_people=5, access_points=ACCESS_POINTS)
    assert values(city.journeys(), *COLUMNS) == [("(other)", "(other)", 12, 12)]
    assert values(city.journeys(by="zone"), *COLUMNS) == [
        ("North", "South", 6, 6),
        ("(other)", "(other)", 6, 6),
    ]
    boxes = [shapely.box(-0.5525, 47, -0.5, 48), shapely.box(-0.555, 47, -0.5515, 48)]
    districts = gpd.GeoDataFrame({"name": ["East", "West"]}, geometry=boxes, crs=4326)
    assert values(city.journeys(by=districts), *COLUMNS)[0] == ("East", "West", 6, 6)
    assert city.grouping(districts).frame["places"].tolist() == [2, 1, 1]


def test_flows_between_clusters_are_summed_before_the_rule(build):
    places = ACCESS_POINTS.assign(lat=[47.47, 47.4701, 47.48, 47.4801], lon=-0.55, zone=None)
    lines = [*walk(people(3), "AC"), *walk(people(3, "q"), "BD"), *walk(people(5, "r"), "AB")]
    city = build(*lines, min_people=5, access_points=places)
    assert city.flows().attrs["withheld_share"] == pytest.approx(6 / 11)
    clusters = city.grouping(radius_m=50)
    assert clusters.of_place.tolist() == [0, 0, 1, 1] and clusters.frame["name"][0] == "Square area"
    flows = city.window().flows_between(clusters)
    assert flows["moves"].tolist() == [6, 5] and flows.attrs["withheld_share"] == 0
    assert len(city.grouping(radius_m=2000).frame) == 1
