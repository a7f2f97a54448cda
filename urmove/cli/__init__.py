"""The `urmove` command."""

import sys

from urmove.common.progress import printable
from urmove.errors import UrmoveError


def main() -> None:
    from typer.main import get_command

    from urmove.cli.commands import app
    from urmove.cli.repeats import refuse_repeated_options

    try:
        refuse_repeated_options(get_command(app), sys.argv[1:])
        app(prog_name="urmove")
    except UrmoveError as error:
        sys.exit(f"urmove: {printable(str(error))}")
