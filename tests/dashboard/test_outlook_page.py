"""Days ahead and the limits, through Flask's test client."""

import io
import json
from types import SimpleNamespace

import pandas as pd
import pytest
from dashboard.viewer import act, action, post, scene
from tiny_logs import people
from trends.counters import PLACES, hourly, imported

import urmove
from urmove.dashboard.pages.forecast.outlook import hour_map, scores, tables
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.server.scenes import Site
from urmove.trends.outlook import fitting

AROUND_A_AND_B = "-0.551_47.46_-0.5485_47.46_-0.5485_47.48_-0.551_47.48"


@pytest.fixture
def town(load):
    """In each hour A counts ten times the hour's number, B counts 5, and C counts 2."""
    times = pd.date_range("2015-01-05", periods=24 * 15, freq="h", name="time")
    counts = pd.DataFrame({"A": 10 * times.hour, "B": 5, "C": 2}, times)
    return imported(load, counts, access_points=PLACES[:3].assign(zone=["West", "West", "East"]))


def client_of(city):
    return create_app(city).server.test_client()


def ahead(client, *changes, **state):
    steps = [{"change": each} for each in changes]
    return scene(client, page="forecast", subject="outlook", steps=steps, **state)


def text(reply, panel="details"):
    return json.dumps(reply["panels"][panel], ensure_ascii=False)


def marked(reply):
    pins = (frame["pins"] for frame in reply["frames"])
    return {hour: own for hour, each in enumerate(pins) if (own := [p[0] for p in each if p[1]])}


def held_job(jobs):
    """It stands for a Job, and does its work only when the test says."""

    def start(work):
        state = {"result": None, "error": None, "is_cancelled": False, "is_running": True}
        jobs.append(SimpleNamespace(id="held", work=work, share_done=0.25, **state))
        return jobs[-1]

    return start


def test_counts_open_past_their_end_and_earlier_days_show_what_happened(town):
    client = client_of(town)
    reply = scene(client, page="forecast")
    assert (reply["view"]["ahead_from"], reply["view"]["places"]) == ("2015-01-20", "A")
    assert "Forecast" in text(reply, "masthead") and "Wi-Fi log" in text(reply, "controls")
    assert "usual hours" in text(reply) and "about 230 passers-by" in text(reply)
    noon = reply["frames"][12]
    assert (noon["label"], noon["figures"][0][0]) == ("Tue 20 Jan, 12:00", "127")
    assert not noon["rings"]
    reply = ahead(client, {"ahead_from.day": "2015-01-19"}, {"clicked": "B"}, ahead_days=2)
    assert [reply["frames"][hour]["rows"][0]["actual"] for hour in (12, 36)] == ["120", ""]
    assert len(reply["frames"]) == 48 and "The count was 5." in text(reply)
    assert "can start from" in ahead(client, {"ahead_from.day": "2014-01-01"})["refusal"]
    saved = client.get("/download/outlook.csv?page=forecast&ahead_days=3&by=zone")
    assert pd.read_csv(io.BytesIO(saved.data))["expected"].sum() == 3 * (2760 + 24 * 7)
    assert b"Wi-Fi log" in client.get("/download/crowd.csv?page=forecast").data


def test_the_frames_keep_only_the_busiest_places_and_the_chosen_one(town, monkeypatch):
    monkeypatch.setattr(hour_map, "MOST_DOTS", 48)
    noon = ahead(client_of(town), places="C")["frames"][12]
    assert noon["dots"]["place"] == [0, 2] and "2 busiest counters" in noon["notice"]["text"]
    assert noon["figures"][0][0] == "127"


def test_limits_of_a_place_a_zone_and_an_area(town):
    client = client_of(town)
    reply = act(client, "forecast", "limit", "215")
    assert "Likely: Tue 22:00–24:00.\\nPossible: Tue 17:00–22:00." in text(reply)
    assert marked(reply) == {hour: [0] for hour in range(17, 24)}
    assert '"name": "Limit"' in text(reply)
    assert marked(act(client, "forecast", "limit", "", places="A")) == {}
    act(client, "forecast", "limit", "1,200", by="zone", places="East")
    assert ahead(client, {"drawing": 1})["is_drawing"]
    for typed in ("100", "232"):
        reply = act(client, "forecast", "limit", typed, outline=AROUND_A_AND_B)
    assert marked(reply)[23] == [0, 1] and "Likely: Tue 23:00–24:00." in text(reply)
    limits = town.capacities()[["ap", "capacity"]].to_numpy().tolist()
    assert limits == [["East", 1200], ["Area 1", 232]]
    for typed in ("many", "-3", "nan"):
        assert "above 0" in act(client, "forecast", "limit", typed)["refusal"]
    act(client, "forecast", "limit", outline=AROUND_A_AND_B)
    assert town.capacities()["ap"].tolist() == ["East"]


def test_a_fit_and_the_backtest_are_jobs(load, monkeypatch, tmp_path):
    jobs, shares = [], []
    monkeypatch.setenv("URMOVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(fitting, "_CASES", 3000)
    for module in (tables, scores):
        monkeypatch.setattr(module, "Job", held_job(jobs))
    city = imported(load, hourly(days=62))
    client = client_of(city)
    for day in ("2015-03-05", "2015-03-06"):
        reply = ahead(client, ahead_from=day)
        assert reply["unfinished"] and "Learning: 25%" in text(reply)
    assert len(jobs) == 1 and not (tmp_path / "cache" / "outlook").exists()
    jobs[0].work(progress=lambda stage, share: shares.append(share))
    reply = ahead(client, ahead_from="2015-03-06", scored=1)
    expected = city.outlook("2015-03-06").groupby("time")["expected"].sum().iloc[12]
    assert reply["frames"][12]["figures"][0][0] == f"{expected:,.0f}" and shares[-1] > 0.9
    assert reply["unfinished"] and "usual hours" not in text(reply)
    jobs[1].result = found = jobs[1].work(start="2015-03-02")
    reply = ahead(client, ahead_from="2015-03-06", scored=1)
    assert all(f"{error:.1f}%" in text(reply) for error in found["error_percent"])
    assert "Median of four weeks" in text(reply) and not reply["unfinished"]


@pytest.fixture
def wifi(build):
    days = [f"{day:02}T10:00 {day:02}T10:50" for day in range(12, 16)]
    lines = [f"{people(n, ap)} {ap} {day}" for day in days for ap, n in {"A": 43, "B": 2}.items()]
    return build(*lines, min_people=5)


def test_a_withheld_hour_is_no_zero_and_the_link_gets_published_figures(wifi, monkeypatch):
    urmove.set_capacity(wifi.path, "A", 20)
    client = client_of(wifi)
    owners = ahead(client, places="B")
    assert owners["frames"][10]["dots"]["tip"][1] == "Fewer than 5 people"
    assert [row["value"] for row in owners["frames"][10]["rows"]] == ["43"]
    link = Audience(wifi.path, min_people=5, shared_cell_logs=[])
    answer = Site.answer
    monkeypatch.setattr(Site, "answer", lambda site, _, asked: answer(site, lambda: link, asked))
    reply = ahead(client)
    ten = reply["frames"][10]
    published = wifi.published().outlook()["expected"].max()
    assert ten["dots"]["place"] == [0] and int(ten["rows"][0]["value"]) == published != 43
    assert marked(reply) == {10: [0]} and "limit-field" not in text(reply)
    assert post(client, page="forecast", steps=[action("limit", "99")]).status_code == 403


def test_live_mode_marks_a_place_over_its_limit_and_forecasts_only_for_limits(wifi, monkeypatch):
    asked, waiting, crowded = [], [], urmove.Workspace.crowded
    monkeypatch.setattr(
        urmove.Workspace, "crowded", lambda city, at: asked.append(at) or crowded(city, at)
    )
    monkeypatch.setattr("urmove.dashboard.server.live.Nowcast.renew_in_background", lambda _: None)
    monkeypatch.setattr("urmove.dashboard.server.crowding.in_background", waiting.append)
    client = client_of(wifi)
    assert marked(scene(client, live=1)) == {} and not waiting
    urmove.set_capacity(wifi.path, "A", 20)
    before = scene(client, live=1)
    assert not asked
    waiting.pop()()
    reply = scene(client, live=1)
    assert reply["pulse"] != before["pulse"] and not waiting
    assert marked(reply) == {0: [0]} and len(asked) == 1
    assert "Over a limit: 1" in text(reply) and "Over its limit" in text(reply, "legend")
