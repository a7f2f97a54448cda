"""A planner's questions: what changed, what was unusual, and who uses an area."""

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
    Of,
    Only,
    Output,
    Published,
    To,
    chosen_filter,
    opened,
)
from urmove.cli.output import notice, show
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
lazy from urmove.output.changes import days_left_out

app = typer.Typer()

_PERIOD = "START END"


class ComparisonTable(StrEnum):
    places = "places"
    flows = "flows"
    streets = "streets"
    left_out = "left_out"


class Groups(StrEnum):
    ap = "ap"
    zone = "zone"
    districts = "districts"


class Step(StrEnum):
    hour = "hour"
    day = "day"
    week = "week"
    month = "month"


@app.command()
def series(
    workspace: Folder,
    start: From = None,
    end: To = None,
    every: Annotated[
        Step, Option(help="A week or a month is the mean of its whole days.")
    ] = Step.day,
    of: Of = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """Each place's count in each hour, day, week or month, and how much of it has data."""
    city = opened(workspace, min_people, published)
    show(city.series(start, end, every=every.value, by=by.value, of=of), output, city)


@app.command()
def compare(
    workspace: Folder,
    before: Annotated[tuple[str, str], Option(metavar=_PERIOD, help="The end is left out.")],
    after: Annotated[tuple[str, str], Option(metavar=_PERIOD)],
    table: Annotated[
        ComparisonTable, Option(help="Which results to print.")
    ] = ComparisonTable.places,
    only: Only = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """What changed from one period to another, per day, largest first."""

    city = opened(workspace, min_people, published)
    comparison = city.compare(before, after, by=by.value, where=chosen_filter(only))
    show(getattr(comparison, table), output, city)
    if table != "left_out" and (days := days_left_out(comparison.left_out)):
        notice(f"{days} `--table left_out` lists them by place.")


@app.command()
def unusual(
    workspace: Folder,
    start: From = None,
    end: To = None,
    k: Annotated[int, Option("-k", min=1, help="How many rows.")] = 20,
    only: Only = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """The places and hours that differ most from the usual for their kind of day."""
    city = opened(workspace, min_people, published)
    show(city.unusual(start, end, by=by.value, where=chosen_filter(only)).head(k), output, city)


@app.command()
def areas(
    workspace: Folder,
    outlines: Annotated[Path, Argument(metavar="FILE", help="GeoJSON or a GeoPackage.")],
    start: From = None,
    end: To = None,
    only: Only = None,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """Distinct people, new and returning visitors, and stays in each polygon of a file."""
    city = opened(workspace, min_people, published)
    show(city.areas(outlines, start, end, where=chosen_filter(only)), output, city)


@app.command()
def journeys(
    workspace: Folder,
    start: From = None,
    end: To = None,
    areas: Annotated[
        Path | None, Option(metavar="FILE", help="Between this file's polygons.")
    ] = None,
    only: Only = None,
    by: Annotated[
        Groups, Option(help="By access point, by zone, or by the workspace's districts.")
    ] = Groups.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = False,
    output: Output = None,
) -> None:
    """Where people come from and go to, between places, zones or districts."""
    city = opened(workspace, min_people, published)
    show(city.journeys(start, end, by=areas or by.value, where=chosen_filter(only)), output, city)
