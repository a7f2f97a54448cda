"""The row of questions, and the fields that each one opens."""

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.questions.view import QuestionView
from urmove.dashboard.ui import offers
from urmove.dashboard.ui.choices import MOST_DAYS_OF_VISITS, PROFILES, QUESTIONS
from urmove.dashboard.ui.inputs import button_row, period, select, switch
from urmove.dashboard.ui.opening import opening_view
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.view import filters_of
from urmove.dashboard.ui.widgets import attributes, button, hint
from urmove.mobility.filters import GENDER_NAMES, WEEKDAYS
from urmove.output import phrases
from urmove.workspace import Workspace

_ABOUT = {
    "compare": "What changed from one period to another?",
    "unusual": "Where and when was it busier or quieter than usual?",
    "area": "Who uses a square or a district, and how?",
}
_HOURS = {"Morning": (7, 10), "Lunch": (11, 14), "Afternoon": (14, 18), "Evening": (18, 23)}
_TILED_HOURS = {"Morning": (6, 9), "Lunch": (12, 15), "Afternoon": (15, 18), "Evening": (18, 21)}
_AGES = {"0-17": "Under 18", "18-29": "18 to 29", "30-44": "30 to 44", "45-59": "45 to 59"}


def question_fields(city: Workspace, view: QuestionView) -> list[Component]:
    chips = [
        _question(city, view, name) for name in QUESTIONS if name != "area" or city.scope.has_areas
    ]
    in_use = sum(bool(getattr(view, name)) for name in ("weekdays", *PROFILES))
    if view.days > 1 and view.ask != "compare":
        in_use += 1
    about = attributes(data_count=in_use or "", data_opens="filters")
    chips.append(html.Button("Filter", id="filter", title="Choose what is counted", **about))
    parts: list[Component] = [
        html.Div(chips, id="asks", role="group"),
        html.Div(_filters(city, view), id="filters", className="panel card", hidden=True),
    ]
    if view.ask == "compare":
        parts.append(_periods(city, view))
    return parts


def _question(city: Workspace, view: QuestionView, name: str) -> Component:
    change: Change = {"ask": name, "place": None}
    if view.ask == name:
        change = {"ask": None}
    elif name not in view.questions:
        change["page"] = "explore"
    why_not = offers.unanswered(city).get(name)
    about = why_not or _ABOUT[name]
    return switch(
        QUESTIONS[name], change, is_on=view.ask == name, title=about, disabled=bool(why_not)
    )


def _periods(city: Workspace, view: QuestionView) -> Component:
    counted = "Trip ends" if city.manifest.has_trips else city.words.people.capitalize()
    offered = {counted: {"page": "explore", "overlay": "density"}}
    if city.has_wifi:
        offered["Duration"] = {"page": "explore", "overlay": "duration"}
    offered["Streets"] = {"page": "routes"}
    measures = [
        switch(label, change, is_on=change.items() <= vars(view).items())
        for label, change in offered.items()
    ]
    parts = [
        period(city, "Before", "base_day", *view.base),
        period(city, "After", "day", view.day, view.days),
        *[button_row("Measure", measures)] * city.has_log,
    ]
    if max(view.days, view.base_days) >= MOST_DAYS_OF_VISITS:
        parts += _why_limited(city, view)
    return html.Div(parts, className="panel")


def _why_limited(city: Workspace, view: QuestionView) -> list[Component]:
    first, last = city.days
    if city.scope.is_tiled or view.most_days(city) > (last - first).days:
        return []
    text = (
        f"Up to {view.most_days(city)} days, since this view follows each {city.words.person}. "
        "Unusual, and Compare’s places on whole days, take any period if they are of everyone."
    )
    return [hint(text)]


def _filters(city: Workspace, view: QuestionView) -> list[Component]:
    weekdays = {"": "All", "mon-fri": "Monday to Friday", "sat,sun": "Saturday and Sunday"}
    weekdays |= {name[:3].lower(): f"{name}s" for name in WEEKDAYS}
    weekdays = {days: name for days, name in weekdays.items() if city.scope.allows_weekdays(days)}
    shown = {"clock": view.clock(city.timezone), "minutes": view.minutes}
    hours = []
    for label, (start, end) in (_TILED_HOURS if city.scope.is_tiled else _HOURS).items():
        change = {"clock": 60 * start, "minutes": 60 * (end - start)}
        hours.append(switch(label, change, is_on=change == shown, title=f"{start}–{end}"))
    parts = [select("weekdays", "Weekdays", weekdays, view.weekdays)]
    parts += [button_row("Hours", hours)] * offers.has_hours(city)
    for name in filters_of(city):
        options = {"": "Any"} | _options(city, name)
        parts.append(select(name, name.capitalize(), options, getattr(view, name)))
    if not city.scope.has_profile_filters and city.profiles:
        parts.append(hint("The read-only link does not filter by language, age or gender."))
    if city.scope.is_tiled:
        parts.append(hint("On this link, a period is a day, a calendar week or a month."))
    clear: Change = dict.fromkeys(["weekdays", *PROFILES])
    if view.ask != "compare":  # Compare has its own days.
        parts[:0] = [period(city, "Days", "day", view.day, view.days), *_why_limited(city, view)]
        clear["days"] = None
    return [*parts, button("Clear", clear, className="chip")]


def _options(city: Workspace, profile: str) -> dict[str, str]:
    if profile == "language":
        return _languages(city)
    if profile == "age":
        return _AGES | {"60+": "60 and over"}
    return {name: label.capitalize() for name, label in GENDER_NAMES.items()}


@remembered(4, coarse_version)
def _languages(city: Workspace) -> dict[str, str]:
    """Those that enough people spoke on the busiest day, most first."""
    spoken = opening_view(city).whole_day().window(city).portrait().languages
    return {code: phrases.language_name(code) for code in spoken.index if code != "unknown"}
