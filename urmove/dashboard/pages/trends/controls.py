"""The sidebar of the Trends page."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.trends.selection import (
    EVERYWHERE,
    SelectionView,
    has_zones,
    sources_of,
    words_of,
)
from urmove.dashboard.pages.trends.view import SPANS, STUDIES, TrendsView
from urmove.dashboard.ui.inputs import choice, entry, select
from urmove.dashboard.ui.widgets import attributes, button, field, hint
from urmove.store.words import words_for
from urmove.workspace import Workspace

_STUDY_DAYS = 7, 14, 28, 56, 91, 182, 364


def controls(city: Workspace, view: TrendsView) -> list[Component]:
    question = field("Question", choice(view, "study", "Question", STUDIES))
    when = _change_field(city, view) if view.study else _span_field(city, view)
    return [question, *source_fields(city, view), when, places_field(city, view)]


def source_fields(city: Workspace, view: SelectionView) -> list[Component]:
    """There is a choice only where a log and counts stand side by side."""
    names = {of: words_for(city.manifest, of).people.capitalize() for of in sources_of(city)}
    return [field("Count", choice(view, "source", "Count", names))] if len(names) > 1 else []


def places_field(city: Workspace, view: SelectionView) -> Component:
    parts, places = [], view.series(city).places
    if has_zones(city, view):
        levels = {"ap": f"{words_of(city, view).place}s".capitalize(), "zone": "Zones"}
        parts.append(choice(view, "by", "Level", levels))
    prompt = "Add by name, or click on the map…"
    options: dict[str, Any] = {"type": "search", "list": "place-names", "placeholder": prompt}
    parts.append(entry("add.name", "Add a place by name", None, style="bare picker", **options))
    chips = [_removable(places.name_of(place), {"clicked": place}) for place in view.chosen]
    if view.outline:
        chips.append(_removable("The drawn area", EVERYWHERE))
    if len(chips) > 1:
        chips.append(button("Show all", EVERYWHERE, className="chip"))
    if city.scope.has_areas and places.bounds:
        chips.append(button("Draw an area", {"drawing": 1}, className="chip"))
    parts.append(html.Div(chips, id="chosen", className="chips"))
    if unmapped := int((~places.on_map).sum()) * (not city.privacy.blurs):
        parts.append(hint(f"Counted, but not on the map: {unmapped:,}."))
    return field("Places", *parts)


def _removable(name: str, change: dict[str, Any]) -> Component:
    return button(f"{name} ×", change, className="chip", **attributes(aria_label=f"Remove {name}"))


def _date_limits(city: Workspace, view: TrendsView) -> dict[str, Any]:
    return dict(zip(("min", "max"), map(str, view.extent(city)), strict=True))


def _change_field(city: Workspace, view: TrendsView) -> Component:
    lengths = {days: f"{days} days" for days in sorted({*_STUDY_DAYS, view.study_days})}
    return field(
        "The change",
        entry("changed.day", "First day", view.changed, type="date", **_date_limits(city, view)),
        select("study_days", "Study", lengths, view.study_days),
    )


def _span_field(city: Workspace, view: TrendsView) -> Component:
    limits = _date_limits(city, view)
    first, last = (
        entry(f"{name}.day", label, day, style="bare", type="date", **limits)
        for name, label, day in [
            ("since", "First day", view.since),
            ("until", "Last day", view.until),
        ]
    )
    dates = html.Div([first, "–", last], id="span-days")
    return field("Period", choice(view, "span", "Period", SPANS), dates)
