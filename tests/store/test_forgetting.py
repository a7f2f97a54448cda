import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest
from store.mishaps import files, strays
from tiny_logs import ACCESS_POINTS, everything, log, walk

import urmove
from urmove import UrmoveError, Workspace
from urmove.dashboard.server.app import create_app
from urmove.store.snapshot import Level

MAC = "0a:1b:2c:3d:4e:5f"


def stored(folder):
    """Every value in every table on disk, with those that only a dictionary lists."""
    found = set()
    for path in folder.rglob("*.parquet"):
        for column in pq.read_table(path).columns:
            for chunk in column.chunks:
                found.update(map(str, getattr(chunk, "dictionary", chunk).to_pylist()))
    return found


def phone(*changes):
    rows = [(f"2015-10-{change[:-2]}", change[-1], 47.0, 0.5) for change in changes]
    return pd.DataFrame(rows, columns=["time", "cell", "lat", "lon"])


def test_a_user_leaves_no_trace_in_any_file(build, run):
    others = [*walk("ann,bob", "ABC"), "ann D 16T10:00"]
    city = build(f"{MAC} Clinic 15T10:00 language=eu", access_points=ACCESS_POINTS, name="city")
    pseudonym = str(pq.read_table(next(city.path.glob("tables/rows*")))["user"][0])
    urmove.import_logs(city.path, log(*others, *walk(MAC, ["A", "Clinic"])), quiet=True)
    shutil.copytree(city.path / "tables", city.path / ".urmove-scratch")  # as a kill leaves it
    assert {pseudonym, "Clinic"} <= stored(city.path)
    assert city.info()["people"] == 3

    status, out, err = run("forget", city.path, "--user", " 0A1B.2C3D.4E5F")
    assert status == 0 and "3 Wi-Fi rows (7 left)" in err and "4e" not in (out + err).lower()
    assert not {pseudonym, "Clinic"} & stored(city.path)
    assert not strays(city.path)
    never = build(*others, access_points=ACCESS_POINTS, name="city")
    assert (everything(city), city.info()) == (everything(never), never.info())


def test_rows_that_start_before_the_local_date_go_whole_with_no_need_of_the_key(build):
    later = ["ann A 00:00 00:30", "ann B 00:30 01:00", "bob A 10:00"]
    earlier = ["ann C 16T23:50 00:00 gender=F", "cy D 16T23:00 02:00", "di A 12T10:00"]
    city = build(*earlier, *later, timezone="Europe/Paris")
    (city.path / "pseudonym.key").unlink()
    assert urmove.forget(city.path, before="2015-10-17").rows == 3
    assert everything(city) == everything(build(*later, timezone="Europe/Paris"))
    assert not strays(city.path)
    assert "nothing to forget" in str(urmove.forget(city.path, before="2015-10-17"))


def test_old_cell_changes_go_with_the_places_that_only_they_tell_of(tmp_path):
    later = ["17 08:00 H", "17 09:00 a", "17 10:00 W"]
    urmove.cells.add(tmp_path, phone("10 08:00 x", "10 09:00 y"), name="old")
    urmove.cells.add(tmp_path, phone("16 08:00 Z", *later), bases=["H", "W", "Z"])
    city = Workspace(tmp_path)
    city.cell_logs.name_base("phone", "Z", "Former home")
    city.cell_logs.name_base("phone", "H", "Home")
    gone = urmove.forget(tmp_path, before="2015-10-17")
    assert (gone.cell_changes, gone.cell_logs) == (3, ["old"])
    assert not {"x", "y", "Z"} & stored(tmp_path)
    kept, never = city.cell_logs["phone"], urmove.cells.read_log(phone(*later))
    assert (kept.cells, kept.positions, kept.end_us) == (never.cells, never.positions, never.end_us)
    assert (kept.bases, kept.base_names) == (("H", "W"), {"H": "Home"})


def test_a_cell_log_goes_and_the_next_one_overwrites_no_other(town_path, run):
    urmove.cells.add(town_path, phone("17 08:00 p", "17 09:00 q"), name="second")
    city = Workspace(town_path, min_people=1)
    before = everything(city)
    assert "all of phone" in run("forget", town_path, "--cell-log", "phone").err
    assert not {"H", "W"} & stored(town_path)
    urmove.cells.add(town_path, phone("17 08:00 r"), name="third")
    assert [log.cells for log in city.cell_logs.values()] == [["p", "q"], ["r"]]
    assert everything(city) == before


def test_forgetting_everything_keeps_the_map_for_the_next_import(town_path):
    city = Workspace(town_path, min_people=1)
    client = create_app(city).server.test_client()
    urmove.forget(town_path, before="2016-01-01")
    assert city.info()["rows"] == 0 and not city.cell_logs and not strays(town_path)
    assert client.get("/_dash-layout").status_code == 200
    with pytest.raises(UrmoveError, match="holds no rows"):
        city.stats()
    urmove.import_logs(town_path, log(*walk("ann", "AB")), quiet=True)
    assert city.street_load()["name"].tolist() == ["Quay Street"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--user", "secret"], "No stored row has that user"),
        (["--cell-log", "secret"], "The workspace has: phone"),
        (["--before", "17/10/2015"], "is not a time"),
        (["--user", "w0", "--before", "2016-01-01"], "just one of"),
        ([], "just one of"),
    ],
)
def test_a_slip_removes_nothing(town_path, run, options, cause):
    before = files(town_path)
    status, _, err = run("forget", town_path, *options)
    assert status == 1 and cause in err and "secret" not in err
    assert files(town_path) == before


def test_forgetting_makes_no_workspace(tmp_path):
    with pytest.raises(UrmoveError, match="no workspace"):
        urmove.forget(tmp_path / "typo", before="2015-01-01")
    assert not (tmp_path / "typo").exists()


def test_a_query_under_way_gets_the_new_data(build, monkeypatch):
    city, visits = build("ann A 10:00", "bob B 10:00"), Level.parts

    def overtaken(*arguments):
        monkeypatch.undo()
        urmove.forget(city.path, user="ann")
        return visits(*arguments)

    monkeypatch.setattr(Level, "parts", overtaken)
    assert city.stats()["ap"].tolist() == ["B"]


def test_a_result_that_reads_later_says_that_the_workspace_changed(town_path):
    logs = Workspace(town_path).cell_logs
    urmove.forget(town_path, cell_log="phone")
    with pytest.raises(UrmoveError, match="changed while it was being read"):
        logs["phone"]


def test_several_users_go_at_once_or_not_at_all(build, run):
    city = build("ann A 10:00", "bob B 10:00", "cy C 10:00", "di D 10:00")
    status, _, err = run("forget", city.path, "--user", "ann", "--user", "secret")
    assert status == 1 and "number 2 of the 2" in err and "secret" not in err
    assert city.info()["people"] == 4
    assert "2 Wi-Fi rows" in run("forget", city.path, "--user", "ann", "--user", "bob").err
    assert urmove.forget(city.path, user=["ann", "cy"]).rows == 1
    assert everything(city) == everything(build("di D 10:00"))


def test_several_cell_logs_go_at_once(town_path, run):
    urmove.cells.add(town_path, phone("17 08:00 p", "17 09:00 q"), name="second")
    assert run("forget", town_path, "--cell-log", "phone", "--cell-log", "slip").status == 1
    assert len(Workspace(town_path).cell_logs) == 2
    assert run("forget", town_path, "--cell-log", "phone", "--cell-log", "second").status == 0
    assert not Workspace(town_path).cell_logs


def test_a_forgotten_user_is_kept_out_until_readmitted(build, run):
    city = build(f"{MAC} A 10:00", "bob B 10:00")
    urmove.forget(city.path, user=MAC)
    theirs = log("0A1B.2C3D.4E5F Clinic 11:00", f"{MAC} Clinic 12:00")
    mixed = pd.concat([theirs, log("bob C 11:00")])
    report = urmove.import_logs(city.path, mixed, quiet=True).import_report
    assert (report.rows_kept, report.rows_kept_out) == (1, 2)
    assert "Kept out  2 rows of forgotten users" in str(report)
    assert everything(city) == everything(build("bob B 10:00", "bob C 11:00"))
    assert "Clinic" not in stored(city.path)

    urmove.undo(city.path)
    urmove.undo(city.path)
    assert urmove.import_logs(city.path, theirs, quiet=True).import_report.rows_kept_out == 2
    receipt = urmove.Intake(city).add(mixed)
    assert (receipt.accepted, receipt.kept_out, receipt.new_lines.size) == (1, 2, 1)
    assert urmove.Intake(city).add(theirs).accepted == 0
    assert "Clinic" not in stored(city.path)

    assert "is not kept out" in run("readmit", city.path, "--user", "bob").err
    assert run("readmit", city.path, "--user", MAC.upper()).status == 0
    assert urmove.Intake(city).add(theirs).accepted == 2
