"""Adds the report to a page's downloads, with the owner's way to keep what is on screen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from dash.development.base_component import Component

from urmove.dashboard.server.audience import Audience
from urmove.dashboard.ui.inputs import action
from urmove.dashboard.ui.page import Download, Page
from urmove.dashboard.ui.parameters import Change, Parameters
from urmove.dashboard.ui.widgets import button
from urmove.demo.sample import is_sample
from urmove.output.report.brief import Brief
from urmove.output.report.choices import keep_choices, kept_choices
from urmove.workspace import Workspace
lazy from urmove.output.report.writing import write

_KEEP = "keep_in_reports"


def with_report[View: Parameters](
    page: Page[View],
    brief_of: Callable[[Workspace, View], Brief],
    applies: Callable[[View], bool] = lambda view: True,
) -> Page[View]:
    choosing: Change = {"page": "report", "came_from": page.name}

    def make(city: Workspace, view: View, *, exact: bool = False) -> Callable[[Path], object]:
        brief, shown = brief_of(city, view), city if exact else city.published()
        return lambda path: write(shown, path, brief, kept_choices(city))

    def owners_chips(city: Workspace) -> list[Component]:
        if isinstance(city, Audience) or is_sample(city):
            return []
        about = "Every later report gets a section on what is on screen, for its own period."
        return [
            button("Title, logo, sections…", choosing, className="chip"),
            action("Add this to every report", _KEEP, className="chip", title=about),
        ]

    def act(city: Workspace, view: View, name: str, value: str) -> Change | None:
        if name != _KEEP:
            return page.act(city, view, name, value) if page.act else None
        keep_choices(city, brief_of(city, view).applied_to(kept_choices(city)))
        return choosing

    offer: Callable[..., Download[Any]] = partial(
        Download, formats={"html": "HTML"}, applies=applies, write=lambda write, path: write(path)
    )
    downloads = {
        "report": offer("A report to read or print", make=make, more_chips=owners_chips),
        "exact-report": offer(
            "The report with exact figures, not for sharing",
            make=partial(make, exact=True),
            needs_exact=True,
            needs_log=True,
        ),
    }
    return replace(page, downloads=downloads | dict(page.downloads), act=act)
