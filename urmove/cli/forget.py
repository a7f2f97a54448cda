"""`urmove forget` and `urmove readmit`: erasure and retention."""

from typing import Annotated

import typer
from typer import Option

import urmove
from urmove.cli.options import Folder
from urmove.cli.output import notice

app = typer.Typer(rich_markup_mode=None)

_USER = Option(metavar="ID", help="A user, as in the log. May repeat.")


@app.command()
def forget(
    workspace: Folder,
    user: Annotated[list[str] | None, _USER] = None,
    before: Annotated[
        str | None, Option(metavar="DATE", help="Every row that starts earlier, in any log.")
    ] = None,
    cell_log: Annotated[
        list[str] | None, Option(metavar="NAME", help="A whole cell log. May repeat.")
    ] = None,
) -> None:
    """Remove users, old rows or cell logs from all stored files, for good."""
    gone = urmove.forget(workspace, user=user or None, before=before, cell_log=cell_log or None)
    notice(str(gone))


@app.command()
def readmit(workspace: Folder, user: Annotated[list[str], _USER]) -> None:
    """Let forgotten users' rows in again, from now on."""
    still_out = urmove.readmit(workspace, user=user)
    notice(f"Their new rows will be stored. Forgotten users still kept out: {still_out:,}.")
