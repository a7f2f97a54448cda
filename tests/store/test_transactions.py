import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from tiny_logs import INPUTS, everything, log, walk

import urmove

DIE_BEFORE_THE_MANIFEST = """
import os, pathlib, sys, urmove
rename = pathlib.Path.replace
pathlib.Path.replace = lambda a, b: os._exit(9) if b.name == "manifest.json" else rename(a, b)
urmove.import_logs(*sys.argv[1:], timeout="1m")
"""


def add(path, *lines, **options):
    return urmove.import_logs(path, log(*lines), quiet=True, **options)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_open_workspace_sees_a_later_import(build):
    city = build("ann A 10:00")
    assert city.stats()["people"].tolist() == [1]
    add(city.path, "ann,bob A 10:05")
    assert city.stats()["people"].tolist() == [2]


def test_a_refused_import_changes_no_file(build):
    city = build("ann A 10:00")
    before, logs = files(city.path), [log("bob B 10:00"), log("cy,di B 10:00 09:00")]
    with pytest.raises(urmove.UrmoveError, match="Nothing was imported"):
        urmove.import_logs(city.path, logs, timeout="1m", quiet=True)
    with pytest.raises(urmove.UrmoveError, match="min_people"):
        add(city.path, "bob B 10:00", min_people=0)
    assert files(city.path) == before


def test_an_interrupted_import_changes_no_file(build, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    city = build("ann A 10:00")
    before = files(city.path)
    monkeypatch.setattr("urmove.importing._conclude", interrupt)
    with pytest.raises(KeyboardInterrupt):
        add(city.path, "bob B 10:00")
    assert files(city.path) == before


def test_a_killed_import_changes_nothing_and_blocks_no_other(build):
    city = build(*walk("ann", "AB"))
    before = everything(city)
    command = [sys.executable, "-c", DIE_BEFORE_THE_MANIFEST, city.path, INPUTS / "clean.csv"]
    assert subprocess.run(command, capture_output=True).returncode == 9
    assert everything(urmove.Workspace(city.path, min_people=1)) == before
    add(city.path, "bob C 10:00")
    assert everything(city) == everything(build(*walk("ann", "AB"), "bob C 10:00"))


def test_a_refused_first_import_makes_no_workspace(tmp_path):
    with pytest.raises(urmove.UrmoveError, match="Nothing was imported"):
        add(tmp_path, "ann A 10:00 09:00")
    with pytest.raises(urmove.UrmoveError, match="no workspace"):
        urmove.Workspace(tmp_path)


def test_imports_at_the_same_time_lose_no_row(tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda user: add(tmp_path, f"{user},shared A 10:00"), "abc"))
    assert urmove.Workspace(tmp_path, min_people=1).info()["people"] == 4


def test_importing_a_file_again_does_not_grow_the_workspace(build):
    city = build(*walk("ann", "AB"))
    before = files(city.path)
    add(city.path, *walk("ann", "AB"))
    assert files(city.path) == before


def test_outdated_files_are_removed_and_strangers_kept(build):
    city = build("ann A 10:00")
    (city.path / "tables" / "mine.parquet").touch()
    for timeout in ("1m", "2m", "2m"):
        urmove.import_logs(city.path, timeout=timeout, quiet=True)
    kept = {path.name for path in (city.path / "tables").iterdir()}
    assert kept == {"mine.parquet", *city.manifest.tables.values()}


def test_a_damaged_or_newer_workspace_says_so(build):
    city = build("ann A 10:00")
    (city.path / "tables" / city.manifest.tables["ap/visits/2015-10-17"]).write_text("")
    with pytest.raises(urmove.UrmoveError, match="missing or damaged"):
        city.stats()
    for manifest, cause in [("{", "is damaged"), (json.dumps({"format": 99}), "Upgrade")]:
        (city.path / "manifest.json").write_text(manifest)
        with pytest.raises(urmove.UrmoveError, match=cause):
            urmove.Workspace(city.path)
