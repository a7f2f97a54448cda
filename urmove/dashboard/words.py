"""A view in words."""

from datetime import date, timedelta

from urmove.dashboard.view import View
from urmove.output import phrases
from urmove.workspace import Workspace


def fewer_than(city: Workspace) -> str:
    return f"fewer than {city.min_people} people"


def count(value: float, city: Workspace) -> str:
    return phrases.count(value, city.min_people)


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
