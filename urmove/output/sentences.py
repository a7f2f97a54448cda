"""A trend and the effect of a change in words, for the pages and for reports."""

from datetime import date, timedelta
from typing import Any, Protocol

import pandas as pd

from urmove.output import phrases
from urmove.output.selection import Selection
from urmove.trends.effect import Effect

PUBLISHED = "Published figures: blurred a little. Quiet places are left out, so sums are low."
# Among thousands of places one is always out, so less than this is not marked.
NOTABLE_ESTIMATED_SHARE = 0.005
_MOSTLY = 0.9
_MOST_DAYS_BY_DAY = 100
_MOST_DAYS_BY_WEEK = 3 * 366


class Figures(Protocol):
    """What the sentences need of a `Trend`."""

    @property
    def mean(self) -> float: ...
    @property
    def change_percent(self) -> float: ...
    @property
    def days(self) -> pd.DataFrame: ...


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


def is_estimated(table: pd.DataFrame) -> pd.Series:
    return table["estimated"] >= NOTABLE_ESTIMATED_SHARE


def estimated_days(days: pd.DataFrame, noun: str) -> str:
    """Say how much of a trend's days is estimated; else give ""."""
    if not (count := int(is_estimated(days).sum())):
        return ""
    most = phrases.percent(days["estimated"].max())
    return (
        f"On {count:,} day{'s' * (count != 1)}, up to {most} of the total is estimated: "
        f"where {noun}s had no data, their usual share stands in."
    )


def suited_step(day_count: int) -> str:
    if day_count <= _MOST_DAYS_BY_DAY:
        return "day"
    return "week" if day_count <= _MOST_DAYS_BY_WEEK else "month"


def verdict(neighbour: Any) -> str:
    """A neighbour gained or lost only if its whole interval says so."""
    return "Gained" if neighbour.low > 0 else "Lost" if neighbour.high < 0 else "No clear change"


def with_interval(found: Any) -> str:
    percent, low, high = map(signed_percent, (found.percent, found.low, found.high))
    return f"{percent} ({low} to {high})"


def study_period(effect: Effect) -> str:
    return f"in the {effect.days} day{'s' * (effect.days != 1)} from {short_day(effect.on)}"


def earlier_findings(effect: Effect) -> tuple[str, str]:
    """Say what the study found when nothing changed, and what its interval owes to that."""
    runs = effect.earlier
    least, most = map(signed_percent, runs["percent"].agg(["min", "max"]))
    found = f"On {len(runs):,} earlier dates it found from {least} to {most}."
    source = (
        "As every place changed, the interval also allows for how unevenly the controls did."
        if effect.is_citywide
        else "The interval comes from these, with an allowance for drift."
    )
    return found, source


def expected_label(effect: Effect) -> str:
    # After a change everywhere, the controls no longer show a city without it.
    return "Had it followed the controls" if effect.is_citywide else "What would have"
