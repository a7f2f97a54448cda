from concurrent.futures import ThreadPoolExecutor

import pytest
from store.mishaps import files
from tiny_logs import log, walk

import urmove
from urmove.store.transaction import changing


def add(path, *lines, **options):
    return urmove.import_logs(path, log(*lines), quiet=True, **options)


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
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    city = build("ann A 10:00")
    before = files(city.path)
    monkeypatch.setattr("urmove.pipeline.notices.Watch.notices", interrupt)
    with pytest.raises(KeyboardInterrupt):
        add(city.path, "bob B 10:00")
    assert files(city.path) == before


def test_a_refused_first_import_makes_no_workspace(tmp_path):
    with pytest.raises(urmove.UrmoveError, match="Nothing was imported"):
        add(tmp_path, "ann A 10:00 09:00")
    with pytest.raises(urmove.UrmoveError, match="no workspace"):
        urmove.Workspace(tmp_path)


def test_imports_at_the_same_time_lose_no_row(tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda user: add(tmp_path, f"{user},shared A 10:00"), "abc"))
    assert urmove.Workspace(tmp_path, min_people=1).info()["people"] == 4


def test_importing_a_file_again_does_not_grow_the_workspace(load, write):
    file = write("user,ap,start", "ann,A,2015-10-17 10:00")
    city = load(file)
    before = files(city.path)
    urmove.import_logs(city.path, file, quiet=True)
    assert files(city.path) == before


def test_a_data_frame_that_is_imported_again_is_stored_once(build):
    city = build(*walk("ann", "AB"))
    before = files(city.path)
    add(city.path, *walk("ann", "AB"))
    added = files(city.path).keys() - before.keys()
    assert [file.name.split(".")[0] for file in added] == ["summary-tables"]  # the list of them


def test_outdated_files_are_removed_and_strangers_kept(build):
    city = build("ann A 10:00")
    (city.path / "tables" / "mine.parquet").touch()
    for timeout in ("1m", "2m", "2m"):
        urmove.import_logs(city.path, timeout=timeout, quiet=True)
    kept = {path.name for path in (city.path / "tables").iterdir()}
    assert kept == {"mine.parquet", *city.manifest.tables.values()}


def test_a_failed_change_leaves_alone_a_folder_made_in_place_of_its_own(tmp_path):
    folder = tmp_path / "city"
    with pytest.raises(KeyboardInterrupt), changing(folder, lambda: None):
        folder.rename(tmp_path / "refused")
        folder.mkdir()
        (folder / "pseudonym.key").touch()
        raise KeyboardInterrupt
    assert (folder / "pseudonym.key").exists()
