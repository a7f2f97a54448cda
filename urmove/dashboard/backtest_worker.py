"""Runs one backtest or cell replay: a pickled request in; shares done, then the result, out."""

import os
import pickle
import sys
from functools import partial

from urmove.dashboard.cells.study import study
from urmove.errors import UrmoveError
from urmove.workspace import Workspace


def _send(message: object) -> None:
    try:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.flush()
    except OSError:  # the server has gone
        os._exit(1)


def main() -> None:
    request = pickle.load(sys.stdin.buffer)
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        city = Workspace(request.pop("path"), min_people=request.pop("min_people"))
        work = partial(study, city) if "cell_log" in request else city.backtest
        _send(work(**request, progress=lambda _, share_done=0: _send(float(share_done))))
    except UrmoveError as error:
        _send(str(error))


if __name__ == "__main__":
    main()
