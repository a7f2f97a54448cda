"""The real sample, and the way to it from the demo."""

import gzip
import io
import json

import pandas as pd
import pytest
from dashboard.viewer import scene

from urmove import Workspace
from urmove.common.bundled import DATA
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.tokens import Tokens
from urmove.demo.sample import sample_workspace

CREDIT = "Heart of the City, packaged by Hyesop Shin, under CC BY 4.0"


@pytest.fixture
def client(demo_path):
    return create_app(Workspace(demo_path)).server.test_client()


def test_a_visit_is_one_viewers_own_and_leaves_its_choices_behind(client):
    there = scene(client, place="a088", steps=[{"change": {"sample": 1, "page": "trends"}}])
    assert there["state"] == {"page": "trends", "sample": 1}
    assert there["title"] == "Central Auckland"
    masthead = json.dumps(there["panels"]["masthead"])
    assert CREDIT in masthead and '"real"' in masthead and "simulated" not in masthead
    assert scene(client)["title"].startswith("Central Helsinki")
    for change in ({"sample": None}, {"page": "data"}):
        back = scene(client, **there["state"], places="45 Queen Street", steps=[{"change": change}])
        assert back["state"].keys() == {"page"}


def test_its_downloads_carry_the_credit(client):
    query = "page=trends&sample=1&since=2024-03-05&until=2024-03-05&places=45 Queen Street"
    table = pd.read_csv(io.BytesIO(client.get(f"/download/series.csv?{query}").data))
    assert table["count"].tolist() == [14_150]
    assert CREDIT in table["credit"][0]
    assert CREDIT in client.get("/download/report.html?page=explore&sample=1").text


def test_the_link_follows_the_tour_there_only_from_the_demo(client, odd_city):
    stop = scene(client)["tour"][-1]["view"]
    shared = client.post("/share/link", json={"root": "/", "state": stop, "stage": {}})
    assert "sample=1" in shared.json["preview"]
    own = create_app(odd_city("midnight")).server.test_client()
    for each in (client, own):
        each.environ_base["urmove.is_preview"] = True
    there = scene(client, **stop)
    assert there["title"] == "Central Auckland" and there["tour"]
    assert "read-only" in json.dumps(there["panels"]["masthead"])
    assert "Auckland" not in json.dumps(scene(own, **stop))


def test_the_tours_story_is_in_the_file():
    with gzip.open(DATA / "auckland_counts.csv.gz") as file:
        rows = pd.read_csv(file, parse_dates=["date"]).drop(columns=["hour", "year"])
    days = rows.groupby("date").sum().sum(axis=1)
    assert days["2023-02-13"] < days[days.index.day_of_week == 0]["2023"].median() / 2
    assert days["2024-02"].mean() > days["2023-02"].mean()


def test_it_takes_no_rows():
    client = create_app(Workspace(sample_workspace()), Tokens("a" * 32)).server.test_client()
    row = {"user": "u", "ap": "45 Queen Street", "start": "2024-12-31 12:00"}
    reply = client.post(
        "/api/sessions", json=[row], headers={"Authorization": f"Bearer {'a' * 32}"}
    )
    assert "takes no rows" in reply.json["error"]
