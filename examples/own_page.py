"""A page of your own in one file: the places that hold at least so many people.

Run `python examples/own_page.py [WORKSPACE]`. With no workspace, it opens the demo.
"""

import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Annotated

import numpy as np
import plotly.graph_objects as go
from dash import dcc, html
from dash.development.base_component import Component

from urmove import Workspace
from urmove.dashboard.server.serving import run
from urmove.dashboard.ui.frames import Frame, Scene, dots
from urmove.dashboard.ui.inputs import bound
from urmove.dashboard.ui.page import Page
from urmove.dashboard.ui.parameters import within
from urmove.dashboard.ui.view import View

COLOUR = "#3d8bfd"


@dataclass(frozen=True)
class BusyView(View):
    """View brings the timeline's window. Each parameter is kept in the address."""

    least_people: Annotated[int, within(10, 100)] = 40


def controls(city: Workspace, view: BusyView) -> list[Component]:
    slider = dcc.Slider(10, 100, 10, value=view.least_people, id=bound("least_people"))
    return [html.Div([html.H2("At least this many people"), slider])]


def scene(city: Workspace, view: BusyView) -> Scene:
    stats = city.stats(*view.span(city.timezone), by=view.by, where=view.where)
    busy = stats[stats["people"].fillna(0) >= view.least_people].sort_values("people")
    people = busy["people"].to_numpy(float)
    codes = city.places(view.by).labels.get_indexer(busy["ap"])
    tips = [f"{count:,.0f} people" for count in people]
    picture = Frame(
        figures=[(str(len(busy)), "busy places")],
        dots=dots(codes, np.zeros_like(codes), people, people.max(initial=1), tips, [COLOUR]),
    )
    # Plotly reads tags in its text, so the names are escaped.
    names = [escape(name, quote=False) for name in busy["name"]]
    figure = go.Figure(go.Bar(x=people, y=names, orientation="h", marker_color=COLOUR))
    figure.update_layout(margin={"l": 0, "r": 0, "t": 0, "b": 0}, template="none")
    figure.update_layout(paper_bgcolor="rgba(0,0,0,0)", plot_bgcolor="rgba(0,0,0,0)")
    figure.update_yaxes(automargin=True)
    figure.update_xaxes(automargin=True)
    chart = dcc.Graph(id="busy", figure=figure, config={"displayModeBar": False})
    return Scene(view, [picture], details=[html.H2("People at each"), chart], details_width="wide")


BUSY = Page("busy", "Busy", BusyView, scene, controls, frame=lambda *both: scene(*both).frames[0])

if __name__ == "__main__":
    run(Path(sys.argv[1]) if sys.argv[1:] else None, pages=[BUSY])
