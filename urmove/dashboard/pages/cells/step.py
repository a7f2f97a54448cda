"""What the panel beside the map says at one step of a trip."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from urmove.cells import Aligned
from urmove.dashboard.pages.cells.cell_map import CellMap
from urmove.dashboard.pages.cells.style import MODELS_IN_BRIEF
from urmove.dashboard.ui.frames import Frame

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

    def with_panel(self) -> Frame:
        assert self.step
        picture = Frame(**{each.name: getattr(self, each.name) for each in fields(Frame)})
        picture.panel, picture.label, picture.clock = (
            _panel(self.step),
            self.step.count,
            self.step.clock,
        )
        return picture


def _tag(name: str, children: object, **props: object) -> dict[str, object]:
    """A component of `dash.html` in its JSON form. A trip may need 100,000, and this is quicker."""
    return {
        "type": name,
        "namespace": "dash_html_components",
        "props": {"children": children, **props},
    }


def _panel(step: Step) -> list[dict[str, object]]:
    pairs = [
        _tag("Div", [_tag("Span", text, title=text) for text in texts], className=kind)
        for *texts, kind in step.lineup
    ]
    said = _tag("Table", _tag("Tbody", [_said_row(each) for each in step.said]), className="said")
    models = _tag("P", MODELS_IN_BRIEF, className="hint")
    lineup = [_tag("Div", pairs, className="lineup"), _tag("P", step.lineup_note, className="hint")]
    return [
        _tag("Header", [_tag("H2", step.title), _tag("P", step.about, className="hint")]),
        _tag(
            "P",
            [_tag("B", step.outcome), step.why],
            className="verdict",
            style={"--colour": step.colour},
        ),
        _tag("Section", [_tag("H3", step.said_title), said, models]),
        _tag("Section", [_tag("H3", step.lineup_title), *lineup]),
    ]


def _said_row(said: Said) -> dict[str, object]:
    outcome = _tag(
        "Span", said.outcome, className="key key-square", style={"--colour": said.colour}
    )
    cells = [_tag("Td", said.base, title=said.base), _tag("Td", said.chance), _tag("Td", outcome)]
    return _tag("Tr", [_tag("Th", said.model), *cells], className="chosen" if said.chosen else "")


def line_up(cell_map: CellMap, columns: Sequence[Aligned], now: str) -> list[tuple[str, str, str]]:
    """The columns near the history, and the route's end. An ellipsis stands for the rest."""
    seen = [index for index, column in enumerate(columns) if column.history]
    kept = {index + by for index in seen for by in range(-_BESIDE_COLUMNS, _BESIDE_COLUMNS + 1)}
    kept |= {*range(seen[-1], seen[-1] + _AHEAD_COLUMNS), len(columns) - 1}
    lineup: list[tuple[str, str, str]] = []
    for index, (group, history) in enumerate(columns):
        kind = "matched" if group and history else "ahead" if index > seen[-1] else "apart"
        if index in kept:
            kind += " now" * (now in history)
            lineup.append(
                (" ".join(map(cell_map.brief, history)), group_text(cell_map, group), kind)
            )
        elif not lineup or lineup[-1][1] != "…":
            lineup.append(("", "…", kind))
    return lineup


def group_text(cell_map: CellMap, group: Sequence[str]) -> str:
    text = " ".join(map(cell_map.brief, group))
    return f"({text})" if len(group) > 1 else text
