"""The `urmove` command."""

import sys

lazy from typer.main import get_command

from urmove.common.progress import printable
from urmove.errors import UrmoveError
lazy from urmove.cli.commands import app
lazy from urmove.cli.repeats import refuse_repeated_options


def main() -> None:

    try:
        refuse_repeated_options(get_command(app), sys.argv[1:])
        app(prog_name="urmove")
    except UrmoveError as error:
        sys.exit(f"urmove: {printable(str(error))}")
