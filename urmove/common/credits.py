"""Whom a result thanks. It carries that in its `attrs`, and every way of saving it reads them."""

from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

import pandas as pd

DATA_CREDIT, STREETS_CREDIT = "credit", "streets_credit"
OPENSTREETMAP = (
    "Streets © OpenStreetMap contributors, under the ODbL: https://www.openstreetmap.org/copyright"
)
_TABLES = pd.DataFrame, pd.Series


class Credits(NamedTuple):
    """Those of one workspace."""

    data: str = ""
    has_streets: bool = False  # Its lines then follow OpenStreetMap's.

    def mark[Result](self, result: Result) -> Result:
        """Put them on a table or a graph, or on each table that a result holds."""
        for part in parts_of(result):
            notes = _notes_of(part)
            if self.data:
                notes[DATA_CREDIT] = self.data
            if self.has_streets and _has_lines(part):
                notes[STREETS_CREDIT] = OPENSTREETMAP
        return result


def parts_of(result: Any) -> list[Any]:
    """The tables and graphs in a result, which may itself be one."""
    parts = [result]
    if is_dataclass(result):
        parts = [getattr(result, each.name) for each in fields(result)]
    elif isinstance(result, tuple):
        parts = list(result)
    return [part for part in parts if isinstance(part, _TABLES) or _is_graph(part)]


def whole_credit(result: Any) -> str:
    """Both credits as one text, for a format that has a place for it."""
    notes = _notes_of(result)
    return " ".join(notes[name] for name in (DATA_CREDIT, STREETS_CREDIT) if name in notes)


def _notes_of(result: Any) -> dict[str, Any]:
    notes: dict[str, Any] = result.graph if _is_graph(result) else result.attrs
    return notes


def _is_graph(result: Any) -> bool:
    return hasattr(type(result), "add_edge")


def _has_lines(result: Any) -> bool:
    return hasattr(type(result), "to_file") and bool((result.geom_type == "LineString").any())
