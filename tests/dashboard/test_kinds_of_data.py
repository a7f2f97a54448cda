"""The pages and the report on trips and on counts, and what Compare and Unusual may say."""

import io
import json
import tracemalloc
from functools import cache

import pandas as pd
import pytest
import shapely
from dashboard import kinds_of_data, odd_cities
from dashboard.viewer import scene

import urmove
from urmove.dashboard.server.app import create_app
from urmove.dashboard.ui import outlines
from urmove.output.colours import WITHIN_CHANCE

TWO_WEEKS = {"base_day": "2015-11-02", "base_days": 7, "day": "2015-11-09", "days": 7}
WHOLE_DAY = {"minute": 0, "minutes": 1500}


@pytest.fixture(scope="module")
def city_of(tmp_path_factory):
    return cache(lambda name: kinds_of_data.make(name, tmp_path_factory.mktemp("kinds") / name))


@pytest.fixture(scope="module")
def client_of(city_of):
    return cache(lambda name: client_for(city_of(name)))


def client_for(city):
    return create_app(city).server.test_client()


def figures(reply):
    return {what: value for value, what in reply["frames"][0]["figures"]}


def text(reply, panel):
    return json.dumps(reply["panels"][panel], ensure_ascii=False)


def notice(reply):
    return reply["frames"][0]["notice"]["text"]


def imported(folder, log, **columns):
    table = odd_cities.table(**columns)
    return urmove.import_logs(folder, log, access_points=table, timezone="Europe/Paris", quiet=True)


def test_counts_open_on_their_busiest_hour_and_keep_to_hours(client_of):
    client = client_of("counts")
    assert figures(scene(client)) == {"passers-by, summed": "401", "counters with data": "3"}
    reply = scene(client, day="2015-10-01", minute=615, minutes=15, overlay="duration", place="a")
    assert [reply["view"][name] for name in ("minute", "minutes", "overlay")] == [
        600,
        60,
        "density",
    ]
    assert reply["day"]["people"] == [300] * 24
    assert "15 min" not in text(reply, "bar")
    assert "Live" not in text(reply, "bar")
    assert "Passers-by in each hour" in text(reply, "details")
    assert "counted twice" in text(reply, "legend")
    assert "no routes" in text(reply, "under-list")


def test_counts_take_any_period_and_say_where_data_is_missing(client_of):
    view = {"day": "2015-10-01", "days": 92, "minute": 480, "minutes": 120}
    rows = scene(client_of("counts"), **view)["frames"][0]["rows"]
    assert [(row["label"], row["value"], row["note"]) for row in rows] == [
        ("a", f"{2 * (92 * 100 + 7 * 100):,}", ""),
        ("b", f"{2 * (92 * 100 + 7):,}", ""),
        ("c", f"{2 * 91 * 100:,}", "data for 99% of the time"),
    ]


def test_daily_counts_have_only_whole_days(client_of):
    reply = scene(client_of("daily"), day="2015-10-01", minute=600, minutes=60, ask="unusual")
    assert (reply["view"]["ask"], reply["playback"], reply["can_play"]) == (None, "day", False)
    assert figures(reply)["passers-by, summed"] == "7,200"
    assert "whole days" in text(reply, "under-list")


@pytest.mark.parametrize(
    ("name", "page", "reason"),
    [
        ("counts", "routes", "follow nobody"),
        ("daily", "forecast", "whole days"),
        ("trips", "recommend", "needs a Wi-Fi log"),
    ],
)
def test_a_page_that_the_data_cannot_answer_says_why(client_of, name, page, reason):
    reply = scene(client_of(name), page=page)
    assert reason in notice(reply)
    assert page.capitalize() not in text(reply, "masthead")


def test_trips_have_riders_departures_and_routes(client_of):
    client, day = client_of("trips"), {"day": "2015-10-01", **WHOLE_DAY}
    reply = scene(client, **day, overlay="departures", place="b")
    assert figures(reply) == {"riders": "8", "stations in use": "3"}
    rows = reply["frames"][0]["rows"]
    assert [row["value"] for row in rows[:2]] == ["8 departures", "6 departures"]
    assert "Came from, in trips" in text(reply, "details")
    assert "visit" not in text(reply, "details")
    shown = figures(scene(client, page="routes", **day))
    assert shown == {"trips shown": "14", "of all trips": "100%", "flows": "2"}
    [paths] = scene(client, page="routes", show="top", **day)["frames"]
    assert "nobody need have gone all the way" in paths["notice"]["text"]


def test_thin_trips_open_on_four_weeks_which_can_be_cleared(client_of):
    state = scene(client_of("trips"))["state"]
    assert state["days"] == 28
    cleared = scene(client_of("trips"), **state, steps=[{"change": {"days": None}}])
    assert cleared["view"]["days"] == 1


def test_a_log_beside_counts_shows_the_log_and_points_to_the_counters(client_of):
    reply = scene(client_of("both"))
    assert figures(reply)["people"] == "8"
    assert "counters" in text(reply, "under-list")


def test_addresses_are_called_devices(tmp_path):
    log = odd_cities.walks().assign(user=lambda rows: "a4:5e:60:00:00:0" + rows["user"].str[1])
    reply = scene(client_for(imported(tmp_path / "city", log)))
    assert figures(reply)["devices"] == "8"
    assert "Fewer than 5 devices" in text(reply, "legend")


def test_compare_colours_only_what_is_beyond_chance(city_of, client_of):
    reply = scene(client_of("counts"), ask="compare", **TWO_WEEKS, **WHOLE_DAY)
    assert figures(reply) == {"up": "1", "down": "0", "within chance": "2"}
    (frame,) = reply["frames"]
    colours = [frame["dots"]["palette"][step] for step in frame["dots"]["colour"]]
    assert [colour == WITHIN_CHANCE for colour in colours] == [False, True, True]
    weeks = ("2015-11-02", "2015-11-09"), ("2015-11-09", "2015-11-16")
    top = city_of("counts").compare(*weeks).places.iloc[0]
    assert [row["note"] for row in frame["rows"]] == [
        f"2,400 → 4,800 (+100%), likely +{top['low']:,.0f} to +{top['high']:,.0f}"
    ]
    assert "Left out at c, for lack of data: Wed 11 Nov 2015." in text(reply, "under-list")


def test_the_limit_of_days_stays_only_where_visits_are_read(client_of):
    client, long = client_of("trips"), {"day": "2015-09-15", "days": 70, **WHOLE_DAY}
    for ask in ("compare", "unusual"):
        assert scene(client, ask=ask, place="a", **long)["view"]["days"] == 70
    for view in ({}, {"page": "routes", "ask": "compare"}):
        reply = scene(client, **view, **long)
        assert reply["view"]["days"] == 62
        assert "Up to 62 days" in text(reply, "controls")


def test_unusual_lists_a_counters_zero_with_its_holiday(client_of):
    reply = scene(client_of("counts"), ask="unusual", day=kinds_of_data.CHRISTMAS, **WHOLE_DAY)
    (row,) = reply["frames"][0]["rows"]
    assert (row["label"], row["value"]) == ("b", "0")
    assert "usually 100 · " in row["note"]
    assert "Christmas" in row["note"] or "Noël" in row["note"]


def test_two_days_cannot_say_what_is_usual(odd_city):
    assert "at least 2 other days" in notice(scene(client_for(odd_city("hostile")), ask="unusual"))


def test_an_area_by_zone_lists_only_those_inside_it(tmp_path):
    log = pd.concat([odd_cities.walks(6, aps="a"), odd_cities.walks(20, aps="bc")[12:]])
    city = imported(tmp_path / "city", log, zone="Centre")
    # It holds the middle of the zone, and of its access points only a.
    area = outlines.to_text(shapely.box(-0.5530, 47.4710, -0.5515, 47.4716), city.places())
    reply = scene(client_for(city), ask="area", area=area, by="zone", **WHOLE_DAY)
    assert figures(reply)["people in the area"] == "6"
    assert [row["value"] for row in reply["frames"][0]["rows"]] == ["6"]


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("counts", ["passers-by", "1 went up", "Wed 11 Nov 2015", "likely +"], ["The routes"]),
        ("daily", ["Passers-by in each day"], ["What was unusual"]),
        ("trips", ["Departures", "The routes", "3 stayed within chance"], ["How long they"]),
    ],
)
def test_the_report_and_the_downloads_follow_the_data(client_of, name, said, unsaid):
    client, view = client_of(name), {"ask": "compare", **TWO_WEEKS, **WHOLE_DAY}
    report = client.get("/download/exact-report.html", query_string=view).text
    assert [part for part in said if part not in report] == []
    assert [part for part in [*unsaid, "access point", "Wi-Fi"] if part in report] == []
    changes = pd.read_csv(io.BytesIO(client.get("/download/changes.csv", query_string=view).data))
    assert sorted(changes["ap"]) == list("abc")
    assert ("flow-changes" in text(scene(client, **view), "files-offered")) == (name == "trips")


def test_a_stray_old_row_costs_little(city_of, client_of, tmp_path):
    city = urmove.Workspace(city_of("stray").path, min_people=1)
    assert city.days[0].year == 1980
    tracemalloc.start()
    try:
        urmove.write_report(city, tmp_path / "report.html")
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 100e6
    assert "A gap of over a year is shortened" in (tmp_path / "report.html").read_text()
    assert scene(client_of("stray"), ask="compare", day="2015-10-14")["view"]["base_day"] == (
        "2015-10-13"
    )


@pytest.mark.parametrize("page", ["explore", "routes"])
def test_zones_are_offered_only_where_the_table_has_some(page, client_of, tmp_path):
    assert "Zones" not in text(scene(client_of("trips"), page=page), "controls")
    zoned = imported(tmp_path / "city", odd_cities.walks(), zone=["Centre", "Centre", None])
    assert "Zones" in text(scene(client_for(zoned), page=page), "controls")


@pytest.mark.parametrize(("north_km", "is_in_sight"), [(1, True), (10, False)])
def test_a_few_places_open_together_unless_one_is_far_off(north_km, is_in_sight, tmp_path):
    third_lat = 47.47 + north_km / 111
    city = imported(tmp_path / "city", odd_cities.walks(), lat=[47.47, 47.471, third_lat])
    _, (north, _) = scene(client_for(city))["level"]["ground"]["home"]
    assert (north >= third_lat) == is_in_sight
