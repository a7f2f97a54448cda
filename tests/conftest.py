import hashlib
import os
import shutil
from itertools import count
from pathlib import Path

import pytest
import tiny_logs
from filelock import FileLock
from hypothesis import HealthCheck, Phase, settings

import urmove
from urmove.demo import demo_workspace
from urmove.store.manifest import key_check
from urmove.store.transaction import Transaction

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    phases=[Phase.generate],  # shrinking a log that is built from a seed takes minutes, in vain
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo_path(tmp_path_factory):
    """It is made once, by whichever process wants it first, and each gets its own copy."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "first-demo"
    with pytest.MonkeyPatch.context() as patch, FileLock(f"{shared}.lock"):
        patch.setenv("URMOVE_CACHE", str(shared))
        made = demo_workspace()
    return Path(shutil.copytree(made, tmp_path_factory.mktemp("cache") / made.name))


@pytest.fixture
def jobs_in_threads(monkeypatch):
    """Starting a process takes seconds, and tests/dashboard/test_jobs.py covers that."""

    def run(job, _cancelled):
        try:
            job._finish(job._work(progress=lambda *_: None))
        except urmove.UrmoveError as error:
            job._finish(error)

    monkeypatch.setattr("urmove.dashboard.server.jobs.Job._run_process", run)


@pytest.fixture(scope="session")
def kth_files():
    """The KTH campus log, which is not ours to ship."""
    if "URMOVE_REAL_DATA" not in os.environ:
        pytest.skip("URMOVE_REAL_DATA does not name the folder of real data")
    return Path(os.environ["URMOVE_REAL_DATA"]) / "kth"


@pytest.fixture(scope="session")
def kth_path(kth_files, tmp_path_factory):
    return urmove.import_logs(
        tmp_path_factory.mktemp("real") / "kth",
        sorted(kth_files.glob("2014-*.csv")),
        access_points=kth_files / "access_points.csv",
        timeout="35m",
        quiet=True,
    ).path


@pytest.fixture
def load(tmp_path):
    """Import into a new workspace that withholds nothing, unless asked to."""
    numbers = count()

    def load(logs, **options):
        options = {"min_people": 1, "quiet": True} | options
        return urmove.import_logs(tmp_path / f"city{next(numbers)}", logs, **options)

    return load


@pytest.fixture
def build(load):
    """A workspace from lines like "ann A 10:00 10:05"; see `tiny_logs.log`."""
    return lambda *lines, **options: load(tiny_logs.log(*lines), **options)


@pytest.fixture
def write(tmp_path):
    def write(*lines, name="log.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture(scope="session", autouse=True)
def _seeded_keys():
    """A workspace's key fixes the noise in its published figures, so here it follows its name.

    One with "random" in its name gets a real key.
    """
    begin = Transaction.begin

    def begin_with_key(change):
        begin(change)
        if change.is_new and "random" not in change.folder.name:
            change.key = hashlib.sha256(change.folder.name.encode()).digest()
            change.manifest.key_check = key_check(change.key)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Transaction, "begin", begin_with_key)
        yield


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_workspaces(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("URMOVE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("URMOVE_CACHE", str(tmp_path_factory.mktemp("own-cache")))
        yield
