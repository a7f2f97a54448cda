import re
from functools import partial

import geopandas as gpd
import networkx as nx
import openpyxl
import pandas as pd
import pytest
import shapely
from tiny_logs import ACCESS_POINTS, people, values, walk

import urmove

HOSTILE = ["=1+1", "<script>alert(1)</script>", "{=A1}", "http://x.example \x07"]
EVERYWHERE = shapely.box(-1, 47, 0, 48)
DAYS = ("2015-10-16", "2015-10-17"), ("2015-10-17", "2015-10-18")


read_excel = partial(pd.read_excel, engine="openpyxl")


@pytest.fixture
def city(build):
    lines = [*walk(people(7), "ABC"), *walk(people(2, "q"), "CD"), "z X 10:00"]
    lines += [f"{people(5)} A 16T09:00 16T10:30 language=en", f"{people(5)} B 16T10:30 16T10:35"]
    return build(*lines, access_points=ACCESS_POINTS.assign(name=HOSTILE), min_people=5)


@pytest.fixture
def unusual(build):
    """It takes two other days to say what is usual."""
    lines = [f"{people(5)} A {day}T09:00 {day}T09:30" for day in (14, 15, 16)]
    return build(*lines, access_points=ACCESS_POINTS).unusual()


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg"])
def test_every_table_with_geometry_opens_in_geopandas_where_it_was(city, unusual, tmp_path, suffix):
    changes = city.compare(*DAYS)
    tables = [city.stats(), city.flows(), city.street_load(), city.top_routes(), unusual]
    tables += [changes.places, changes.flows, changes.streets, city.areas(EVERYWHERE)]
    for number, table in enumerate(tables):
        urmove.save(table, tmp_path / f"{number}{suffix}")
        read = gpd.read_file(tmp_path / f"{number}{suffix}")
        assert read.crs.to_epsg() == 4326
        assert len(read) == len(table) > 0
        assert set(read.columns) == set(table.columns)
        assert read.total_bounds == pytest.approx(table.total_bounds)
    assert gpd.read_file(tmp_path / f"3{suffix}")["route"][0] == "A > B > C"
    stats = gpd.read_file(tmp_path / f"0{suffix}")
    assert values(stats, "people") == [(7,), (7,), (9,), (None,), (None,)]


def test_in_a_workbook_text_stays_text_and_times_keep_their_clock(city, unusual, tmp_path):
    urmove.save(city.stats(), tmp_path / "stats.xlsx")
    names = openpyxl.load_workbook(tmp_path / "stats.xlsx").active["B"][1:5]
    assert [cell.value for cell in names][:3] == HOSTILE[:3]
    assert {(cell.data_type, cell.hyperlink) for cell in names} == {("s", None)}
    assert read_excel(tmp_path / "stats.xlsx")["people"].fillna(0).tolist() == [7, 7, 9, 0, 0]
    urmove.save(unusual, tmp_path / "unusual.xlsx")
    assert read_excel(tmp_path / "unusual.xlsx")["hour"][0].hour == unusual["hour"][0].hour


def test_the_graph_as_graphml(city, tmp_path):
    urmove.save(urmove.Workspace(city.path, min_people=1).graph(), tmp_path / "graph.graphml")
    graph = nx.read_graphml(tmp_path / "graph.graphml")
    assert graph.is_directed()
    assert graph.edges["A", "B"] == {"weight": 12, "people": 7}
    assert graph.nodes["B"] == {"name": HOSTILE[1], "lat": 47.471, "lon": -0.552}
    with pytest.raises(urmove.UrmoveError, match="routable graph"):
        urmove.save(city.stats(), tmp_path / "stats.graphml")


def test_a_report_has_the_figures_and_needs_nothing_else(city, tmp_path):
    path = tmp_path / "report.html"
    urmove.write_report(city, path, *DAYS[1], compare_with=DAYS[0], area=EVERYWHERE, exact=True)
    page = path.read_text(encoding="utf-8")
    assert "<script" not in page
    assert not re.search(r"""(?:src=|href=|url\()["']?+(?!data:|#)""", page)
    text = " ".join(re.sub("<[^>]+>", " ", page).split())
    for expected in [
        "Sat 17 Oct 2015 10 people 26 visits",
        "1 went up and 0 went down, and 2 stayed within chance",
        "0 → 9, likely +",
        "9 distinct people",
        "=1+1 › &lt;script&gt;alert(1)&lt;/script&gt; › {=A1} 14 7",
        "No figures for 2 access points",
    ]:
        assert expected in text


def test_a_route_at_another_site_gets_its_own_map(build, tmp_path):
    aps = ACCESS_POINTS.assign(lat=[47.470, 47.471, 47.700, 47.701])
    here, away = people(60), ",".join(f"far{number}" for number in range(6))
    lines = f"{here} A 10:00", f"{here} B 10:05", f"{away} C 10:00", f"{away} D 10:05"
    urmove.write_report(build(*lines, access_points=aps), path := tmp_path / "r.html")
    routes = path.read_text(encoding="utf-8").split("The routes that")[1].split("</section>")[0]
    names = [re.findall(r'class="name">(\w+)', each) for each in routes.split("<svg")[1:]]
    assert names == [["Square", "Theatre"], ["Library", "Station"]]
    assert "beyond the map" not in routes


@pytest.mark.parametrize(
    ("lines", "window", "expected"),
    [
        (["ann A 10:00"], (), "This period had fewer than 5 people"),
        (["ann A 10:00"], ("2016-01-01", "2016-01-02"), "Nobody was connected"),
        ([f"{people(5)} A 10:00"], (), "No route was travelled"),
    ],
)
def test_a_report_with_little_in_it_and_no_positions(build, tmp_path, lines, window, expected):
    urmove.write_report(build(*lines, min_people=5), tmp_path / "r.html", *window, exact=True)
    assert expected in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_csv_file_with_accents_says_that_it_is_utf_8(tmp_path):
    urmove.save(pd.DataFrame({"name": ["Théâtre"]}), path := tmp_path / "places.csv")
    assert path.read_bytes() == "\ufeffname\nThéâtre\n".encode()
    assert pd.read_csv(path)["name"].tolist() == ["Théâtre"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json", ".parquet", ".geojson", ".gpkg"])
def test_a_full_disk_leaves_the_earlier_file_whole(city, tmp_path, suffix):
    resource = pytest.importorskip("resource")
    (folder := tmp_path / "exports").mkdir()
    urmove.save(stats := city.stats(), path := folder / f"places{suffix}")
    earlier, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))
    try:
        with pytest.raises(urmove.UrmoveError, match="Could not write"):
            urmove.save(stats, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == earlier
    assert list(folder.iterdir()) == [path]
