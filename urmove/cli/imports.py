"""`urmove imports` and `urmove undo`: what was imported, and taking it back."""

from typing import Annotated

import typer
from typer import Argument

import urmove
from urmove.cli.options import Folder, Output
from urmove.cli.output import notice, show

app = typer.Typer(rich_markup_mode=None)


@app.command()
def imports(workspace: Folder, output: Output = None) -> None:
    """List each import's number, time, files, rows and period."""
    listed = urmove.Workspace(workspace).imports()
    show(listed, output)
    if listed.empty:
        notice("The workspace has no imports.")


@app.command()
def undo(
    workspace: Folder,
    number: Annotated[
        int | None, Argument(metavar="[NUMBER]", help="From 'imports'. By default, the last.")
    ] = None,
) -> None:
    """Take an import back, with its rows, tables and settings."""
    notice(str(urmove.undo(workspace, number)))
