"""Small pieces of page. Their text is drawn as text, never as HTML."""

import json
from collections.abc import Iterable
from typing import Any

import orjson
import pandas as pd
from dash import html
from dash.development.base_component import Component
from plotly.utils import PlotlyJSONEncoder

from urmove.dashboard.ui.parameters import Change
from urmove.output.colours import Scale

_NO_PROPS = {
    "_prop_names",
    "_valid_wildcard_attributes",
    "available_properties",
    "available_wildcard_properties",
}


_JSON = PlotlyJSONEncoder()


def to_json(value: object) -> bytes:
    return orjson.dumps(value, _plain, orjson.OPT_SERIALIZE_NUMPY)


def _plain(value: Any) -> object:
    if not isinstance(value, Component):
        return _JSON.default(value)  # such as a figure or a pandas time
    # Its own `to_plotly_json` asks for every property that it could have.
    props = {name: each for name, each in vars(value).items() if name not in _NO_PROPS}
    return {"type": value._type, "namespace": value._namespace, "props": props}


def attributes(**named: object) -> dict[str, Any]:
    """aria_label becomes aria-label."""
    return {name.replace("_", "-"): value for name, value in named.items()}


def button(label: Any, change: Change, **options: Any) -> Component:
    """A click applies the change to the view."""
    return html.Button(label, **attributes(data_change=json.dumps(change)), **options)


def field(label: str, *children: Component) -> Component:
    return html.Div([html.H2(label), *children], className="field")


def section(title: str, *children: Any) -> Component:
    return html.Section([html.H3(title), *children])


def hint(text: str) -> Component:
    return html.P(text, className="hint")


def heading(title: str, subtitles: list[str], close: Change | None) -> Component:
    parts = [html.H2(title), *map(hint, filter(None, subtitles))]
    if close:
        parts.append(button("×", close, className="close", **attributes(aria_label="Close")))
    return html.Header(parts)


def figures(pairs: Iterable[tuple[str, str]]) -> Component:
    return html.Div([html.P([html.B(value), what]) for value, what in pairs], className="figures")


def bar(
    label: str, value: str, share: float, colour: str, change: Change | None = None, note: str = ""
) -> Component:
    parts: list[Component] = [html.Span(label), html.B(value)]
    if note:
        parts.append(html.Small(note))
    options: dict[str, Any] = {"className": "row", "style": {"--share": share, "--colour": colour}}
    return button(parts, change, **options) if change else html.Div(parts, **options)


def columns(groups: pd.DataFrame) -> Component:
    """A small column chart of `phrases.groups`; a dot marks a count withheld."""
    most = max(groups["count"].fillna(0).max(), 1)
    return html.Div(
        [
            html.Div(
                className="withheld" if pd.isna(count) else "",
                style={"--share": 0 if pd.isna(count) else count / most},
                title=f"{label}: {text}",
                **attributes(
                    data_label=label,
                    data_value="·" if pd.isna(count) else text.replace("about ", "≈"),
                ),
            )
            for label, count, text in groups.itertuples()
        ],
        className="columns",
    )


def table(header: list[str], rows: Iterable[list[Any]], name: str) -> Component:
    """A row's first cell is its heading. A cell is text, or an `html.Td`."""
    body = [
        html.Tr([html.Th(first), *(html.Td(c) if isinstance(c, str) else c for c in cells)])
        for first, *cells in rows
    ]
    head = html.Thead(html.Tr([html.Th(text) for text in header]))
    return html.Table([head, html.Tbody(body)], className=name)


def key(shape: str, colour: str, label: str, width_px: float = 3) -> Component:
    """One entry of a legend; widgets.css has the shapes."""
    style = {"--colour": colour, "--width": f"{width_px}px"}
    return html.Span(label, className=f"key key-{shape}", style=style)


def legend(scale: Scale, *more: Component) -> list[Component]:
    if scale.limits:
        steps = [
            html.Span(style={"--colour": colour}, **attributes(data_label=label))
            for colour, label in zip(scale.colours, scale.labels, strict=True)
        ]
        return [html.H3(scale.title), html.Div(steps, className="ramp"), keys(*more)]
    pairs = zip(scale.colours, scale.labels, strict=True)
    return [html.H3(scale.title), keys(*(key("dot", *pair) for pair in pairs), *more)]


def keys(*entries: Component) -> Component:
    return html.Div(list(entries), className="keys")
