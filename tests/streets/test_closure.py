import itertools
import math

import geopandas as gpd
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
from streets.tiny_town import Town, at, metres, square
from tiny_logs import log, people, values, walk

import urmove
from urmove.errors import UrmoveError

# A block with a lane that leads nowhere, and far to the east a long loop with a short cut.
SPOTS = {
    "W": (0, 0),
    "E": (400, 0),
    "M": (150, -10),
    "N": (190, -10),
    "L": (405, 400),
    "K": (-12, 160),
    "X": (2000, 0),
    "Y": (2100, 0),
    "F": (9000, 9000),
}


def table_of(spots):
    return pd.DataFrame(at(*spots.values()), columns=["lon", "lat"]).assign(ap=list(spots))


def across(x, y=0):
    return shapely.LineString(at((x, y - 5), (x, y + 5)))


def area(*sides):
    return shapely.Polygon(at(*square(*sides)))


def outcome(closure, pair):
    flow = closure.flows.set_index(["origin", "destination"]).loc[tuple(pair)]
    lengths = (None if math.isnan(flow[n]) else round(flow[n]) for n in ("before_m", "after_m"))
    return flow["status"], *lengths


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    folder = tmp_path_factory.mktemp("closure")
    town = Town(folder / "town.osm")
    town.street((0, 0), (400, 0), name="High Street")
    town.street((0, 0), (0, 200), (400, 200), (400, 0), name="Back Street")
    town.street((400, 200), (400, 420), name="Dead End")
    town.street((0, 200), (-20, 200), (-20, 150), name="Stub")
    town.street((400, 0), (2000, 0), (2100, 0), name="Long Road")
    town.street((2000, 0), (2000, 1500), (2100, 1500), (2100, 0), name="Loop")
    town.street((2100, 0), (2200, 0))
    pairs = ["WE", "WM", "ME", "MN", "WL", "WK", "XY", "WF"]
    lines = [line for pair in pairs for line in walk(people(5, pair), pair)]
    rows = log(*lines, *walk("lone", "EW"))
    options = {"access_points": table_of(SPOTS), "osm": town.write(), "quiet": True}
    return urmove.import_logs(folder / "city", rows, **options)


def test_a_grid_agrees_with_networkx(town, load):
    random, graph = np.random.default_rng(1), nx.grid_2d_graph(5, 5)
    spot = {n: tuple((np.array(n) * 100 + random.integers(-25, 25, 2)).tolist()) for n in graph}
    for u, v in graph.edges:
        town.street(spot[u], spot[v], name=f"{u}{v}")
        graph.edges[u, v].update(metres=math.dist(spot[u], spot[v]), name=f"{u}{v}")
    nodes = {f"n{x}{y}": (x, y) for x, y in graph if (x + y) % 2 == 0}
    pairs = itertools.combinations(nodes, 2)
    lines = [line for n, pair in enumerate(pairs) for line in walk(people(1 + n % 3, n), pair)]
    places = table_of({name: spot[node] for name, node in nodes.items()})
    city = load(log(*lines), access_points=places, osm=town.write())

    statuses = set()
    for count in (1, 4, 9, 16):
        shut = [list(graph.edges)[row] for row in random.choice(40, count, replace=False)]
        closure = city.closure(shapely.MultiPoint([at(spot[u], spot[v]).mean(0) for u, v in shut]))
        left, loads, detours = nx.restricted_view(graph, [], shut), {}, []
        for flow in closure.flows.itertuples():
            ends, lengths_m = (nodes[flow.origin], nodes[flow.destination]), []
            for when, streets in ("before", graph), ("after", left):
                if not nx.has_path(streets, *ends):
                    assert flow.status == "cut off" and math.isnan(flow.after_m)
                    continue
                length_m, path = nx.single_source_dijkstra(streets, *ends, weight="metres")
                assert getattr(flow, f"{when}_m") == pytest.approx(length_m, abs=0.3)
                lengths_m.append(length_m)
                for edge in itertools.pairwise(path):
                    cell = graph.edges[edge]["name"], when
                    loads[cell] = loads.get(cell, 0) + flow.moves
            if lengths_m[-1] > lengths_m[0]:
                detours += [lengths_m[1] - lengths_m[0]] * flow.moves
        found = closure.streets.set_index("name")[["before", "after"]].stack()
        assert found[found > 0].to_dict() == loads
        assert closure.streets["shut"].sum() == count
        assert closure.rerouted_moves == len(detours)
        assert closure.mean_detour_m == pytest.approx(np.mean(detours), abs=0.3)
        assert closure.longest_detour_m == pytest.approx(max(detours), abs=0.3)
        statuses |= set(closure.flows["status"])
    assert statuses == {"unchanged", "rerouted", "cut off"}


def test_a_place_on_a_shut_street_leaves_by_its_own_side(city):
    closure = city.closure(across(100))  # M's nearer junction is beyond it
    assert outcome(closure, "WM") == ("rerouted", 160, 1060)
    assert outcome(closure, "ME") == ("unchanged", 260, 260)
    assert outcome(closure, "MN") == ("unchanged", 60, 60)
    assert outcome(closure, "WE") == ("rerouted", 400, 800)
    assert outcome(city.closure(across(170)), "MN") == ("rerouted", 60, 1180)
    assert values(closure.streets.query("shut"), "name", "after") == [("High Street", 0)]


def test_a_long_way_round_is_a_detour(city):
    assert outcome(city.closure(across(2050)), "XY") == ("rerouted", 100, 3100)


def test_who_is_cut_off(city):
    closure = city.closure(shapely.Point(at((400, 390))[0]))
    assert outcome(closure, "WL") == ("cut off", 805, None)
    assert values(closure.cut_off, "ap", "moves") == [("L", 5)] and closure.cut_off_moves == 5
    assert city.closure(area(140, -20, 160, 20)).cut_off["ap"].tolist() == ["M"]
    penned = city.closure(shapely.union(across(120), across(195)))
    assert outcome(penned, "MN")[0] == "unchanged" and outcome(penned, "WM")[0] == "cut off"


@pytest.mark.parametrize(
    "shape",
    [
        area(100, -4, 200, 4),  # over the street in front of M and N, and not over them
        shapely.LineString(at((150, -20), (150, 20))),  # through M itself
        across(-10, 200),  # K is by the stub, and almost as near to Back Street
    ],
)
def test_nobody_is_cut_off_by_snapping_alone(city, shape):
    closure = city.closure(shape)
    assert closure.rerouted_moves and closure.cut_off.empty


def test_it_rests_on_the_flows_that_are_shown(city):
    for asked in city, city.published():
        closure, flows = asked.closure(across(100)), asked.flows()
        columns = "origin", "destination", "moves"
        assert sorted(values(closure.flows, *columns)) == sorted(values(flows, *columns))
        assert closure.streets["before"].sum() == asked.street_load().query("~direct").moves.sum()
    assert city.closure(across(100)).flows.attrs["withheld_rows"] == 1
    assert outcome(city.closure(across(100)), "WF")[0] == "direct"
    assert city.closure(across(100), where=urmove.Filter(hours="3-4")).flows.empty


def test_each_form_of_shape(city, tmp_path):
    layer = gpd.GeoDataFrame(geometry=[shapely.Point(at((100, 1))[0])], crs=4326).to_crs(3857)
    layer.to_file(tmp_path / "works.gpkg")
    for shape in layer, tmp_path / "works.gpkg", area(95, -5, 105, 5):
        assert outcome(city.closure(shape), "WE") == ("rerouted", 400, 800)
    missed = city.closure(across(100, 50))
    assert not missed.streets["change"].any() and missed.mean_detour_m == 0
    with pytest.raises(UrmoveError, match="no point, line or polygon"):
        city.closure(shapely.Polygon())


def test_it_says_why_not_with_no_extract(build):
    with pytest.raises(UrmoveError, match="no street extract"):
        build(*walk("ann", "AB")).closure(across(0))


def test_a_click_spans_the_sidewalks_and_not_the_next_street(town):
    town.street((0, 0), (400, 0), name="High Street")
    town.street((0, 0), (0, 8), (400, 8), (400, 0), highway="footway")
    town.street((0, 0), (0, -15), (400, -15), (400, 0), name="Mews")
    streets = town.read()
    assert metres(streets.line_across(*at((200, 2))[0], 10)) in (
        [(200, -3), (200, 11)],
        [(200, 11), (200, -3)],
    )
    assert streets.line_across(*at((200, 60))[0], 10) is None
