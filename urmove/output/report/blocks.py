"""The parts that sections are made of. blocks.html has a macro for each, named by its `kind`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Protocol

import pandas as pd

from urmove.output.colours import Scale
from urmove.output.report.flow_arrows import HalfArrow
from urmove.output.report.lettering import Lettering, letter
from urmove.output.report.svg_map import Dot, Stroke, SvgMap

BEYOND = " (beyond the map)"


class Block(Protocol):
    kind: ClassVar[str]


class Finding(NamedTuple):
    sentence: str
    uncertainty: str


@dataclass
class Section:
    title: str
    finding: Finding | None
    blocks: Sequence[Block | None]
    period: str = ""  # It is given where it is not the report's own.


@dataclass
class Text:
    kind: ClassVar[str] = "text"
    text: str
    style: str = ""


def note(*sentences: str) -> Text | None:
    text = " ".join(filter(None, sentences))
    return Text(text, "note") if text else None


@dataclass
class Map:
    kind: ClassVar[str] = "map"
    sheet: SvgMap
    note: str
    dots: Sequence[Dot] = ()
    strokes: Sequence[Stroke] = ()
    arrows: Sequence[HalfArrow] = ()
    scale: Scale | None = None
    keys: dict[str, str] = field(default_factory=dict)  # the colour of each label

    @property
    def lettering(self) -> Lettering:
        return letter(self.dots, self.sheet)


@dataclass
class Table:
    kind: ClassVar[str] = "table"
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1  # The others hold figures.
    is_numbered: bool = False
    colours: Sequence[str] = ()  # of the rows' numbers


@dataclass
class Bars:
    kind: ClassVar[str] = "bars"
    charts: dict[str, pd.DataFrame]  # the `phrases.groups` under each title


@dataclass
class Week:
    kind: ClassVar[str] = "week"
    title: str
    means: pd.DataFrame
    note: str


@dataclass
class Figures:
    kind: ClassVar[str] = "figures"
    pairs: Sequence[tuple[str, str]]
