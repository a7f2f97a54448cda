"""What an editor such as JOSM leaves in an extract, and osmium passes over."""

import bz2
import gzip
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.parsers import expat

import osmium

from urmove.streets.osmium_input import osmium_input

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_CHUNK_BYTES = 1 << 20
_MARK = b"action="


class Edits:
    """New objects have negative ids, and deleted ones stay in the file with `action="delete"`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._deleted = _read_deleted(path) if _has_actions(path) else set()

    def deletes(self, item: Any) -> bool:
        return bool(self._deleted) and (item.type_str(), item.id) in self._deleted

    def new_position(self, node: int) -> tuple[float, float] | None:
        """osmium's index of locations drops negative ids, so they are looked up here."""
        return self._new_positions.get(node) if node < 0 else None

    @cached_property
    def _new_positions(self) -> dict[int, tuple[float, float]]:
        return {
            node.id: (node.lon, node.lat)
            for node in osmium.FileProcessor(osmium_input(self._path), osmium.osm.NODE)
            if node.id < 0 and isinstance(node, osmium.osm.Node) and node.location.valid()
        }


def _open(path: Path) -> Any:
    return _OPENERS.get(path.suffix, open)(path, "rb")


def _has_actions(path: Path) -> bool:
    """Looking for the word is many times faster than parsing a file that nobody has edited."""
    unpacked = Path(path.stem) if path.suffix in _OPENERS else path
    if unpacked.suffix not in (".osm", ".xml"):
        return False
    tail = b""
    try:
        with _open(path) as file:
            while chunk := file.read(_CHUNK_BYTES):
                if _MARK in tail + chunk:
                    return True
                tail = chunk[-len(_MARK) :]
    except (OSError, EOFError) as error:
        raise ValueError(error) from error
    return False


def _read_deleted(path: Path) -> set[tuple[str, int]]:
    """Each is the first letter of its kind, as osmium gives it, and its id."""
    deleted = set()

    def note(kind: str, attributes: dict[str, str]) -> None:
        if attributes.get("action") == "delete":
            deleted.add((kind[0], int(attributes.get("id", 0))))

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    with _open(path) as file:
        parser.ParseFile(file)
    return deleted
