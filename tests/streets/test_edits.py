import gzip

import pytest
from streets.tiny_town import route

from urmove.streets import read_streets


def test_which_roads_for_vehicles_are_walked(town):
    town.street((0, 0), (100, 0), highway="trunk", name="Trunk")
    town.street((100, 0), (200, 0), highway="trunk", motorroad="yes", name="Motorroad")
    town.street((0, 0), (0, 100), highway="busway", name="Buses only")
    town.street((100, 0), (100, 100), highway="busway", foot="yes", name="Shared")
    assert set(town.read().tables["edges"]["name"].to_pylist()) == {"Trunk", "Shared"}


@pytest.mark.parametrize("is_packed", [False, True])
def test_an_extract_edited_in_josm(town, is_packed):
    town.street((0, 0), (0, 300), (200, 300), (200, 0))
    deleted = [town.street((0, 0), (200, 0)), town.node((5, 5), amenity="cafe", name="Gone")]
    new = [town.node((100, -50)), town.street((0, 0), (100, -50), (200, 0))]
    for element in town.elements:
        if element["id"] in deleted:
            element["action"] = "delete"
        elif element["id"] in new:
            element.update(id=-element["id"], action="modify")
        element["nodes"] = [-ref if ref in new else ref for ref in element.get("nodes", [])]
    path = town.write()
    if is_packed:
        path = path.with_suffix(".osm.gz")
        path.write_bytes(gzip.compress(town.path.read_bytes()))
    streets = read_streets(path, None)
    assert route(streets, (0, 0), (200, 0)) == [(0, 0), (100, -50), (200, 0)]
    assert streets.venues.empty
