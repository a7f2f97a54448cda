import geopandas as gpd
import pytest
from tiny_logs import ACCESS_POINTS, values, walk

import urmove


@pytest.fixture
def table(write):
    return lambda *lines: write("ap,name,lat,lon,zone", *lines, name="aps.csv")


def test_results_use_the_tables_spelling(build, table):
    listed = table("0A-1B-2C-3D-4E-5F,Square,47.47,-0.55,")
    city = build("a 0a1b2c3d4e5f 10:00", "b Square 10:00", access_points=listed)
    assert values(city.stats(), "ap", "people") == [("0A-1B-2C-3D-4E-5F", 2)]
    assert city.details("0a:1b:2c:3d:4e:5f").stats["people"] == 2


def test_an_unlisted_access_point_is_counted_and_reported(build):
    city = build(*walk("ann", "AX"), access_points=ACCESS_POINTS)
    assert values(city.stats(), "ap", "people", "lat") == [("A", 1, 47.47), ("X", 1, None)]
    assert city.info()["not_on_the_map"] == ["X"]
    assert "1 access point not on the map" in str(city.import_report)


def test_unusable_positions_are_off_the_map_and_their_lines_named(build, table):
    listed = table('A,,"47,47",−0.55,', "B,,n/a,1,", "C,,0,0,", "D,,470,1,")
    city = build(*walk("ann", "ABCD"), access_points=listed)
    assert values(city.stats(), "lat", "lon") == [(47.47, -0.55), *[(None, None)] * 3]
    assert "no usable position on 3 lines: 3, 4, 5" in str(city.import_report)


def test_an_access_point_listed_in_two_ways_is_refused(build, table):
    with pytest.raises(urmove.UrmoveError, match="lines 2 and 4"):
        build("ann A 10:00", access_points=table("A,,47,1,", "A,,47,1,", "A,,48,1,"))


def test_a_later_table_replaces_only_its_own_rows(build, table):
    city = build(*walk("ann", "AB"), access_points=ACCESS_POINTS)
    urmove.import_logs(city.path, access_points=table("B,Opera,47.5,-0.5,"), quiet=True)
    assert values(city.stats(), "name", "lat") == [("Square", 47.47), ("Opera", 47.5)]


def test_a_zone_lies_at_the_centre_of_its_access_points(build):
    stats = build(*walk("ann", "AD"), access_points=ACCESS_POINTS).stats(by="zone").round(4)
    assert values(stats, "ap", "name", "lat") == [
        ("D", "Station", 47.473),
        ("North", "North", 47.4705),
    ]


def test_an_access_point_with_no_zone_stays_apart_from_a_zone_of_its_name(build, table):
    city = build(*walk("ann", "AB"), access_points=table("A,,47,1,B", "B,,47,1,"))
    assert len(city.stats(by="zone")) == 2


def test_a_geodataframe_in_any_system(build):
    points = gpd.points_from_xy([-0.55], [47.47], crs=4326).to_crs(2154)
    city = build("ann A 10:00", access_points=gpd.GeoDataFrame({"ap": ["A"]}, geometry=points))
    assert values(city.stats().round(6), "lat", "lon") == [(47.47, -0.55)]


def test_a_given_time_zone_outlasts_the_positions(build):
    city = build("ann A 10:00", timezone="Asia/Tokyo")
    urmove.import_logs(city.path, access_points=ACCESS_POINTS, quiet=True)
    assert str(city.timezone) == "Asia/Tokyo"
