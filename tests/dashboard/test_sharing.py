"""Tokens on loopback, forwarded requests, Share, and what outlives a restart."""

import json
import shutil
import threading
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest
import segno
from dashboard.viewer import act, scene
from tiny_logs import ACCESS_POINTS, people

import urmove
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.server.tokens import Tokens

ROOM = "http://192.168.1.7:8050/"


@pytest.fixture
def city(build, tmp_path, monkeypatch):
    monkeypatch.setenv("URMOVE_HOME", str(tmp_path / "home"))
    return build(f"{people(30)} A 10:00 11:00", access_points=ACCESS_POINTS, min_people=5)


def start(city):
    """A server as after a restart, and the owner's browser."""
    owner = create_app(city, Tokens("secret"), network_roots=[ROOM]).server.test_client()
    owner.get("/?token=secret")
    return owner


def share(client, root="http://localhost/", **state):
    stage = {"map": "47_0_15", "present": 1}
    return client.post("/share/link", json={"root": root, "state": state, "stage": stage}).json


def link_of(owner, **state):
    return share(owner, **state)["links"][0]["address"]


def visitor(owner, link):
    client = owner.application.test_client()
    return client, client.get(f"/?{urlsplit(link).query}").status_code


def add_phone(city, name, **options):
    times = pd.date_range("2015-10-17", periods=4, freq="h")
    log = pd.DataFrame({"time": times, "cell": [71, 72, 73, 71]})
    urmove.cells.add(city.path, log, name=name, **options)


def test_a_token_that_is_set_guards_the_pages_on_loopback(city, monkeypatch):
    monkeypatch.setenv("URMOVE_TOKEN", "secret")
    client = create_app(city).server.test_client()
    assert client.get("/data").status_code == 401
    assert client.get("/data?token=secret").status_code == 200


@pytest.mark.parametrize(
    "sign",
    [
        *({"headers": {name: "127.0.0.1"}} for name in ("Forwarded", "Via", "X-Real-IP")),
        *({"headers": {f"X-Forwarded-{name}": "localhost"}} for name in ("For", "Host", "Port")),
        {"environ_overrides": {"SERVER_PROTOCOL": "HTTP/1.0"}},
    ],
)
def test_a_forwarded_request_is_nobodys_without_a_token(city, sign):
    client = create_app(city).server.test_client()
    assert client.get("/frames").status_code == 200
    for path in ("/", "/frames", "/as-audience/frames"):
        assert client.get(path, **sign).status_code == 403


def test_the_cookie_and_the_links_follow_the_proxys_headers(city):
    client = start(city)

    def reply(path="/", **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        page = client.get(f"{path}?token=secret", headers=named)
        return set(page.headers["Set-Cookie"].split("; ")), page.text

    assert "Secure" not in reply()[0]
    assert "Secure" in reply(Forwarded='for=a;proto="https"')[0]
    cookie, page = reply(X_Forwarded_Proto="https", X_Forwarded_Prefix="/a/b/")
    assert {"Secure", "HttpOnly", "Path=/a/b"} <= cookie and 'href="/a/b/assets/' in page
    assert 'href="../assets/' in reply("/routes/")[1]
    for odd in ("//another.example", '/"><script>', "/.."):
        cookie, page = reply(X_Forwarded_Prefix=odd)
        assert "Path=/" in cookie and 'href="./assets/' in page


def test_the_link_is_to_this_view_at_an_address_that_the_room_can_reach(city):
    owner = start(city)
    [link] = share(owner, page="routes", minute=600, by="ap", token="secret")["links"]
    assert link["address"].startswith(f"{ROOM}routes?") and "secret" not in link["address"]
    values = dict(parse_qsl(urlsplit(link["address"]).query))
    assert values == {"minute": "600", "by": "ap", "map": "47_0_15", "token": values["token"]}
    code = segno.make(link["address"], micro=False)
    assert link["qr_code"] == code.svg_data_uri(light="white", omitsize=True)
    audience, status = visitor(owner, link["address"])
    assert (status, audience.get("/data").status_code) == (200, 403)
    assert "open-share" in json.dumps(scene(owner, page="data"))
    assert "open-share" not in json.dumps(scene(audience))
    assert link_of(owner, root="https://city.example/u/").startswith("https://city.example/u/")


def test_the_link_does_not_tell_of_what_the_audience_may_not_see(city):
    owner, view = start(city), {"page": "cells", "log": "Mayor", "base": "Townhall"}
    add_phone(city, "Mayor")
    assert "cells" not in link_of(owner, **view)
    add_phone(city, "Made up", simulated=True)
    shared = share(owner, **view)
    assert shared["notes"] and "/cells?" in shared["links"][0]["address"]
    assert "Mayor" not in json.dumps(shared) and "Townhall" not in json.dumps(shared)


def test_with_no_token_there_is_a_preview_and_advice(city):
    client = create_app(city).server.test_client()
    shared = share(client, minute=600)
    assert not shared["links"] and "let a room in" in shared["notes"][0]
    assert client.get(f"/{shared['preview']}").status_code == 200
    assert client.get("/as-audience/data").status_code == 403
    assert client.get("/data").status_code == 200


@pytest.mark.parametrize("lost", ["workspace", "home"])
def test_a_revoked_link_stays_dead_after_a_restart(city, build, tmp_path, lost):
    owner = start(city)
    old = link_of(owner)
    audience, _ = visitor(owner, old)
    assert visitor(start(city), old)[1] == audience.get("/frames").status_code == 200
    owner.post("/share/revoke")
    new = link_of(owner)
    assert audience.get("/frames").status_code == 401
    if lost == "home":
        shutil.rmtree(tmp_path / "home")
    again = start(city if lost == "home" else build("ann A 10:00"))
    assert [visitor(again, link)[1] for link in (old, new)] == [401, 200]


def test_a_raised_limit_outlives_the_server_and_a_lowered_one_does_not(city):
    def who_sees_the_thirty():
        owner = start(city)
        clients = owner, visitor(owner, link_of(owner))[0]
        return [bool(scene(each, minute=600, by="ap")["frames"][0]["rows"]) for each in clients]

    act(start(city), "data", "min_people", "100")
    assert who_sees_the_thirty() == [False, False]
    act(start(city), "data", "min_people", "1")
    assert who_sees_the_thirty() == [True, True]
    assert not (city.path / "min_people.txt").exists()
    (city.path / "min_people.txt").write_text("")
    with pytest.raises(urmove.UrmoveError, match="whole number"):
        start(city)


def test_the_audience_cannot_queue_much_work_nor_hold_the_owners_up(build, monkeypatch):
    city = build(*(f"{people(9)} A {day}T10:00" for day in range(11, 18)))
    views = [
        {"page": "forecast", "subject": "backtest", "day": f"2015-10-1{n}"} for n in range(1, 8)
    ]
    begun, has_begun, may_end = [], threading.Semaphore(0), threading.Event()

    def hold(job, _cancelled):
        begun.append(job)
        has_begun.release()
        may_end.wait(60)
        job.cancel()

    monkeypatch.setattr(Job, "_run_process", hold)
    owner = start(city)
    audience, _ = visitor(owner, link_of(owner))
    try:
        scenes = [scene(audience, **view) for view in views[:6]]
        assert ["error" in each for each in scenes] == [False] * 2 + [True] * 4
        assert all(each["unfinished"] for each in scenes)
        scene(owner, **views[6])
        assert has_begun.acquire(timeout=60) and has_begun.acquire(timeout=60)
        assert len(begun) == 2
    finally:
        may_end.set()
    assert has_begun.acquire(timeout=60)
    for job in begun:
        job.wait()
    assert "error" not in scene(audience, **views[5])
    assert has_begun.acquire(timeout=60)
