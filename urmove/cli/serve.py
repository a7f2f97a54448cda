"""`urmove serve`: the dashboard."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from urmove.cli.options import MinPeople
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.errors import UrmoveError
lazy from urmove.dashboard.server.serving import run
lazy from urmove.dashboard.ui.tile_server import tile_server

app = typer.Typer(rich_markup_mode=None)


@app.command()
def serve(
    workspace: Annotated[
        Path | None,
        Argument(
            metavar="[WORKSPACE]",
            help="A folder, or the name of one made on the Data page; else the demo.",
        ),
    ] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8050,
    browser: Annotated[bool, Option(help="Open the dashboard in a browser.")] = True,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    tiles: Annotated[
        str | None,
        Option(metavar="URL", help="Your own tile server, like https://…/{z}/{x}/{y}.png."),
    ] = None,
    tiles_credit: Annotated[
        str | None, Option(metavar="TEXT", help="Whom the map thanks for those tiles.")
    ] = None,
    radius: Annotated[
        int | None,
        Option(
            metavar="PORT",
            min=0,
            max=65535,
            help="Take RADIUS accounting on this UDP port. Its secret is in URMOVE_RADIUS_SECRET.",
        ),
    ] = None,
) -> None:
    """Open the dashboard."""
    if tiles is None and tiles_credit is not None:
        raise UrmoveError("--tiles-credit is for the tiles of --tiles URL, so give that too.")
    own_tiles = None if tiles is None else tile_server(tiles, tiles_credit)
    run(
        workspace,
        host=host,
        port=port,
        open_browser=browser,
        min_people=min_people,
        tiles=own_tiles,
        radius_port=radius,
    )
