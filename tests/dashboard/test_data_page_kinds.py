"""Every kind of log through the Data page, and the questions that the page asks."""

import re

import pytest
from dashboard.test_data_page import finish_import, sheet_text, upload
from dashboard.viewer import act
from network_logs import NETWORKS, SAME_AS_PLAIN, assert_is_plain, visits
from playwright.sync_api import expect

import urmove
from urmove.dashboard.pages.data.contents import facts_of, own_places
from urmove.dashboard.server.app import create_app

pytestmark = pytest.mark.usefixtures("jobs_in_threads")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("URMOVE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def page(viewer, serve, build, home):
    viewer.open(serve(build("ann Z 10:00")), "data")
    return viewer


def drop(viewer, *paths):
    before = viewer[".file"].count()
    viewer["#files"].set_input_files(paths)
    expect(viewer[".file"]).to_have_count(before + len(paths))


def imported(viewer, home):
    viewer["#import"].click()
    expect(viewer["#report"]).to_be_visible()
    assert "--" not in viewer["#report"].inner_text()
    (folder,) = home.glob("[!.]*")
    return urmove.Workspace(folder, min_people=1)


def test_a_question_is_answered_with_a_button(page, write, home):
    log = write("mac,ap,timestamp,duration", "ann,A,2024-03-14 09:10,600")
    drop(page, log)
    expect(page[".file"]).to_contain_text("may be when each 'duration' began or when it ended")
    expect(page["#import"]).to_be_disabled()
    page.button("End: timestamp").click()
    assert visits(imported(page, home)) == [("A", "09:00:00", "09:10:00")]


def test_the_header_row_the_kind_and_the_date_can_be_corrected(page, write, home):
    lines = (
        "user,ap,start,end,a,b",
        "who,ap,day,other day,from,to",
        "ann,A,2024-03-14,2024-03-15,09:00,09:10",
    )
    drop(page, write(*lines))
    page.page.get_by_label("Header row").fill("2")
    page.page.keyboard.press("Enter")
    expect(page[".file th"].first).to_have_text("who")
    page.page.get_by_label("Device or user").select_option("who")
    page["select[id$='-date']"].select_option("day")
    page.page.get_by_label("Kind of log").select_option("sessions")
    assert f"{imported(page, home).period[1]:%F %R}" == "2024-03-14 09:10"


def test_a_refusal_keeps_the_files_for_the_answer(page, write, home):
    drop(page, NETWORKS / "plain.csv", write("name,lon,lat", "Gare,47.46,-0.55", name="aps.csv"))
    page["#import"].click()
    expect(page["#sheet"]).to_contain_text("If so, use “Swap latitude and longitude”")
    page["#swap_positions"].click()
    expect(page["#swap_positions"]).to_be_checked()
    assert str(imported(page, home).timezone) == "Europe/Paris"


def test_a_logs_clock_does_not_move_the_workspace(viewer, serve, load, home):
    city = load(NETWORKS / "plain.csv", access_points=NETWORKS / "aps.csv")
    viewer.open(serve(city), "data")
    drop(viewer, NETWORKS / "utc_unmarked.csv")
    expect(viewer["#target"]).to_have_value("opened")
    viewer["#target"].select_option("new")
    viewer["#timezone"].fill("UTC")
    viewer["#target"].select_option("opened")
    expect(viewer["#timezone"]).to_be_hidden()
    viewer["#log_timezone"].fill("UTC")
    viewer["#import"].click()
    expect(viewer["#report"]).to_be_visible()
    assert_is_plain(city)


@pytest.mark.parametrize(("log", "table", "options"), SAME_AS_PLAIN, ids=str)
def test_forms_of_the_plain_log(build, home, log, table, options):
    client = create_app(build("ann A 10:00")).server.test_client()
    for path in (NETWORKS / log, NETWORKS / table):
        upload(client, path.name, path.read_bytes())
    assert not re.search("(?i)53.?00.?a1", sheet_text(client))
    for name, value in options.items():
        act(client, "data", name, str(value))
    assert_is_plain(finish_import(client, home))


def test_trips_and_counts_are_dropped_together(page, write, load):
    trips = write("origin,destination,start,end", "A,B,2024-03-14 09:00,2024-03-14 09:10")
    counts = write("date,hour,Quay,Bridge", "2024-03-14,9,120,80", name="counts.csv")
    drop(page, trips, counts)
    expect(page.page.get_by_label("Destination", exact=True)).to_have_value("destination")
    expect(page["#sheet"]).to_contain_text("is a counter: 2 in all")
    expect(page["#timeout"]).to_be_hidden()
    expect(page["#import"]).to_be_enabled()
    city = load([trips, counts])
    assert facts_of(city) == ["14 Mar 2024", "1 trip", "2 counts"]
    assert list(own_places(city)) == ["Stations", "Counters"]
