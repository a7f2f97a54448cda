"""The one reader: a file or a DataFrame in, a header and batches of columns out.

A new form is a subclass of `Source` in `forms/`, and a line in `_open`. What the columns and their
values mean is decided elsewhere.
"""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from urmove.errors import UrmoveError
from urmove.files.dated import with_dates
from urmove.files.delimited import Delimited
from urmove.files.layers import placed, read_layer
from urmove.files.records import open_json
from urmove.files.source import Batch, IsHeading, Source, reading
from urmove.files.spreadsheet import Spreadsheet
from urmove.files.text import TextFile
from urmove.files.typed import Frame, Parquet

__all__ = ["Batch", "Input", "Source", "may_be_a_log", "open_content", "open_source"]

Input: TypeAlias = str | PathLike[str] | pd.DataFrame

_DELIMITED = {".csv", ".tsv", ".tab", ".txt", ".log", ".gz"}
_JSON = {".json", ".jsonl", ".ndjson", ".geojson"}
_PARQUET = {".parquet", ".pq"}
_SPREADSHEETS = {".xlsx", ".xlsm"}
_LAYERS = {".gpkg", ".shp", ".zip"}
_OLD_SPREADSHEETS = {".xls", ".xlsb", ".ods"}


def open_source(given: Input, is_heading: IsHeading, encoding: str | None) -> Source:
    """`is_heading` tells the header from any titles above it, and the right sheet from others."""
    if isinstance(given, pd.DataFrame):
        return with_dates(Frame(given))
    if not isinstance(given, str | PathLike):
        raise UrmoveError(f"Give a path or a pandas DataFrame, not a {type(given).__name__}.")
    path = Path(given)
    if not path.is_file():
        raise UrmoveError(f"{path} is a folder." if path.is_dir() else f"There is no file {path}.")
    with reading(path):
        return with_dates(_open(path, is_heading, encoding))


def open_content(content: bytes, is_heading: IsHeading) -> Source:
    """CSV, JSON Lines or JSON that came with no file."""
    with reading(name := Path("the batch")):
        file = TextFile(name, None, content)
        with file.open() as text:
            is_json = text.read(1000).lstrip("\ufeff \t\n")[:1] in ("{", "[")
        return with_dates((open_json if is_json else Delimited)(file, is_heading))


def may_be_a_log(path: Path) -> bool:
    return path.suffix.lower() in _DELIMITED | _JSON | _PARQUET | _SPREADSHEETS | _OLD_SPREADSHEETS


def _open(path: Path, is_heading: IsHeading, encoding: str | None) -> Source:
    suffix = path.suffix.lower()
    if suffix in _OLD_SPREADSHEETS:
        raise UrmoveError(f"{path.name} is in a form that is not read. Save it as xlsx or CSV.")
    if suffix in _PARQUET:
        return Parquet(path)
    if suffix in _SPREADSHEETS:
        return Spreadsheet(path, is_heading)
    if suffix in _LAYERS:
        return placed(path, read_layer(path, is_heading, encoding))
    file = TextFile(path, encoding)
    if Path(path.name.lower().removesuffix(".gz")).suffix in _JSON:
        return open_json(file, is_heading)
    return Delimited(file, is_heading)
