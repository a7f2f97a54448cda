"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import platform
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import distributed
import numpy as np
import pandas as pd
import pytest
from tiny_logs import everything

import urmove


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    file, common = folder / "scheduler.json", ["--host", "127.0.0.1", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), *map(str, common)]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", 0)
        new_worker = partial(start, "worker", "--nthreads", 1, "--no-nanny")
        workers = [new_worker(), new_worker()]
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, 120)
        yield SimpleNamespace(
            address=address, scheduler=scheduler, workers=workers, new_worker=new_worker
        )


@pytest.fixture
def log(tmp_path, monkeypatch):
    """In many small tasks, with rejected rows, and dates that only the whole file puts in order."""
    monkeypatch.setattr("urmove.files.text._BATCH_CHARACTERS", 20_000)
    monkeypatch.setattr("urmove.pipeline.derive._TASK_ROWS", (400, 400))
    random, count = np.random.default_rng(0), 6000
    start = pd.Timestamp("2015-10-12") + pd.to_timedelta(
        np.sort(random.integers(200_000, size=count)), "s"
    )
    rows = pd.DataFrame(
        {
            "user": random.integers(40, size=count),
            "ap": random.choice(list("ABCDE"), count),
            "start": start,
        }
    )
    rows.loc[[7, 3000], "ap"] = ""
    rows.to_csv(tmp_path / "log.csv", index=False, date_format="%d/%m/%Y %H:%M:%S")
    return tmp_path / "log.csv"


def killing(worker, stage):
    """Progress that kills a worker once that stage is a third done."""

    def progress(name, share_done=None):
        if name.startswith(stage) and (share_done or 0) > 0.3 and worker.poll() is None:
            worker.kill()
            worker.wait()

    return progress


def test_an_import_is_the_same_here_on_a_cluster_and_when_a_worker_dies(cluster, load, log):
    address, workers = cluster.address, cluster.workers
    here, there = load(log), load(log, scheduler=address)
    assert everything(there) == everything(here)
    assert str(there.import_report) == str(here.import_report)
    assert there.import_report.rejected["line"].tolist() == [9, 3002]
    for stage in ("Reading", "Finding"):
        victim = workers.pop(0)
        survived = load(log, scheduler=address, progress=killing(victim, stage))
        assert victim.poll() is not None
        assert everything(survived) == everything(here)
        workers.append(cluster.new_worker())


def test_a_backtest_is_the_same_here_on_a_cluster_and_when_a_worker_dies(cluster, load, log):
    address, workers, city = cluster.address, cluster.workers, load(log)
    backtest = partial(city.backtest, "2015-10-14 02:00", "2015-10-14 06:00", every_minutes=5)
    here = backtest()
    for progress in (None, killing(workers[0], "Scoring")):
        there = backtest(scheduler=address, progress=progress)
        for table in ("scores", "calibration", "places"):
            pd.testing.assert_frame_equal(getattr(there, table), getattr(here, table))
    assert workers[0].poll() is not None


def test_no_scheduler_is_one_message_and_no_workspace(tmp_path, log, monkeypatch):
    monkeypatch.setattr("urmove.common.tasks._PATIENCE_S", 0.3)
    with socket.socket() as ours:  # bound but not listening, so nobody else can be there
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(urmove.UrmoveError, match="No Dask scheduler answers"):
            urmove.import_logs(
                tmp_path / "new", log, scheduler=f"127.0.0.1:{ours.getsockname()[1]}"
            )
    assert not (tmp_path / "new").exists()


def test_losing_every_worker_is_one_message_and_no_workspace(cluster, tmp_path, log, monkeypatch):
    monkeypatch.setattr("urmove.common.tasks._WORKER_PATIENCE_S", 0.5)
    kills = [killing(worker, "Reading") for worker in cluster.workers]

    def progress(*stage):
        for kill in kills:
            kill(*stage)

    with pytest.raises(urmove.UrmoveError, match="no worker left"):
        urmove.import_logs(tmp_path / "new", log, scheduler=cluster.address, progress=progress)
    assert not (tmp_path / "new").exists()
    cluster.workers.append(cluster.new_worker())


def test_a_lost_scheduler_is_one_message_and_no_workspace(cluster, tmp_path, log):
    """Last, as it ends the cluster."""
    progress = killing(cluster.scheduler, "Reading")
    with pytest.raises(urmove.UrmoveError, match="was lost"):
        urmove.import_logs(tmp_path / "new", log, scheduler=cluster.address, progress=progress)
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc has these settings.")
def test_a_task_reuses_freed_memory_on_a_worker_that_dask_told_not_to():
    script = """
import resource
from urmove.common.tasks import _reusing_memory

def new_pages(_):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(20):
        bytearray(1 << 20)
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

assert _reusing_memory(new_pages, None) < 1000, "fresh pages for every array"
"""
    as_dask_sets = os.environ | {"MALLOC_TRIM_THRESHOLD_": "65536"}
    subprocess.run([sys.executable, "-c", script], env=as_dask_sets, check=True)
