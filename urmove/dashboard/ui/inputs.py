"""Widgets that change the view, or ask the page to act. The browser reports each one's use."""

import json
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from urmove.dashboard.ui import offers
from urmove.dashboard.ui.parameters import Change, Parameters
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import attributes, button, field
from urmove.workspace import Workspace


def bound(name: str) -> dict[str, str]:
    """The id that ties the `value` of any Dash component to the parameter of this name."""
    return {"parameter": name}


def switch(label: Any, change: Change, *, is_on: bool, **options: Any) -> Component:
    return button(label, change, **attributes(aria_pressed=str(is_on).lower()), **options)


def choice(
    view: Parameters,
    name: str,
    label: str,
    options: Mapping[Any, str],
    off: Mapping[Any, str] | None = None,
) -> Component:
    """A row of buttons for one parameter. `off` gives the reason for each one disabled."""
    off, chosen = off or {}, getattr(view, name)
    buttons = [
        switch(text, {name: one}, is_on=one == chosen, disabled=one in off, title=off.get(one))
        for one, text in options.items()
    ]
    return button_row(label, buttons, f"choice-{name}")


def button_row(label: str, buttons: list[Component], style: str = "") -> Component:
    about = attributes(aria_label=label)
    return html.Div(buttons, className=f"choice {style}", role="group", **about)


def action(label: Any, name: str, value: str = "", **options: Any) -> Component:
    """A button that calls the page's `act`."""
    return html.Button(label, **attributes(data_action=name, data_value=value), **options)


def select(
    name: str,
    label: str,
    options: Mapping[Any, str],
    value: object,
    *,
    acts: bool = False,
    style: str = "line",
) -> Component:
    """A list for one parameter, which "" unsets. If it `acts`, it calls the page's `act`."""
    chosen = "" if value is None else str(value)
    texts = {str(key): text for key, text in options.items()}
    texts.setdefault(chosen, chosen)  # An address may hold a value that the list does not.
    menu = [html.Option(text, value=key) for key, text in texts.items()]
    control = html.Select(menu, id=_id_of(name), **attributes(aria_label=label))
    return _labelled(name, label, control, chosen, acts, style)


def entry(
    name: str, label: str, value: object, *, acts: bool = False, style: str = "line", **options: Any
) -> Component:
    """A field for text, a number or a date, as `select`. `options` are those of `dcc.Input`."""
    text = "" if value is None else str(value)
    control = dcc.Input(id=_id_of(name), value=text, autoComplete="off", **options)
    return _labelled(name, label, control, text, acts, style)


def long_entry(name: str, label: str, text: str, most_letters: int) -> Component:
    """A field for several lines, which calls the page's `act` when the viewer leaves it."""
    control = dcc.Textarea(id=_id_of(name), value=text, rows=5, maxLength=most_letters)
    return _labelled(name, label, control, text, True, "stacked")


def period(city: Workspace, label: str, name: str, first: date, days: int) -> Component:
    """Two dates, for the parameter `name`, which holds a first day, and its count of days."""
    limits: dict[str, Any] = dict(zip(("min", "max"), map(str, city.days), strict=True))
    first_field, last_field = (
        entry(f"{name}.{end}", f"{label}: {end} day", day, style="bare", type="date", **limits)
        for end, day in [("first", first), ("last", first + timedelta(days - 1))]
    )
    dates = html.Span([first_field, "–", last_field], className="period")
    return html.Div([label, dates], className="line")


def place_picker(city: Workspace, view: View, name: str, prompt: str) -> Component:
    """A field in which to type a place. The browser suggests the names of the map's places."""
    place = getattr(view, name)
    text = place and city.places(view.by).name_of(place)
    options: dict[str, Any] = {"type": "search", "list": "place-names", "placeholder": prompt}
    return entry(f"{name}.name", prompt, text, style="bare picker", **options)


def places_field(
    city: Workspace, view: View, *, levels: bool = True, search: bool = True
) -> Component:
    """The choice between access points and zones, and the search for one of them."""
    parts = []
    names = offers.levels(city, view.by)
    if levels and len(names) > 1:
        parts.append(choice(view, "by", "Level", names))
    if search:
        parts.append(place_picker(city, view, "place", "Search by name…"))
    return field("Places", *parts) if parts else html.Div(hidden=True)


def _labelled(
    name: str, label: str, control: Component, value: str, acts: bool, style: str
) -> Component:
    sends = attributes(data_sends=json.dumps(["action" if acts else "change", name]))
    parts = [html.Span(label), control]
    return html.Label(parts, className=style, **sends, **attributes(data_value=value))


def _id_of(name: str) -> str:
    return name.replace(".", "-")  # Dash allows no dot in an id.
