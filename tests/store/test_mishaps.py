import errno
import os
import shutil
from itertools import count

import pytest
from store.mishaps import barrier, files, killed_at, start, status, strays, with_the_others
from tiny_logs import ACCESS_POINTS, everything, log, people, walk

import urmove
from urmove import UrmoveError, Workspace
from urmove.dashboard.server.app import create_app

ANN, BOB = walk("ann", "AB"), walk("bob", "BC")
posix = pytest.mark.skipif(os.name != "posix", reason="SIGKILL")


def results(folder):
    if not (folder / "manifest.json").exists():
        with pytest.raises(UrmoveError, match="no workspace"):
            Workspace(folder)
        return None
    return everything(Workspace(folder, min_people=1))


def kills(original, tmp_path, change, *arguments, **options):
    """Copies of a folder, in which the change was killed at each step in turn."""
    for step in count():
        folder = shutil.copytree(original, tmp_path / f"killed{step}")
        ended = status(start(killed_at, step, change, folder, *arguments, **options))
        if ended == 0:
            return
        assert ended == -9
        yield folder


@posix
@pytest.mark.parametrize("earlier", [[], ANN], ids=["first", "later"])
def test_a_kill_at_any_step_of_an_import(build, tmp_path, earlier):
    original = build(*earlier).path if earlier else tmp_path / "empty"
    original.mkdir(exist_ok=True)
    states, seen = [results(original), everything(build(*earlier, *BOB))], set()
    for folder in kills(original, tmp_path, urmove.import_logs, log(*BOB), quiet=True):
        seen.add(states.index(results(folder)))
        urmove.import_logs(folder, log(*BOB), quiet=True)
        assert results(folder) == states[1]
    assert seen == {0, 1}


@posix
def test_a_kill_at_any_step_of_forgetting_is_finished_by_doing_it_again(build, tmp_path):
    city = build("ann A 09:00", *BOB)
    states, seen = [everything(city), everything(build(*BOB))], set()
    for folder in kills(city.path, tmp_path, urmove.forget, user="ann"):
        seen.add(state := states.index(results(folder)))
        if state:
            with pytest.raises(UrmoveError, match="No stored row"):
                urmove.forget(folder, user="ann")
        else:
            urmove.forget(folder, user="ann")
        assert not strays(folder)
    assert seen == {0, 1}


@posix
def test_a_kill_at_any_step_of_an_undo(build, tmp_path):
    city = build("ann A 09:00", access_points=ACCESS_POINTS, timeout="1h")
    urmove.import_logs(city.path, log(*BOB), quiet=True)
    states, seen = [everything(city), everything(build(*BOB))], set()
    for folder in kills(city.path, tmp_path, urmove.undo, 1):
        seen.add(state := states.index(results(folder)))
        assert Workspace(folder).imports()["number"].tolist() == [[1, 2], [2]][state]
        if not state:
            urmove.undo(folder, 1)
            assert results(folder) == states[1] and not strays(folder)
    assert seen == {0, 1}


@pytest.mark.parametrize("case", ["first", "later", "forget"])
def test_a_disk_that_fills_at_any_write_changes_no_file(build, tmp_path, monkeypatch, case):
    folder = tmp_path / "new" if case == "first" else build(*ANN, "cy D 10:00").path
    before, sync = files(folder), os.fsync

    def filling(descriptor):
        if os.path.isfile(descriptor) and next(writes) >= room:  # noqa: PTH113
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", filling)
    for room in count():  # noqa: B007
        writes = count()
        try:
            if case == "forget":
                urmove.forget(folder, user="cy")
            else:
                urmove.import_logs(folder, log(*BOB), quiet=True)
            break
        except UrmoveError as error:
            assert "No space left" in str(error)
            assert files(folder) == before
    assert room > 5


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs a full device")
def test_a_disk_that_fills_under_the_scratch_files(build, monkeypatch):
    city = build(*ANN)
    before = files(city.path)
    monkeypatch.setattr("urmove.pipeline.shuffle.token_hex", lambda _: "/dev/full")
    with pytest.raises(UrmoveError, match="No space left"):
        urmove.import_logs(city.path, log(*BOB), quiet=True)
    assert files(city.path) == before


@pytest.mark.parametrize("earlier", [[], ANN], ids=["first", "later"])
def test_processes_that_import_at_once_lose_no_row_and_share_one_key(build, tmp_path, earlier):
    folder, ready = build(*earlier).path if earlier else tmp_path / "new", barrier(3)
    logs = [walk(f"{user},shared", "BC") for user in "xyz"]
    processes = [start(with_the_others, ready, folder, log(*lines)) for lines in logs]
    assert [status(process) for process in processes] == [0, 0, 0]
    assert results(folder) == everything(build(*earlier, *walk("x,y,z,shared", "BC")))


def test_a_server_answers_throughout_and_then_shows_the_new_data(build):
    city = build(*walk(people(6), "AB"))
    client = create_app(city).server.test_client()

    def frames():
        answer = client.get("/frames?page=explore&day=2015-10-17&minute=600&minutes=15")
        assert answer.status_code == 200
        return answer.json

    def after(process):
        while process.is_alive():
            assert city.stats()["people"].tolist() in ([6, 6], [7, 7])
            frames()
        assert status(process) == 0
        return frames()

    at_first = frames()
    assert after(start(urmove.import_logs, city.path, log(*ANN), quiet=True)) != at_first
    assert after(start(urmove.forget, city.path, user="ann")) == at_first
