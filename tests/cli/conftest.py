import csv
import io
import sys
from typing import NamedTuple

import pytest

from urmove.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def run(capsys, monkeypatch):
    """The command, in this process. What would be a traceback fails the test."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["urmove", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        status, (out, err) = stop.value.code, capsys.readouterr()
        if isinstance(status, str):  # as the interpreter treats it
            return Outcome(1, out, f"{err}{status}\n")
        return Outcome(status or 0, out, err)

    return run
