"""A `min_people` that was raised on the Data page, kept beside the workspace's manifest."""

from pathlib import Path

from urmove.errors import UrmoveError

_FILE = "min_people.txt"


def kept_min_people(folder: Path) -> int:
    """It is 1 if none was kept. A damaged file is an error, as a guess could show too much."""
    path = folder / _FILE
    try:
        return int(path.read_text())
    except FileNotFoundError:
        return 1
    except OSError, ValueError:
        raise UrmoveError(
            f"{path} should hold the privacy limit as a whole number. Mend it, or delete it."
        ) from None


def keep_min_people(folder: Path, min_people: int | None) -> None:
    """None removes the one that was kept."""
    path, staged = folder / _FILE, folder / f".{_FILE}"
    try:
        if min_people is not None:
            staged.write_text(f"{min_people}\n")
            staged.replace(path)
        elif path.exists():
            path.unlink()
    except OSError as error:
        raise UrmoveError(
            f"The limit holds until the server stops, but could not be saved in {folder}: "
            f"{error.strerror}."
        ) from error
