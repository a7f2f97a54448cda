import json
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from urllib.request import Request, urlopen

import pandas as pd
import pytest
from tiny_logs import ACCESS_POINTS, everything, log, people, values, walk

import urmove
from scripts.serving import URMOVE, running
from urmove.dashboard.server.access import Tokens
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.http_server import http_server
from urmove.store.transaction import changing

TOKEN = "a-secret"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
SERVICES = pd.DataFrame(
    [("Crêperie", "cafe", 47.4701, -0.5501), ("Zinc", "bar", 47.4703, -0.5503)],
    columns=["name", "category", "lat", "lon"],
)


@pytest.fixture(autouse=True)
def _token(monkeypatch):
    monkeypatch.setenv("URMOVE_TOKEN", TOKEN)


@pytest.fixture
def city(build):
    return build(*walk(people(6), "ABC"), access_points=ACCESS_POINTS, services=SERVICES)


@pytest.fixture
def client(city):
    return create_app(city).server.test_client()


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("user,ap,start,end\nx,D,2015-10-17 11:00,\n,D,2015-10-17 11:00,\ny,D,noon,\n", [3, 4]),
        ("\ufeffuser;ap;end;duration\r\nx;D;2015-10-17T09:15:00Z;900\r\n", []),
        ('{"user": "x", "ap": "D", "start": "2015-10-17 11:00"}', []),
        ('{"user": "x", "ap": "D", "start": "2015-10-17 11:00"}\n{"user": \n{"ap": "D"}\n', [2, 3]),
        ('{"user": \n{"user": "x", "ap": "D", "start": "2015-10-17 11:00"}\n', [1]),
        ('{\n "user": "x",\n "ap": "D",\n "start": "2015-10-17 11:00"\n}', []),
        ('[{"user": "x", "ap": "D", "start": "2015-10-17 11:00", "end": null}]', []),
    ],
)
def test_csv_and_json_lines_with_the_rejected_rows_listed(city, client, body, lines):
    reply = client.post("/api/sessions", data=body.encode(), headers=BEARER).json
    assert (reply["accepted"], [row["line"] for row in reply["rejected"]]) == (1, lines)
    stats = city.stats("2015-10-17 11:00", "2015-10-17 12:00")
    assert values(stats, "ap", "people", "mean_duration_s") == [("D", 1, 900)]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"", 400, "is empty"),
        (b"user,start\nx,2015-10-17 11:00\n", 400, "no column for ap"),
        (b"user,ap,start\nx,A,03/10/2015 11:00\n", 400, "read two ways"),
        (b"x" * (33 << 20), 413, "at most 32 MB"),
    ],
    ids=["empty", "no column", "ambiguous", "large"],
)
def test_a_batch_that_cannot_be_read_changes_nothing(city, client, body, status, message):
    before = everything(city)
    reply = client.post("/api/sessions", data=body, headers=BEARER)
    assert (reply.status_code, message in reply.json["error"]) == (status, True)
    assert everything(city) == before


def test_every_call_needs_the_token_even_on_this_machine(city, client, monkeypatch):
    calls = [
        ("post", "sessions"),
        ("get", "recommendations"),
        ("post", "feedback"),
        ("get", "status"),
    ]
    shared = create_app(city, tokens := Tokens(TOKEN)).server.test_client()
    shared.get(f"/?token={TOKEN}")  # a browser's cookie is not enough
    monkeypatch.delenv("URMOVE_TOKEN")
    off = create_app(city).server.test_client()
    wrong = [
        (client, ""),
        (client, "é"),
        (shared, ""),
        (shared, tokens.read_only),
        (off, TOKEN),
        (off, ""),
    ]
    for method, path in calls:
        for caller, token in wrong:
            headers = {"Authorization": f"Bearer {token}"}
            assert getattr(caller, method)(f"/api/{path}", headers=headers).status_code == 401
    assert shared.get("/api/status", headers=BEARER).json["rows"] == 18


def test_a_portal_gets_recommendations_for_its_new_users_only(client):
    rows = log("p0 A 10:07", "newcomer A 10:07 language=fr", "far D 10:07").to_csv(index=False)
    reply = client.post("/api/sessions?recommend=1&weather=rain", data=rows, headers=BEARER)
    offers = {each["line"]: each["services"] for each in reply.json["recommendations"]}
    assert {line: [s["name"] for s in of] for line, of in offers.items()} == {
        3: ["Crêperie"],
        4: [],
    }
    assert "newcomer" not in reply.text
    again = client.post("/api/sessions?recommend=1", data=rows, headers=BEARER)
    assert again.json["recommendations"] == []

    asked = client.get("/api/recommendations?user=newcomer&activity=shopping", headers=BEARER).json
    context = asked["context"]
    assert (context["state"], context["activity"]) == ("mobile", "shopping")
    assert context["profile"] == {"age": None, "gender": None, "language": "fr"}
    assert [heading["place"]["name"] for heading in context["forecast"]] == ["Library", "Theatre"]
    answer = {"id": offers[3][0]["id"], "reward": 1}
    counted = [client.post("/api/feedback", json=answer, headers=BEARER).json for _ in range(2)]
    assert counted == [{"counted": True}, {"counted": False}]
    for query, status in [
        ("user=nobody", 404),
        ("user=p0&k=0", 400),
        ("user=p0&weather=x", 400),
        ("", 400),
    ]:
        assert client.get(f"/api/recommendations?{query}", headers=BEARER).status_code == status
    for body in ({"id": "x", "reward": 1}, answer | {"reward": 2}, answer | {"reward": "1"}, [1]):
        assert client.post("/api/feedback", json=body, headers=BEARER).status_code == 400


def test_a_wrong_clock_or_a_new_position_does_not_stop_the_welcome(client):
    def post(rows):
        return client.post("/api/sessions?recommend=1", data=rows, headers=BEARER).json

    post("user,ap,start\nfuture,A,2099-01-01 10:00")
    reply = post("user,ap,start,lat,lon\nnew,E,2015-10-17 10:07,47.4701,-0.5502")
    assert len(reply["recommendations"][0]["services"]) == 1
    assert client.get("/api/recommendations?user=new", headers=BEARER).status_code == 200
    assert post("user,ap,start,lat,lon\nlost,F,2015-10-17 10:07,4747,-55")["accepted"] == 1
    assert client.get("/api/sessions", headers=BEARER).status_code == 404
    for body in ('{"id": "\\ud800", "reward": 1}', "[" * 100_000):
        assert client.post("/api/feedback", data=body, headers=BEARER).status_code == 400


def test_the_audience_does_not_see_the_quarter_hour_under_way(build):
    city = build(f"{people(20)} A 10:00 11:00", access_points=ACCESS_POINTS, min_people=5)
    server = create_app(city, tokens := Tokens(TOKEN)).server.test_client()
    server.post("/api/sessions", data=log("bob A 10:20").to_csv(index=False), headers=BEARER)

    def people_seen(token, minute):
        query = {"token": token, "minute": minute, "minutes": 15}
        return re.findall(
            r"False,(\d+)", server.get("/download/places.csv", query_string=query).text
        )

    assert [people_seen(TOKEN, minute) for minute in (600, 615)] == [["20"], ["21"]]
    server = create_app(urmove.Workspace(city.path), tokens).server.test_client()  # a restart
    assert [len(people_seen(tokens.read_only, minute)) for minute in (600, 615)] == [1, 0]


def test_acknowledged_rows_survive_a_kill(city):
    acknowledged, enough = [], threading.Event()

    def send(address, sender):
        with suppress(OSError):
            for batch in range(10_000):
                rows = log(f"{people(3, f'{sender}{batch}-')} D 11:00").to_csv(index=False)
                urlopen(Request(f"{address}api/sessions", rows.encode(), BEARER)).close()
                acknowledged.append(f"{sender}{batch}-0")
                if len(acknowledged) >= 12:
                    enough.set()

    with running(city.path.parent, workspace=city.path) as (address, server):
        senders = [threading.Thread(target=send, args=[address, name]) for name in "ab"]
        for sender in senders:
            sender.start()
        assert enough.wait(120)
        server.kill()  # with other batches under way
        for sender in senders:
            sender.join()
    forecast = urmove.Workspace(city.path).forecast("2015-10-17 11:01", "stay")
    assert all(forecast.for_user(user)["D"].eq(1).all() for user in acknowledged)
    assert city.info()["rows"] % 3 == 0  # a batch is whole or absent
    assert urmove.Intake(city.path).add(log("later A 12:00")).accepted == 1


@pytest.mark.skipif(not shutil.which("sh"), reason="the examples are for a POSIX shell")
def test_the_manuals_curl_examples_and_feed(city, load, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "live.md").read_text(encoding="utf-8")
    examples = [block for block in re.findall(r"```sh\n(.*?)```", manual, re.S) if "curl" in block]
    rows = log(
        *walk(people(4, "f"), "DCBA"),
        "g A 16T23:00 17T01:00 age=30",
        "h B 10:00",
        "i B 10:05 10:00",
    )
    rows.to_csv(tmp_path / "log.csv", index=False)
    aps = pd.concat([ACCESS_POINTS, ACCESS_POINTS[:1].assign(ap="a088")])
    urmove.import_logs(city.path, access_points=aps, quiet=True)
    with running(tmp_path, workspace=city.path) as (address, _):
        fed = subprocess.run(
            [*URMOVE, "feed", tmp_path / "log.csv", "--to", address, "--speed", "50000"],
            capture_output=True,
            text=True,
            check=True,
        )
        assert "Sent 18 rows.\nLeft out: log.csv line 20: it ends before it starts" in fed.stderr
        batch = load([log(*walk(people(6), "ABC")), rows], access_points=aps)
        assert everything(city) == everything(batch)

        script = "\n".join(examples).replace("http://127.0.0.1:8050/", address)
        environment = os.environ | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        said = subprocess.run(
            ["sh", "-ec", script], capture_output=True, text=True, check=True, env=environment
        ).stdout
    replies = [json.loads(line) for line in said.splitlines() if line]
    assert len(replies) == script.count("curl") - script.count("$(curl") >= 4
    assert not any("error" in reply for reply in replies)
    assert replies[-1] == {"counted": True}


def test_the_demo_takes_no_rows(demo_path, monkeypatch):
    monkeypatch.setenv("URMOVE_CACHE", str(demo_path.parent))
    demo = urmove.Workspace(demo_path)
    version, client = demo.version, create_app(demo, Tokens("secret")).server.test_client()
    rows, bearer = "user,ap,start\nann,a088,2026-05-20 12:00", {"Authorization": "Bearer secret"}
    reply = client.post("/api/sessions", data=rows, headers=bearer)
    assert (reply.status_code, demo.version) == (400, version)
    assert "takes no rows" in reply.json["error"]


def test_a_reply_lists_only_the_first_rejected_rows(client):
    body = "user,ap,start\nx,D,2015-10-17 11:00\n" + ",D,2015-10-17 11:00\nshort\n" * 600
    reply = client.post("/api/sessions", data=body, headers=BEARER).json
    assert (reply["accepted"], len(reply["rejected"]), reply["more_rejected"]) == (1, 1000, 200)
    assert reply["rejected"][:2] == [
        {"line": 3, "reason": "it has no user"},
        {"line": 4, "reason": "it has 1 fields, and the header 3"},
    ]


def post_row(number):
    return f"user,ap,start\nnew{number},D,2015-10-17 11:00".encode()


def test_posts_behind_an_import_wait_while_other_requests_are_answered(city):
    server, rows = http_server(create_app(city).server), city.manifest.totals.rows

    def ask(path, body=None):
        with urlopen(Request(f"{root}/api/{path}", body, BEARER), timeout=100) as reply:
            return json.load(reply)

    with socket.create_server(("127.0.0.1", 0)) as listening, ThreadPoolExecutor(14) as pool:
        root = f"http://127.0.0.1:{listening.getsockname()[1]}"
        pool.submit(server.run, [listening])
        try:
            with changing(city.path, lambda: None):
                posts = [pool.submit(ask, "sessions", post_row(number)) for number in range(13)]
                while len(server.server_state.tasks) < len(posts):
                    time.sleep(0.01)
                assert ask("status")["rows"] == rows
            assert [post.result()["accepted"] for post in posts] == [1] * 13
        finally:
            server.should_exit = True


def test_under_another_server_posts_past_the_first_few_are_told_to_come_again(city, monkeypatch):
    monkeypatch.setattr("urmove.dashboard.server.api._TURN_PATIENCE_S", 0)
    app = create_app(city).server

    def post(number):
        return app.test_client().post("/api/sessions", data=post_row(number), headers=BEARER)

    with ThreadPoolExecutor(5) as pool, changing(city.path, lambda: None):
        posts = [pool.submit(post, number) for number in range(5)]
        assert "again" in next(as_completed(posts)).result().json["error"]
    assert sorted(post.result().status_code for post in posts) == [200] * 4 + [503]
