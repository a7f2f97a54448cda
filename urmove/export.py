"""Result tables as files."""

from pathlib import Path

import pandas as pd

from urmove.errors import UrmoveError

# A spreadsheet runs a cell that starts like this, unless it is only a number.
_FORMULA = r"^(?=[=+\-@\t\r])(?![+-]?\d+(?:\.\d+)?$)"


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """Without geometry, and with a forecast's minutes as a column."""
    if table.index.name:
        return table.reset_index(allow_duplicates=True)
    return pd.DataFrame(table.drop(columns="geometry", errors="ignore"))


def csv_text(table: pd.DataFrame) -> str:
    table = plain(table)
    for position, (_, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column):
            table.isetitem(position, _as_text(column))
    header = _as_text(pd.Series(table.columns)).tolist()
    return str(table.to_csv(index=False, header=header, lineterminator="\n"))


def write_table(table: pd.DataFrame, path: Path) -> None:
    """In the format that the extension names."""
    suffix, has_geometry = path.suffix.lower(), hasattr(table, "to_file")
    try:
        if suffix == ".csv":
            path.write_bytes(csv_text(table).encode())
        elif suffix == ".json":
            plain(table).to_json(
                path, orient="records", date_format="iso", force_ascii=False, indent=1
            )
        elif suffix == ".parquet":
            (table if has_geometry else plain(table)).to_parquet(path, index=False)
        elif has_geometry:
            table.to_file(path)
        else:
            raise UrmoveError("This table has no geometry. Write .csv, .parquet or .json.")
    except (OSError, RuntimeError) as error:  # GDAL's errors are RuntimeErrors
        raise UrmoveError(f"Could not write {path}: {error}") from error


def _as_text(column: pd.Series) -> pd.Series:
    return column.astype(object).replace(_FORMULA, "'", regex=True)
