"""The formats of result files. This module loads fast, so a command can check a name at once."""

from pathlib import Path

from urmove.errors import UrmoveError

FORMATS = (".csv", ".xlsx", ".parquet", ".json", ".geojson", ".gpkg", ".graphml")


def check_format(path: Path, formats: tuple[str, ...] = FORMATS) -> str:
    if path.suffix.lower() not in formats:
        choice = ", ".join(formats)
        if len(formats) > 1:
            choice = f"one of {choice}"
        raise UrmoveError(f"The name {path.name} must end in {choice}.")
    if not path.absolute().parent.is_dir():
        raise UrmoveError(f"There is no folder {path.parent}.")
    return path.suffix.lower()
