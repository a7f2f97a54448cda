"""What the read-only link is sent, on two logs that differ by a lone walker."""

import shutil

import pandas as pd
import pytest
from dashboard.viewer import scene

import urmove
from benchmarks import disclosure
from urmove.dashboard.server.access import Tokens
from urmove.dashboard.server.app import create_app

TOKENS = Tokens("the-owners-token")
ON_HER_DAY = {"day": "2015-10-14", "by": "ap"}


def link_to(city):
    client = create_app(city, TOKENS).server.test_client()
    client.get(f"/?token={TOKENS.read_only}")
    return client


def imported(folder, log):
    return urmove.import_logs(folder, log, access_points=disclosure.PLACES, name="Town", quiet=True)


@pytest.fixture(scope="module")
def links(tmp_path_factory):
    folder = tmp_path_factory.mktemp("link")
    crowd = pd.concat([disclosure.regulars().assign(user=lambda t, n=n: t.user + n) for n in "ab"])
    without = imported(folder / "without", crowd)
    shutil.copytree(without.path, folder / "with")
    return link_to(without), link_to(imported(folder / "with", disclosure.her_rows()))


@pytest.mark.parametrize(
    "view",
    [
        {"page": "explore", "minute": 600},
        {"page": "explore", "minute": 660, "minutes": 60, "place": "clinic", "overlay": "gender"},
        {"page": "explore", "minute": 720, "by": "zone", "place": "West"},
        {"page": "routes", "minute": 660},
        {"page": "routes", "minute": 0, "minutes": 1500, "show": "graph"},
        {"page": "forecast", "minute": 615, "model": "markov", "place": "office"},
        {"page": "forecast", "minute": 615, "model": "markov", "subject": "crowd"},
        {"page": "forecast", "subject": "durations"},
    ],
    ids=str,
)
def test_a_page_is_the_same_with_her_and_without(links, view):
    without, with_her = (scene(link, **ON_HER_DAY | view) for link in links)
    assert "error" not in with_her
    if view.get("by") == "zone":  # She is in her zone's totals for the morning, under their noise.
        without["legend"] = with_her["legend"] = None
    for part in ("frames", "day", "view", "caption", "marks"):
        assert without[part] == with_her[part]
    assert without["panels"]["details"] == with_her["panels"]["details"]


def test_downloads_are_the_same_with_her_and_without(links):
    for file in ("places.csv", "flows.csv", "report.html", "exact-report.html"):
        asked = ON_HER_DAY | {"minute": 0, "minutes": 1500}
        without, with_her = (link.get(f"/download/{file}", query_string=asked) for link in links)
        assert with_her.status_code == 200 and without.data == with_her.data


def test_windows_of_one_width_do_not_overlap(links):
    for asked, given in [((610, 20), (600, 60)), ((700, 90), (540, 180)), ((615, 15), (615, 15))]:
        view = scene(links[0], **ON_HER_DAY, minute=asked[0], minutes=asked[1])["view"]
        assert (view["minute"], view["minutes"]) == given


def test_live_rows_show_only_once_their_quarter_is_over(tmp_path):
    city = imported(tmp_path / "city", disclosure.regulars())
    link, late = link_to(city), disclosure.regulars().drop(columns="end")
    intake = urmove.Intake(city.path)
    intake.add(late.assign(start="2015-10-14 19:01"))
    pulse = link.get("/pulse?live").text
    notice = scene(link, **ON_HER_DAY, minute=19 * 60)["frames"][0]["notice"]["text"]
    assert "go up to 19:00" in notice
    intake.add(late[:1].assign(user="her", start="2015-10-14 19:07"))
    assert link.get("/pulse?live").text == pulse
    intake.add(late.assign(ap="bar", start="2015-10-14 19:16"))
    assert link.get("/pulse?live").text != pulse
    assert scene(link, live=1, minutes=15)["view"]["minute"] == 19 * 60
