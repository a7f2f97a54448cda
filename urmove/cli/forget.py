"""`urmove forget`: erasure and retention."""

from typing import Annotated

import typer
from typer import Option

import urmove
from urmove.cli.options import Folder
from urmove.cli.output import notice

app = typer.Typer(rich_markup_mode=None)


@app.command()
def forget(
    workspace: Folder,
    user: Annotated[str | None, Option(metavar="ID", help="A user, as in the log.")] = None,
    before: Annotated[
        str | None, Option(metavar="DATE", help="Every row that starts earlier, in any log.")
    ] = None,
    cell_log: Annotated[str | None, Option(metavar="NAME", help="A whole cell log.")] = None,
) -> None:
    """Remove a user, old rows or a cell log from all stored files, for good."""
    notice(str(urmove.forget(workspace, user=user, before=before, cell_log=cell_log)))
