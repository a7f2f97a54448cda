"""Plain words and colours for how a prediction did, beside the terms of Laasonen's slides.

His "low correct" covers some wrong first choices too, so here it is two verdicts. Only a right
first choice is green.
"""

from typing import NamedTuple

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.cells.style import MODEL_NAMES, MODEL_NOTES
from urmove.dashboard.ui.widgets import key, section


class Verdict(NamedTuple):
    words: str
    colour: str
    outcome: str  # the slides' term
    meaning: str


RIGHT = Verdict("right", "#009e73", "correct", "Its chance was above the threshold.")
RIGHT_UNSURE = Verdict("right, unsure", "#8fd9c0", "low correct", "Its chance was not above it.")
WRONG_CLOSE = Verdict(
    "wrong, close",
    "#f7d9a0",
    "low correct",
    "The right base was a close second, or the routes to both had yet to part.",
)
WRONG_UNSURE = Verdict("wrong, unsure", "#eda05c", "low fail", "Its chance was low.")
WRONG = Verdict("wrong", "#c44a00", "fail", "Its chance was high, or there was no prediction.")
VERDICTS = RIGHT, RIGHT_UNSURE, WRONG_CLOSE, WRONG_UNSURE, WRONG
_IF_RIGHT = {each.outcome: each for each in (RIGHT, RIGHT_UNSURE)}
_IF_WRONG = {each.outcome: each for each in (WRONG_CLOSE, WRONG_UNSURE, WRONG)}


def verdict(outcome: str, *, is_right: bool) -> Verdict:
    return (_IF_RIGHT if is_right else _IF_WRONG)[outcome]


def verdicts_explained() -> Component:
    return _terms(
        [
            (
                key("square", each.colour, each.words),
                f"The slides’ “{each.outcome}”. {each.meaning}",
            )
            for each in VERDICTS
        ]
    )


def models_explained() -> Component:
    terms = _terms([(name, MODEL_NOTES[model]) for model, name in MODEL_NAMES.items()])
    return section("The models", terms)


def _terms(pairs: list[tuple[Component | str, str]]) -> Component:
    parts = [part for term, text in pairs for part in (html.Dt(term), html.Dd(text))]
    return html.Dl(parts, className="cell-terms")
