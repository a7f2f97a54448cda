"""What Days ahead shows, its controls, and its one action."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.forecast.outlook import course, hour_map, limits
from urmove.dashboard.pages.forecast.outlook.scores import scores_section
from urmove.dashboard.pages.forecast.outlook.tables import (
    AwaitedFitError,
    hours_of,
    over_limits,
)
from urmove.dashboard.pages.forecast.outlook.view import OutlookView
from urmove.dashboard.pages.trends.place_map import level_of
from urmove.dashboard.pages.trends.selection import (
    EVERYWHERE,
    has_zones,
    noun_of,
    selection_of,
    sources_of,
    words_of,
)
from urmove.dashboard.ui import words
from urmove.dashboard.ui.frames import Frame, Notice, Scene
from urmove.dashboard.ui.inputs import choice, entry
from urmove.dashboard.ui.levels import wifi_level
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.progress import job_progress
from urmove.dashboard.ui.widgets import attributes, button, field, heading, hint
from urmove.errors import UrmoveError
from urmove.output.outlook_hours import Hours, peak_sentence, summed
from urmove.output.selection import Selection
from urmove.store.words import words_for
from urmove.trends.outlook.forecast import MOST_DAYS
from urmove.workspace import Workspace

_PUBLISHED = "Published figures: blurred a little. Quiet places are left out, so sums are low."


def scene(city: Workspace, view: OutlookView) -> Scene:
    days = words.days(view.first_day, view.ahead_days)
    # Beside the forecasts by the minute, the map stays where they have it.
    is_wifi = city.has_wifi and view.source == "log"
    level = wifi_level(city, view.by) if is_wifi else level_of(city, view)
    blank = Scene(view, playback=None, level=level, details_width="wide")
    try:
        hours, over = hours_of(city, view), over_limits(city, view)
    except AwaitedFitError as awaited:
        about = "The first outlook of a month learns from the days before it. Later ones are quick."
        progress = job_progress(city, awaited.job, "Learning")
        details = [heading("Days ahead", [days, about], None), progress]
        # The timeline keeps its room, so that the map does not shrink when the outlook comes.
        return replace(
            blank,
            frames=[Frame([], label=days)],
            details=[html.Div(details, id="outlook")],
            unfinished=awaited.job.is_running,
            playback="steps",
            strips=[(name, [course.EMPTY_STEP]) for name in ("Forecast", "Actual")],
        )
    privacy = view.series(city).privacy
    if np.isnan(hours.expected).all():
        why = f"have {privacy.few_people}" if privacy.withholds else "have no data to go by"
        actions: list[tuple[str, Change]] = []
        if view.by == "ap" and has_zones(city, view):
            actions.append(("Show zones", {"by": "zone"}))
        notice = Notice(f"These hours {why} at every {noun_of(city, view)}.", actions, urgent=True)
        return replace(blank, frames=[Frame([], notice=notice)])
    view = _with_a_place(city, view, hours)
    selection = selection_of(city, view)
    frames, legend = hour_map.draw(city, view, selection, hours, over)
    own = summed(hours, selection.codes)
    scores, is_scoring = scores_section(city, view)
    details = [
        html.Div(_answer(city, view, selection, own, hours.note), id="outlook"),
        *limits.over_section(city, view, over),
        scores,
    ]
    return replace(
        blank,
        view=view,
        frames=frames,
        legend=legend,
        details=details,
        unfinished=is_scoring,
        playback="steps",
        subject=days,
        strips=course.strips(own, over),
        under_list=[hint(_PUBLISHED)] * privacy.blurs,
        is_drawing=bool(view.drawing),
        caption=f"The outlook for {days}",
    )


def _with_a_place(city: Workspace, view: OutlookView, hours: Hours) -> OutlookView:
    """Until the viewer chooses, it is the busiest."""
    if view.places or view.outline:
        return view
    busiest = view.series(city).places.labels[np.nansum(hours.expected, axis=1).argmax()]
    return replace(view, places=view.after(city, {"clicked": busiest})["places"])


def _answer(
    city: Workspace, view: OutlookView, selection: Selection, own: pd.DataFrame, note: str
) -> list[Component]:
    noun, counted = noun_of(city, view), selection.words.counted
    if not len(selection.codes):
        return [heading("This area", [f"No {noun} lies inside it."], EVERYWHERE)]
    limit, privacy = limits.limit_of(city, view, selection), view.series(city).privacy
    title, about = selection.name, [words.days(view.first_day, view.ahead_days)]
    if view.outline:
        title = "This area" if limit is None else limit["name"]
        about[0] += f" · {len(selection.codes):,} {noun}{'s' * (len(selection.codes) > 1)}"
    parts = [heading(title, about, EVERYWHERE if view.outline else None)]
    if own["expected"].notna().any():
        parts.append(html.P(peak_sentence(own, counted), className="answer"))
        parts += course.course_chart(own, None if limit is None else limit["capacity"])
    else:
        parts.append(html.P(f"There is no figure for this {noun}.", className="answer"))
    if note:
        parts.append(html.P(note, className="caveat"))
    if own["expected"].isna().any() and privacy.withholds:
        why = f"An hour with {privacy.few_people} has no figure."
        if own["expected"].isna().mean() > 0.5 and not privacy.blurs:
            why += " That number is set on the Data page."
        parts.append(hint(why))
    if len(selection.codes) > 1:
        parts.append(hint(f"It sums the {noun}s that have figures, and their intervals too."))
    return parts + limits.limit_field(city, limit, counted) * view.has_limits(city)


def act(city: Workspace, view: OutlookView, name: str, value: str) -> Change:
    if name != limits.SET_LIMIT:
        raise UrmoveError("This page has no such action.")
    view = _with_a_place(city, view, hours_of(city, view))
    limits.set_limit(city, view, selection_of(city, view), value)
    return {"places": view.places}


def controls(city: Workspace, view: OutlookView) -> list[Component]:
    fields = [_days_field(city, view), _places_field(city, view)]
    if len(sources := sources_of(city)) > 1:
        names = {of: words_for(city.manifest, of).people.capitalize() for of in sources}
        fields.insert(0, field("Count", choice(view, "source", "Count", names)))
    return fields


def _days_field(city: Workspace, view: OutlookView) -> Component:
    ends = view.start_limits(city)
    options: dict[str, Any] = {"type": "date", "min": str(ends[0]), "max": str(ends[1])}
    earlier, later = (
        button(
            sign,
            {"ahead_from": str(view.first_day + timedelta(step))},
            className="icon",
            disabled=view.first_day == end,
            **attributes(aria_label=label),
        )
        for sign, step, end, label in [
            ("‹", -1, ends[0], "Day before"),
            ("›", 1, ends[1], "Day after"),
        ]
    )
    day = entry("ahead_from.day", "First day", view.first_day, style="bare", **options)
    parts = [earlier, day, later]
    if view.first_day != view.newest_start(city):
        about = "Start where the data ends"
        parts.append(button("Newest", {"ahead_from": None}, className="chip", title=about))
    lengths = {days: str(days) for days in range(1, MOST_DAYS + 1)} | {1: "1 day"}
    return field(
        "From", html.Div(parts, id="outlook-day"), choice(view, "ahead_days", "Days", lengths)
    )


def _places_field(city: Workspace, view: OutlookView) -> Component:
    parts = []
    if has_zones(city, view):
        levels = {"ap": f"{words_of(city, view).place}s".capitalize(), "zone": "Zones"}
        parts.append(choice(view, "by", "Level", levels))
    options: dict[str, Any] = {"type": "search", "list": "place-names"}
    prompt = "Search by name…"
    row = [entry("add.name", prompt, None, style="bare picker", placeholder=prompt, **options)]
    if city.scope.has_areas and view.series(city).places.bounds:
        row.append(button("Draw an area", {"drawing": 1}, className="chip"))
    return field("Places", *parts, html.Div(row, id="outlook-places"))
