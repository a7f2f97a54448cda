"""What the panel beside the map says at one step of a trip."""

from collections.abc import Sequence
from dataclasses import dataclass

from urmove.cells import Aligned
from urmove.dashboard.cells.sheet import CellMap
from urmove.dashboard.frames import Frame

_BESIDE_COLUMNS = 1  # of the route, kept on each side of a cell of the history
_AHEAD_COLUMNS = 6


@dataclass
class Said:
    model: str
    base: str
    chance: str
    outcome: str
    colour: str
    chosen: bool


@dataclass
class Step:
    title: str
    about: str
    count: str
    clock: str
    outcome: str
    colour: str
    why: str
    said_title: str
    said: list[Said]
    lineup_title: str
    lineup: list[tuple[str, str, str]]  # the history's cells, the route's, and the column's kind
    lineup_note: str


@dataclass
class StepFrame(Frame):
    step: Step | None = None


def line_up(sheet: CellMap, columns: Sequence[Aligned], now: str) -> list[tuple[str, str, str]]:
    """The columns near the history, and the route's end. An ellipsis stands for the rest."""
    seen = [index for index, column in enumerate(columns) if column.history]
    kept = {index + by for index in seen for by in range(-_BESIDE_COLUMNS, _BESIDE_COLUMNS + 1)}
    kept |= {*range(seen[-1], seen[-1] + _AHEAD_COLUMNS), len(columns) - 1}
    lineup: list[tuple[str, str, str]] = []
    for index, (group, history) in enumerate(columns):
        kind = "matched" if group and history else "ahead" if index > seen[-1] else "apart"
        if index in kept:
            kind += " now" * (now in history)
            lineup.append((" ".join(map(sheet.brief, history)), group_text(sheet, group), kind))
        elif not lineup or lineup[-1][1] != "…":
            lineup.append(("", "…", kind))
    return lineup


def group_text(sheet: CellMap, group: Sequence[str]) -> str:
    text = " ".join(map(sheet.brief, group))
    return f"({text})" if len(group) > 1 else text
