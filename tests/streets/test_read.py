import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import osmnx as ox
import pyarrow.parquet as pq
import pytest
from streets.tiny_town import MISSING, at, box, metres, route, square

from urmove.common.bundled import DATA
from urmove.errors import UrmoveError
from urmove.streets import Streets, read_streets
from urmove.streets.extract import read_header_box


def lengths_m(streets):
    return sorted(round(length) for length in streets.tables["edges"]["length_m"].to_pylist())


def test_a_way_is_split_at_a_missing_node(town):
    town.street((0, 0), (100, 0), MISSING, (300, 0), (500, 0), MISSING, (600, 0))
    assert lengths_m(town.read()) == [100, 200]


def test_ways_may_come_before_their_nodes(town):
    town.street((0, 0), (100, 0))
    assert lengths_m(read_streets(town.write(order=("way", "node")), None)) == [100]


def test_segments_end_at_junctions_and_changes_of_name_only(town):
    town.street((0, 0), (30, 0), name="A")
    town.street((30, 0), (50, 0), (100, 0), (300, 0), name="A")
    town.street((300, 0), (600, 0), name="B")
    town.street((100, 0), (100, 40))
    assert lengths_m(town.read()) == [40, 100, 200, 300]


def test_a_loop_and_an_overlap_are_each_one_segment(town):
    town.street((-70, 0), (0, 0), highway="footway")
    town.street((0, 0), (-70, 0))
    town.street(*square(0, 0, 50, 50))
    streets = town.read()
    assert lengths_m(streets) == [70, 200]
    assert set(streets.tables["edges"]["highway"].to_pylist()) == {"residential"}


def test_only_the_neighbourhood_of_the_access_points_is_kept(town):
    town.street((0, 0), (9000, 0))
    town.street((0, 5000), (100, 5000))
    town.node((50, 5010), shop="books", name="Far")
    streets = town.read(box(0, 0, 100, 0))
    assert lengths_m(streets) == [1600]
    assert streets.venues.empty


def test_bounds_are_the_header_box_and_not_a_stray_way(town):
    town.box = box(-100, -100, 400, 100)
    town.street((0, 0), (5000, 0))
    streets = town.read()
    assert streets.bounds == pytest.approx(town.box, abs=1e-6)
    assert lengths_m(streets) == [400]


def test_venues(town):
    town.street((0, 0), (500, 0))
    town.node((0, 50), amenity="pub", name="Anchor", opening_hours="Mo-Su 12:00-02:00")
    town.node((0, 10), highway="bus_stop")
    town.node((0, 20), amenity="bench", name="In memory")
    town.node((0, 25), amenity="cafe")
    town.node((0, 30), shop="books", name="<img src=x onerror=alert(1)>")
    town.node((0, 70), railway="tram_stop", name="Quay")
    town.node((0, 75), railway="tram_stop", name="Quay")
    town.way(*square(200, 20, 240, 60), building="yes", tourism="museum", name="Museum")
    streets = town.read()

    venues = streets.venues.set_index("category")
    assert venues["kind"].to_dict() == {
        "pub": "cafe",
        "bus_stop": "stop",
        "books": "shop",
        "tram_stop": "stop",
        "museum": "other",
    }
    assert venues["opening_hours"].dropna().to_dict() == {"pub": "Mo-Su 12:00-02:00"}
    assert list(venues.loc["museum", ["lon", "lat"]]) == pytest.approx(at((220, 40))[0], abs=1e-6)

    near = streets.venues_near(*at((0, 0))[0])
    assert list(near["name"]) == ["<img src=x onerror=alert(1)>", "Anchor", "Quay"]
    assert list(near["distance_m"]) == pytest.approx([30, 50, 70], abs=0.1)
    assert len(streets.venues_near(*at((0, 0))[0], most=1)) == 1
    assert len(streets.venues_near(*at((0, 0))[0], radius_m=60)) == 2
    assert streets.venues_near(float("nan"), float("nan")).empty


def test_tram_lines_are_joined_and_not_walked(town):
    town.street((0, 0), (500, 0))
    town.way((0, 20), (100, 20), railway="tram")
    town.way((100, 20), (100, 90), railway="tram")
    town.way((0, 40), (90, 40), railway="rail")
    streets = town.read()
    assert [metres(line) for line in streets.tram_lines] == [[(0, 20), (100, 20), (100, 90)]]
    assert lengths_m(streets) == [500]


def test_tables_survive_parquet_and_are_read_only_when_needed(town, tmp_path):
    town.street((0, 0), (100, 0), (100, 100), name="Elbow")
    original = town.read()
    for name, table in original.tables.items():
        pq.write_table(table, tmp_path / name)

    class OnDisk(dict):
        def __missing__(self, name):
            return self.setdefault(name, pq.read_table(tmp_path / name))

    stored = Streets(OnDisk())
    assert route(stored, (0, 0), (100, 100)) == [(0, 0), (100, 0), (100, 100)]
    assert list(stored.tables) == ["edges"]
    assert stored.bounds == original.bounds
    assert all(stored.tables[name].equals(table) for name, table in original.tables.items())


def test_osmnx_can_use_the_graph(town):
    town.street((0, 0), (100, 0), (100, 100), name="Elbow")
    town.street((100, 100), (100, 150), name="Stub")
    graph = town.read().graph()
    nodes = ox.graph_to_gdfs(graph, edges=False)
    walk = ox.shortest_path(graph, nodes["y"].idxmax(), nodes["x"].idxmin())
    edges = ox.routing.route_to_gdf(graph, walk)
    assert list(edges["name"]) == ["Stub", "Elbow"]
    assert metres(edges.geometry.iloc[1]) == [(100, 100), (100, 0), (0, 0)]
    assert ox.basic_stats(graph)["street_length_total"] == pytest.approx(250, abs=0.1)


def test_helsinki(helsinki):
    assert helsinki.bounds == pytest.approx((24.9351762, 60.164155, 24.9534145, 60.179113))
    assert {"Rautatientori", "Senaatintori", "Ateneum"} <= set(helsinki.venues["name"])


def test_importing_is_cheap():
    code = "import sys, urmove.streets; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"osmnx", "osmium", "scipy", "geopandas", "PIL"} & set(loaded)


def test_a_missing_extract(tmp_path):
    with pytest.raises(UrmoveError, match=r"no street extract at .*gone\.osm"):
        read_streets(tmp_path / "gone.osm", None)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cut.osm.pbf", (DATA / "helsinki.osm.pbf").read_bytes()[:200_000]),
        ("empty.osm.pbf", b""),
        ("page.osm.pbf", b"<html>Not found</html>"),
        ("page.osm", b"<html>Not found</html>"),
        ("cut.osm", b'<osm version="0.6"><node id="1" lat='),
        ("odd.osm", b'<osm version="0.6"><node id="x" lat="1" lon="1"/></osm>'),
        ("north.osm", b'<osm version="0.6"><node id="1" lat="north" lon="1"/></osm>'),
        ("log.csv", b"user,ap\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_extract(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UrmoveError, match=f"{name} is damaged, or is not an OpenStreetMap"):
        read_streets(tmp_path / name, None)


def test_an_extract_with_nowhere_to_walk(town):
    town.street((0, 0), (100, 0), highway="motorway")
    town.street((0, 10), (100, 10), access="private")
    town.street((0, 20), (100, 20), foot="no")
    with pytest.raises(UrmoveError, match="no walkable street"):
        town.read()


@pytest.mark.parametrize("header", [None, box(0, 0, 100, 100)])
@pytest.mark.parametrize("away_m", [900, 50_000])
def test_an_extract_of_somewhere_else(town, header, away_m):
    town.box = header
    town.street((0, 0), (100, 100))
    with pytest.raises(UrmoveError, match="does not cover"):
        town.read(box(away_m, 0, away_m + 100, 100))


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_an_extract_may_have_any_letters_in_its_path(town, tmp_path, suffix):
    town.street((0, 0), (100, 0))
    content, path = town.write().read_bytes(), tmp_path / "Łódź東京" / f"town.osm{suffix}"
    path.parent.mkdir()
    path.write_bytes(gzip.compress(content) if suffix else content)
    assert lengths_m(read_streets(path, None)) == [100]


def test_the_demos_extract_may_too(tmp_path):
    path = Path(shutil.copy(DATA / "helsinki.osm.pbf", tmp_path / "Łódź東京.osm.pbf"))
    assert read_header_box(path) == read_header_box(DATA / "helsinki.osm.pbf") is not None
