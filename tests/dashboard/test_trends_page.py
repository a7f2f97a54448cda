"""The Trends page, on counts whose answers can be worked out by hand."""

import io
import json

import pandas as pd
import pytest
from dashboard import odd_cities
from dashboard.viewer import scene
from playwright.sync_api import expect

import urmove
from urmove.dashboard.server.app import create_app

A_DAY = {"a": 240, "b|%": 480, "c": 720}  # It is 2023's, and 2024 has half as many again.
NAMES = ["Quay", "<b>Market</b>", "Hill"]
AROUND_A = "-0.5521_47.471_-0.5517_47.471_-0.5517_47.4714_-0.5521_47.4714"


def counts(places, first="2023-01-01", last="2024-03-10"):
    hours = pd.date_range(first, f"{last} 23:00", freq="h")
    growth = 1 + 0.5 * (hours.year == 2024)
    return pd.concat(
        pd.DataFrame({"ap": place, "start": hours, "count": (count // 24 * growth).astype(int)})
        for place, count in places.items()
    )


def imported(folder, rows, table):
    options = {"access_points": table, "timezone": "UTC", "holidays": "FR", "quiet": True}
    return urmove.import_logs(folder, rows, **options)


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    """Counter a is out on 5 and 6 February 2024."""
    rows = counts(A_DAY)
    rows = rows[~((rows["ap"] == "a") & rows["start"].between("2024-02-05", "2024-02-06 23:00"))]
    table = odd_cities.table(list(A_DAY), name=NAMES, zone=["Port", "Port", "Top"])
    return imported(tmp_path_factory.mktemp("trends") / "city", rows, table)


@pytest.fixture(scope="module")
def client(city):
    return create_app(city).server.test_client()


def trends(client, *changes, **state):
    return scene(client, page="trends", steps=[{"change": each} for each in changes], **state)


def parts(tree):
    if isinstance(tree, list):
        for each in tree:
            yield from parts(each)
    elif isinstance(tree, dict) and "props" in tree:
        yield tree
        yield from parts(tree["props"].get("children"))


def sentence(reply):
    found = (part for part in parts(reply["panels"]["details"]) if part["type"] == "H2")
    return next(found)["props"]["children"]


def props(reply, name):
    details = (part["props"] for part in parts(reply["panels"]["details"]))
    return next(each for each in details if each.get("id") == name)


def grid(reply, name):
    return json.loads(props(reply, name)["data-grid"])


def test_a_broken_counter_is_no_decline_and_its_days_are_marked(client):
    reply = trends(client, span="month")
    assert sentence(reply) == (
        "All counters together had 2,160 passers-by a day in February 2024, "
        "50% more than a year before."
    )
    marked = [cell[5] for cell in grid(reply, "trend-calendar")["cells"] if "estimated" in cell[4]]
    assert marked == ["5", "6"]
    assert "On 2 days, up to 17% of the total is estimated" in json.dumps(reply["panels"])
    coverage = grid(reply, "trend-coverage")
    gaps = [
        (coverage["rows"][row], day + 1) for row, day, shade, *_ in coverage["cells"] if not shade
    ]
    assert gaps == [("Quay", 5), ("Quay", 6)]
    assert reply["frames"][0]["dots"]["tip"][2] == "1,080 passers-by a day, +50% on the year before"


def test_a_change_says_when_it_rests_on_part_of_the_span(client):
    reply = trends(client, span="all")
    assert "on the 71 days that can be compared" in sentence(reply)
    assert "holiday" in grid(reply, "trend-calendar")["cells"][0][4]


def test_places_are_added_removed_and_become_their_zones(client):
    steps = [{"span": "month"}, {"clicked": "b|%"}, {"add.name": "hil"}]
    assert sentence(trends(client, *steps)).startswith("<b>Market</b> and Hill had 1,800 ")
    steps.append({"clicked": "c"})
    reply = trends(client, *steps)
    assert sentence(reply).startswith("<b>Market</b> had 720 ")
    assert sentence(scene(client, **reply["state"])) == sentence(reply)
    assert sentence(trends(client, *steps, {"by": "zone"})).startswith("Port had 1,080 ")
    assert "No counter is called" in trends(client, {"add.name": "Moon"})["refusal"]


def test_a_drawn_area_takes_the_place_of_the_chosen(client):
    steps = [{"span": "month"}, {"clicked": "c"}, {"drawing": 1}]
    assert trends(client, *steps)["is_drawing"]
    assert sentence(trends(client, *steps, {"ask": None})).startswith("Hill had")
    drawn = trends(client, *steps, {"area": AROUND_A})
    assert sentence(drawn).startswith("The counter in this area had 360 ")
    assert not drawn["is_drawing"]
    empty = trends(client, outline="1_1_2_1_2_2")
    assert "No counter lies inside" in empty["frames"][0]["notice"]["text"]


def test_dates_are_brought_within_the_data(client):
    view = trends(client, since="2031-01-01", until="1900-01-01", every="hour", places="x")["view"]
    assert (view["since"], view["until"], view["every"]) == ("2023-01-01", "2024-03-10", "week")
    moved = trends(client, {"span": "month"}, {"since.day": "2023-06-01"})["view"]
    assert (moved["since"], moved["until"], moved["span"]) == ("2023-06-01", "2024-02-29", None)
    assert "outside" in trends(client, {"until.day": "2030-01-01"})["refusal"]


def test_downloads_follow_the_view(client):
    def table(name):
        query = "page=trends&since=2024-01-01&until=2024-02-29&every=month&places=c"
        return pd.read_csv(io.BytesIO(client.get(f"/download/{name}.csv?{query}").data))

    assert table("line")[["count", "year_before"]].to_numpy().tolist() == [[1080, 720]] * 2
    assert table("series")[["ap", "count"]].to_numpy().tolist() == [["c", 1080]] * 2
    assert (table("typical-week").set_index("weekday") == 45).all(axis=None)


def test_coverage_of_many_places_names_only_those_with_gaps(tmp_path):
    places = {f"p{number:02}": 240 for number in range(40)}
    rows = counts(places, "2023-03-01", "2023-03-14")
    rows = rows[(rows["ap"] != "p33") | (rows["start"] >= "2023-03-08")]
    many = imported(tmp_path / "many", rows, None)
    reply = trends(create_app(many).server.test_client())
    assert grid(reply, "trend-coverage")["rows"] == ["p33", "39 other counters"]


def test_a_log_beside_counts_and_what_the_link_sees_of_it(tmp_path):
    groups = [(41, "12:00Z", "ab"), (1, "16:00Z", "c")]
    walks = [
        odd_cities.walks(people, f"2023-03-0{day} {time}", aps)
        for day in range(6, 10)
        for people, time, aps in groups
    ]
    imported(tmp_path / "both", pd.concat(walks), odd_cities.table())
    both = imported(tmp_path / "both", counts({"a": 240}, "2023-03-06", "2023-03-09"), None)
    client = create_app(both).server.test_client()
    assert "passers-by" in sentence(trends(client, {"source": "counts"}))
    own = trends(client, outline=AROUND_A)
    assert sentence(own).startswith("The access point in this area had 41 people a day")
    assert own["frames"][0]["dots"]["place"] == [0, 1, 2]

    client.environ_base["urmove.is_preview"] = True
    shared = trends(client, outline=AROUND_A, drawing=1)
    assert sentence(shared).startswith("All access points")
    assert shared["frames"][0]["dots"]["place"] == [0, 1]
    assert not shared["is_drawing"]
    assert "Draw an area" not in json.dumps(shared["panels"])


@pytest.mark.parametrize("name", odd_cities.ODD_CITIES)
def test_an_odd_workspace_gets_a_sentence(odd_city, name):
    client = create_app(odd_city(name)).server.test_client()
    for by in ("ap", "zone"):
        assert " had " in sentence(trends(client, by=by))


def test_a_day_of_the_calendar_opens_on_explore(viewer, serve, city):
    viewer.open(serve(city), "trends", span="month", places="c")
    viewer.press("Wed 14 Feb 2024: 1,080")
    shown = viewer.view
    assert (shown["page"], shown["day"], shown["place"]) == ("explore", "2024-02-14", "c")
    viewer.page.go_back()
    viewer["#trend-calendar [tabindex='0']"].focus()
    for key in ("ArrowDown", "ArrowRight"):
        viewer.page.keyboard.press(key)
    expect(viewer["#trend-calendar .hint"]).to_have_text("Fri 9 Feb 2024: 1,080")
    viewer.key("Enter")
    assert viewer.view["day"] == "2024-02-09"
