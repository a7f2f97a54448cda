import json

import geopandas as gpd
import numpy as np
import pytest
import shapely
from tiny_logs import ACCESS_POINTS, people, values

from urmove import Filter, UrmoveError

NORTH = shapely.box(-0.5525, 47.4695, -0.5495, 47.4715)  # A and B
LIBRARY = shapely.Point(-0.554, 47.472).buffer(0.0003)
SATURDAY = "2015-10-17", "2015-10-18"


@pytest.fixture
def city(build):
    return build(
        *("ann C 09:58 10:00", "ann A 10:00 10:02", "ann B 10:02:30 10:04", "ann D 10:04 10:09"),
        *("bob C 09:58 10:00 gender=M", "bob A 10:00 10:02:59", "bob C 10:05 10:09"),
        *("cyd A 10T10:30 10T10:31", "cyd B 10:50 11:05", "cyd A 14:00 14:03"),
        "dee A 16T23:50 17T00:06",
        "eve C 10:00 11:00",
        access_points=ACCESS_POINTS,
    )


def test_who_uses_the_square_and_how(city):
    use = city.area(NORTH, *SATURDAY)
    assert (use.aps, use.people) == (["A", "B"], 4)  # A has 4 and B has 2
    assert use.stays.to_dict() == {"passing": 1, "short": 2, "long": 2}
    assert use.visitors.to_dict() == {"new": 3, "returning": 1}
    assert values(use.arrivals, "name", "moves", "people") == [("Library", 2, 2)]
    assert values(use.departures, "ap", "moves") == [("C", 1), ("D", 1)]
    assert use.week.loc["Saturday", [0, 9, 10, 11, 14]].tolist() == [1, 0, 3, 1, 1]
    assert use.week.drop(index="Saturday").isna().all(axis=None)


def test_the_week_is_a_mean_over_its_days_and_zones_group_the_origins(city):
    use = city.area(NORTH, by="zone")
    assert use.week.loc["Saturday", 10] == 2
    assert use.arrivals["ap"].tolist() == ["South"]
    assert city.area(NORTH, where=Filter(gender="men")).stays.tolist() == [1, 0, 0]


def test_a_stay_keeps_its_whole_length_past_the_window(city):
    use = city.area(NORTH, "2015-10-17 10:00", "2015-10-17 10:01")
    assert use.stays.to_dict() == {"passing": 1, "short": 1, "long": 0}


def test_nobody_came(city):
    use = city.area(NORTH, "2016-01-01", "2016-01-02")
    assert (use.people, use.stays.sum(), len(use.arrivals)) == (0, 0, 0)
    assert use.week.isna().all(axis=None)


def test_the_privacy_rule(build):
    lines = [f"{people(9)} A 10:00 10:01", f"{people(6, 'q')} B 11:00 11:20", "ann C 10:00 10:05"]
    city = build(
        *lines, "ann A 10:05 10:10", "ann A 16T10:00", access_points=ACCESS_POINTS, min_people=5
    )
    use = city.area(NORTH, *SATURDAY)
    assert use.people == 16
    assert use.stays.fillna(-1).tolist() == [9, -1, -1]
    assert use.visitors.isna().all()
    assert (len(use.arrivals), use.arrivals.attrs["withheld_rows"]) == (0, 1)
    assert np.isnan(city.area(NORTH).week.loc["Friday", 10])
    alone = city.area(LIBRARY)
    assert np.isnan([alone.people, *alone.stays, *alone.visitors]).all()


@pytest.mark.parametrize(
    ("name", "crs"), [("z.geojson", 4326), ("z.geojson", 2154), ("z.gpkg", 2154), (None, 3857)]
)
def test_zones_from_a_file_in_any_coordinate_system(city, tmp_path, name, crs):
    shapes = [NORTH, LIBRARY, shapely.box(1, 47, 1.1, 47.1)]
    given = gpd.GeoDataFrame(
        {"code": [7, 8, 9], "Nom": ["Été", None, "Far"]}, geometry=shapes, crs=4326
    )
    given = given.to_crs(crs)
    if name:
        given.to_file(tmp_path / name)
    table = city.areas(tmp_path / name if name else given, *SATURDAY)
    assert values(table, "name", "access_points", "people", "returning", "long_stays") == [
        ("Été", 2, 4, 1, 2),
        ("Area 2", 1, 3, 0, 1),
        ("Far", 0, None, None, None),
    ]
    assert table.geometry[0].symmetric_difference(NORTH).area < 1e-12


def test_a_geopackages_polygons_are_found_among_its_layers(city, tmp_path):
    path = tmp_path / "all.gpkg"
    gpd.GeoDataFrame({"name": ["x"]}, geometry=[NORTH.centroid], crs=4326).to_file(path, layer="a")
    gpd.GeoDataFrame(geometry=[NORTH], crs=4326).to_file(path, layer="b")
    assert city.area(path).aps == ["A", "B"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (shapely.to_geojson(NORTH.centroid), "has no polygon"),
        (shapely.to_geojson(shapely.box(4e5, 6e6, 5e5, 7e6)), "not in degrees"),
        (shapely.to_geojson(shapely.box(1, 1, 2, 2)), "No access point lies inside"),
        (json.dumps({"type": "FeatureCollection", "features": []}), "has no polygon"),
        ("[1, 2]", "not valid GeoJSON"),
        ("{", "not valid JSON"),
    ],
)
def test_a_file_that_gives_no_area_says_why(city, write, content, message):
    with pytest.raises(UrmoveError, match=message):
        city.area(write(content, name="zones.geojson"))


def test_the_week_counts_whole_hours_and_leaves_out_silent_days(build):
    lines = [f"{people(8)} A 03T10:30", "x C 10T10:00", f"{people(4)} A 10:30"]
    city = build(*lines, access_points=ACCESS_POINTS)
    assert city.area(NORTH).week.loc["Saturday", 10] == 6
    assert city.area(NORTH, "2015-10-17 10:00", "2015-10-17 10:15").week.loc["Saturday", 10] == 4
