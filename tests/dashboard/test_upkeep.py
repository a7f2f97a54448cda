"""Looking after a workspace on the Data page."""

import re
import time
from pathlib import Path

import pytest
from dashboard.test_data_page import home, sheet_text, upload  # noqa: F401
from dashboard.viewer import act, scene
from playwright.sync_api import expect
from tiny_logs import ACCESS_POINTS, log

import urmove
from urmove.dashboard.server.app import create_app
from urmove.dashboard.server.workspace_list import folder_called

pytestmark = pytest.mark.usefixtures("home")
HEADER = "user,ap,start\n"


@pytest.fixture
def made(tmp_path):
    folder = tmp_path / "home" / "angers-1"
    urmove.import_logs(folder, log("ann A 10:00"), name="Angers", quiet=True)
    return urmove.import_logs(folder, log("bob B 11:00"), quiet=True)


def test_undo_rename_and_delete(viewer, serve, build, made):
    viewer.open(serve(first := build("cy A 10:00")), "data")
    expect(viewer.button("Delete…")).to_have_count(0)
    viewer["#workspaces button"].filter(has_text="Angers").click()
    viewer.settle()
    viewer.press("Data")
    expect(viewer["#places"]).to_contain_text("With no position, 2: A, B")
    viewer.press("Undo import 2")
    viewer.press("Keep it")
    assert made.info()["rows"] == 2
    viewer.press("Undo import 2")
    viewer.press("Undo it")
    expect(viewer["#sheet"]).to_contain_text("Undid import 2")
    assert list(made.places().labels) == ["A"]

    viewer["#rename"].fill("<b>Nantes")
    viewer.key("Enter")
    expect(viewer["#masthead > p"]).to_have_text("<b>Nantes")
    viewer.press("Delete…")
    assert made.path.exists()
    viewer.press("Delete it")
    expect(viewer["#masthead > p"]).to_have_text(first.manifest.name)
    assert list(made.path.parent.iterdir()) == []


def test_the_servers_own_workspace_and_the_demo_are_kept(made, demo_path):
    assert act(create_app(made).server.test_client(), "data", "delete")["refusal"]
    assert made.path.exists()
    demo = create_app(urmove.Workspace(demo_path)).server.test_client()
    assert act(demo, "data", "rename", "Mine")["refusal"] == "The demo stays as it is."


@pytest.mark.parametrize(("place", "is_offered"), [("A", True), ("elsewhere", False)])
def test_a_log_is_offered_to_the_workspace_that_has_its_places(made, place, is_offered):
    client = create_app(made).server.test_client()
    upload(client, "more.csv", f"{HEADER}dee,{place},2015-10-18 10:00\n")
    assert ("Name of the new workspace" not in sheet_text(client)) == is_offered


def test_another_citys_log_is_asked_about(build):
    client = create_app(build("ann Z 10:00")).server.test_client()
    upload(client, "aps.csv", ACCESS_POINTS.to_csv(index=False))
    upload(client, "ours.csv", f"{HEADER}dee,A,2015-10-18 10:00\n")
    assert "another city" not in sheet_text(client)
    upload(client, "theirs.csv", f"{HEADER}dee,Bldg1,2015-10-18 10:00\n")
    assert "first rows of theirs.csv is known here" in sheet_text(client)
    act(client, "data", "force", "on")
    assert "another city" not in sheet_text(client)


def test_a_workspace_is_found_by_its_name(made):
    assert folder_called(Path("angers")) == folder_called(Path("angers-1")) == made.path
    urmove.import_logs(made.path.with_name("angers-2"), log("a A 10:00"), name="Angers", quiet=True)
    with pytest.raises(urmove.UrmoveError, match="angers-1, angers-2"):
        folder_called(Path("Angers"))


def test_an_address_of_another_workspace_says_so(viewer, serve, made, demo):
    viewer.open(serve(made), minute=5)
    viewer.page.goto(demo.address + viewer.page.url.rpartition("/")[2])
    expect(viewer["#refusal"]).to_have_text(
        "This address is of Angers, but the open workspace is Central Helsinki."
    )
    assert scene(create_app(made).server.test_client(), of="Angers")["refusal"] is None


def test_a_column_that_is_changed_and_changed_back_can_be_imported(build, tmp_path):
    client = create_app(build("ann Z 10:00")).server.test_client()
    for day in (17, 18):
        upload(client, f"{day}.csv", f"{HEADER}dee,A,2015-10-{day} 10:00\n")
    key = re.search(r'"(\w+)-user"', sheet_text(client))[1]
    for heading in ("ap", "user"):
        act(client, "data", f"{key}.user", heading)
    act(client, "data", "import")
    while scene(client, page="data")["unfinished"]:
        time.sleep(0.05)
    assert urmove.Workspace(tmp_path / "home" / "my-city-1").info()["rows"] == 2
