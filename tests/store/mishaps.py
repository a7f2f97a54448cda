"""Changes to a workspace in other processes, and the means to stop them part way."""

import multiprocessing
import os
import signal
from itertools import count

import urmove

_PROCESSES = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_PROCESSES.set_forkserver_preload(
    ["urmove.pipeline.importing", "urmove.pipeline.forgetting", "pyarrow.dataset", "rich.progress"]
)


def start(target, *arguments, **options):
    process = _PROCESSES.Process(target=target, args=arguments, kwargs=options, daemon=True)
    process.start()
    return process


def status(process):
    process.join()
    return process.exitcode


def barrier(parties):
    return _PROCESSES.Barrier(parties)


def with_the_others(ready, *arguments):
    ready.wait(60)
    urmove.import_logs(*arguments, quiet=True)


def killed_at(step, change, *arguments, **options):
    """SIGKILL before the rename or deletion of that number: each leaves another state on disk."""
    steps = count()

    def maybe_die():
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def fatal(call):
        def wrapped(*args, **kwargs):
            maybe_die()
            return call(*args, **kwargs)

        return wrapped

    os.replace, os.unlink = fatal(os.replace), fatal(os.unlink)
    change(*arguments, **options)


def files(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".urmove-lock"
    }


def strays(folder):
    """The files that are not the manifest, the key or a table in use."""
    in_use = {"manifest.json", "pseudonym.key", *urmove.Workspace(folder).manifest.tables.values()}
    return {path.name for path in files(folder)} - in_use
