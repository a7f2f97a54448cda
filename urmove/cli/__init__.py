"""The `urmove` command."""

import sys

from urmove.common.progress import printable
from urmove.errors import UrmoveError


def main() -> None:
    from urmove.cli.commands import app

    try:
        app(prog_name="urmove")
    except UrmoveError as error:
        sys.exit(f"urmove: {printable(str(error))}")
