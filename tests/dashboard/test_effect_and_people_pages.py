"""Did it work, and estimated people, as the browser is sent them."""

import io
import json
from functools import partial
from urllib.parse import urlencode

import pandas as pd
import pytest
from dashboard.test_trends_page import grid, parts, props, sentence, trends
from dashboard.viewer import scene
from trends.counters import PLACES, hourly, imported
from trends.wifi_with_counts import wifi_with_counts

import urmove
from urmove.dashboard.server.app import create_app

ON = "2015-03-09"
STUDY = {"study": "effect", "places": "A", "changed": ON}
AN_HOUR = {"page": "explore", "day": "2015-10-13", "minute": 600, "minutes": 60, "unit": "people"}


def counters(folder, counts):
    load = partial(urmove.import_logs, folder, quiet=True)
    return imported(load, counts, access_points=PLACES.assign(name="<b>" + PLACES["ap"]))


def client_of(city):
    return create_app(city).server.test_client()


def download(client, name, **state):
    return pd.read_csv(io.BytesIO(client.get(f"/download/{name}.csv?{urlencode(state)}").data))


def verdicts(reply):
    rows = [part for part in parts(reply["panels"]["details"]) if part["type"] == "Tr"][1:]
    texts = [[each["props"]["children"] for each in parts(row)] for row in rows]
    return {row[1]: row[-1] for row in texts}


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    counts = hourly(days=91)
    counts.loc[ON:, "A"] *= 1.5
    counts.loc[ON:, "B"] *= 0.7
    return counters(tmp_path_factory.mktemp("effect") / "city", counts)


@pytest.fixture(scope="module")
def client(city):
    return client_of(city)


@pytest.fixture(scope="module")
def wifi(tmp_path_factory):
    return client_of(wifi_with_counts(tmp_path_factory.mktemp("people") / "city"))


def test_it_asks_where_and_when_and_then_answers(city, client):
    steps = [{"study": "effect"}, {"clicked": "A"}, {"changed.day": ON}]
    assert sentence(trends(client, *steps[:1])).startswith("Where was")
    assert sentence(trends(client, *steps[:2], changed="0001-01-01")).startswith("When was")
    reply, effect = trends(client, *steps), city.effect(["A"], ON)
    assert sentence(reply) == str(effect) == sentence(scene(client, **reply["state"]))
    course = props(reply, "effect-course")["figure"]
    assert course["data"][1]["y"] == effect.series["actual"].tolist()
    assert course["layout"]["shapes"][1]["x0"] == ON
    runs, result = props(reply, "effect-earlier")["figure"]["data"]
    assert (runs["y"], result["y"]) == (effect.earlier["percent"].tolist(), [effect.percent])
    assert "<b>" not in json.dumps([course, runs, result])
    assert verdicts(reply) == {"<b>B": "Lost", "<b>C": "No clear change"}
    sizes = reply["frames"][0]["dots"]["size"]
    assert city.places().labels[sizes.index(max(sizes))] == effect.controls["ap"][0]


def test_with_a_reason_it_claims_nothing_more(client):
    early = STUDY | {"changed": "2015-01-19"}
    reply = trends(client, **early)
    assert "too little history" in sentence(reply)
    assert "Graph" not in json.dumps(reply["panels"]) and not reply["frames"][0]["rows"]
    assert download(client, "effect", **early)["percent"].isna().all()
    assert client.get(f"/download/effect-series.csv?{urlencode(early)}").status_code == 409


def test_a_change_everywhere_makes_no_winners_of_the_neighbours(tmp_path):
    counts = hourly(days=91)
    counts.loc[ON:] *= [0.2, 0.25, 0.2, 0.1, 0.3, 0.2, 0.15, 0.25]
    reply = trends(client_of(counters(tmp_path / "city", counts)), **STUDY)
    assert sentence(reply).startswith("Something changed every place")
    assert set(verdicts(reply).values()) == {"No clear change"}


def test_a_study_is_downloaded(city, client):
    effect = city.effect(["A"], ON, 14)
    assert download(client, "effect", **STUDY, study_days=14)["percent"][0] == effect.percent
    mapped = json.loads(client.get(f"/download/effect-neighbours.geojson?{urlencode(STUDY)}").data)
    assert mapped["features"][0]["geometry"]["coordinates"] == pytest.approx(
        [PLACES["lon"][1], 47.47]
    )


def test_the_sentence_names_what_a_log_counts(tmp_path):
    effect = wifi_with_counts(tmp_path / "city").effect(["a"], "2015-10-13")
    found = type(effect)(["a"], effect.on, 28, 10, 5, 15, measure=effect.measure)
    assert str(found).startswith("The number of people was 10% higher")


def test_explore_estimates_one_place_in_one_hour_with_the_error(wifi):
    steps = [{"change": {"unit": "people"}}]
    reply = scene(wifi, **AN_HOUR | {"minutes": 30, "by": "zone", "unit": None}, steps=steps)
    frame = reply["frames"][0]
    assert frame["title"] == "Estimated people (40% error)"
    assert frame["dots"]["tip"][2] == "≈25 estimated people (40% error) · 10 people logged"
    columns = ["people", "estimated_people", "factor_error_percent"]
    assert download(wifi, "places", **AN_HOUR)[columns].to_numpy().tolist() == [[10, 25, 40]] * 3
    assert download(wifi, "places", **AN_HOUR | {"minute": 0})["estimated_people"].isna().all()


@pytest.mark.parametrize("other", [{"minutes": 180}, {"by": "zone"}, {"language": "fr"}])
def test_explore_estimates_nothing_else(wifi, other):
    assert scene(wifi, **AN_HOUR | other)["frames"][0]["title"] == "Most people"
    assert "estimated_people" not in download(wifi, "places", **AN_HOUR | other)


def test_trends_estimates_only_the_hours_of_one_access_point(wifi):
    reply = trends(wifi, places="c", unit="people")
    assert "had 10 people" in sentence(reply)
    assert "10:00: 25 estimated people (40% error)" in json.dumps(grid(reply, "trend-week"))
    week = download(wifi, "typical-week", places="c", unit="people").set_index("weekday")
    shown = week.loc["Tuesday", ["10", "unit", "factor_error_percent"]].tolist()
    assert shown == [25, "estimated people", 40]
    assert "% error" not in json.dumps(trends(wifi, places="b|c", unit="people")["panels"])


def test_without_counts_beside_a_log_none_are_offered(client):
    assert "stimated people" not in json.dumps(scene(client, page="explore", unit="people"))
