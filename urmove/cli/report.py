"""`urmove report`: one file of findings, maps and charts."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import urmove
from urmove.cli.options import (
    By,
    Folder,
    From,
    Level,
    MinPeople,
    Of,
    Only,
    Published,
    To,
    chosen_filter,
    opened,
)
from urmove.cli.output import notice
from urmove.common.defaults import DEFAULT_MIN_PEOPLE
from urmove.common.progress import showing_progress

app = typer.Typer()


class Ends(StrEnum):
    districts = "districts"
    zone = "zone"
    clusters = "clusters"


@app.command()
def report(
    workspace: Folder,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html")],
    start: From = None,
    end: To = None,
    month: Annotated[
        str | None, Option(metavar="2024-03|last", help="The period, as a calendar month.")
    ] = None,
    compare_with: Annotated[
        tuple[str, str] | None,
        Option(metavar="START END", help="Add the changes since this period."),
    ] = None,
    area: Annotated[
        Path | None, Option(metavar="FILE", help="Add who uses this file's polygons.")
    ] = None,
    between: Annotated[
        tuple[str, str] | None, Option(metavar="A B", help="Add the ways between two places.")
    ] = None,
    closure: Annotated[
        Path | None, Option(metavar="FILE", help="Add what closing this file's shapes would do.")
    ] = None,
    journeys: Annotated[Ends | None, Option(help="Add the journeys between these.")] = None,
    place: Annotated[
        list[str] | None,
        Option(metavar="ID", help="A place for the trend, the effect or the outlook. May repeat."),
    ] = None,
    changed_on: Annotated[
        str | None, Option(metavar="DATE", help="Add the effect of a change there on this day.")
    ] = None,
    study_days: Annotated[int, Option(metavar="N", help="How many days from then to study.")] = 28,
    outlook_days: Annotated[
        int | None, Option(metavar="N", help="Add the outlook for up to 7 days after the data.")
    ] = None,
    sections: Annotated[
        str | None, Option(metavar="NAME,NAME", help="The sections, like changes,trends,places.")
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The report's title.")] = None,
    logo: Annotated[
        str | None, Option(metavar="FILE", help="A PNG, JPEG, WebP or GIF file, or '' for none.")
    ] = None,
    notes: Annotated[str | None, Option(metavar="TEXT", help="Your own words.")] = None,
    keep: Annotated[
        bool, Option("--keep", help="Keep these choices in the workspace, for later reports.")
    ] = False,
    only: Only = None,
    of: Of = None,
    by: By = Level.ap,
    min_people: MinPeople = DEFAULT_MIN_PEOPLE,
    published: Published = True,
) -> None:
    """Write one HTML file with findings, maps and charts, which opens offline."""
    city = opened(workspace, min_people, published)
    where = chosen_filter(only)
    with showing_progress(quiet=False) as progress:
        urmove.write_report(
            city,
            output,
            start,
            end,
            month=month,
            by=by.value,
            where=where,
            compare_with=compare_with,
            area=area,
            between=between,
            closure=closure,
            journeys=journeys.value if journeys else None,
            places=place or None,
            of=of,
            changed_on=changed_on,
            study_days=study_days,
            outlook_days=outlook_days,
            sections=None if sections is None else sections.replace(",", " ").split(),
            title=title,
            logo=logo,
            notes=notes,
            keep=keep,
            exact=not published,
            progress=progress,
        )
    notice(f"Wrote {output}" + ", and kept the choices for later reports" * keep)
