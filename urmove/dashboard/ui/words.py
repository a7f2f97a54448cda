"""A view in words."""

import re
from datetime import date, timedelta

from urmove.dashboard.ui.view import View
from urmove.files.headings import unaccented
from urmove.mobility.filters import Filter
from urmove.output import phrases
from urmove.workspace import Workspace


def few_people(city: Workspace) -> str:
    return city.privacy.few_of(city.words.people)


def count(value: float, city: Workspace) -> str:
    return phrases.count(value, city.privacy)


def days(first: date, count: int) -> str:
    return phrases.days(first, first + timedelta(days=count - 1))


def when(view: View, city: Workspace) -> str:
    if not view.repeats:
        return phrases.period(*view.span(city.timezone))
    return ", ".join([days(view.day, view.days), *phrases.hours_kept(view.where)])


def caption(view: View, city: Workspace) -> str:
    """When and who, for what leaves the page."""
    against = [f"against {days(*view.base)}"] if view.ask == "compare" else []
    return " · ".join([when(view, city), *against, *phrases.people_kept(view.where)])


def narrowing(view: View) -> str:
    """The filter and the comparison in force, or "". It holds as the window moves."""
    parts = [days(view.day, view.days)] if view.repeats else []
    if view.ask == "compare":
        parts.append(f"against {days(*view.base)}")
    parts += phrases.hours_kept(Filter(weekdays=view.weekdays))
    text = " · ".join([*parts, *phrases.people_kept(view.where)])
    return text[:1].upper() + text[1:]


def file_stem(view: View, city: Workspace) -> str:
    """How a download's name begins: the workspace, and the window's start."""
    start, _ = view.span(city.timezone)
    parts = re.findall("[a-z0-9]+", unaccented(city.manifest.name).lower())[:4]
    if city.manifest.simulated:
        parts.append("simulated")
    parts.append(f"{start:%Y-%m-%d}")
    if not view.repeats and view.minute > 0:
        parts.append(f"{start:%H%M}")
    return "-".join(parts)
