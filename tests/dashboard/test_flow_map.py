import io

import pandas as pd
import pytest
import tiny_logs
from dashboard.viewer import scene
from tiny_logs import people, walk

import urmove
from urmove.dashboard.server.app import create_app
from urmove.output.report import write_report

DAY = {"page": "routes", "day": tiny_logs.DAY, "minute": 0, "minutes": 1440, "by": "ap"}
# A and B are 11 m apart, and so are C and D, a kilometre away.
PAIRS = tiny_logs.ACCESS_POINTS.assign(lat=[47.47, 47.4701, 47.479, 47.4791], lon=-0.55, zone=None)


def client_of(city):
    return create_app(city).server.test_client()


def drawn(reply):
    picture = reply["frames"][0]["flow_map"]
    names = [disc["name"] for disc in picture["discs"]]
    return [(names[a["origin"]], names[a["destination"]], a["tip"]) for a in picture["arrows"]]


def figures(reply):
    return {what: value for value, what in reply["frames"][0]["figures"]}


@pytest.fixture(scope="module")
def thin(tmp_path_factory):
    """No two places have five people between them, but the two pairs of places have."""
    ways = {"AC": 4, "BD": 4, "CA": 3, "DB": 2, "AB": 1}
    lines = [line for way, count in ways.items() for line in walk(people(count, way), way)]
    folder = tmp_path_factory.mktemp("thin") / "city"
    return urmove.import_logs(folder, tiny_logs.log(*lines), access_points=PAIRS, quiet=True)


def test_a_thin_log_opens_on_flows_that_were_summed_before_the_rule(thin):
    assert thin.flows().empty
    reply = scene(client_of(thin), **DAY)
    assert drawn(reply) == [
        ("Library area", "Square area", "5 moves"),
        ("Square area", "Library area", "8 moves"),
    ]
    assert figures(reply) == {"moves shown": "13", "of all moves": "93%", "flows": "2"}
    shares = {d["name"]: d["arriving_share"] for d in reply["frames"][0]["flow_map"]["discs"]}
    assert shares == {"Square area": 0.38, "Library area": 0.62}


def test_the_flow_maps_controls_and_its_old_address(thin):
    client = client_of(thin)
    assert [tip for *_, tip in drawn(scene(client, **DAY, arrows=1))] == ["8 moves"]
    assert len(drawn(scene(client, **DAY, closer=9))) == 2  # Splitting would leave nothing.
    assert drawn(scene(client, **DAY, closer=-9)) == []
    assert drawn(scene(client, **DAY, clusters=0)) == []
    assert len(drawn(scene(client, **DAY, show="graph"))) == 2
    assert scene(client, **DAY | {"by": "zone"}, show="graph")["view"]["by"] == "zone"


def test_the_report_draws_the_flows_between_clusters(thin, tmp_path):
    write_report(thin, tmp_path / "report.html", exact=True)
    text = (tmp_path / "report.html").read_text()
    assert "of up to 8 moves" in text and "93% of all moves" in text


def test_the_rankings_and_their_downloads(build):
    city = build(
        *walk(people(5), "ABCD"), *walk(people(12, "q"), "DA"), min_people=5, access_points=PAIRS
    )
    client = client_of(city)
    firsts = {
        "score": ("A > B > C > D", 15),
        "people": ("D > A", 12),
        "graph": ("B > C > D > A", 22),
    }
    for ranking, (route, merit) in firsts.items():
        view = DAY | {"show": "top", "ranking": ranking}
        [frame] = scene(client, **view)["frames"]
        assert frame["rows"][0]["value"] == str(merit)
        assert ("nobody need have gone" in str(frame["notice"])) == (ranking == "graph")
        table = pd.read_csv(io.BytesIO(client.get("/download/routes.csv", query_string=view).data))
        assert list(table) == ["rank", "score", "route", "people", "route_names"]
        assert table["route"][0] == route
    flows = client.get("/download/flows.csv", query_string=DAY).text.splitlines()
    assert flows[:2] == [
        "origin,destination,moves,people,origin_name,destination_name",
        "D,A,12,12,Station,Square",
    ]


def check_opening(city, **window):
    reply = scene(client_of(city), page="routes", **window)
    assert int(figures(reply)["of all " + city.words.moves].rstrip("%")) >= 80
    assert len(drawn(reply)) >= 15
    return int(figures(reply)[f"{city.words.moves} shown"].replace(",", ""))


def test_kths_noon_hour_opens_on_most_of_its_moves(kth_path):
    shown = check_opening(urmove.Workspace(kth_path), day="2014-01-02", minute=720, minutes=60)
    everything = urmove.Workspace(kth_path, min_people=1)
    assert shown >= 0.8 * everything.flows("2014-01-02 12:00", "2014-01-02 13:00")["moves"].sum()


def test_a_mibici_day_opens_on_most_of_its_trips(kth_files, tmp_path):
    files = kth_files.parent / "mibici"
    march = sorted(files.glob("trips_*"))[2]
    city = urmove.import_logs(tmp_path / "city", march, access_points=files / "stations.csv")
    shown = check_opening(city, day="2015-03-18", minute=0, minutes=1440)
    everything = urmove.Workspace(city.path, min_people=1)
    assert shown >= 0.8 * everything.flows("2015-03-18", "2015-03-19")["moves"].sum()
