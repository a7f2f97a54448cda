"""A trend in words."""

from datetime import date, timedelta

import pandas as pd

from urmove.dashboard.pages.trends.figures import Figures
from urmove.dashboard.pages.trends.selection import Selection
from urmove.output import phrases

PUBLISHED = "Published figures: blurred a little. Quiet places are left out, so sums are low."
_MOSTLY = 0.9


def amount(count: float) -> str:
    return f"{count:.1f}".removesuffix(".0") if count < 10 else f"{count:,.0f}"


def signed_percent(percent: float) -> str:
    return phrases.signed(round(percent), f"{abs(percent):,.0f}%")


def short_day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def step_name(start: date, every: str) -> str:
    if every == "day":
        return phrases.day(start)
    return f"{start:%B %Y}" if every == "month" else f"Week of {short_day(start)}"


def when(first: date, last: date) -> str:
    if first == last:
        return f"on {short_day(first)}"
    if first.day != 1 or (last + timedelta(days=1)).day != 1:
        return f"from {short_day(first).removesuffix(f' {last.year}')} to {short_day(last)}"
    if (first.month, last.month) == (1, 12):
        return f"in {last.year}" if first.year == last.year else f"from {first.year} to {last.year}"
    if (first.year, first.month) == (last.year, last.month):
        return f"in {first:%B %Y}"
    return f"from {f'{first:%B %Y}'.removesuffix(f' {last.year}')} to {last:%B %Y}"


def answer(selection: Selection, figures: Figures, days: tuple[date, date]) -> str:
    if pd.isna(figures.mean):
        return f"{selection.name} had no whole day with a figure {when(*days)}."
    counted = f"{amount(figures.mean)} {selection.words.counted}" + " a day" * (days[0] != days[1])
    sentence = f"{selection.name} had {counted} {when(*days)}"
    if pd.isna(change := figures.change_percent):
        return f"{sentence}."
    way = f"{abs(change):,.0f}% {'more' if change > 0 else 'fewer'} than"
    way = way if round(change) else "as many as"
    paired = figures.days[["count", "year_before"]].notna().all(axis=1).sum()
    if paired and paired < _MOSTLY * figures.days["count"].count():
        compared = f"{paired:,} day{'s' * int(paired != 1)}"
        return f"{sentence}, and {way} a year before on the {compared} that can be compared."
    return f"{sentence}, {way} a year before."


def small_print(selection: Selection, figures: Figures, noun: str) -> str:
    notes = []
    if len(selection.codes) > 1 and selection.words.kind != "trips":
        notes.append(
            f"It is a sum, so a {selection.words.person} seen at two {noun}s counts twice."
        )
    if pd.isna(figures.change_percent) and pd.notna(figures.mean):
        notes.append("There is no year before to compare with.")
    return " ".join(notes)
