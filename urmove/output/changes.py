"""A comparison as colours and words, for the pages and for reports."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import Flags, Floats, Ints
from urmove.common.clock import describe_span
from urmove.output import phrases
from urmove.output.colours import WITHIN_CHANCE, Scale, change_scale
from urmove.trends.comparison import Comparison
from urmove.workspace import Workspace

INTERVAL_NOTE = "Colour marks a change beyond chance. “Likely” is its 95% interval."
_MOST_RUNS = 6
_TOLD = ("name", "status", "before", "after", "change", "low", "high", "beyond_chance")


class Change(NamedTuple):
    row: int
    name: str
    amount: str
    story: str  # from what to what


@dataclass(frozen=True)
class Changes:
    """Arrays follow the table, which begins with the largest changes beyond chance."""

    table: pd.DataFrame
    scale: Scale
    percent: Floats  # NaN where unknown
    share: Floats  # of the largest mark
    write: Callable[[float], str]

    @property
    def is_beyond_chance(self) -> Flags:
        return np.asarray(self.table["beyond_chance"].to_numpy(bool))

    @property
    def lacks_data(self) -> Flags:
        """Mark the rows that cannot be judged, as a period has no data or only a part of it."""
        return np.asarray(self.table["status"].isin(["no data", "partial"]).to_numpy())

    @property
    def palette(self) -> list[str]:
        return [*self.scale.colours, WITHIN_CHANCE]

    @property
    def step(self) -> Ints:
        """Each row's index into the palette, or -1 if its change is not known."""
        step = np.where(
            self.is_beyond_chance, self.scale.classes(self.percent), len(self.scale.colours)
        )
        return np.where(self.lacks_data | np.isnan(self.percent), -1, step)

    def tally(self) -> dict[str, int]:
        """Count the rows of each outcome. Only a change that is beyond chance is up or down."""
        change, status = self.table["change"].to_numpy(), self.table["status"]
        return {
            "up": int((self.is_beyond_chance & (change > 0)).sum()),
            "down": int((self.is_beyond_chance & (change < 0)).sum()),
            "within chance": int((self.step == len(self.scale.colours)).sum()),
            "no data": int((status == "no data").sum()),
            "partial data": int((status == "partial").sum()),
        }

    def each(self, rows: pd.DataFrame | None = None) -> list[Change]:
        rows = self.table if rows is None else rows
        return [self._tell(row) for row in rows[list(_TOLD)].itertuples()]

    def largest(self, count: int) -> list[Change]:
        """List the largest changes beyond chance, at most one for each place or named street."""
        changed = self.table[self.is_beyond_chance].dropna(subset="name")
        return self.each((changed if "ap" in changed else changed.drop_duplicates("name"))[:count])

    def _tell(self, row: Any) -> Change:
        if row.status == "no data":
            return Change(row.Index, row.name, "", "No data in one of the periods")
        story = f"{self.write(row.before)} → {self.write(row.after)}"
        if row.status == "partial":
            return Change(row.Index, row.name, "", f"{story}, from partial data, so not judged")
        if np.isnan(row.change):
            return Change(row.Index, row.name, "", story)
        story = f"about {story}" if row.status == "rough" else story
        if row.status == "ok" and row.before:
            story += f" ({phrases.signed(row.change, f'{abs(row.change) / row.before:.0%}')})"
        # A withheld figure has a stand-in, which says nothing of the interval's far end.
        if row.status != "withheld" and np.isfinite(row.low):
            story += f", likely {self._signed(row.low)} to {self._signed(row.high)}"
        story += "" if row.beyond_chance else ": within chance"
        return Change(row.Index, row.name, self._signed(row.change), story)

    def _signed(self, change: float) -> str:
        return phrases.signed(change, self.write(abs(change)))


def of_people(comparison: Comparison, city: Workspace, /) -> Changes:
    return _changes(
        comparison.places, city.words.counted, partial(phrases.count, privacy=city.privacy)
    )


def of_streets(comparison: Comparison, city: Workspace) -> Changes:
    return _changes(
        comparison.streets, city.words.moves, partial(phrases.count, privacy=city.privacy)
    )


def of_durations(comparison: Comparison, _city: Workspace, /) -> Changes:
    places = comparison.places
    seconds = {name: places[f"duration_{name}_s"] for name in ("before", "after", "change")}
    # A mean of a few visits swings widely, so the busier of two like changes comes first.
    weight = seconds["change"].abs() * np.sqrt(np.minimum(places["before"], places["after"]))
    order = weight.sort_values(ascending=False, kind="stable").index
    margin_s = places["duration_margin_s"].where(places["status"] != "partial")
    low_s, high_s = seconds["change"] - margin_s, seconds["change"] + margin_s
    interval = {"low": low_s, "high": high_s, "beyond_chance": (low_s > 0) | (high_s < 0)}
    table = places.assign(**seconds, **interval).loc[order].reset_index(drop=True)
    return _changes(table, "the mean visit", lambda s: "?" if np.isnan(s) else describe_span(s))


def _changes(table: pd.DataFrame, what: str, write: Callable[[float], str]) -> Changes:
    table = table.sort_values("beyond_chance", ascending=False, kind="stable", ignore_index=True)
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
