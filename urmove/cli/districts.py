"""`urmove districts`: the districts that a workspace keeps."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import urmove
from urmove.cli.options import Folder, Output
from urmove.cli.output import notice, show
from urmove.errors import UrmoveError

app = typer.Typer(rich_markup_mode=None)


@app.command()
def districts(
    workspace: Folder,
    outlines: Annotated[
        Path | None,
        Argument(metavar="[FILE]", help="GeoJSON, a GeoPackage or a zipped shapefile."),
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the districts.")] = False,
    output: Output = None,
) -> None:
    """Keep a file's polygons as the workspace's districts, or list those that it has."""
    if remove and outlines:
        raise UrmoveError("Give a file or --remove, not both. A file replaces the districts.")
    if remove or outlines:
        urmove.set_districts(workspace, outlines)
    listed = urmove.Workspace(workspace).districts()
    if not remove:
        show(listed, output)
    if listed.empty:
        notice("The workspace has no districts.")
