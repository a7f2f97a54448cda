"""Arguments that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from urmove.cli.output import check_destination
from urmove.errors import UrmoveError
lazy from urmove.mobility.filters import Filter
lazy from urmove.sources import roles
lazy from urmove.workspace import Workspace

_FILTER_PARTS = ["language", "age", "gender", "weekdays", "hours"]


class Level(StrEnum):
    ap = "ap"
    zone = "zone"


From = Annotated[
    str | None, Option("--from", metavar="TIME", help="The start, like '2015-10-03 16:00'.")
]
To = Annotated[str | None, Option("--to", metavar="TIME", help="The end, which is left out.")]
By = Annotated[Level, Option(help="By access point or by zone.")]
MinPeople = Annotated[int, Option(metavar="N", help="Withhold what rests on fewer people.")]
Published = Annotated[
    bool, Option("--published/--exact", help="Blurred figures for other people, or exact ones.")
]
Of = Annotated[str | None, Option(metavar="log|counts", help="If the workspace has both.")]
Only = Annotated[
    list[str] | None,
    Option(
        metavar="WHAT=VALUE",
        help="Filter: language=en, age=60+, gender=women, weekdays=mon-fri or hours=7-10. "
        "May repeat.",
    ),
]
Folder = Annotated[Path, Argument(metavar="WORKSPACE", help="The workspace's folder.")]
Column = Annotated[
    list[str] | None, Option(metavar="ROLE=NAME", help="The column for a role. May repeat.")
]
Kind = Annotated[
    str | None,
    Option(
        "--kind", metavar="KIND", help="sessions, events, sightings, trips or counts, if not found."
    ),
]
HeaderRow = Annotated[int | None, Option(metavar="N", help="The logs' header line, from 1.")]
LogTimezone = Annotated[
    str | None, Option(metavar="ZONE", help="The clock of these logs' times that have no offset.")
]
IgnoreOffsets = Annotated[
    bool, Option("--ignore-offsets", help="Read these logs' times as if they had no Z or offset.")
]
DateOrder = Annotated[str | None, Option(metavar="dmy|mdy|ymd", help="For dates like 03/10/2015.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        callback=check_destination,
        help="Write .csv, .xlsx, .parquet, .json, .geojson or .gpkg.",
    ),
]


def opened(folder: Path, min_people: int, published: bool) -> Workspace:

    city = Workspace(folder, min_people=min_people)
    return city.published() if published else city


def chosen_columns(pairs: list[str] | None) -> dict[str, str]:

    return roles.chosen_columns(pairs)


def chosen_filter(pairs: list[str] | None) -> Filter:

    parts = dict(pair.partition("=")[::2] for pair in pairs or ())
    if len(parts) < len(pairs or ()) or not parts.keys() <= set(_FILTER_PARTS):
        names = ", ".join(_FILTER_PARTS)
        raise UrmoveError(f"Write --only like age=60+, once for any of these: {names}.")
    return Filter(**parts)
