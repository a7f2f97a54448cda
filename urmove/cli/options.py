"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from urmove.cli.output import check_destination
from urmove.errors import UrmoveError

Folder = Annotated[Path, Argument(metavar="WORKSPACE", help="The workspace's folder.")]
Column = Annotated[
    list[str] | None, Option(metavar="ROLE=NAME", help="The column for a role. May repeat.")
]
DateOrder = Annotated[str | None, Option(metavar="dmy|mdy|ymd", help="For dates like 03/10/2015.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252.")
]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        callback=check_destination,
        help="Write .csv, .parquet, .json, .geojson or .gpkg.",
    ),
]


def chosen_columns(pairs: list[str] | None) -> dict[str, str]:
    if any("=" not in pair for pair in pairs or ()):
        raise UrmoveError("Write --column as ROLE=NAME, like --column user=client_mac.")
    return dict(pair.split("=", 1) for pair in pairs or ())
