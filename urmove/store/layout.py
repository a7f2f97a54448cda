"""The files in a workspace's folder, and their names."""

import hashlib
import os
import re
from functools import lru_cache
from pathlib import Path

from urmove.errors import UrmoveError

CREDIT_FILE = "credit.txt"
MANIFEST_FILE = "manifest.json"
KEY_FILE = "pseudonym.key"
TABLES_FOLDER = "tables"
REPLAYS_FOLDER = "replays"
LOCK_FILE = ".urmove-lock"
SCRATCH_FOLDER = ".urmove-scratch"
# This file is made before a new workspace's other files, and is renamed to be its manifest. If it
# is there, the other files are left from a first import that was killed, and may be deleted. If it
# is not, they belong to a workspace that lost its manifest, and must be kept.
FIRST_MANIFEST_FILE = ".urmove-first"

_TABLE_FILE = re.compile(r"([\w-]+)\.([0-9a-f]{24})\.parquet")

# Rows, and the tables that came with them, have an owner in their names: an import, or this.
LIVE = "live"
_OWNER = re.compile(rf"^given/({LIVE}|import-\d+)/|(?<=^rows)/({LIVE}|import-\d+)\b")


def import_owner(number: int) -> str:
    return f"import-{number}"


def rows_group(owner: str) -> str:
    return f"rows/{owner}"


def given_prefix(owner: str) -> str:
    """Give the start of the names of an owner's tables other than rows, as they were given."""
    return f"given/{owner}/"


def table_file(name: str, content: bytes | memoryview) -> str:
    """Name a file by its content, so that an unchanged day is not rewritten and damage shows."""
    return f"{_stem(name)}.{hashlib.sha256(content).hexdigest()[:24]}.parquet"


@lru_cache(maxsize=1 << 15)  # Every reading of a manifest asks this of each of its tables.
def is_file_of(name: str, file: str) -> bool:
    """Whether `file` can be the table `name`'s. A table in a group has its digest in its name."""
    parts = _TABLE_FILE.fullmatch(file)
    return parts is not None and _stem(name) in (parts[1], f"{parts[1]}-{parts[2]}")


def _stem(name: str) -> str:
    """A file's name leaves out the owner, so that a table is stored once however many have it."""
    return _OWNER.sub("", name).replace("/", "-")


def table_files(folder: Path) -> list[str]:
    """List urmove's table files, in use or not, but never a file that someone else put there."""
    tables = folder / TABLES_FOLDER
    if not tables.is_dir():
        return []
    with os.scandir(tables) as files:  # It is many times quicker than making a path of each.
        return [file.name for file in files if _TABLE_FILE.fullmatch(file.name)]


def check_manifest_not_lost(folder: Path) -> None:
    if (folder / MANIFEST_FILE).exists():
        return
    # The files are checked in this order, because a first import may finish meanwhile.
    if (
        (table_files(folder) or (folder / KEY_FILE).exists())
        and not (folder / FIRST_MANIFEST_FILE).exists()
        and not (folder / MANIFEST_FILE).exists()
    ):
        raise UrmoveError(
            f"{folder} has a workspace's files, but its {MANIFEST_FILE} is missing. Nothing was "
            "changed. Restore it from a backup, or import the logs into a new folder."
        )
