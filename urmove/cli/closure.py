"""`urmove closure`: where the flows would go if a street were shut."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from urmove.cli.options import (
    By,
    Folder,
    From,
    Level,
    MinPeople,
    Only,
    Output,
    Published,
    To,
    chosen_filter,
    opened,
)
from urmove.cli.output import notice, show
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
lazy from urmove.mobility.closure import ASSUMPTION

app = typer.Typer(rich_markup_mode=None)


class Table(StrEnum):
    streets = "streets"
    flows = "flows"
    cut_off = "cut_off"


@app.command()
def closure(
    workspace: Folder,
    shape: Annotated[
        Path, Argument(metavar="FILE", help="Points, lines or polygons: GeoJSON or a GeoPackage.")
    ],
    start: From = None,
    end: To = None,
    table: Annotated[Table, Option(help="Which table to give.")] = Table.streets,
    only: Only = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """Shut each street that touches a file's shapes, and see where the flows would go."""

    city = opened(workspace, min_people, published)
    result = city.closure(shape, start, end, by=by.value, where=chosen_filter(only))
    # That nobody is cut off is an answer, and must not be explained as a window with no data.
    is_good_news = table is Table.cut_off and result.cut_off.empty and not result.flows.empty
    show(getattr(result, table.value), output, city, may_be_empty=is_good_news)
    if not (shut := int(result.streets["shut"].sum())):
        notice(f"Nothing in {shape.name} touches a street, so nothing changes.")
        return
    moves = city.words.moves
    notice(
        f"Street segments shut: {shut:,}. Rerouted: {result.rerouted_moves:,} {moves}, by a mean "
        f"of {result.mean_detour_m:,.0f} m and at most {result.longest_detour_m:,.0f} m. "
        f"Cut off: {result.cut_off_moves:,} {moves}."
    )
    notice(ASSUMPTION)
