import io
import json
import os
import re
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import ifaddr
import pandas as pd
import pytest
import segno
import shapely
from dashboard.viewer import act, action, post, scene
from tiny_logs import ACCESS_POINTS, log, people

import urmove
from scripts.serving import URMOVE
from urmove.dashboard.server.access import Tokens
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.server.serving import _network_addresses

TOKENS = Tokens("the-owners-secret")


@pytest.fixture
def city(build):
    """Twenty at A all hour, one more for five minutes, and three at B."""
    lines = f"{people(20)} A 10:00 11:00", "bob A 10:20 10:25", f"{people(3, 'b')} B 10:00 11:00"
    made = build(*lines, access_points=ACCESS_POINTS, min_people=5)
    times = pd.date_range("2015-10-17", periods=4, freq="h")
    urmove.cells.add(made.path, pd.DataFrame({"time": times, "cell": [1, 2, 3, 1]}), name="Secret")
    return made


@pytest.fixture
def clients(city):
    server = create_app(city, TOKENS).server
    owner, audience = server.test_client(), server.test_client()
    assert owner.get(f"/?token={TOKENS.owner}").status_code == 200
    assert audience.get(f"/?token={TOKENS.read_only}").status_code == 200
    return owner, audience


def counts(frame):
    return {row["label"]: row["value"] for row in frame["rows"]}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost"}, 200),
        ({"Host": "[::1]:8050"}, 200),
        ({"Host": "another.example"}, 403),
        ({"Host": "localhost.another.example"}, 403),
        ({"Origin": "https://another.example"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_loopback_refuses_foreign_hosts_and_origins(city, headers, status):
    client = create_app(city).server.test_client()
    assert client.get("/_dash-layout", headers=headers).status_code == status
    assert client.put("/data/upload", headers=headers).status_code == status


def test_with_tokens_only_the_health_check_is_open(city):
    client = create_app(city, TOKENS).server.test_client()
    for path in ("/", "/_dash-layout", "/frames", "/data", "/?token=wrong", "/?token=é"):
        assert client.get(path).status_code == 401
    assert client.get("/healthz").status_code == 200
    bearer = {"Authorization": f"Bearer {TOKENS.owner}"}
    assert client.get("/data", headers=bearer).status_code == 200


def test_the_audience_can_change_nothing(clients):
    owner, audience = clients
    assert audience.get("/data").status_code == 403
    assert audience.put("/data/upload?name=log.csv", data="user").status_code == 403
    assert post(audience, page="data").status_code == 403
    assert post(audience, steps=[{"change": {"page": "data"}}]).status_code == 403
    for page, name in [("data", "min_people"), ("cells", "name_base"), ("explore", "cancel_job")]:
        assert post(audience, page=page, steps=[action(name, "1")]).status_code == 403
    assert TOKENS.owner not in json.dumps(scene(audience)) + audience.get("/_dash-layout").text
    assert owner.get("/data").status_code == 200


def test_the_audience_follows_min_people_up_but_not_down(clients):
    def shown():
        return [
            list(counts(scene(client, minute=600, by="ap", minutes=15, min_people=1)["frames"][0]))
            for client in clients
        ]

    assert shown() == [["Square"]] * 2
    act(clients[0], "data", "min_people", "1")
    assert shown() == [["Square", "Theatre"], ["Square"]]
    act(clients[0], "data", "min_people", "22")
    assert shown() == [[], []]
    assert act(clients[0], "data", "min_people", "0")["refusal"]


def test_the_audiences_windows_snap_to_quarter_hours(clients):
    owner, audience = clients
    view = {"minute": 625, "minutes": 5, "by": "ap"}
    assert counts(scene(owner, **view)["frames"][0]) == {"Square": "20"}
    snapped = scene(audience, **view)
    assert (snapped["view"]["minute"], snapped["view"]["minutes"]) == (615, 15)
    assert counts(snapped["frames"][0])["Square"] in ("15", "20", "25")
    assert snapped["day"]["stepMinutes"] == 15
    frames = audience.get("/frames", query_string=view | {"count": 3}).json
    assert [minute for minute, _ in frames] == [615, 630, 645]


@pytest.mark.parametrize("subject", ["person", "crowd"])
def test_the_audience_gets_no_real_counts_by_the_minute(clients, city, subject):
    # What happened is shown only if the log goes on long enough afterwards.
    urmove.import_logs(city.path, log("late B 10:45"), quiet=True)
    view = {"page": "forecast", "subject": subject, "model": "hindsight", "minute": 600}
    owners, audiences = (scene(client, **view, by="ap", place="A") for client in clients)
    assert owners["frames"][5]["rings"]
    assert audiences["view"]["model"] == "habits"
    assert not any(frame["rings"] for frame in audiences["frames"])
    assert not any(row["actual"] for frame in audiences["frames"] for row in frame["rows"])


def test_a_cell_log_is_hidden_until_it_is_shared(clients):
    owner, audience = clients
    assert "Secret" not in json.dumps(scene(audience, page="cells"))
    assert "Secret" not in audience.get("/_dash-layout").text
    act(owner, "data", "share", "Secret")
    assert scene(audience, page="cells")["view"]["log"] == "Secret"
    act(owner, "data", "share", "Secret")
    assert "log" not in scene(audience, page="cells", log="Secret")["view"]


def test_another_trace_under_a_shared_name_is_not_shared(clients, city):
    owner, audience = clients
    act(owner, "data", "share", "Secret")
    other = pd.DataFrame({"time": ["2015-10-18 10:00", "2015-10-18 11:00"], "cell": [8, 9]})
    urmove.cells.add(city.path, other, name="Secret")
    assert "log" not in scene(audience, page="cells", log="Secret")["view"]


def test_another_host_prints_two_links(city):
    command = [*URMOVE, "serve", city.path, "--no-browser", "--port", "0", "--host", "127.0.0.2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            links = [re.search(r"http\S+", server.stderr.readline())[0] for _ in range(2)]
            statuses = []
            for link in [*map(urlsplit, links), urlsplit(links[0])._replace(query="")]:
                connection = HTTPConnection(link.netloc)
                connection.request("GET", f"/data?{link.query}")
                statuses.append(connection.getresponse().status)
                connection.close()
        finally:
            server.terminate()
    assert statuses == [200, 403, 401]


def test_a_terminal_gets_the_audiences_link_as_a_qr_code(city):
    command = [*URMOVE, "serve", city.path, "--no-browser", "--port", "0", "--host", "127.0.0.2"]
    ours, theirs = pytest.importorskip("pty").openpty()
    with subprocess.Popen(command, stderr=theirs) as server, os.fdopen(ours) as screen:
        os.close(theirs)
        try:
            _, audiences = (re.search(r"http\S+", screen.readline())[0] for _ in range(2))
            segno.make(audiences, micro=False).terminal(code := io.StringIO(), compact=True)
            assert screen.read(len(code.getvalue())) == code.getvalue()
        finally:
            server.kill()


def test_phones_are_given_the_wifi_address_first(monkeypatch):
    ips = ["127.0.0.1", "172.17.0.1", ("fe80::1", 0, 2), "169.254.3.4", "192.168.1.7"]
    cards = [ifaddr.Adapter("card", "card", [ifaddr.IP(ip, 24, "card")]) for ip in ips]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: cards)
    assert _network_addresses() == ["192.168.1.7", "172.17.0.1"]


def test_the_audience_gets_no_profile_filter_and_no_area(build):
    lines = f"{people(9)} A 10:00 11:00 age=70", f"{people(41, 'y')} A 10:00 11:00 age=20"
    city = build(*lines, access_points=ACCESS_POINTS, min_people=5)
    server = create_app(city, TOKENS).server
    owner, audience = server.test_client(), server.test_client()
    owner.get(f"/?token={TOKENS.owner}"), audience.get(f"/?token={TOKENS.read_only}")
    view = {"minute": 600, "age": "60+"}
    assert counts(scene(owner, **view)["frames"][0]) == {"Square": "9"}
    assert int(everyone := counts(scene(audience, **view)["frames"][0])["Square"]) >= 40
    assert f",{everyone}," in audience.get("/download/places.csv", query_string=view).text
    area = {"ask": "area", "area": "-1_47_0_47_0_48_-1_48"}
    assert scene(owner, **area)["frames"][0]["outline"]
    assert not scene(audience, **area)["frames"][0]["outline"]
    assert owner.get("/download/area.csv", query_string=area).status_code == 200
    assert audience.get("/download/area.csv", query_string=area).status_code == 409
    assert "Who uses" not in audience.get("/download/report.html", query_string=area).text
    assert audience.put("/explore/upload?name=a.geojson", data="{}").status_code == 403
    assert "not valid GeoJSON" in owner.put("/explore/upload?name=a.geojson", data="{}").text

    # Also beneath the pages.
    limited = Audience(city.path, min_people=5, shared_cell_logs=[])
    for where in (urmove.Filter(age="60+"), urmove.Filter(hours="10:01-11")):
        with pytest.raises(urmove.UrmoveError, match="read-only"):
            limited.unusual(where=where)
    with pytest.raises(urmove.UrmoveError, match="read-only"):
        limited.areas(shapely.box(-1, 47, 0, 48))


def test_the_audience_cannot_ask_for_the_owners_loaded_areas(clients):
    owner, audience = clients
    assert owner.put(
        "/explore/upload?name=a.geojson", data=shapely.to_geojson(shapely.box(-1, 47, 0, 48))
    ).json
    steps = [{"change": {"loaded_area": "0"}}]
    assert "area" in scene(owner, steps=steps)["state"]
    assert "area" not in scene(audience, steps=steps)["state"]


def test_a_wrong_token_does_not_replace_the_right_one(clients):
    owner, _ = clients
    owner.get("/healthz?token=wrong")
    assert owner.get("/data").status_code == 200
