"""The row of questions, and the fields that each one opens."""

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.audience import Audience
from urmove.dashboard.choices import PROFILES, QUESTIONS
from urmove.dashboard.frames import Change
from urmove.dashboard.opening import opening_view
from urmove.dashboard.remembering import coarse_version, remembered
from urmove.dashboard.view import filters_of
from urmove.dashboard.widgets import attributes, button, hint, period, select, toggle
from urmove.mobility.filters import GENDER_NAMES, WEEKDAYS
from urmove.output import phrases
from urmove.workspace import Workspace

_ABOUT = {
    "compare": "What changed from one period to another?",
    "unusual": "Where and when was it busier or quieter than usual?",
    "area": "Who uses a square or a district, and how?",
}
_HOURS = {"Morning": (7, 10), "Lunch": (11, 14), "Afternoon": (14, 18), "Evening": (18, 23)}
_AGES = {"0-17": "Under 18", "18-29": "18 to 29", "30-44": "30 to 44", "45-59": "45 to 59"}
_MEASURES = {
    "People": {"page": "explore", "overlay": "density"},
    "Duration": {"page": "explore", "overlay": "duration"},
    "Streets": {"page": "routes"},
}


def fields(city: Workspace) -> list[Component]:
    if not city.has_wifi:
        return []
    also: dict[str, Change] = {name: {"page": "explore"} for name in ("unusual", "area")}
    chips = [
        toggle(label, "ask", name, also.get(name, {}) | {"place": None}, title=_ABOUT[name])
        for name, label in QUESTIONS.items()
        if name != "area" or not isinstance(city, Audience)
    ]
    chips.append(html.Button("Filter", id="filter", title="Choose days, hours and people"))
    measures = [button(label, change) for label, change in _MEASURES.items()]
    return [
        _block(chips, "page=explore,routes", id="asks", role="group"),
        _block(_filters(city), "page=explore,routes", id="filters", className="panel"),
        _block(
            [
                period("Before", "base_day", "base_days"),
                period("After", "day", "days"),
                html.Div(measures, className="choice", role="group"),
            ],
            "ask=compare",
            className="panel",
        ),
        _block([], "ask=area", id="areas", className="panel"),
    ]


def _block(children: list[Component], only: str, **options: str) -> Component:
    return html.Div(children, **attributes(data_only=only, **options))


def _filters(city: Workspace) -> list[Component]:
    weekdays = {"": "All", "mon-fri": "Monday to Friday", "sat,sun": "Saturday and Sunday"}
    weekdays |= {name[:3].lower(): f"{name}s" for name in WEEKDAYS}
    hours = [
        button(label, {"minute": 60 * start, "minutes": 60 * (end - start)}, title=f"{start}–{end}")
        for label, (start, end) in _HOURS.items()
    ]
    options = {
        "language": lambda: _languages(city),
        "age": lambda: _AGES | {"60+": "60 and over"},
        "gender": lambda: {name: label.capitalize() for name, label in GENDER_NAMES.items()},
    }
    parts = [
        _block([period("Days", "day", "days")], "ask=,unusual,area"),
        select("weekdays", "Weekdays", weekdays),
        html.Div(hours, className="choice", role="group", **attributes(aria_label="Hours")),
        *(select(n, n.capitalize(), {"": "Any", **options[n]()}) for n in filters_of(city)),
    ]
    if isinstance(city, Audience) and city.manifest.totals.profiles:
        parts.append(hint("The read-only link does not filter by language, age or gender."))
    unset = dict.fromkeys(["weekdays", *PROFILES])
    clear = {"ask=compare": unset, "ask=,unusual,area": unset | {"days": 1}}
    return parts + [
        button("Clear", change, className="chip", **attributes(data_only=only))
        for only, change in clear.items()
    ]


@remembered(4, coarse_version)
def _languages(city: Workspace) -> dict[str, str]:
    """Those that enough people spoke on the busiest day, most first."""
    spoken = opening_view(city).whole_day().window(city).portrait().languages
    return {code: phrases.language_name(code) for code in spoken.index if code != "unknown"}
