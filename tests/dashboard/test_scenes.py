"""Every page, in every mode, on odd workspaces. No browser: the requests are the ones it makes."""

import json
import re
from itertools import cycle, islice, product
from types import SimpleNamespace

import pytest
from dashboard.odd_cities import ODD_CITIES
from dashboard.viewer import scene

from urmove import UrmoveError, Workspace
from urmove.dashboard.pages.questions.view import OVERLAYS
from urmove.dashboard.pages.routes.view import ROUTE_VIEWS
from urmove.dashboard.server.app import create_app
from urmove.dashboard.ui.choices import WHOLE_DAY_MINUTES
from urmove.forecast.models import MODELS

PLAYED = ["person", "crowd"]
OF_WIFI = [name for name in OVERLAYS if name not in ("departures", "arrivals")]
MODES = [
    *({"page": "explore", "overlay": overlay} for overlay in OF_WIFI),
    *({"page": "routes", "show": show} for show in ROUTE_VIEWS),
    *({"page": "forecast", "subject": s, "model": model} for s, model in product(PLAYED, MODELS)),
    {"page": "forecast", "subject": "durations"},
    *({"ask": "compare", "overlay": overlay} for overlay in ("density", "duration")),
    {"page": "routes", "ask": "compare"},
    {"ask": "unusual"},
    {"ask": "area", "area": "-179_-80_179_-80_179_80_-179_80"},
]


def client_of(city):
    return create_app(city).server.test_client()


def check_every_mode(city, variants, modes=MODES):
    client = client_of(city)
    assert client.get("/_dash-layout").status_code == 200
    # Each mode is seen at both levels, and in each variant.
    pairs = islice(zip(cycle(("ap", "zone")), cycle(variants)), max(len(variants), 2))
    for mode, (by, variant) in product(modes, pairs):
        view = mode | {"by": by} | variant
        shown = scene(client, **view)
        assert shown["view"].items() >= (mode | {"by": by}).items()
        assert shown["panels"]["legend"] or shown["frames"][0]["notice"], view
        assert len(shown["frames"]) == (16 if mode.get("subject") in PLAYED else 1)
        assert not re.search(r"\s--[a-z]", json.dumps(shown)), f"A flag is named: {view}"
        first = shown["frames"][0]
        assert first["rows"] or first["dots"]["place"] or first["notice"], f"Blank: {view}"
        for frame in shown["frames"]:
            assert None not in frame["dots"]["size"], view  # NaN
            assert all(None not in (line["width_px"], *line["points"]) for line in frame["lines"])
            assert all(row["share"] is not None for row in frame["rows"]), view
            texts = json.dumps([frame["figures"], frame["rows"], frame["dots"]["tip"]])
            assert not re.search(r"\bnan\b|<NA>", texts), view


@pytest.mark.parametrize("name", ODD_CITIES)
def test_every_mode_shows_something_or_says_why_not(odd_city, name):
    city = odd_city(name)
    first, last = city.places().labels[[0, -1]]
    chosen = {"place": last, "origin": first, "destination": last}
    check_every_mode(city, [{}, chosen, chosen | {"minute": 1200, "minutes": 60, "days": 3}])


@pytest.mark.parametrize("name", ["one_row", "no_positions"])
def test_every_mode_with_nothing_withheld(odd_city, name):
    city = Workspace(odd_city(name).path, min_people=1)
    check_every_mode(city, [{"place": "a", "minutes": WHOLE_DAY_MINUTES}])


@pytest.mark.parametrize("name", ODD_CITIES)
def test_the_backtest_shows_something_or_says_why_not(odd_city, name, monkeypatch):
    city = odd_city(name)

    def at_once(work):  # A process for each would be slow, and a browser test covers that.
        try:
            return SimpleNamespace(result=work(), error=None)
        except UrmoveError as error:
            return SimpleNamespace(result=None, error=error)

    monkeypatch.setattr("urmove.dashboard.pages.forecast.backtest.Job", at_once)
    check_every_mode(city, [{}], [{"page": "forecast", "subject": "backtest"}])


def test_every_mode_on_the_demo(demo_path):
    check_every_mode(Workspace(demo_path), [{}])


def test_every_mode_on_kth(kth_path):
    check_every_mode(Workspace(kth_path), [{"place": "Bldg4AP33"}])


@pytest.mark.parametrize(
    ("name", "hours", "twos", "busy"),
    [("long_day", 25, 2, [175, 180]), ("short_day", 23, 0, [115, 120])],
)
def test_a_day_is_as_long_as_the_clock_made_it(odd_city, name, hours, twos, busy):
    client = client_of(odd_city(name))
    shown = scene(client, minute=WHOLE_DAY_MINUTES, minutes=15)
    assert shown["view"]["minute"] == hours * 60 - 15
    assert len(shown["day"]["people"]) == hours * 12
    assert shown["day"]["clock"].count("02:00") == twos
    played = client.get("/frames?minute=100&minutes=5&count=20").json
    assert [minute for minute, frame in played if frame["dots"]["place"]] == busy


def test_a_batch_of_frames_stops_at_the_end_of_the_day(odd_city):
    batch = client_of(odd_city("midnight")).get("/frames?day=2015-10-17&minute=1410&count=9&after")
    assert [minute for minute, _ in batch.json] == [1415, 1420, 1425]


@pytest.mark.parametrize("junk", ["nonsense", "", None, [1], {"a": 1}])
def test_nonsense_in_the_address_is_passed_over(odd_city, junk):
    client = client_of(odd_city("partly_mapped"))
    opening = scene(client)["view"]
    assert scene(client, **dict.fromkeys(opening, junk))["view"] == opening


def test_numbers_and_days_out_of_range_are_brought_in(odd_city):
    asked = {"page": "routes", "day": "2999-01-01", "minute": -7, "k": 99, "rank": 0}
    view = scene(client_of(odd_city("midnight")), **asked)["view"]
    assert (view["day"], view["minute"], view["k"], view["rank"]) == ("2015-10-18", 0, 10, 1)


@pytest.mark.parametrize(
    "path",
    ["/layers/roads", "/tiles/ground/light/16/65536/0.png", "/tiles/ground/pink/16/0/0.png"],
)
def test_what_does_not_exist_is_never_a_server_error(demo_path, path):
    response = client_of(Workspace(demo_path)).get(path)
    assert response.status_code < 500
    assert response.mimetype == "text/html"


def test_a_and_b_stay_cleared(odd_city):
    client = client_of(odd_city("midnight"))
    state = scene(client, page="routes", show="between", minutes=1440)["state"]
    assert state["origin"]
    steps = [{"change": {"origin.name": " "}}, {"change": {"destination.name": None}}]
    view = scene(client, **state, steps=steps)["view"]
    assert (view["origin"], view["destination"]) == (None, None)


def test_what_was_chosen_in_another_workspace_is_dropped(odd_city):
    client, steps = client_of(odd_city("midnight")), [{"change": {"page": "forecast"}}]
    asked = {"page": "routes", "minute": 5, "workspace": "another", "steps": steps}
    assert scene(client, **asked)["view"] == scene(client, page="routes")["view"]
