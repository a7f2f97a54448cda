import pandas as pd
import pytest
import shapely
from streets.tiny_town import Town, at, metres
from tiny_logs import log, values, walk

import urmove

SPOTS = {"A": (0, 0), "B": (200, 200), "C": (400, 200), "F": (5000, 5000)}
TABLE = pd.DataFrame(at(*SPOTS.values()), columns=["lon", "lat"]).assign(ap=list(SPOTS))


def corners(table):
    return [metres(shapely.simplify(line, 1e-6)) for line in table.geometry]


@pytest.fixture
def extract(tmp_path):
    town = Town(tmp_path / "town.osm")
    town.street((0, 0), (0, 200), (200, 200), (400, 200), name="Bend Street")
    town.street((200, 200), (200, 300))
    return town.write()


def test_lines_are_direct_with_no_extract(build):
    city = build(*walk("ann", "ABC"), access_points=TABLE)
    assert corners(city.flows()) == [[(0, 0), (200, 200)], [(200, 200), (400, 200)]]
    assert corners(city.top_routes()) == [[(0, 0), (200, 200), (400, 200)]]
    assert city.flows().crs == "EPSG:4326"


def test_lines_follow_the_streets(build, extract):
    city = build(*walk("ann", "ABC"), access_points=TABLE, osm=extract)
    assert corners(city.flows())[0] == [(0, 0), (0, 200), (200, 200)]
    for routes in (city.top_routes(), city.routes_between("A", "C")):
        assert corners(routes) == [[(0, 0), (0, 200), (400, 200)]]


def test_a_later_import_follows_the_same_streets(build, extract):
    city = build("ann A 10:00", access_points=TABLE, osm=extract)
    assert city.flows().empty and city.street_load().empty
    urmove.import_logs(city.path, log(*walk("bob", "CA")), quiet=True)
    assert corners(city.flows()) == [[(400, 200), (0, 200), (0, 0)]]


def test_a_line_is_direct_where_the_extract_ends(build, extract):
    city = build(*walk("ann", "AF"), access_points=TABLE, osm=extract)
    assert corners(city.flows()) == [[(0, 0), (5000, 5000)]]
    assert values(city.street_load(), "moves", "direct") == [(1, True)]


def test_a_route_is_drawn_through_its_stops_that_are_on_the_map(build, extract):
    city = build(*walk("ann", "AXC"), access_points=TABLE, osm=extract)
    assert city.flows().geometry.isna().all()
    assert corners(city.top_routes()) == [[(0, 0), (400, 200)]]


def test_street_load_adds_both_ways(build, extract):
    lines = *walk("ann,bob", "AC"), *walk("cy", "BA")
    load = build(*lines, access_points=TABLE, osm=extract).street_load()
    assert set(values(load, "name", "moves")) == {("Bend Street", 3), ("Bend Street", 2)}
