"""`urmove serve` in a process of its own, for tests, benchmarks and the check of the wheel."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

URMOVE = (sys.executable, "-m", "urmove")


@contextmanager
def serving(
    cache: Path, command: Sequence[str] = URMOVE, *, workspace: Path | None = None
) -> Iterator[str]:
    """Yields its address, on a free port and with no token, as soon as the server prints it."""
    with running(cache, command, workspace=workspace) as (address, _):
        yield address


@contextmanager
def running(
    cache: Path, command: Sequence[str] = URMOVE, *, workspace: Path | None = None
) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """Also yields the process."""
    with subprocess.Popen(
        [*command, "serve", "--no-browser", "--port", "0", *filter(None, [workspace])],
        cwd=cache,
        env=os.environ | {"URMOVE_CACHE": str(cache)},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            yield _address(server), server
        finally:
            server.terminate()


def peak_mb(process_id: int, field: str = "VmHWM") -> float:
    """On Linux; "VmRSS" gives its memory now."""
    status = Path(f"/proc/{process_id}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def _address(server: subprocess.Popen[str]) -> str:
    said = ""
    for line in server.stderr or ():
        if found := re.search(r"urmove is at ([^\s?]+)", line):
            return found[1]
        said += line
    raise RuntimeError(f"The server did not start:\n{said}")
