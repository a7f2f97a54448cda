"""Whether a change worked, and how busy the coming days will be."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option
lazy import pandas as pd

import urmove
from urmove.cli.options import By, Folder, From, Level, MinPeople, Of, Output, Published, To, opened
from urmove.cli.output import notice, show
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.common.progress import printable, showing_progress
from urmove.errors import UrmoveError

app = typer.Typer()


class EffectTable(StrEnum):
    series = "series"
    controls = "controls"
    earlier = "earlier"
    neighbours = "neighbours"


@app.command()
def effect(
    workspace: Folder,
    on: Annotated[str, Option(metavar="DATE", help="The first day of the change.")],
    place: Annotated[
        list[str] | None, Option(metavar="ID", help="A place that changed. May repeat.")
    ] = None,
    area: Annotated[
        Path | None, Option(metavar="FILE", help="Or the polygons around them.")
    ] = None,
    days: Annotated[int, Option(help="How many days from then to study.")] = 28,
    table: Annotated[EffectTable | None, Option(help="Give this in place of the answer.")] = None,
    of: Of = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """How far some places' count lay above what it would have been without a change."""

    chosen = place or area
    if not chosen or (place and area):
        raise UrmoveError("Say where the change was, with either --place or --area.")
    city = opened(workspace, min_people, published)
    found = city.effect(chosen, on, days, by=by.value, of=of)
    if not (table or output):
        print(printable(str(found)))
        return
    names = "on", "days", "percent", "low", "high", "elsewhere_percent", "is_citywide", "reason"
    answer = pd.DataFrame([{name: getattr(found, name) for name in names}])
    show(getattr(found, table) if table else answer, output)
    notice(str(found))


@app.command()
def outlook(
    workspace: Folder,
    at: Annotated[
        str | None, Option(metavar="TIME", help="When it is made; by default, at the data's end.")
    ] = None,
    days: Annotated[int, Option(help="How many days it covers, up to 7.")] = 1,
    backtest: Annotated[
        bool, Option("--backtest", help="Score past outlooks, between --from and --to, instead.")
    ] = False,
    over_capacity: Annotated[
        bool, Option("--over-capacity", help="List only the hours that may pass a limit.")
    ] = False,
    start: From = None,
    end: To = None,
    of: Of = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """Each place's count in each hour of the coming days, with an 80% interval."""
    if (at and backtest) or ((start or end) and not backtest):
        raise UrmoveError("Give --at for an outlook, or --backtest with --from and --to.")
    city = opened(workspace, min_people, published)
    if backtest:
        with showing_progress(quiet=False) as progress:
            table = city.outlook_backtest(
                start, end, ahead=days, by=by.value, of=of, progress=progress
            )
    elif over_capacity:
        table = city.over_capacity(at, days)
    else:
        table = city.outlook(at, days, by=by.value, of=of)
    show(table, output, city)
    if note := table.attrs.get("note"):
        notice(note)


@app.command()
def capacity(
    workspace: Folder,
    name: Annotated[
        str | None, Argument(metavar="[ID]", help="The place or zone, or the area's name.")
    ] = None,
    limit: Annotated[float | None, Argument(metavar="[LIMIT]", help="0 removes the limit.")] = None,
    area: Annotated[Path | None, Option(metavar="FILE", help="The area's polygons.")] = None,
    by: Annotated[str, Option(metavar="ap|zone|area", help="What the id is of.")] = "ap",
    output: Output = None,
) -> None:
    """Set the limit of a place, a zone or an area, and list the limits."""
    if name is not None:
        if limit is None:
            raise UrmoveError("Give the limit after the id, or 0 to remove it.")
        urmove.set_capacity(workspace, name, limit or None, by=by, area=area)
    show(urmove.Workspace(workspace).capacities().drop(columns="places"), output)


@app.command()
def people(workspace: Folder, published: Published = False, output: Output = None) -> None:
    """How many people a device stands for, from counters beside access points."""
    found = opened(workspace, DEFAULT_MIN_PEOPLE, published).people_factor()
    show(found.places, output)
    notice(str(found))
