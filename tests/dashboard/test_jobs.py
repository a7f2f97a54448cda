"""Background jobs, each in a real process."""

import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import pytest
from filelock import FileLock

from urmove.dashboard.server import jobs
from urmove.dashboard.server.jobs import Job
from urmove.errors import Notice, Setting, UrmoveError

PATIENCE_S = 60


def until(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def finished(job):
    job.wait(PATIENCE_S)
    assert not job.is_running
    return job


def answer(value, progress):
    return value


def refuse(progress):
    raise UrmoveError(Notice("The dates are unclear.", " Set {}.", Setting("date_order")))


def crash(progress):
    os._exit(1)


def wait_for_go(folder, progress):
    try:
        progress("Waiting for go", 0.25)
        until((folder / "go").exists)
    finally:
        (folder / "tidied").touch()
    return "went"


def test_a_job_gives_its_result_and_is_found_by_its_id():
    job = finished(Job(partial(answer, 42)))
    job.cancel()
    assert (job.result, job.error, job.is_cancelled) == (42, None, False)
    assert Job.find(job.id) is job
    assert Job.find("another") is None


def test_an_error_keeps_its_facts():
    job = finished(Job(refuse))
    assert job.result is None
    assert job.error.args[0].settings == (Setting("date_order"),)


@pytest.mark.parametrize("work", [crash, lambda progress: "A lambda cannot be pickled."])
def test_work_that_dies_or_cannot_start_is_an_error(work):
    assert "The work stopped" in str(finished(Job(work)).error)


def test_a_cancelled_job_tidies_up_and_can_start_again(tmp_path):
    job = Job(partial(wait_for_go, tmp_path))
    until(lambda: job.share_done)
    assert (job.stage, job.share_done, job.is_running) == ("Waiting for go", 0.25, True)
    job.cancel()
    assert job.is_cancelled
    assert (finished(job).result, job.error) == (None, None)
    assert (tmp_path / "tidied").exists()

    (tmp_path / "go").touch()
    job.restart()
    assert (job.is_running, job.is_cancelled, job.share_done) == (True, False, None)
    assert finished(job).result == "went"


def test_a_third_job_waits_its_turn_and_none_is_dropped(tmp_path):
    first_two = [Job(partial(wait_for_go, tmp_path)) for _ in range(2)]
    until(lambda: all(job.share_done for job in first_two))
    third = Job(partial(answer, 3))
    until(lambda: third.stage == "Waiting for other work to end")
    assert third.is_running
    (tmp_path / "go").touch()
    assert [finished(job).result for job in [*first_two, third]] == ["went", "went", 3]


def test_a_job_that_waits_its_turn_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(jobs, "_running_slots", threading.Semaphore(0))
    job = Job(partial(answer, 1))
    job.cancel()
    assert finished(job).is_cancelled


SERVER = """
import signal, sys, time
from filelock import FileLock
from urmove.dashboard.server.jobs import Job

def work(progress):
    with FileLock("working"):
        progress("Working", 0.5)
        for _ in range(1200):
            time.sleep(0.1)

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    job = Job(work)
    while not job.share_done:
        time.sleep(0.02)
    print("working", flush=True)
    time.sleep(120)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGKILL"])
def test_a_job_ends_with_its_server(tmp_path, stop):
    (tmp_path / "server.py").write_text(SERVER)
    command = [sys.executable, "server.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout.readline() == "working\n"
        server.send_signal(signal.Signals[stop])
        server.wait(10)
    with FileLock(tmp_path / "working", timeout=10):
        pass
