"""A comparison as colours and words, for the pages and for reports."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Floats, Ints
from urmove.common.clock import describe_span
from urmove.output import phrases
from urmove.output.colours import Scale, change_scale
from urmove.trends.comparison import Comparison
from urmove.workspace import Workspace

_MOST_RUNS = 6


class Change(NamedTuple):
    row: int
    name: str
    amount: str
    story: str  # from what to what


@dataclass(frozen=True)
class Changes:
    """Arrays follow the table, which has the largest change first."""

    table: pd.DataFrame
    scale: Scale
    percent: Floats  # NaN where unknown
    share: Floats  # of the largest mark
    write: Callable[[float], str]

    @property
    def step(self) -> Ints:
        return self.scale.classes(self.percent)

    def each(self, rows: pd.DataFrame | None = None) -> list[Change]:
        rows = self.table if rows is None else rows
        columns = (rows[name].tolist() for name in ("name", "status", "before", "after", "change"))
        return [self._tell(*row) for row in zip(rows.index, *columns, strict=True)]

    def largest(self, count: int) -> list[Change]:
        """List the largest changes, with at most one for each place or named street."""
        changed = self.table[self.table["change"].abs() > 0].dropna(subset="name")
        return self.each((changed if "ap" in changed else changed.drop_duplicates("name"))[:count])

    def _tell(
        self, row: int, name: str, status: str, before: float, after: float, change: float
    ) -> Change:
        if status == "no data":
            return Change(row, name, "", "No data: an access point was silent")
        story = f"{self.write(before)} → {self.write(after)}"
        story = f"about {story}" if status == "rough" else story
        if status == "ok" and before:
            story += f" ({phrases.signed(change, f'{abs(change) / before:.0%}')})"
        amount = "" if np.isnan(change) else phrases.signed(change, self.write(abs(change)))
        return Change(row, name, amount, story)


def of_people(comparison: Comparison, city: Workspace) -> Changes:
    return _changes(comparison.places, "people", partial(phrases.count, privacy=city.privacy))


def of_streets(comparison: Comparison, city: Workspace) -> Changes:
    return _changes(comparison.streets, "moves", partial(phrases.count, privacy=city.privacy))


def of_durations(comparison: Comparison, _city: Workspace) -> Changes:
    places = comparison.places
    seconds = {name: places[f"duration_{name}_s"] for name in ("before", "after", "change")}
    # A mean of a few visits swings widely, so the busier of two like changes comes first.
    weight = seconds["change"].abs() * np.sqrt(np.minimum(places["before"], places["after"]))
    order = weight.sort_values(ascending=False, kind="stable").index
    table = places.assign(**seconds).loc[order].reset_index(drop=True)
    return _changes(table, "the mean visit", lambda s: "?" if np.isnan(s) else describe_span(s))


def _changes(table: pd.DataFrame, what: str, write: Callable[[float], str]) -> Changes:
    change = table["change"].to_numpy()
    after = table["after"].to_numpy()
    before = table["before"].fillna(table["after"] - table["change"]).to_numpy()
    # Where little has changed, the marks stay small.
    most = max(np.nanmax(np.abs(change), initial=1e-9), 0.2 * np.nanmax(after, initial=0))
    share = np.nan_to_num(np.abs(change) / most)
    return Changes(table, change_scale(what), 100 * change / before.clip(1e-9), share, write)


def days_left_out(left_out: pd.DataFrame) -> str:
    """Name the days in these rows of `Comparison.left_out`; else give ""."""
    if left_out.empty:
        return ""
    days = np.unique(left_out["day"].to_numpy("datetime64[D]"))
    runs = np.split(days, np.flatnonzero(np.diff(days).astype(int) > 1) + 1)
    named = [phrases.days(run[0].item(), run[-1].item()) for run in runs[:_MOST_RUNS]]
    more = f", and {sum(map(len, runs[_MOST_RUNS:])):,} more days" if runs[_MOST_RUNS:] else ""
    places = left_out["name"].unique()
    where = places[0] if len(places) == 1 else f"{len(places):,} places"
    return f"Left out at {where}, for lack of data: {'; '.join(named)}{more}."
