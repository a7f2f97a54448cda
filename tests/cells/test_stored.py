import pytest
import tiny_logs

import urmove
from urmove import UrmoveError, Workspace


def test_a_log_comes_back_as_it_was_read(tmp_path, wandering):
    placed = wandering.assign(lat=60.17, lon=24.94)
    added = urmove.cells.add(tmp_path, placed, bases=["A", "B"], name="Ann/1", simulated=True)
    opened = Workspace(tmp_path).cell_logs["Ann/1"]
    assert (opened.zone.key, opened.simulated, opened.bases) == (
        "Europe/Helsinki",
        True,
        ("A", "B"),
    )
    assert (opened.cells, opened.positions) == (added.cells, added.positions)
    assert list(opened.rows) == list(added.rows) and list(opened.stays_s) == list(added.stays_s)


@pytest.mark.parametrize(
    "ask",
    [
        lambda city: city.stats(),
        lambda city: city.period,
        lambda city: city.forecast("2003-03-03 08:00"),
        lambda city: city.backtest(),
        lambda city: urmove.import_logs(city.path, timeout="5m"),
    ],
)
def test_wifi_questions_to_a_workspace_of_cell_logs(tmp_path, walk, ask):
    urmove.cells.add(tmp_path, walk("a b"))
    with pytest.raises(UrmoveError, match="holds only cell logs"):
        ask(Workspace(tmp_path))


def test_wifi_can_be_imported_later(tmp_path, walk):
    urmove.cells.add(tmp_path, walk("a b"))
    city = Workspace(tmp_path)
    assert (city.has_wifi, city.info()["cell_logs"]) == (False, ["phone"])
    urmove.import_logs(tmp_path, tiny_logs.log("ann A 10:00 10:05"), quiet=True)
    assert (city.has_wifi, city.info()["visits"]) == (True, 1)
    assert city.cell_logs["phone"].cells == ["a", "b"]


def test_a_log_takes_the_workspaces_time_zone_and_leaves_its_tables(build, walk):
    city = build("ann A 10:00 10:05", timezone="Asia/Tokyo")
    before = dict(city.manifest.tables)
    assert urmove.cells.add(city.path, walk("a b")).zone.key == "Asia/Tokyo"
    assert before.items() < city.manifest.tables.items()


def test_names_are_kept_when_a_log_is_replaced(tmp_path, walk):
    urmove.cells.add(tmp_path, walk("H a W"), bases=["H", "W"])
    urmove.cells.add(tmp_path, walk("x y"), name="other")
    city = Workspace(tmp_path)
    version = city.cell_logs.version("phone")
    for base, name in [("H", " Home "), ("W", "Work"), ("W", "")]:
        city.cell_logs.name_base("phone", base, name)
    assert city.cell_logs.version("phone") == version
    urmove.cells.add(tmp_path, walk("H:9 a W b H"), bases=["H", "W"], name="phone")
    assert city.cell_logs.version("phone") != version
    assert list(urmove.cells.Replay(city.cell_logs["phone"]).bases["name"]) == ["Home", "W"]
    assert city.cell_logs["other"].cells == ["x", "y"]
    with pytest.raises(UrmoveError, match="no base 'Z'"):
        city.cell_logs.name_base("phone", "Z", "Zoo")


def test_a_failed_add_changes_nothing(tmp_path, walk, monkeypatch):
    urmove.cells.add(tmp_path, walk("a b"))
    before = sorted(tmp_path.rglob("*"))

    def fail(folder):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("urmove.store.transaction._sync_folder", fail)
    with pytest.raises(UrmoveError, match="No space"):
        urmove.cells.add(tmp_path, walk("c d e"))
    assert sorted(tmp_path.rglob("*")) == before
    assert Workspace(tmp_path).cell_logs["phone"].cells == ["a", "b"]


def test_a_log_with_no_name_replaces_only_an_earlier_export_of_itself(tmp_path, write):
    def add(*cells):
        rows = [f"17/10/2015;1{hour}:00;{cell}" for hour, cell in enumerate(cells)]
        return urmove.cells.add(tmp_path / "city", write("Date;Heure;Cellule", *rows)).name

    assert [add(1, 2), add(1, 2, 3), add(7, 8)] == ["log", "log", "log 2"]
    assert list(urmove.Workspace(tmp_path / "city").cell_logs["log"].cells) == ["1", "2", "3"]


def test_two_phones_are_not_one_trace(tmp_path, write):
    log = write("time,user,cell", "2015-10-17 10:00,ann,1", "2015-10-17 10:01,bob,2")
    with pytest.raises(urmove.UrmoveError, match="2 phones"):
        urmove.cells.add(tmp_path / "city", log)
    assert len(urmove.cells.add(tmp_path / "city", log, columns={"phone": ""})) == 2
