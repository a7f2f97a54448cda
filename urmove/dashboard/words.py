"""Figures and names as the pages write them."""

from functools import cache

import pandas as pd

from urmove.dashboard.view import View
from urmove.workspace import Workspace


def fewer_than(city: Workspace) -> str:
    return f"fewer than {city.min_people} people"


def count(value: float, city: Workspace) -> str:
    return f"<{city.min_people}" if pd.isna(value) else f"{value:,.0f}"


def people(value: float) -> str:
    return f"{value:,.0f} {'person' if round(value) == 1 else 'people'}"


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def when(view: View, city: Workspace) -> str:
    start, end = view.span(city.timezone)
    until = "24:00" if end.date() > start.date() else f"{end:%H:%M}"
    return f"{start:%a} {start.day} {start:%b %Y}, {start:%H:%M}–{until}"


@cache
def language_name(code: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(code, code.capitalize()))
