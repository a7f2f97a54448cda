import json
from functools import partial

import geopandas as gpd
import networkx as nx
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely
from streets.tiny_town import Town, at
from tiny_logs import DAY, log, people, walk

import urmove

read_excel = partial(pd.read_excel, engine="openpyxl")
OSM, OURS = "© OpenStreetMap contributors", "Counted by the town."


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    folder = tmp_path_factory.mktemp("credits")
    town = Town(folder / "town.osm")
    town.street((-50, 0), (0, 0), (200, 0), (250, 0), name="High Street")
    town.street((0, 0), (0, 50), (200, 50), (200, 0), name="Back Street")
    places = pd.DataFrame(at((0, 0), (200, 0)), columns=["lon", "lat"]).assign(ap=["A", "B"])
    rows = log(*walk(people(6), "AB"))
    city = urmove.import_logs(
        folder / "c", rows, access_points=places, osm=town.write(), quiet=True
    )
    (city.path / "credit.txt").write_text(OURS)
    (folder / "works.geojson").write_text(shapely.to_geojson(shapely.Point(at((100, 0))[0])))
    return city


def test_the_closure_command(run, city):
    command = "closure", city.path, city.path.parent / "works.geojson"
    streets = run(*command)
    loads = [(row["name"], row["before"], row["after"], row["credit"]) for row in streets.rows]
    assert loads == [("Back Street", "0", "6", OURS), ("High Street", "6", "0", OURS)]
    assert "mean of 100 m" in streets.err and "same journeys" in streets.err
    assert run(*command, "--table", "flows").rows[0]["after_m"] == "300.0"
    assert "Nothing found" not in run(*command, "--table", "cut_off").err


@pytest.mark.parametrize(
    ("suffix", "read", "credit_of"),
    [
        ("geojson", gpd.read_file, lambda path: json.loads(path.read_bytes())["attribution"]),
        ("gpkg", gpd.read_file, lambda p: pyogrio.read_info(p)["layer_metadata"]["DESCRIPTION"]),
        ("parquet", gpd.read_parquet, lambda path: gpd.read_parquet(path).attrs["streets_credit"]),
        ("xlsx", read_excel, lambda path: openpyxl.load_workbook(path).properties.description),
    ],
)
def test_files_carry_both_credits(run, city, tmp_path, suffix, read, credit_of):
    path, day = tmp_path / f"saved.{suffix}", (DAY, "2015-10-18")
    assert run("flows", city.path, "-o", path).status == 0
    assert OSM in credit_of(path) and read(path)["credit"].tolist() == [OURS]
    for table in city.street_load().head(1), city.compare(day, day).streets:
        urmove.save(table, path)
        assert OSM in credit_of(path) and read(path)["credit"].tolist() == [OURS]


def test_what_has_no_streets_in_it_does_not_credit_them(city, tmp_path):
    urmove.save(city.stats(), tmp_path / "places.geojson")
    assert json.loads((tmp_path / "places.geojson").read_bytes())["attribution"] == OURS
    urmove.save(city.graph(), tmp_path / "flows.graphml")
    notes = nx.read_graphml(tmp_path / "flows.graphml").graph
    assert notes["credit"] == OURS and "streets_credit" not in notes


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--tiles", "tiles/{z}/{x}/{y}.png"], "web address"),
        (["--tiles", "http://127.0.0.1:port/{z}/{x}/{y}"], "web address"),
        (["--tiles", "http://127.0.0.1/{z}/{x}.png"], "needs {z}, {x} and {y}"),
        (["--tiles", "http://127.0.0.1/{z}/{x}/{y}?key={key}"], "Write out the rest"),
        (["--tiles", "http://me:secret@127.0.0.1/{z}/{x}/{y}"], "password"),
        (["--tiles-credit", "The town"], "give that too"),
    ],
)
def test_a_wrong_address_of_tiles(run, tmp_path, options, cause):
    outcome = run("serve", tmp_path / "none", "--port", 0, "--no-browser", *options)
    assert outcome.status == 1 and cause in outcome.err
