"""Results as files."""

import io
import json
from os import PathLike
from pathlib import Path

import pandas as pd
lazy import networkx as nx
lazy from xlsxwriter import Workbook

from urmove.common.credits import DATA_CREDIT, STREETS_CREDIT, whole_credit
from urmove.common.progress import printable
from urmove.errors import UrmoveError
from urmove.output.formats import check_format
from urmove.output.replacing import replacing

# A spreadsheet runs a cell that starts like this, unless it is only a number.
_FORMULA = r"^(?=[=+\-@\t\r])(?![+-]?\d+(?:\.\d+)?$)"
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384


def save(result: pd.DataFrame | pd.Series | nx.DiGraph, path: str | PathLike[str]) -> None:
    """Write a table or the routable graph to a file.

    The workspace's credit goes with it as a column, and OpenStreetMap's, if it has lines along the
    streets, in the file's metadata.

    Args:
        result: A DataFrame, a GeoDataFrame, a Series, or the result of `Workspace.graph`.
        path: The file, whose extension chooses the format: .csv, .xlsx, .parquet or .json for any
            table, .geojson or .gpkg for one with geometry, and .graphml for the graph.

    Example:
        >>> urmove.save(urmove.Workspace("angers").flows(), "flows.geojson")
    """
    path = Path(path)
    suffix = check_format(path)
    is_graph = hasattr(result, "edges")
    if not (is_graph or isinstance(result, pd.DataFrame | pd.Series)):
        raise UrmoveError("Save one table at a time, like a comparison's `.places`.")
    if is_graph != (suffix == ".graphml"):
        raise UrmoveError("The routable graph, and nothing else, is written as .graphml.")
    try:
        with replacing(path) as draft:
            if is_graph:
                _write_graph(result, draft)
            else:
                _write_table(result.to_frame() if result.ndim == 1 else result, draft, suffix)
    except RuntimeError as error:  # GDAL's errors are RuntimeErrors.
        raise UrmoveError(f"Could not write {path}: {error}") from error


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """Drop a table's geometry, write its routes as text, and make a named index a column."""
    dropped = ["geometry"] if hasattr(table, "to_file") else []
    return pd.DataFrame(_flat(table).drop(columns=dropped))


def csv_text(table: pd.DataFrame) -> str:
    table = plain(_with_credit(table))
    for position, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            table.isetitem(position, _as_text(column))
    header = _as_text(pd.Series(table.columns)).tolist()
    return str(table.to_csv(index=False, header=header, lineterminator="\n"))


def _with_credit(table: pd.DataFrame) -> pd.DataFrame:
    """A column is the one place for it that every format has."""
    credit = table.attrs.get(DATA_CREDIT)
    return table.assign(credit=credit) if credit else table


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    if table.index.name:
        return table.reset_index(allow_duplicates=True)
    return table.assign(route=table["route"].map(" > ".join)) if "route" in table else table


def _write_table(table: pd.DataFrame, path: Path, suffix: str) -> None:
    has_geometry = hasattr(table, "to_file")
    table, credit = _with_credit(table), whole_credit(table)
    if suffix == ".csv":
        text = csv_text(table)
        # Excel shows accents rightly only after a byte order mark.
        path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))
    elif suffix == ".json":
        plain(table).to_json(path, orient="records", date_format="iso", force_ascii=False, indent=1)
    elif suffix == ".xlsx":
        _write_workbook(plain(table), path, credit)
    elif suffix == ".parquet":
        _flat(table).rename(columns=str).to_parquet(path, index=False)
    elif has_geometry and suffix == ".geojson":
        # GDAL reports no error when the disk fills under a GeoJSON file, so it writes to memory.
        content = io.BytesIO()
        _flat(table).to_file(content, driver="GeoJSON", layer=path.stem, index=False)
        path.write_bytes(_with_attribution(content.getvalue(), credit))
    elif has_geometry:
        times = table.select_dtypes("datetimetz")
        # The GeoPackage standard asks for times in UTC.
        in_utc = {name: table[name].dt.tz_convert("UTC") for name in times}
        about = {"DESCRIPTION": credit, "attribution": credit} if credit else None
        _flat(table).assign(**in_utc).to_file(path, index=False, metadata=about)
    else:
        raise UrmoveError("This table has no geometry. Write .csv, .xlsx, .parquet or .json.")


def _with_attribution(geojson: bytes, credit: str) -> bytes:
    """RFC 7946 allows a member of one's own, and readers pass over it."""
    if not credit:
        return geojson
    member = f'\n"attribution": {json.dumps(credit)},'.encode()
    kind = b'"FeatureCollection",'
    return geojson.replace(kind, kind + member, 1)


def _write_workbook(table: pd.DataFrame, path: Path, credit: str) -> None:

    if len(table) >= _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS:
        raise UrmoveError("This table is too large for a spreadsheet. Write .csv or .parquet.")
    options = {"default_date_format": "yyyy-mm-dd hh:mm", "remove_timezone": True}
    content = io.BytesIO()
    with Workbook(content, options | {"in_memory": True}) as book:
        book.set_properties({"comments": printable(credit)})
        sheet = book.add_worksheet()
        # Write all text as text, or what looks like a formula or a link would become one.
        sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, list(map(str, table.columns)), book.add_format({"bold": True}))
        for position, (_, column) in enumerate(table.items()):
            sheet.write_column(1, position, column.astype(object).where(column.notna(), None))
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    path.write_bytes(content.getvalue())


def _write_graph(graph: nx.DiGraph, path: Path) -> None:

    # XML has no way to write a control character, and other tools read no NaN.
    graph = nx.relabel_nodes(graph, printable)
    for _, node in graph.nodes(data=True):
        node["name"] = printable(node.get("name", ""))
        for missing in [name for name, value in node.items() if pd.isna(value)]:
            del node[missing]
    for name in graph.graph.keys() & {DATA_CREDIT, STREETS_CREDIT}:
        graph.graph[name] = printable(graph.graph[name])
    graph.graph["crs"] = "EPSG:4326"
    nx.write_graphml(graph, path)


def _as_text(column: pd.Series) -> pd.Series:
    return column.astype(object).replace(_FORMULA, "'", regex=True)
