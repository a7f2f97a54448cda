"""A later import keeps what it does not replace."""

import re

import pandas as pd
import pytest

import urmove
from urmove.streets import Streets
from urmove.workspace import stored_state


@pytest.fixture
def searched(monkeypatch):
    """How many street paths each search was asked for."""
    counts, find_paths = [], Streets.find_paths

    def counting(streets, origins, destinations):
        counts.append(len(origins))
        return find_paths(streets, origins, destinations)

    monkeypatch.setattr(Streets, "find_paths", counting)
    return counts


def paths(city):
    return [stored_state(city).tables[f"{level}/paths"].to_pydict() for level in ("ap", "zone")]


def found_afresh(city):
    for file in (city.path / "tables").glob("*-paths.*"):
        file.unlink()
    return paths(urmove.import_logs(city.path, quiet=True))


def test_a_path_is_found_only_for_a_new_pair(town_path, searched):
    city = urmove.import_logs(town_path, quiet=True, min_people=1)
    known, first = len(paths(city)[0]["path"]), city.places().labels[0]
    searched.clear()
    urmove.import_logs(town_path, quiet=True)
    assert searched == []

    # "0" sorts first, so every other place gets a new code.
    newcomer = city.places().frame[["lat", "lon"]].dropna().iloc[[-1]].assign(ap="0", zone="0")
    times = {"start": ["2015-10-19 10:00", "2015-10-19 10:05"], "duration": 290}
    walk = pd.DataFrame({"user": "new", "ap": [first, "0"], **times})
    urmove.import_logs(town_path, walk, access_points=newcomer, quiet=True)
    assert searched == [1, 1]
    kept = paths(city)
    assert len(kept[0]["path"]) == known + 1
    assert kept == found_afresh(city)


def test_a_place_that_moves_gets_new_paths(town_path):
    city = urmove.import_logs(town_path, quiet=True, min_people=1)
    before, table = paths(city), city.places().frame[["ap", "lat", "lon"]].dropna()
    urmove.import_logs(
        town_path, access_points=table.assign(ap=table["ap"][::-1].array), quiet=True
    )
    moved = paths(city)
    assert moved != before
    assert moved == found_afresh(city)


def test_a_table_of_positions_alone_keeps_the_names_and_zones(town_path):
    before = urmove.Workspace(town_path).places().frame
    table = before[["ap", "lat", "lon"]].assign(lat=before["lat"] + 0.0001)
    after = urmove.import_logs(town_path, access_points=table, quiet=True).places().frame
    assert (before["name"] != before["ap"]).any()
    assert after[["ap", "name", "zone"]].equals(before[["ap", "name", "zone"]])
    assert after["lat"].tolist() == pytest.approx(table["lat"].tolist(), nan_ok=True)


@pytest.mark.parametrize("table", ["ap-places", "zone-flows", "ap-paths", "zone-visits"])
def test_the_command_that_the_message_names_repairs_a_derived_table(town_path, table):
    city = urmove.import_logs(town_path, quiet=True)
    name, file = next(each for each in city.manifest.tables.items() if each[1].startswith(table))
    whole = stored_state(city).tables[name]
    (town_path / "tables" / file).write_bytes(b"damaged")
    with pytest.raises(urmove.UrmoveError, match=re.escape(f"run: urmove import {town_path}")):
        stored_state(urmove.Workspace(town_path)).tables[name]
    assert stored_state(urmove.import_logs(town_path, quiet=True)).tables[name] == whole


def test_an_undo_names_the_files_that_a_later_import_skipped(load, write):
    one, other = (write("user,ap,start", f"{n},A,2015-10-17 10:00", name=f"{n}.csv") for n in "ab")
    city = load(one)
    urmove.import_logs(city.path, [one, other], quiet=True)
    assert "A later import skipped a.csv" in str(urmove.undo(city.path, 1))
