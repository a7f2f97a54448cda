"""Journeys and shaded districts, through the requests that the browser makes."""

import io
import json

import pandas as pd
import pytest
from dashboard.viewer import action, post, scene
from tiny_districts import DISTRICTS, EAST, WEST
from tiny_logs import ACCESS_POINTS, DAY, people, values, walk

import urmove
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.tokens import Tokens

WINDOW = {"day": DAY, "minute": 600, "minutes": 60}
JOURNEYS = {"page": "routes", "show": "journeys", **WINDOW}
LINES = [
    *walk(people(21), "AC"),
    *walk(people(6, "q"), "CB"),
    *walk(people(7, "r"), "AB"),
    *walk(people(3, "s"), "CD"),
    *walk(people(2, "t"), "DA"),
]


@pytest.fixture
def city(build):
    return build(*LINES, min_people=5, access_points=ACCESS_POINTS)


def client_of(city):
    return create_app(city).server.test_client()


def cells_of(shown):
    """The matrix's cells by their tips, each with its classes and its change."""
    matrix = shown["panels"]["details"][1]["props"]["children"][0]
    cells = json.loads(matrix["props"]["data-grid"])["cells"]
    return {tip: (style.split(), change) for _, _, _, tip, style, _, change in cells}


def download(client, name, view):
    return pd.read_csv(io.BytesIO(client.get(f"/download/{name}.csv", query_string=view).data))


def test_loaded_districts_give_a_matrix_and_lines_that_follow_each_other(city):
    client = client_of(city)
    assert scene(client, **JOURNEYS)["view"]["groups"] == "zone"
    loaded = client.put("/routes/upload?name=a.geojson", data=DISTRICTS.to_json()).json
    state = scene(client, page="routes", **WINDOW, steps=[{"change": loaded}])["state"]

    client = client_of(urmove.Workspace(city.path))  # as after a restart
    shown = scene(client, **state)
    cells, (small, large) = cells_of(shown), shown["frames"][0]["lines"]
    there, back = f"{EAST} → {WEST}: 21 journeys", f"{WEST} → {EAST}: 6 journeys"
    assert large["tip"].startswith(there) and large["width_px"] > small["width_px"]
    assert "within" in cells[f"{EAST} → {EAST}: 7 journeys"][0]
    assert {f"From {EAST}: 28 journeys", "The small pairs together: 5 journeys"} <= cells.keys()

    for change in (small["change"], cells[back][1], cells[f"From {WEST}"][1], {"clicked": WEST}):
        chosen = scene(client, **state, steps=[{"change": change}])
        assert [tip for tip in (there, back) if "marked" in cells_of(chosen)[tip][0]] == [back]
        under, top = chosen["frames"][0]["lines"]
        assert top["tip"].startswith(back) and top["colour"] != under["colour"]

    totals = download(client, "journey-totals", state)
    assert values(totals, "name", "out", "in", "net", "within_share") == [
        (EAST, 21, 6, -15, 0.25),
        (WEST, 6, 21, 15, 0),
    ]
    later = scene(client, **state | {"minute": 720})["frames"][0]
    assert not later["lines"] and later["notice"]["urgent"]

    removed = scene(client, **chosen["state"], steps=[action("remove_districts")])["view"]
    assert (removed["groups"], removed["from_group"], city.has_districts) == ("zone", None, False)


def test_many_zones_are_cut_to_the_largest_and_no_zones_make_clusters(build):
    ids = [f"ap{number:02}" for number in range(120)]
    places = pd.DataFrame({"ap": ids, "lon": 0, "lat": [47 + n / 500 for n in range(120)]})
    places = places.assign(name="Near " + places["ap"], zone=[f"z{n // 2:02}" for n in range(120)])
    lines = [
        line
        for n in range(0, 118, 2)
        for line in walk(people(3 if n < 6 else 1, ids[n]), [ids[n], ids[n + 2]])
    ]
    client = client_of(build(*lines, access_points=places))
    shown = scene(client, **JOURNEYS)
    cells = cells_of(shown)
    assert "The largest of 60 zones" in json.dumps(shown) and "From z40" not in cells
    assert {"From 52 more", "From z01", "All that are shown: 65 journeys"} <= cells.keys()
    assert len(shown["frames"][0]["lines"]) == 30
    assert "From z40" in cells_of(scene(client, **JOURNEYS, from_group="z40"))

    client = client_of(build(*lines, access_points=places.drop(columns="zone")))
    shown = scene(client, **JOURNEYS)
    assert shown["view"]["groups"] == "clusters" and 1 < len(shown["level"]["ids"]) <= 50
    assert "Load your own districts" in json.dumps(shown["panels"]["controls"])
    table = download(client, "journeys", JOURNEYS)
    assert table["journeys"].sum() == 65
    assert all(name.startswith(f"Near {ap}") for ap, name in values(table, "origin", "origin_name"))


def test_a_long_origin_does_not_hide_the_destination(build):
    names = {"A": "Avenida Juárez at Avenida 16 de Septiembre", "B": "Minerva"}
    places = pd.DataFrame({"ap": [*"ABC"], "lon": 0, "lat": [47, 47.01, 47.011]})
    places["zone"] = [names["A"], names["B"], names["B"]]
    shown = scene(client_of(build(*walk(people(6), "AB"), access_points=places)), **JOURNEYS)
    (row,) = shown["frames"][0]["rows"]
    assert (row["label"], row["note"]) == (names["A"], "→ Minerva")


def test_shades_play_without_the_outlines(city):
    urmove.set_districts(city.path, DISTRICTS)
    client, view = client_of(city), WINDOW | {"draw": "districts"}
    shown = scene(client, **view)
    assert [each["name"] for each in shown["level"]["districts"]] == [EAST, WEST]
    assert [each["tip"] for each in shown["frames"][0]["shades"]] == ["36 people", "30 people"]
    assert scene(client, **view, levels=shown["level_version"])["level"] is None
    played = client.get("/frames", query_string=view | {"count": 2})
    assert [frame["shades"][0]["tip"] for _, frame in played.json] == ["36 people", "0 people"]
    assert "-0.553" not in played.text
    assert download(client, "districts", view)["people"].tolist() == [36, 30]
    both = scene(client, **view | {"draw": "both"})["frames"][0]
    assert both["shades"] and both["dots"]["place"]

    urmove.set_districts(city.path, DISTRICTS[1:])
    replaced = scene(client, **view, levels=shown["level_version"])
    assert [each["name"] for each in replaced["level"]["districts"]] == [WEST]


def test_the_link_gets_published_figures_for_the_kept_districts_only(city):
    urmove.set_districts(city.path, DISTRICTS)
    tokens = Tokens("the-owners-secret")
    link = create_app(city, tokens).server.test_client()
    link.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {tokens.read_only}"
    shown = scene(link, **JOURNEYS)
    assert shown["view"]["groups"] == "districts"
    assert "Remove districts" not in json.dumps(shown)
    counts = download(link, "journeys", JOURNEYS)["journeys"]
    assert len(counts) and not (counts % 5).any()
    assert not (download(link, "districts", WINDOW)["people"] % 5).any()
    assert link.put("/routes/upload?name=a.geojson", data=DISTRICTS.to_json()).status_code == 403
    assert post(link, **JOURNEYS, steps=[action("remove_districts")]).status_code == 403
    assert city.has_districts
