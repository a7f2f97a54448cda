"""A series as arrays by place and day, with the judgement of when each place had no data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np

from urmove.common.arrays import Flags, Floats, Ints, ratio, sum_rows
from urmove.common.clock import NO_TIME, local_days
from urmove.errors import UrmoveError
from urmove.mobility.extent import whole_days_extent
from urmove.privacy import Privacy
from urmove.store.series import SLOTS, Cells, Unit
from urmove.store.snapshot import Snapshot
from urmove.trends.cells import LogCells, StoredCells
from urmove.trends.holidays import Calendar
from urmove.trends.keeping import KeptCells, blurred
from urmove.trends.outages import log_coverage, place_coverage
from urmove.trends.slots import midnights_us, slot_starts_us

Source = Literal["log", "counts"]

_LONGEST_GAP_DAYS = 366  # A longer silence is left out, so that one stray old row costs nothing.
_ALL_DAYS = range(-(10**6), 10**6)
_FITTING_ROUNDS = 12
WHOLE = 0.999  # A step with this coverage is whole.


@dataclass(frozen=True)
class Grid:
    """Arrays by place and day, and for hours also by slot. No privacy rule has hidden anything.

    Published figures are blurred already, with 0 for few. Show a figure that follows from `count`
    with `Privacy.figures`, giving it the `people` that the figure rests on.
    """

    count: Floats  # NaN where there is no data
    people: Floats
    coverage: Floats

    def __getitem__(self, index: object) -> Grid:
        return Grid(*(values[index] for values in vars(self).values()))

    @property
    def whole(self) -> Floats:
        """The counts of the steps that have data throughout, and NaN for the others."""
        return np.where(self.coverage >= WHOLE, self.count, np.float32(np.nan))


def open_series(
    snapshot: Snapshot, by: str, of: str | None, privacy: Privacy, until: date | None = None
) -> Series:
    """By default it is the log's, or else the counters'. It ends before the day `until`."""
    manifest = snapshot.manifest
    snapshot.require_data()
    of = of or ("counts" if manifest.counters and not manifest.has_log else "log")
    if of not in ("log", "counts"):
        raise UrmoveError(f"A series is of the 'log' or of the 'counts', not of {of!r}.")
    if not (manifest.has_log_series if of == "log" else manifest.counters):
        raise UrmoveError(f"This workspace has no {of}.")
    days = _ALL_DAYS
    if until and of == "log":
        days = range(days.start, int(np.datetime64(until).astype(int)))
    series: Series = snapshot.facts.get(
        (of, by, privacy, days), lambda: series_within(snapshot, by, of, privacy, days)
    )
    return series


def series_within(snapshot: Snapshot, by: str, of: str, privacy: Privacy, days: range) -> Series:
    """Open the series as if it had only those days, so that no other bears on its judgement."""
    if of == "log":
        return LogSeries(snapshot, by, privacy, days)
    return CounterSeries(snapshot, by, Privacy(1), days)  # Counts name nobody.


class Series(ABC):
    """Its `days` are those that it covers, counted from 1970 on the workspace's clock."""

    of: Source
    days: Ints
    kept_days: Ints = np.zeros(0, int)  # Retention has forgotten their rows.
    has_hours = True

    def __init__(self, snapshot: Snapshot, by: str, privacy: Privacy) -> None:
        level = snapshot.log_level(by) if self.of == "log" else snapshot.counter_level(by)
        self.places = level.places
        self.zone = snapshot.zone
        self.privacy = privacy
        self.calendar = Calendar.of(snapshot, self.places)
        self._stored_places = len(self.places)
        self._zone_of_place = snapshot.zone_of_place(level)

    @property
    def extent_us(self) -> tuple[int, int]:
        """The midnights that it begins and ends with."""
        first_us, last_us = midnights_us(np.array([self.days[0], self.days[-1] + 1]), self.zone)
        return int(first_us), int(last_us)

    def require_hours(self) -> None:
        if not self.has_hours:
            raise UrmoveError("These counts are of whole days, so they say nothing of hours.")

    def daily(self, days: Ints) -> Grid:
        """A day that the series does not cover has no data."""
        column = np.searchsorted(self.days, days).clip(max=len(self.days) - 1)
        # Indexing with an array would be several times slower than `take`.
        grid = Grid(*(values.take(column, axis=1) for values in vars(self._all_days).values()))
        is_outside = self.days[column] != days
        grid.count[:, is_outside] = np.nan
        grid.people[:, is_outside] = grid.coverage[:, is_outside] = 0
        return grid

    @abstractmethod
    def hourly(self, days: Ints) -> Grid:
        """`days` must be in order."""

    def comparable(self, days: Ints) -> Floats:
        """Give the counts of whole days on which a place can be trusted, and NaN for the others."""
        return self.daily(days).whole

    @cached_property
    def levels(self) -> Floats:
        """Each place's level, fitted so that a count is about its place's level times its day's."""
        counts = self.comparable(self.days)
        is_known, known = np.isfinite(counts).astype(np.float32), np.fmax(counts, 0)
        of_day, of_place = (known.sum(axis=axis, dtype=float) for axis in (0, 1))
        day_level = np.ones(counts.shape[1], np.float32)
        for _ in range(_FITTING_ROUNDS):
            place_level = np.nan_to_num(ratio(of_place, is_known @ day_level)).astype(np.float32)
            day_level = np.nan_to_num(ratio(of_day, place_level @ is_known)).astype(np.float32)
        return np.asarray(place_level)

    @cached_property
    def has_counted(self) -> Flags:
        """Which places have counted anyone at all."""
        return np.asarray(np.any(self._all_days.count > 0, axis=1))

    @property
    @abstractmethod
    def _all_days(self) -> Grid: ...

    def laid_out(self, parts: list[Cells], unit: Unit, days: Ints, *question: object) -> Grid:
        """Where there is no cell, everything is 0. A filter gives its `question`, for the noise."""
        places = self._stored_places
        shape = (places, len(days), SLOTS) if unit == "hours" else (places, len(days))
        grid = Grid(*np.zeros((3, *shape), np.float32))
        for part in parts if len(days) else []:
            part = part.between(unit, days[0], days[-1] + 1)
            column = np.searchsorted(days, part.days(unit)).clip(max=len(days) - 1)
            is_wanted = days[column] == part.days(unit)
            if not is_wanted.all():
                part, column = part.pick(is_wanted), column[is_wanted]
            cell = part.place.astype(np.int64) * len(days) + column
            cell = cell * SLOTS + part.step % SLOTS if unit == "hours" else cell
            if part.who.any():  # Cells that name nobody are counters', or are published already.
                part = self._usable(part, unit, *question)
            for values, of_cell in zip(
                vars(grid).values(), (part.total, part.people, part.coverage), strict=True
            ):
                values.reshape(-1)[cell] = of_cell
        return grid

    def _usable(self, cells: Cells, *question: object) -> Cells:
        """Blur the cells if the figures are published ones."""
        if not self.privacy.blurs:
            return cells
        return blurred(cells, self.places, self.privacy, *question)


class LogSeries(Series):
    of = "log"

    def __init__(self, snapshot: Snapshot, by: str, privacy: Privacy, within: range) -> None:
        super().__init__(snapshot, by, privacy)
        self._kept = KeptCells(snapshot, by, self.places)
        self.kept_days = self._kept.days
        counted: dict[int, list[float]] = {}
        self._cells: LogCells | None = None
        if snapshot.manifest.has_log:
            self._cells = cells = snapshot.facts.get(("cells", by), lambda: LogCells(snapshot, by))
            first, last = whole_days_extent(snapshot, privacy)
            counted = {day: of for day, of in cells.totals_by_day.items() if first <= day <= last}
        counted |= {day: kept.people for day, kept in self._kept.by_day.items()}
        self.days = _with_short_gaps(np.array(sorted(counted), int), within)
        totals = np.array([counted.get(day, [0] * SLOTS) for day in self.days.tolist()], float)
        self._counted = self._read("days", self.days)
        if privacy.blurs:
            # Few and none must be judged alike. A thin day's hours may all have few.
            is_few = privacy.too_few(totals)
            totals[is_few & ~is_few.all(axis=1, keepdims=True)] = 0
            totals[~self._counted.count.any(axis=0)] = 0
        self._weekday = self.calendar.weekdays(self.days)
        exists = slot_starts_us(self.days, self.zone) != NO_TIME
        self._is_covered = exists
        if totals.any():
            self._is_covered = log_coverage(totals, exists, self.days, self._weekday)
        self._day_coverage = self._is_covered.sum(axis=1) / exists.sum(axis=1)

    def hourly(self, days: Ints) -> Grid:
        grid = self._read("hours", days)
        row = np.searchsorted(self.days, days).clip(max=len(self.days) - 1)
        has_data = (self.daily(days).coverage > 0)[..., np.newaxis] & self._is_covered[row]
        grid.coverage[...] = has_data
        grid.count[~has_data] = np.nan
        return self._with_few_marked(grid, "hours", days)

    @cached_property
    def _all_days(self) -> Grid:
        grid = self._counted
        logged = np.flatnonzero(self._day_coverage > 0)
        grid.coverage[:] = self._day_coverage
        grid.coverage[:, logged] *= place_coverage(
            grid.count[:, logged], self.days[logged], self._weekday[logged], self._zone_of_place
        )
        if not self.privacy.blurs:  # A place that never counted anyone may never have been on.
            grid.coverage[~grid.count.any(axis=1)] = 0
        grid.count[grid.coverage == 0] = np.nan
        return self._with_few_marked(grid, "days", self.days)

    def _read(self, unit: Unit, days: Ints) -> Grid:
        """A day that retention kept is read from there, as few of its rows are left, if any."""
        kept = self._kept
        parts = self._cells.read(unit, np.setdiff1d(days, kept.days)) if self._cells else []
        if len(kept.days):
            parts = [part.pick(~np.isin(part.days(unit), kept.days)) for part in parts]
            for part in kept.read(unit, days):
                parts.append(part.pick(~(self.privacy.blurs & self.privacy.too_few(part.people))))
        return self.laid_out(parts, unit, days)

    def _with_few_marked(self, grid: Grid, unit: Unit, days: Ints) -> Grid:
        """On a kept day, a place with no count had few people or none, and is withheld.

        Those places share what they had together, or a total would jump where the rows begin.
        """
        is_kept = np.isin(days, self._kept.days)
        if is_kept.any() and not self.privacy.blurs:
            kept = grid[:, is_kept]
            is_few = kept.count == 0
            share = ratio(self._kept.rest(unit, days[is_kept]), is_few.sum(axis=0))
            grid.count[:, is_kept] = np.where(is_few, share, kept.count)
            grid.people[:, is_kept] = np.where(is_few, 1, kept.people)
        return grid


class CounterSeries(Series):
    of = "counts"

    def __init__(self, snapshot: Snapshot, by: str, privacy: Privacy, within: range) -> None:
        super().__init__(snapshot, by, privacy)
        totals, counters = snapshot.manifest.counters, snapshot.counter_level("ap")
        assert totals
        self.has_hours = totals.has_hours
        self._cells = StoredCells(snapshot, counters)
        self._stored_places = len(counters.places)
        self._zone_of_counter = None if by == "ap" else snapshot.zone_of_place(counters)
        every_day = local_days(totals.first_us, totals.last_us, self.zone)
        every_day = every_day[(every_day >= within.start) & (every_day < within.stop)]
        self._day_cells = self._cells.read("days", every_day)
        self.days = _with_short_gaps(np.unique(Cells.join(self._day_cells).step), within)

    def hourly(self, days: Ints) -> Grid:
        return self._by_place(self._cells.read("hours", days), "hours", days)

    def comparable(self, days: Ints) -> Floats:
        return np.where(self.is_stuck(days), np.float32(np.nan), super().comparable(days))

    def is_stuck(self, days: Ints) -> Flags:
        """Mark the days on which a counter wrote nothing but 0, although many were expected."""
        column = np.searchsorted(self.days, days).clip(max=len(self.days) - 1)
        return np.asarray(self._stuck[:, column] & (self.days[column] == days))

    @cached_property
    def _stuck(self) -> Flags:
        count = self.laid_out(self._day_cells, "days", self.days)
        is_zero = (count.count == 0) & (count.coverage > 0)
        weekday, alone = self.calendar.weekdays(self.days), np.arange(self._stored_places)
        stuck = is_zero & (place_coverage(count.count, self.days, weekday, alone) == 0)
        if self._zone_of_counter is None:
            return np.asarray(stuck)
        return np.asarray(sum_rows(stuck, self._zone_of_counter, len(self.places)) > 0)

    @cached_property
    def _all_days(self) -> Grid:
        return self._by_place(self._day_cells, "days", self.days)

    def _by_place(self, parts: list[Cells], unit: Unit, days: Ints) -> Grid:
        """A zone's coverage is the mean of its counters', so it is whole only if they all are."""
        grid = self.laid_out(parts, unit, days)
        if (zone := self._zone_of_counter) is not None:
            grid = Grid(*(sum_rows(of, zone, len(self.places)) for of in vars(grid).values()))
            grid.coverage.T[...] /= np.bincount(zone)
        grid.count[grid.coverage == 0] = np.nan
        return grid


def _with_short_gaps(days: Ints, within: range) -> Ints:
    days = days[(days >= within.start) & (days < within.stop)]
    if not len(days):
        raise UrmoveError("There is no data in that period.")
    runs = np.split(days, np.flatnonzero(np.diff(days) > _LONGEST_GAP_DAYS) + 1)
    return np.concatenate([np.arange(run[0], run[-1] + 1) for run in runs])
