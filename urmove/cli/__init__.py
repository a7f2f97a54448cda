"""The `urmove` command."""

import sys

from urmove.errors import UrmoveError
from urmove.progress import printable


def main() -> None:
    from urmove.cli.commands import app

    try:
        app(prog_name="urmove")
    except UrmoveError as error:
        sys.exit(f"urmove: {printable(str(error))}")
