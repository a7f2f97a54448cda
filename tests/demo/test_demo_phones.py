import shutil

import pandas as pd
import pytest

from urmove import Workspace, cells
from urmove.demo import demo_workspace
from urmove.demo.owners import OWNERS
from urmove.demo.phones import simulate_phones


@pytest.mark.parametrize("owner", OWNERS, ids=lambda owner: owner.name)
def test_a_phone_has_months_of_habits_on_the_map(demo_path, owner):
    city = Workspace(demo_path)
    log = city.cell_logs[owner.name]
    replay, (west, south, east, north) = cells.Replay(log), city.streets.bounds
    assert log.simulated
    assert log.times[-1] - log.times[0] > pd.Timedelta(days=90)
    assert replay.cells["lon"].between(west, east).all()
    assert replay.cells["lat"].between(south, north).all()
    assert replay.bases["name"][0] == "Home"
    assert len(replay.bases) >= 4
    assert set(replay.bases["name"].str.lower()) <= set(owner.places)
    assert (replay.bases["cells"].map(len) > 1).all()  # it flips while still
    assert 0.6 < replay.predictions("routes")["hit"].mean() < 0.97  # habits, with forks


def test_the_phones_are_the_same_on_every_run(demo_path):
    city = Workspace(demo_path)
    for name, phone in simulate_phones(city.streets).items():
        assert phone.log["cell"].astype(str).tolist() == city.cell_logs[name].cells


def test_the_next_start_adds_the_phones_that_a_killed_one_did_not(demo_path, build, monkeypatch):
    wifi = build("ann A 10:00 10:05").path
    path = shutil.move(wifi, wifi.with_name(demo_path.name))
    monkeypatch.setenv("URMOVE_CACHE", str(wifi.parent))
    monkeypatch.setattr(Workspace, "streets", Workspace(demo_path).streets)
    add = cells.add

    def killed_after_one(*given, **options):
        add(*given, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cells, "add", killed_after_one)
        demo_workspace()
    assert len(Workspace(path).cell_logs) == 1
    logs = Workspace(demo_workspace()).cell_logs
    assert list(logs) == [owner.name for owner in OWNERS]
    assert all("Home" in logs.base_names(name).values() for name in logs)
