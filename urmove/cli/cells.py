"""`urmove cells`: route prediction from one phone's cell ids."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import urmove
from urmove.cli.options import Column, DateOrder, Encoding, Folder, Output, chosen_columns
from urmove.cli.output import notice, show
from urmove.errors import UrmoveError
lazy from urmove.cells import CellLog, Replay

app = typer.Typer(rich_markup_mode=None, help="Predict a phone's next place from its cell ids.")

_MODELS = "blend (the default), routes, routes-reduced, f2 or f4."
Log = Annotated[Path, Argument(metavar="LOG", help="A table of time and cell.")]
Bases = Annotated[
    Path | None, Option(metavar="FILE", help="A column of cells. By default, bases are learnt.")
]
Towers = Annotated[Path | None, Option(metavar="FILE", help="Positions, as from OpenCelliD.")]
History = Annotated[int, Option(min=1, metavar="CELLS", help="How many recent cells are matched.")]
Timezone = Annotated[str | None, Option(metavar="ZONE", help="By default, that of the positions.")]


@app.command()
def replay(
    log: Log,
    bases: Bases = None,
    model: Annotated[str, Option(metavar="NAME", help=_MODELS, show_default=False)] = "blend",
    history: History = 12,
    timezone: Timezone = None,
    column: Column = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    output: Output = None,
) -> None:
    """The prediction at each cell between two bases."""
    played = _play(_read(log, bases, None, timezone, column, date_order, encoding), history)
    table = played.predictions(model)
    table["time"] = table["time"].dt.tz_localize(None)  # a log seldom says what its offset was
    show(table[["row", "time", "cell", "origin", "predicted", "probability", "actual"]], output)


@app.command()
def evaluate(
    log: Log,
    bases: Bases = None,
    model: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"Only {_MODELS} May repeat.")
    ] = None,
    threshold: Annotated[
        float, Option(min=0, max=1, help="Above it, a choice is confident.")
    ] = 0.3,
    weekly: Annotated[bool, Option("--by-week", help="Accuracy in each week instead.")] = False,
    history: History = 12,
    timezone: Timezone = None,
    column: Column = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    output: Output = None,
) -> None:
    """Each model's accuracy, outcomes and memory."""
    played = _play(_read(log, bases, None, timezone, column, date_order, encoding), history)
    table = played.by_week(model) if weekly else played.evaluate(model, threshold)
    show(table, output, on_its_side=not weekly)


@app.command("bases")
def list_bases(
    log: Log,
    bases: Bases = None,
    towers: Towers = None,
    model: Annotated[str | None, Option(hidden=True)] = None,  # bases are the same for all
    timezone: Timezone = None,
    column: Column = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    output: Output = None,
) -> None:
    """The places where the phone spends its time."""
    table = _play(_read(log, bases, towers, timezone, column, date_order, encoding), 1).bases
    table = table.assign(cells=table["cells"].map(" ".join)).drop(columns="name")
    show(table if table["lat"].notna().any() else table.drop(columns=["lat", "lon"]), output)


@app.command()
def add(
    workspace: Folder,
    log: Log,
    towers: Towers = None,
    bases: Bases = None,
    name: Annotated[
        str | None, Option(help="By default, the file's. It replaces a log of that name.")
    ] = None,
    timezone: Timezone = None,
    column: Column = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
) -> None:
    """Keep a log in a workspace, for the Cells page."""
    added = urmove.cells.add(
        workspace,
        log,
        towers=towers,
        bases=bases,
        name=name,
        timezone=timezone,
        columns=chosen_columns(column),
        date_order=date_order,
        encoding=encoding,
    )
    notice(f"Added {added.name}: {len(added):,} cell changes, in {added.zone.key}.")
    _tell(added)
    for note in urmove.cells.Replay(added).notes:
        notice(note)
    notice(f"A cell log is one person's trace: anyone who opens {workspace} can follow it.")
    notice(f"Next: urmove serve {workspace}")


def _read(
    log: Path,
    bases: Path | None,
    towers: Path | None,
    timezone: str | None,
    column: list[str] | None,
    date_order: str | None,
    encoding: str | None,
) -> CellLog:
    return urmove.cells.read_log(
        log,
        bases=bases,
        towers=towers,
        timezone=timezone,
        columns=chosen_columns(column),
        date_order=date_order,
        encoding=encoding,
    )


def _play(log: CellLog, history_cells: int) -> Replay:
    _tell(log)
    played = urmove.cells.Replay(log, history_cells=history_cells)
    if log.bases is None and played.bases.empty:
        raise UrmoveError(" ".join(played.notes))
    for note in played.notes:
        notice(note)
    return played


def _tell(log: CellLog) -> None:
    for note in log.notes:
        notice(f"Note: {note}.")
