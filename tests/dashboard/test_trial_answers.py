"""Answers given on the Recommend page."""

import json
import re

import pandas as pd
import pytest
from dashboard.viewer import act, scene
from tiny_logs import ACCESS_POINTS, people

import urmove
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.tokens import Tokens

pytestmark = pytest.mark.usefixtures("jobs_in_threads")
NOON = {"day": "2015-10-17", "minute": 720, "place": "A"}
LATER = NOON | {"minute": 900, "weather": "rain", "visitor": "student"}


@pytest.fixture
def city(build):
    services = pd.DataFrame({"name": ["Near", "Mid", "Far"], "category": ["cafe", "bar", "shop"]})
    services = services.assign(lat=[47.4701, 47.4702, 47.4703], lon=-0.55)
    return build(f"{people(6)} A 10:00 18:00", access_points=ACCESS_POINTS, services=services)


def start(city):
    return create_app(urmove.Workspace(city.path)).server.test_client()


def ranking(answer):
    return [spot["name"] for spot in answer["frames"][0]["spots"]][::-1]


def first_dismissal(answer):
    return re.search(r"n[0-9a-f]{12}[\w-]{36}", json.dumps(answer["panels"]["details"]))[0]


def test_the_owners_count_anywhere_and_after_a_restart_until_reset(city):
    client = start(city)
    opening = scene(client, page="recommend", **NOON)
    assert ranking(opening)[0] == "Near"
    act(client, "recommend", "answer", first_dismissal(opening), **NOON)
    restarted = start(city)
    for view in (NOON, LATER):
        assert ranking(scene(restarted, page="recommend", **view))[0] != "Near"
    real = urmove.Recommender(city)
    assert real.recommend(real.context("p0"), 1)[0].name == "Near"
    assert not (city.path / "recommender.sqlite").exists()
    assert ranking(act(restarted, "recommend", "reset_answers", **LATER))[0] == "Near"
    assert act(restarted, "recommend", "answer", "nonsense", **NOON)["refusal"]


def test_the_audiences_stay_in_their_address_and_out_of_the_owners(city):
    tokens = Tokens("the-owners-token")
    server = create_app(city, tokens).server
    owner, audience = server.test_client(), server.test_client()
    owner.get(f"/?token={tokens.owner}")
    audience.get(f"/?token={tokens.read_only}")
    dismissal = first_dismissal(scene(audience, page="recommend", **NOON))
    files = set(city.path.rglob("*"))
    changes = [{"answer": dismissal}, {"page": "explore"}, LATER | {"page": "recommend"}]
    answer = scene(audience, page="recommend", steps=[{"change": c} for c in changes], **NOON)
    assert ranking(answer)[0] != "Near"
    assert set(city.path.rglob("*")) == files
    assert ranking(scene(start(city), **answer["state"])) == ranking(answer)

    act(owner, "recommend", "answer", dismissal, **NOON)
    assert ranking(scene(audience, page="recommend", taught="x.y..", **NOON))[0] == "Near"
