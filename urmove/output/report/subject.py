"""What the sections of one report share: its window, its map and its words."""

import math
from datetime import time, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints
from urmove.mobility.stats import Portrait
from urmove.output import phrases
from urmove.output.colours import WITHIN_CHANCE, Scale
from urmove.output.report.blocks import BEYOND, Map
from urmove.output.report.brief import Brief, Period
from urmove.output.report.choices import Choices
from urmove.output.report.svg_map import Dot, SvgMap, span_m
from urmove.privacy.published import COUNT_STEP
from urmove.trends.comparison import Comparison
from urmove.workspace import Workspace

MOST_ROWS = 10
_MOST_WIDENING = 2
_WHO_IS_COUNTED = {
    "wifi": "Only those who connected to the Wi-Fi are counted.",
    "trips": "Only the trips in the data are counted.",
    "counts": "Counters miss some and count others twice, and the data does not say how many.",
}


class Subject:
    def __init__(self, city: Workspace, brief: Brief, choices: Choices) -> None:
        self.city, self.brief, self.choices = city, brief, choices
        self.words = city.words
        self.window = city.window(*brief.period, by=brief.by, where=brief.where)
        self.places = self.window.places
        self.noun = self.places.noun
        self.stats = self.window.stats()
        self.everyone: Portrait | None = self.window.portrait() if city.has_log else None
        self.people = self.everyone.people if self.everyone else self.window.people()
        self.has_figures = bool(self.people > 0 or (not city.has_log and len(self.stats)))
        self.few = city.privacy.few_of(city.words.people)
        self.period = self.describe(brief.period)
        self.filters = [*phrases.hours_kept(brief.where), *phrases.people_kept(brief.where)]

    @cached_property
    def sheet(self) -> SvgMap | None:
        """It holds the busiest site, or all the places if that makes it little larger."""
        busy, whole = self.places.busy_bounds(self.stats), self.places.bounds
        if not (busy and whole):
            return None
        is_small = span_m(whole) <= _MOST_WIDENING * span_m(busy) and not self.city.streets
        return SvgMap(whole if is_small else busy, self.city.streets)

    @cached_property
    def earlier_period(self) -> Period:
        """By default it is the month before a month, and else the same weekdays before."""
        if self.brief.compare_with:
            return self.brief.compare_with
        city = self.city
        start, end = (moment.replace(tzinfo=None) for moment in city.limits(*self.brief.period))
        is_of_days, days = start.time() == end.time() == time(), max((end - start).days, 1)
        if is_of_days and start.day == end.day == 1:
            months = 12 * (end.year - start.year) + end.month - start.month
            year, month = divmod(12 * start.year + start.month - 1 - months, 12)
            return start.replace(year=year, month=month + 1), start
        shift = timedelta(weeks=math.ceil(days / 7))
        if not is_of_days:
            return start - shift, end - shift
        first, days = city.scope.period((start - shift).date(), days)
        return str(first), str(first + timedelta(days))

    @cached_property
    def comparison(self) -> Comparison:
        brief = self.brief
        return self.city.compare(
            self.earlier_period, brief.period, by=brief.by, where=brief.where, fanned=True
        )

    @property
    def blur(self) -> str:
        """Say how far a published count may be from the true one; else give ""."""
        if not self.city.privacy.blurs:
            return ""
        return f"Figures are blurred by about 2 {self.words.people} and rounded to {COUNT_STEP}."

    @property
    def who_is_counted(self) -> str:
        return _WHO_IS_COUNTED[self.words.kind]

    def count(self, value: float) -> str:
        return phrases.count(value, self.city.privacy)

    def describe(self, period: Period) -> str:
        return phrases.period(*self.city.limits(*period))

    def in_sight(self, lines: Any) -> Flags:
        if not self.sheet:
            return np.ones(len(lines), bool)
        return self.sheet.meets(np.array(lines, dtype=object))

    def marked_names(self, table: pd.DataFrame) -> list[str]:
        """Give the name of each row's place, and say so if the map does not show it."""
        if not (sheet := self.sheet):
            return table["name"].tolist()
        points = self._points(table, sheet)
        pairs = zip(table["name"], points, strict=True)
        return [name + BEYOND * (not sheet.holds(point)) for name, point in pairs]

    def dot_map(
        self, table: pd.DataFrame, scale: Scale, steps: Ints, sizes: Floats, note: str
    ) -> Map | None:
        """Draw a dot for each row, with its `badge` if it has one. The table is largest first."""
        colours = [*scale.colours, WITHIN_CHANCE]
        if not (sheet := self.sheet):
            return None
        largest = np.clip(150 / np.sqrt(max(len(table), 1)), 7, 20)
        radii = 2 + largest * np.sqrt(np.nan_to_num(sizes) / np.nanmax(sizes, initial=1e-9))
        rows = zip(
            self._points(table, sheet), radii, steps, table["name"], table["badge"], strict=True
        )
        dots = [
            Dot(
                at, round(radius, 1), colours[step] if step >= 0 else None, name, badge, bool(badge)
            )
            for at, radius, step, name, badge in rows
            if sheet.holds(at)
        ]
        beyond = len(table) - len(dots)
        note += f" Beyond this map, or with no position: {beyond:,}." * bool(beyond and dots)
        return Map(sheet, note, dots, scale=scale)

    def _points(self, table: pd.DataFrame, sheet: SvgMap) -> Floats:
        codes = self.places.labels.get_indexer(table["ap"])
        return sheet.project(self.places.fanned_lon_lat[codes])


def numbered(table: pd.DataFrame, is_listed: Any) -> pd.DataFrame:
    """Give a `badge` to the first rows of those that may be listed."""
    rank = np.cumsum(np.asarray(is_listed, bool))
    has_badge = np.asarray(is_listed, bool) & (rank <= MOST_ROWS)
    return table.assign(badge=np.where(has_badge, rank.astype(str), ""))
