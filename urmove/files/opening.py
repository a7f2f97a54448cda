"""The one reader: a file or a DataFrame in, a header and batches of columns out.

A new form is a subclass of `Source`, and a line in `_open`. What the columns and their values mean
is decided in sources/.
"""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd

from urmove.errors import UrmoveError
from urmove.files.attributes import DetailFile, is_detail_file
from urmove.files.delimited import Delimited
from urmove.files.layers import placed, read_layer
from urmove.files.limits import check_zip
from urmove.files.records import open_json
from urmove.files.source import LINES_BEFORE_HEADER, Batch, Source, TopicOf, reading
from urmove.files.spreadsheet import Spreadsheet
from urmove.files.text import TextFile
from urmove.files.typed import DataFrameSource, Parquet

__all__ = ["Batch", "Described", "Input", "Source", "may_be_a_log", "open_content", "open_source"]


@dataclass(frozen=True)
class Described:
    """A file with the options that the user gave for it alone."""

    path: Path
    columns: Mapping[str, str] = field(default_factory=dict)
    kind: str | None = None
    header_row: int | None = None


type Input = str | PathLike[str] | pd.DataFrame | Described

_DELIMITED = {".csv", ".tsv", ".tab", ".txt", ".log", ".gz"}
_JSON = {".json", ".jsonl", ".ndjson", ".geojson"}
_PARQUET = {".parquet", ".pq"}
_SPREADSHEETS = {".xlsx", ".xlsm"}
_LAYERS = {".gpkg", ".shp", ".zip"}
_OLD_SPREADSHEETS = {".xls", ".xlsb", ".ods"}


def open_source(
    given: Input, topic_of: TopicOf, encoding: str | None, header_row: int | None = None
) -> Source:
    """Open a file or a DataFrame as a table.

    `topic_of` helps to find the header under a title, and the right sheet, layer or list.
    """
    if isinstance(given, Described):
        return open_source(given.path, topic_of, encoding, given.header_row or header_row)
    if header_row is not None and header_row not in range(1, LINES_BEFORE_HEADER + 1):
        raise UrmoveError(f"The header row is a number from 1 to {LINES_BEFORE_HEADER}.")
    if isinstance(given, pd.DataFrame):
        return DataFrameSource(given)
    if not isinstance(given, str | PathLike):
        raise UrmoveError(f"Give a path or a pandas DataFrame, not a {type(given).__name__}.")
    path = Path(given)
    if not path.is_file():
        raise UrmoveError(f"{path} is a folder." if path.is_dir() else f"There is no file {path}.")
    with reading(path):
        source = _open(path, topic_of, encoding, header_row)
    source.path = path
    return source


def open_content(content: bytes, topic_of: TopicOf) -> Source:
    """Open text that came as bytes with no file name, telling its form from its content."""
    name = Path("the batch")
    with reading(name):
        file = TextFile(name, None, content)
        with file.open() as text:
            is_json = text.read(1000).lstrip("\ufeff \t\n")[:1] in ("{", "[")
        return open_json(file, topic_of) if is_json else _open_text(file, topic_of, None)


def may_be_a_log(path: Path) -> bool:
    suffixes = _DELIMITED | _JSON | _PARQUET | _SPREADSHEETS | _OLD_SPREADSHEETS
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with reading(path):
            return _only_table(path) is not None
    return path.suffix.lower() in suffixes or path.name.startswith("detail")


def _open(path: Path, topic_of: TopicOf, encoding: str | None, header_row: int | None) -> Source:
    suffix = path.suffix.lower()
    if suffix in _OLD_SPREADSHEETS:
        raise UrmoveError(f"{path.name} is in a form that is not read. Save it as xlsx or CSV.")
    if suffix in _PARQUET:
        return Parquet(path)
    if suffix in _SPREADSHEETS:
        return Spreadsheet(path, topic_of, header_row)
    content = None
    if suffix == ".zip" and (member := _only_table(path)):
        with zipfile.ZipFile(path) as archive:
            content = archive.read(member)
    elif suffix in _LAYERS:
        return placed(path, read_layer(path, topic_of, encoding))
    file = TextFile(path, encoding, content)
    if Path(path.name.lower().removesuffix(".gz")).suffix in _JSON:
        return open_json(file, topic_of)
    return _open_text(file, topic_of, header_row)


def _only_table(path: Path) -> str | None:
    """The name of the one CSV file in an archive that holds no map layer."""
    check_zip(path)
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not Path(name).name.startswith(".")]
    suffixes = [Path(name).suffix.lower() for name in names]
    tables = [name for name, end in zip(names, suffixes, strict=True) if end in (".csv", ".tsv")]
    return tables[0] if len(tables) == 1 and not _LAYERS & {*suffixes} else None


def _open_text(file: TextFile, topic_of: TopicOf, header_row: int | None) -> Source:
    return DetailFile(file) if is_detail_file(file) else Delimited(file, topic_of, header_row)
