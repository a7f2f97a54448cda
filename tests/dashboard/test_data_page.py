import json
import re
import shutil
import time

import pytest
from dashboard.viewer import act, scene
from playwright.sync_api import expect
from tiny_logs import ACCESS_POINTS, INPUTS

import urmove
from urmove.dashboard.pages.data import page as data_page
from urmove.dashboard.pages.data.uploads import Uploads
from urmove.dashboard.server.app import create_app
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


def upload(client, name, content):
    assert client.put(f"/data/upload?name={name}", data=content).status_code == 200


def sheet_text(client):
    return json.dumps(scene(client, page="data")["panels"]["sheet"], ensure_ascii=False)


def finish_import(client, home):
    """Presses Import, and gives the new workspace."""
    act(client, "data", "import")
    while scene(client, page="data")["unfinished"]:
        time.sleep(0.05)
    sheet = sheet_text(client)
    assert "Imported into" in sheet
    assert not re.search(r"\s--\w", sheet)
    (folder,) = home.glob("[!.]*")
    return urmove.Workspace(folder, min_people=1)


def test_from_french_spreadsheets_to_the_map_and_back_after_a_restart(
    viewer, serve, demo_path, home
):
    manifest = (demo_path / "manifest.json").read_bytes()
    viewer.open(serve(urmove.Workspace(demo_path)))
    viewer.mock_osm()  # the new workspace has no extract
    viewer["#sidebar header"].get_by_text("Data", exact=True).click()
    viewer.settle()
    drop(viewer, "spreadsheet_fr.csv", "access_points_fr.csv")
    expect(viewer[".file"].first.get_by_label("Start")).to_have_value("Début")
    expect(viewer["#timezone"]).to_have_attribute("placeholder", "Europe/Paris")
    expect(viewer["#date_order"]).to_contain_text("Day first, as in the file")
    assert "06:11:22" not in viewer["#sheet"].inner_html()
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

    viewer.open(serve(urmove.Workspace(demo_path)), "data")
    viewer.mock_osm()
    viewer["#workspaces button"].filter(has_text="Angers").click()
    expect(viewer["#sidebar header > p"]).to_have_text("<b>Angers</b>")
    viewer.settle()


def test_services_are_added_to_the_open_workspace(viewer, serve, build, write, home):
    city = build("ann A 10:00", access_points=ACCESS_POINTS)
    viewer.open(serve(city), "data")
    viewer["#files"].set_input_files(write("name,category,lat,lon", "Chez Jo,cafe,47.47,-0.55"))
    expect(viewer.page.get_by_label("This is a")).to_have_value("services")
    viewer["#target"].select_option("opened")
    viewer["#import"].click()
    expect(viewer["#report"]).to_contain_text("1 service")
    assert stored_state(city).tables["services"]["name"].to_pylist() == ["Chez Jo"]


def test_corrections_are_asked_for_before_the_import(viewer, serve, build, write, home):
    city = build("ann B 10:00")
    log = write("badge,ap,start", "bob,B,03/10/2015 10:00", name="odd.csv")
    viewer.open(serve(city), "data")
    viewer["#files"].set_input_files(log)
    expect(viewer["#sheet"]).to_contain_text("Choose the column for user in odd.csv")
    expect(viewer["#import"]).to_be_disabled()
    viewer.page.get_by_label("Device or user").select_option("badge")
    viewer["#target"].select_option("opened")
    expect(viewer[".problem"].last).to_contain_text("can be read two ways")
    viewer["#date_order"].select_option("mdy")
    viewer["#import"].click()
    expect(viewer["#report"]).to_contain_text("2 visits")
    assert f"{city.period[0]:%Y-%m-%d}" == "2015-03-10"


def test_a_failure_or_a_cancel_changes_nothing(viewer, serve, build, write, home):
    city = build("ann 02:00:00:00:0a:01 10:00")
    viewer.open(serve(city), "data")
    viewer["#files"].set_input_files(write("user,ap,start", "bob,B,soon", "cy,B,later"))
    viewer["#import"].click()
    expect(viewer["#sheet"]).to_contain_text("log.csv line 2: its start is not a date")
    viewer.button("Remove log.csv").click()
    expect(viewer[".file"]).to_have_count(0)
    assert raw_files(home) == []
    assert [path.name for path in home.iterdir()] == [".uploads"]

    drop(viewer, "clean.csv")
    viewer["#target"].select_option("opened")
    with changing(city.path, lambda: None):  # holds the import back
        viewer["#import"].click()
        expect(viewer["#sheet"]).to_contain_text("Waiting for another import")
        viewer["#cancel"].click()
        expect(viewer["#sheet"]).to_contain_text("cancelled")
    assert raw_files(home) == ["clean.csv"]
    assert city.info()["rows"] == 1
    viewer["#import"].click()
    expect(viewer["#report"]).to_be_visible()
    assert raw_files(home) == []


def test_a_cell_log_lands_on_the_cells_page(viewer, serve, build, write, home):
    rows = [f"2015-10-17 1{hour}:00,{hour % 3 + 1}" for hour in range(9)]
    viewer.open(serve(build("ann A 10:00")), "data")
    files = write("time,cell", *rows, name="phone.csv"), write("cell", "1", "3", name="bases.csv")
    viewer["#files"].set_input_files(files)
    expect(viewer.page.get_by_label("This is a").last).to_have_value("bases")
    viewer["#import"].click()
    viewer.mock_osm()
    viewer["#land"].click()
    viewer.page.wait_for_url("**/cells*")
    viewer.settle()
    assert list(urmove.Workspace(home / "phone-1").cell_logs["phone"].bases) == ["1", "3"]


def test_an_upload_keeps_to_its_folder_and_its_limit(build, home, monkeypatch):
    monkeypatch.setattr(data_page, "MOST_BYTES", 10)
    client = create_app(build("ann A 10:00")).server.test_client()
    assert client.put("/data/upload?name=../../../out.csv", data="user").status_code == 200
    assert raw_files(home) == ["_.._.._out.csv"]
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
        upload(client, f"{day}.csv", log)
        assert ("can be read two ways" in sheet_text(client)) == (day == "03")


def test_daily_files_share_one_set_of_lists_and_one_correction(viewer, serve, build, write, home):
    viewer.open(serve(build("ann A 10:00")), "data")
    logs = [write("badge,ap,start", f"bob,B,2015-10-{d} 10:00", name=f"{d}.csv") for d in (17, 18)]
    viewer["#files"].set_input_files(logs)
    expect(viewer[".file"].last).to_contain_text("It has the columns of 17.csv")
    expect(viewer.page.get_by_label("Session id")).to_be_hidden()
    viewer[".file summary"].click()
    expect(viewer.page.get_by_label("Session id")).to_be_visible()
    viewer.page.get_by_label("Device or user").select_option("badge")
    viewer["#import"].click()
    expect(viewer["#report"]).to_contain_text("2 visits")


def test_a_hidden_field_does_not_apply(build, home):
    client = create_app(build("ann Z 10:00")).server.test_client()
    upload(client, "log.csv", "user,ap,start\nbob,A,2015-10-17 10:00\n")
    upload(client, "metres.csv", "name,x,y\nA,432500,6713900\n")
    assert "Coordinate system" in sheet_text(client)
    act(client, "data", "crs", "EPSG:2154")
    (in_metres,) = home.glob(".uploads/*/*/metres.csv")
    act(client, "data", "remove", in_metres.parent.name)
    upload(client, "degrees.csv", "name,lat,lon\nA,47.47,-0.55\n")
    assert "Coordinate system" not in sheet_text(client)
    assert str(finish_import(client, home).timezone) == "Europe/Paris"


def test_the_page_works_when_the_open_workspace_has_gone(build, home):
    city = build("ann A 10:00")
    client = create_app(city).server.test_client()
    upload(client, "log.csv", "user,ap,start\nbob,A,2015-10-17 10:00\n")
    act(client, "data", "target", "opened")
    shutil.rmtree(city.path)
    controls = json.dumps(scene(client, page="data")["panels"]["controls"])
    assert "Privacy" in controls
    assert not re.search(r"\s--\w", controls)
    assert finish_import(client, home).info()["rows"] == 1


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("min_people", "0", "1 or more"),
        ("min_people", "few", "1 or more"),
        ("open", "elsewhere", "not in the list"),
    ],
)
def test_a_bad_value_is_refused(build, home, name, value, said):
    client = create_app(build("ann A 10:00")).server.test_client()
    assert said in act(client, "data", name, value)["refusal"]


def test_a_bare_number_is_a_sighting_in_minutes(build, home):
    client = create_app(build("ann A 10:00")).server.test_client()
    upload(client, "log.csv", "user,ap,start\nbob,B,2015-10-17 10:00\n")
    act(client, "data", "timeout", "35")
    act(client, "data", "import")
    while scene(client, page="data")["unfinished"]:
        time.sleep(0.05)
    assert urmove.Workspace(home / "log-1").manifest.timeout_s == 35 * 60
