import pytest
from playwright.sync_api import expect
from tiny_logs import ACCESS_POINTS, INPUTS

import urmove
from urmove.dashboard.app import create_app
from urmove.dashboard.data import page as data_page
from urmove.dashboard.data.uploads import Uploads
from urmove.store.transaction import changing
from urmove.workspace import stored_state


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("URMOVE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def raw_files(home):
    return [path.name for path in home.glob(".uploads/*/*/*")]


def drop(viewer, *names):
    viewer["#files"].set_input_files([INPUTS / name for name in names])
    expect(viewer[".file"]).to_have_count(len(names))


def test_from_french_spreadsheets_to_the_map_and_back_after_a_restart(
    viewer, serve, demo_path, home
):
    manifest = (demo_path / "manifest.json").read_bytes()
    viewer.open(serve(urmove.Workspace(demo_path)))
    viewer.mock_osm()  # the new workspace has no extract
    viewer.page.get_by_role("link", name="Data").click()
    drop(viewer, "spreadsheet_fr.csv", "access_points_fr.csv")
    expect(viewer[".file"].first.get_by_label("Start")).to_have_value("Début")
    expect(viewer["#timezone"]).to_have_attribute("placeholder", "Europe/Paris")
    expect(viewer["#date_order"]).to_contain_text("Day first, as in the file")
    assert "06:11:22" not in viewer["#desk"].inner_html()
    viewer["#min_people"].fill("1")
    viewer["#name"].fill("<b>Angers</b>")
    viewer["#import"].click()

    expect(viewer["#report"]).to_contain_text("8 visits and 4 moves")
    expect(viewer["#report h2"]).to_have_text("Imported into <b>Angers</b>")
    assert raw_files(home) == []
    viewer["#land"].click()
    viewer.settle()
    viewer.page.evaluate("dashboard.change({minute: 960, minutes: 15, by: 'ap'})")
    viewer.settle()
    assert viewer.rows() == [("Place du Ralliement", "3"), ("Théâtre", "3"), ("Bibliothèque", "2")]
    assert (demo_path / "manifest.json").read_bytes() == manifest

    viewer.page.goto(serve(urmove.Workspace(demo_path)).address + "data")
    viewer["#workspaces button"].filter(has_text="Angers").click()
    expect(viewer["#sidebar header > p"]).to_have_text("<b>Angers</b>")
    viewer.settle()


def test_services_are_added_to_the_open_workspace(viewer, serve, build, write, home):
    city = build("ann A 10:00", access_points=ACCESS_POINTS)
    viewer.page.goto(serve(city).address + "data")
    viewer["#files"].set_input_files(write("name,category,lat,lon", "Chez Jo,cafe,47.47,-0.55"))
    expect(viewer.page.get_by_label("This is a")).to_have_value("services")
    viewer["#target"].select_option("opened")
    viewer["#import"].click()
    expect(viewer["#report"]).to_contain_text("1 service")
    assert stored_state(city).tables["services"]["name"].to_pylist() == ["Chez Jo"]


def test_corrections_are_asked_for_before_the_import(viewer, serve, build, write, home):
    city = build("ann A 10:00")
    log = write("badge,ap,start", "bob,B,03/10/2015 10:00", name="odd.csv")
    viewer.page.goto(serve(city).address + "data")
    viewer["#files"].set_input_files(log)
    expect(viewer["#desk"]).to_contain_text("Choose the column for user in odd.csv")
    expect(viewer["#import"]).to_be_disabled()
    viewer.page.get_by_label("Device or user").select_option("badge")
    viewer["#target"].select_option("opened")
    expect(viewer[".problem"].last).to_contain_text("can be read two ways")
    viewer["#date_order"].select_option("mdy")
    viewer["#import"].click()
    expect(viewer["#report"]).to_contain_text("2 visits")
    assert f"{city.period[0]:%Y-%m-%d}" == "2015-03-10"


def test_a_failure_or_a_cancel_changes_nothing(viewer, serve, build, write, home):
    city = build("ann A 10:00")
    viewer.page.goto(serve(city).address + "data")
    viewer["#files"].set_input_files(write("user,ap,start", "bob,B,soon", "cy,B,later"))
    viewer["#import"].click()
    expect(viewer["main"]).to_contain_text("log.csv line 2: its start is not a date")
    viewer.button("Remove log.csv").click()
    expect(viewer[".file"]).to_have_count(0)
    assert raw_files(home) == []
    assert [path.name for path in home.iterdir()] == [".uploads"]

    drop(viewer, "clean.csv")
    viewer["#target"].select_option("opened")
    with changing(city.path, lambda: None):  # holds the import back
        viewer["#import"].click()
        expect(viewer["main"]).to_contain_text("Waiting for another import")
        viewer["#cancel"].click()
        expect(viewer["main"]).to_contain_text("cancelled")
    assert raw_files(home) == []
    assert city.info()["rows"] == 1


def test_a_cell_log_lands_on_the_cells_page(viewer, serve, build, write, home):
    rows = [f"2015-10-17 1{hour}:00,{hour % 3 + 1}" for hour in range(9)]
    viewer.page.goto(serve(build("ann A 10:00")).address + "data")
    files = write("time,cell", *rows, name="phone.csv"), write("cell", "1", "3", name="bases.csv")
    viewer["#files"].set_input_files(files)
    expect(viewer.page.get_by_label("This is a").last).to_have_value("bases")
    viewer["#import"].click()
    expect(viewer["#land"]).to_have_attribute("href", "/cells")
    assert list(urmove.Workspace(home / "phone-1").cell_logs["phone"].bases) == ["1", "3"]


def test_an_upload_keeps_to_its_folder_and_its_limit(build, home, monkeypatch):
    client = create_app(build("ann A 10:00")).server.test_client()
    assert client.put("/data/upload?name=../../../out.csv", data="user").status_code == 200
    assert raw_files(home) == ["_.._.._out.csv"]
    monkeypatch.setattr(data_page, "MOST_BYTES", 10)
    assert client.put("/data/upload?name=large.csv", data="x" * 11).status_code == 413
    assert len(raw_files(home)) == 1


def test_a_start_deletes_the_uploads_of_a_killed_server_only(home):
    with (INPUTS / "clean.csv").open("rb") as content:
        running = Uploads(home)
        running.add("kept.csv", content)
    (home / ".uploads/killed/key").mkdir(parents=True)
    (home / ".uploads/killed/key/raw.csv").write_text("user")
    Uploads(home)
    assert raw_files(home) == ["kept.csv"]


def test_one_ambiguous_file_among_clear_ones_needs_a_date_order(build, home):
    client = create_app(build("ann A 10:00")).server.test_client()
    for day in ("17", "03"):
        log = f"user,ap,start\nbob,B,{day}/10/2015 10:00\n"
        page = client.put(f"/data/upload?name={day}.csv", data=log).text
        assert ("can be read two ways" in page) == (day == "03")
