"""`urmove serve`: the dashboard."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from urmove.cli.options import MinPeople
from urmove.common.defaults import DEFAULT_MIN_PEOPLE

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
) -> None:
    """Open the dashboard."""
    from urmove.dashboard.server.serving import run

    run(workspace, host=host, port=port, open_browser=browser, min_people=min_people)
