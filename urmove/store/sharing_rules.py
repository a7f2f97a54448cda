"""Windows refuses to replace or delete a file while anyone reads it, and the reverse."""

import os
import time
from collections.abc import Callable

_PATIENCE_S = 10 if os.name == "nt" else 0
_PAUSE_S = 0.005


def once_free[Result](use_file: Callable[[], Result]) -> Result:
    """Try until the other process has let go, which a reader or a virus scanner soon does."""
    until_s = time.monotonic() + _PATIENCE_S
    while True:
        try:
            return use_file()
        except PermissionError:
            if time.monotonic() >= until_s:
                raise
            time.sleep(_PAUSE_S)
