import networkx as nx
import pytest
import shapely
from tiny_logs import ACCESS_POINTS, people, walk


@pytest.fixture
def city(build):
    lines = [*walk(people(9), "AB"), f"{people(5)} A 16T09:00 16T10:30 language=en"]
    return build(*lines, "z C 16T08:00", "z C 12:00", access_points=ACCESS_POINTS).path


def test_compare_unusual_areas_and_filters(run, city, write):
    days = "--before", "2015-10-16", "2015-10-17", "--after", "2015-10-17", "2015-10-18"
    changes = [
        (row["ap"], row["status"], row["change"]) for row in run("compare", city, *days).rows
    ]
    assert changes[:2] == [("B", "ok", "9.0"), ("A", "ok", "4.0")]
    unusual = run("unusual", city)
    assert (unusual.rows, "at least 2 other days" in unusual.err) == ([], True)
    zones = write(shapely.to_geojson(shapely.box(-0.553, 47, 0, 48)), name="zones.geojson")
    assert run("areas", city, zones).rows[0]["people"] == "9"
    rows = run("flows", city, "--only", "language=en", "--only", "hours=10-11").rows
    assert [row["moves"] for row in rows] == ["5"]


def test_the_graph_and_the_report(run, city, tmp_path):
    assert run("flows", city, "-o", tmp_path / "g.graphml").status == 0
    assert list(nx.read_graphml(tmp_path / "g.graphml").edges) == [("A", "B")]
    assert (
        run("report", city, "--from", "2015-10-17", "--exact", "-o", tmp_path / "r.html").status
        == 0
    )
    assert "Square › Theatre" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stats", "--only", "colour=red"], "Write --only like"),
        (["stats", "--only", "age=60+"], "no age to filter by"),
        (["report", "-o", "r.pdf"], "must end in .html"),
        (["areas", "missing.gpkg"], "There is no file"),
    ],
)
def test_mistakes(run, city, arguments, message):
    outcome = run(arguments[0], city, *arguments[1:])
    assert (outcome.status, message in outcome.err) == (1, True)
