import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
import shapely
from streets.tiny_town import at, metres, route, square

from urmove.streets import junctions


def test_lines_run_from_origin_to_destination_either_way(town):
    town.street((0, 0), (100, 0), (100, 100), name="A")
    town.street((200, 200), (200, 100), (100, 100), name="B")
    streets = town.read()
    there = [(-5, 5), (0, 0), (100, 0), (100, 100), (200, 100), (200, 200), (205, 210)]
    assert route(streets, there[0], there[-1]) == there
    assert route(streets, there[-1], there[0]) == there[::-1]


def test_null_and_empty_paths_are_straight_among_others(town):
    town.street((0, 0), (300, 0), (300, 300))
    streets = town.read()
    origins = at((0, 900), (0, 5), (300, 305), (0, 5), (0, 900))
    destinations = at((0, 0), (5, 5), (0, 5), (0, 900), (5, 900))
    paths = streets.find_paths(origins, destinations)
    assert paths.type == pa.list_(pa.int32())
    assert paths.to_pylist() == [None, [], [~0], None, None]
    expected = [
        [(0, 900), (0, 0)],
        [(0, 5), (5, 5)],
        [(300, 305), (300, 300), (300, 0), (0, 0), (0, 5)],
        [(0, 5), (0, 900)],
        [(0, 900), (5, 900)],
    ]
    assert [metres(line) for line in streets.lines(paths, origins, destinations)] == expected
    chunked = pa.chunked_array([paths[2:3], paths[3:]])
    assert list(map(metres, streets.lines(chunked, origins[2:], destinations[2:]))) == expected[2:]


def test_no_pairs_and_unknown_positions(town):
    town.street((0, 0), (300, 0))
    streets = town.read()
    nothing = np.empty((0, 2))
    paths = streets.find_paths(nothing, nothing)
    assert len(streets.lines(paths, nothing, nothing)) == 0
    assert list(streets.load(paths, moves=[])) == ["edge", "name", "moves", "geometry"]
    assert route(streets, (np.nan, np.nan), (0, 0)) is None


@pytest.mark.parametrize(
    "tags", [{"tunnel": "yes"}, {"indoor": "yes"}, {"highway": "steps"}, {"highway": "footway"}]
)
def test_a_street_is_preferred_to_a_shorter(town, tags):
    town.street((0, 0), (200, 0), **tags)
    town.street((0, 0), (100, 60), (200, 0))
    assert route(town.read(), (0, 0), (200, 0)) == [(0, 0), (100, 60), (200, 0)]


def test_a_tunnel_serves_when_it_is_the_only_way(town):
    town.street((0, 0), (300, 0))
    town.street((300, 0), (600, 0), tunnel="yes")
    town.street((600, 0), (900, 0))
    assert route(town.read(), (0, 0), (900, 0)) == [(0, 0), (300, 0), (600, 0), (900, 0)]


def test_points_join_neither_tunnels_nor_fragments(town):
    town.street((0, 0), (1000, 0))
    town.street((0, 0), (0, 80), tunnel="yes")
    town.street((990, 80), (1010, 80))
    assert route(town.read(), (5, 80), (1000, 82)) == [(5, 80), (0, 0), (1000, 0), (1000, 82)]


def test_sidewalks_and_the_second_carriageway_add_up_on_one_line(town):
    town.street((0, 0), (500, 0), name="Avenue", oneway="yes")
    town.street((490, 15), (10, 15), name="Avenue", oneway="yes")
    town.street((0, -8), (500, -8), highway="footway", footway="sidewalk", name="Avenue")
    town.street((0, -8), (0, 0), (10, 15), highway="footway")
    town.street((500, -8), (500, 0), (490, 15), highway="footway")
    streets = town.read()
    paths = streets.find_paths(at((0, -9), (490, 16)), at((500, -9), (10, 16)))
    load = streets.load(paths, moves=np.array([1, 2]))
    assert list(load["moves"]) == [3]
    assert sorted(metres(load["geometry"][0])) == [(0, 0), (500, 0)]


def test_a_square_joins_the_streets_that_end_on_it(town):
    town.street((-200, 0), (0, 0))
    town.way(*square(0, 0, 50, 50), highway="pedestrian", area="yes")
    town.street((50, 0), (200, 0))
    assert route(town.read(), (-200, 0), (200, 0)) == [(-200, 0), (0, 0), (50, 0), (200, 0)]


def test_separate_networks_are_not_connected(town):
    town.street((0, 0), (400, 0))
    town.street((0, 300), (400, 300))
    streets = town.read()
    assert route(streets, (0, 0), (400, 300)) is None
    assert route(streets, (0, 300), (400, 300)) == [(0, 300), (400, 300)]


@pytest.mark.parametrize(("bridge_m", "connected"), [(300, True), (3000, False)])
def test_an_absurd_detour_is_no_path(town, bridge_m, connected):
    town.street((0, 0), (bridge_m, 0), (bridge_m, 200), (0, 200))
    assert (route(town.read(), (0, 0), (0, 200)) is not None) == connected


def test_load_adds_both_directions_and_skips_null_paths(town):
    town.street((0, 0), (200, 0), name="West")
    town.street((200, 0), (400, 0))
    town.street((200, 0), (200, 200), name="Unused")
    streets = town.read()
    paths = streets.find_paths(at((0, 0), (0, 900), (200, 0)), at((400, 0), (0, 0), (0, 0)))
    load = streets.load(paths, moves=np.array([3, 100, 4])).sort_values("moves")
    assert list(load["moves"]) == [3, 7]
    assert list(load["name"].fillna("none")) == ["none", "West"]
    assert sorted(metres(load["geometry"].iloc[1])) == [(0, 0), (200, 0)]


def test_helsinki_paths_are_unbroken_and_as_cheap_as_networkx_finds(helsinki, monkeypatch):
    places = helsinki.venues[["lon", "lat"]].to_numpy()
    origins, destinations = places[np.random.default_rng(1).integers(len(places), size=(2, 40))]
    paths = helsinki.find_paths(origins, destinations)
    assert paths.null_count == 0
    monkeypatch.setattr(junctions, "_CELLS_AT_ONCE", 10_000)
    assert helsinki.find_paths(origins, destinations).equals(paths)

    graph, edges = helsinki.graph(), helsinki.tables["edges"].to_pylist()
    for _, _, data in graph.edges(data=True):
        data["cost"] = data["length"] * data["penalty"]
    for path in filter(None, paths.to_pylist()):
        rows = [edges[max(edge, ~edge)] for edge in path]
        ends = [
            (row["u"], row["v"])[:: 1 if edge >= 0 else -1]
            for edge, row in zip(path, rows, strict=True)
        ]
        assert [end for _, end in ends[:-1]] == [start for start, _ in ends[1:]]
        cheapest, _ = nx.bidirectional_dijkstra(graph, ends[0][0], ends[-1][1], "cost")
        assert sum(row["length_m"] * row["penalty"] for row in rows) == pytest.approx(cheapest)
    lines = helsinki.lines(paths, origins, destinations)
    assert (shapely.get_coordinates(shapely.get_point(lines, -1)) == destinations).all()
