"""The owner's page of a report's title, logo, notes and sections."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.ui.frames import Scene
from urmove.dashboard.ui.inputs import action, entry, long_entry
from urmove.dashboard.ui.page import Download, Page, lacks_places
from urmove.dashboard.ui.parameters import Change, Parameters
from urmove.dashboard.ui.widgets import attributes, button, field, hint
from urmove.errors import UrmoveError
from urmove.output import phrases, sentences
from urmove.output.journey_groups import NOUNS
from urmove.output.months import last_month
from urmove.output.report.choices import (
    MOST_NOTE_LETTERS,
    MOST_TITLE_LETTERS,
    SECTIONS,
    Choices,
    Picked,
    keep_choices,
    kept_choices,
    unanswerable,
    usual_title,
)
from urmove.output.report.logo import read_logo
from urmove.output.selection import named_selection
from urmove.store.words import words_for
from urmove.workspace import Workspace, stored_series
lazy from urmove.output.report import write_report

_MOST_LOGO_BYTES = 10 << 20
_WHERE_TO_ASK = {
    "effect": "Ask “Did it work?” on Trends",
    "area": "Draw an area on Explore",
    "closure": "Close a street on Routes",
    "between": "Choose A to B on Routes",
}


@dataclass(frozen=True)
class ReportView(Parameters):
    came_from: str = "explore"


def _scene(city: Workspace, view: ReportView) -> Scene:
    choices = kept_choices(city)
    cards = [_look_card(city, choices), _sections_card(city, choices)]
    return Scene(view, playback=None, sheet=[html.Div(cards, id="report-sheet")])


def _controls(city: Workspace, view: ReportView) -> list[Component]:
    back = button("‹ Back to the view", {"page": view.came_from}, className="chip")
    month = phrases.days(*last_month(*city.days))
    latest = html.Button("Download", className="chip", **attributes(data_download="month.html"))
    return [
        field(
            "Reports",
            html.P("The workspace keeps these choices as you make them, for every report."),
            hint("A report from a page begins with what was on screen there."),
            html.Div(back, className="chips"),
        ),
        field(
            "The latest month",
            html.P(month),
            html.Div(latest, className="chips"),
            html.P(className="saving", role="status"),
            hint("This command writes it too:"),
            html.Code("urmove report WORKSPACE --month last -o report.html"),
        ),
    ]


def _look_card(city: Workspace, choices: Choices) -> Component:
    label = "Replace the logo…" if choices.logo else "Choose a logo…"
    logo: list[Component] = [html.Button(label, className="chip", **attributes(data_upload=""))]
    if choices.logo:
        logo.insert(0, html.Img(src=f"data:image/png;base64,{choices.logo}", alt="The logo"))
        logo.append(action("Remove the logo", "remove_logo", className="chip"))
    parts = [
        html.H2("The first page"),
        entry(
            "title",
            "Title",
            choices.title,
            acts=True,
            style="stacked",
            placeholder=usual_title(city),
            maxLength=MOST_TITLE_LETTERS,
        ),
        long_entry("notes", "Your notes", choices.notes, MOST_NOTE_LETTERS),
        hint(
            "They follow the findings, as plain text. The read-only link's reports have them too."
        ),
        html.Div([*logo, hint("PNG, JPEG, WebP or GIF")], className="chips"),
    ]
    return html.Section(parts, className="card")


def _sections_card(city: Workspace, choices: Choices) -> Component:
    rows = []
    for name, label in SECTIONS.items():
        if unanswerable(city, name):
            continue
        is_open, is_on = choices.lacks_subject(name), name in choices.sections
        about = _subject(city, choices, name)
        if is_open:
            about = f"{_WHERE_TO_ASK[name]}, then “Add this to every report” under Download."
        state = attributes(role="checkbox", aria_checked=str(is_on and not is_open).lower())
        turn = "leave_out" if is_on else "include"
        tick = action(
            label, turn, name, id=f"with-{name}", className="tick", disabled=is_open, **state
        )
        rows.append(html.Div([tick, hint(about)]))
    return html.Section([html.H2("Sections"), html.Div(rows, id="sections")], className="card")


def _subject(city: Workspace, choices: Choices, section: str) -> str:
    """Say what the section will be about, if that is a choice."""
    match section:
        case "changes" | "duration-changes":
            return "Against the month before, or the same weekdays before."
        case "trends":
            return f"{_name(city, choices.trends)}."
        case "outlook":
            ahead = choices.outlook
            where = _name(city, ahead.places) if ahead.places.ids else "The busiest place"
            return f"{where}, for {ahead.days} day{'s' * (ahead.days != 1)} after the data."
        case "effect" if study := choices.effect:
            return f"{_name(city, study.places)}, from {sentences.short_day(study.on)}."
        case "between" if ends := choices.between:
            both = (ends.origin, ends.destination)
            return " to ".join(_name(city, Picked((end,), ends.by)) for end in both) + "."
        case "journeys" if choices.journeys.kind in NOUNS:
            return f"Between {NOUNS[choices.journeys.kind]}s."
        case "area" | "closure":
            return "As it was last added."
    return ""


def _name(city: Workspace, picked: Picked) -> str:
    words = words_for(city.manifest, picked.of)
    try:
        places = stored_series(city, picked.by, picked.of).places
        return named_selection(places, picked.ids, places.noun, words).name
    except UrmoveError:
        return "Places that are no longer in the data"


def _act(city: Workspace, _view: ReportView, name: str, value: str) -> Change:
    choices = kept_choices(city)
    match name:
        case "title":
            choices = replace(choices, title=value.strip())
        case "notes":
            choices = replace(choices, notes=value.strip())
        case "remove_logo":
            choices = replace(choices, logo="")
        case "include":
            choices = choices.adding(value)
        case "leave_out":
            choices = replace(choices, sections=tuple(n for n in choices.sections if n != value))
        case _:
            raise UrmoveError("This page has no such action.")
    keep_choices(city, choices)
    return {}


def _upload(city: Workspace, _name: str, content: IO[bytes]) -> None:
    keep_choices(city, replace(kept_choices(city), logo=read_logo(io.BytesIO(content.read()))))


def _latest_month(city: Workspace, _view: ReportView) -> Callable[[Path], None]:
    return lambda path: write_report(city, path, month="last")


REPORT = Page(
    "report",
    "Report",
    ReportView,
    _scene,
    _controls,
    lacks_places,
    downloads={
        "month": Download(
            "The latest month",
            {"html": "HTML"},
            _latest_month,
            applies=lambda view: False,  # The page has no map, so its button is in the sidebar.
            write=lambda write, path: write(path),
        )
    },
    act=_act,
    upload=_upload,
    most_upload_bytes=_MOST_LOGO_BYTES,
    is_owners=True,
    has_tab=False,
)
