"""A grid of shaded cells, such as a calendar. grids.js draws it, since Dash is slow with many."""

from collections.abc import Sequence
from typing import NamedTuple

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.widgets import attributes, to_json


class Cell(NamedTuple):
    row: int
    column: int
    shade: float | None  # It goes from 0 to 1, and None is no figure.
    tip: str
    style: str = ""  # It holds classes of grids.css.
    text: str = ""
    change: Change | None = None


def grid(
    name: str,
    label: str,
    rows: Sequence[str],
    ticks: Sequence[tuple[int, str]],
    cells: Sequence[Cell],
    *,
    columns: int,
    style: str = "",
    prompt: str = "",
) -> Component:
    """`ticks` name some columns. `prompt` stands below, until a cell's tip takes its place."""
    content = {"rows": rows, "ticks": ticks, "columns": columns, "prompt": prompt}
    text = to_json(content | {"cells": [tuple(cell) for cell in cells]}).decode()
    about = attributes(aria_label=label, data_grid=text)
    return html.Div(
        id=name, className=f"grid {style}", role="group", disable_n_clicks=True, **about
    )
