"""Two periods side by side, per day. See docs/trends.md."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from geopandas import GeoDataFrame

from urmove.common.arrays import Flags, Floats, Ints, factorize, pair_key, ratio, split_pair_key
from urmove.common.clock import DAY_US, SECOND_US, Spans, utc_to_wall_us
from urmove.common.credits import Credits
from urmove.common.tasks import in_parallel
from urmove.errors import UrmoveError
from urmove.mobility.filters import Filter
from urmove.mobility.shapes import Shapes, located
from urmove.privacy import WITHHELD, Groups, Privacy, Users, joint_key
from urmove.store.snapshot import Snapshot
from urmove.store.visits import Visits
from urmove.trends.chance import Z_95, change_interval, daily_spread
from urmove.trends.filtered import counts_in_spans
from urmove.trends.series import WHOLE, Grid, Series, open_series
from urmove.trends.street_changes import largest_first, street_changes, with_interval

Period = tuple[int, int]

MOST_DAYS_OF_VISITS = 124  # Durations need the visits, which the series does not.
# It is the standard deviation of a visit's length over its mean, as in most logs.
_LENGTH_VARIATION = 1.5
_MOST_MISSED_SHARE = 0.1


class _Period(NamedTuple):
    spans: Spans  # one for each day
    days: Ints
    grid: Grid
    is_used: Flags  # by place and day


class _Side(NamedTuple):
    """One period's figures for each place or flow."""

    days: Ints  # those that are used
    per_day: Floats  # NaN with no data, or if it is withheld
    is_withheld: Flags
    most: Floats  # It stands in for a figure that is withheld.


class Comparison:
    """Each table has the largest changes first, and a `status` for each row.

    That is "ok", "no data", "partial" if a period has only parts of days or of a zone, or
    "withheld" if one has too few people. Its `change` is then the least that it can have been, or
    else NaN. A street that sums such figures is "rough". `low` and `high` are the change's 95%
    interval, and `beyond_chance` says that it does not hold 0.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        series: Series,
        by: str,
        periods: tuple[Period, Period],
        where: Filter,
        shapes: Shapes,
        credits: Credits,
    ) -> None:
        self._credits = credits
        self._snapshot, self._series, self._by, self._where = snapshot, series, by, where
        self._places, self._privacy, self._shapes = series.places, series.privacy, shapes
        self._periods = [self._counted(spans) for spans in _days(series, periods, where)]
        self.days = tuple(len(period.days) for period in self._periods)

    @cached_property
    def places(self) -> GeoDataFrame:
        """The series' count per day, and for Wi-Fi the mean length of a visit."""
        lengths = in_parallel(self._lengths, self._periods)
        sides = [
            self._side(period, of[0]) for period, of in zip(self._periods, lengths, strict=True)
        ]
        is_partial = self._is_partial(self._periods[0]) | self._is_partial(self._periods[1])
        changes = _changes(sides, self._spread, is_partial)
        (_, before_s), (_, after_s) = lengths
        visits = [side.per_day * side.days for side in sides]
        margin_s = (
            Z_95
            * _LENGTH_VARIATION
            * np.sqrt(ratio(before_s**2, visits[0]) + ratio(after_s**2, visits[1]))
        )
        table = self._places.frame.assign(
            **changes,
            duration_before_s=before_s,
            duration_after_s=after_s,
            duration_change_s=after_s - before_s,
            duration_margin_s=margin_s,
            days_before=sides[0].days,
            days_after=sides[1].days,
        )
        table = largest_first(table[self._is_listed])
        table.attrs[WITHHELD] = self._privacy.admitted(int((table["status"] == "withheld").sum()))
        return self._credits.mark(located(table, self._shapes.points(table["ap"])))

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """Each `day` that a place's mean does not use, with its `ap`, `name` and `coverage`."""
        return pd.concat(
            [
                _days_table(
                    self._series,
                    period.days,
                    period.grid,
                    ~period.is_used & self._is_listed[:, None],
                )
                for period in self._periods
            ],
            ignore_index=True,
        )

    @cached_property
    def flows(self) -> GeoDataFrame:
        """Moves per day."""
        table = self.flow_table
        lines = self._shapes.lines(table["origin"], table["destination"])
        return self._credits.mark(located(table, lines))

    @cached_property
    def streets(self) -> GeoDataFrame:
        """The flows summed on each street segment."""
        table = street_changes(self.flow_table, self._shapes, self.days, np.median(self._spread))
        return self._credits.mark(located(table, table["geometry"].to_numpy()))

    @cached_property
    def flow_table(self) -> pd.DataFrame:
        """`flows` without geometry."""
        if self._series.of == "counts":
            raise UrmoveError("Counters do not follow anyone, so they give no flows.")
        moves = in_parallel(self._moves, self._periods)
        flow, pairs = factorize(np.concatenate([pair for pair, _ in moves]))
        origin, destination = split_pair_key(pairs)
        keys = joint_key(self._places.keys[origin], self._places.keys[destination])
        sides, repeats = [], np.ones(len(pairs))
        flows = np.split(flow, [len(moves[0][0])])
        for period, own, (_, users) in zip(self._periods, flows, moves, strict=True):
            days = (period.is_used[origin] & period.is_used[destination]).sum(axis=1)
            groups = self._about(period).groups(own, Users.of(users), keys)
            most = self._privacy.stand_in(ratio(np.bincount(own, minlength=len(pairs)), days))
            sides.append(_Side(days, groups.rows(per=days), ~groups.is_shown, most))
            repeats = np.fmax(repeats, ratio(groups.rows(), groups.people()))
        # Moves that the same people repeat come and go together.
        spread = np.maximum(np.median(self._spread), np.sqrt(repeats))
        labels = self._places.labels
        ends = {"origin": labels[origin], "destination": labels[destination]}
        changes = _changes(sides, spread, np.zeros(len(pairs), bool))
        table = pd.DataFrame(ends | changes).iloc[np.argsort(pairs)]
        shown = table["change"].notna() | (
            (table["status"] == "no data") & table[["before", "after"]].notna().any(axis=1)
        )
        table = largest_first(table[shown])
        table.attrs[WITHHELD] = self._privacy.admitted(int((~shown).sum()))
        return table

    def _counted(self, spans: Spans) -> _Period:
        grid = counts_in_spans(self._snapshot, self._series, self._by, spans, self._where)
        is_whole = grid.coverage >= WHOLE
        # A day with part of its data is used only if the period has no whole one.
        is_used = np.where(is_whole.any(axis=1, keepdims=True), is_whole, grid.coverage > 0)
        days = utc_to_wall_us(spans.from_us, self._series.zone) // DAY_US
        return _Period(spans, days, grid, is_used)

    def _is_partial(self, period: _Period) -> Flags:
        """Say whether a figure rests on part of a day, or on only a part of its zone."""
        is_partial = np.any(period.is_used & (period.grid.coverage < WHOLE), axis=1)
        if self._by == "ap" or self._series.of == "counts":
            return np.asarray(is_partial)
        parts = open_series(self._snapshot, "ap", "log", self._privacy)
        both = parts.daily(np.union1d(*(each.days for each in self._periods))).count
        usual = np.nan_to_num(ratio(np.nansum(both, axis=1), np.isfinite(both).sum(axis=1)))
        zone = self._snapshot.place_of_ap("zone")
        is_used = period.is_used[zone]
        is_missed = is_used & (parts.daily(period.days).coverage == 0)
        missed, expected = (
            np.bincount(zone, usual * of.sum(axis=1)) for of in (is_missed, is_used)
        )
        return np.asarray(is_partial | (missed > _MOST_MISSED_SHARE * expected))

    @cached_property
    def _is_listed(self) -> Flags:
        least = 0 if self._series.of == "counts" else 1
        return np.asarray(
            np.any([(p.grid.count >= least).any(axis=1) for p in self._periods], axis=0)
        )

    @cached_property
    def _spread(self) -> Floats:
        before, after = (int(period.days[0]) for period in self._periods)
        return daily_spread(self._series, (before, after))

    def _side(self, period: _Period, visits: Groups | None) -> _Side:
        privacy, days = self._privacy, period.is_used.sum(axis=1)
        per_day = ratio(
            np.where(period.is_used, period.grid.count, 0).sum(axis=1, dtype=float), days
        )
        people = np.where(period.is_used, period.grid.people, 0).max(axis=1)
        if visits and not privacy.blurs:  # Few on each day may be enough over the period.
            people = np.maximum(people, visits.usable_people())
        shown = privacy.figures(per_day, people)
        most = privacy.stand_in(per_day)
        return _Side(
            days, shown.round(1) if privacy.blurs else shown, privacy.too_few(people), most
        )

    def _visits(self, period: _Period) -> list[Visits]:
        level = self._snapshot.level(self._by)
        return [self._where.people(level.visits(*span)) for span in period.spans]

    def _lengths(self, period: _Period) -> tuple[Groups | None, Floats]:
        unknown = np.full(len(self._places), np.nan)
        if self._series.of == "counts" or sum(self.days) > MOST_DAYS_OF_VISITS:
            return None, unknown
        each_day = enumerate(self._visits(period))
        visits = Visits.join([of[period.is_used[of.place, day]] for day, of in each_day])
        groups = self._about(period).groups(visits.place, Users.of(visits.user), self._places.keys)
        if self._snapshot.manifest.has_trips:
            return groups, unknown
        return groups, groups.mean((visits.end_us - visits.start_us).clip(max=DAY_US) / SECOND_US)

    def _moves(self, period: _Period) -> tuple[Ints, Ints]:
        moves = []
        for day, visits in enumerate(self._visits(period)):
            is_used, visits = period.is_used[:, day], visits.begun_from(period.spans.from_us[day])
            moves.append(visits[visits.ends_move & is_used[visits.origin] & is_used[visits.place]])
        joined = Visits.join(moves)
        return pair_key(joined.origin, joined.place), joined.user

    def _about(self, period: _Period) -> Privacy:
        return self._privacy.about(
            "per day", self._places.noun, self._where.who, list(period.spans)
        )


def _changes(sides: list[_Side], spread: Floats, is_partial: Flags) -> dict[str, object]:
    before, after = sides
    first, second = (np.where(of.is_withheld, of.most, of.per_day) for of in (before, after))
    change = second - first
    change[(before.is_withheld & ~(change > 0)) | (after.is_withheld & ~(change < 0))] = np.nan
    status = np.select(
        [
            (before.days == 0) | (after.days == 0),
            before.is_withheld | after.is_withheld,
            is_partial,
        ],
        ["no data", "withheld", "partial"],
        "ok",
    )
    figures = {
        "status": status,
        "before": before.per_day,
        "after": after.per_day,
        "change": change,
        "change_percent": 100 * ratio(after.per_day - before.per_day, before.per_day),
    }
    interval = change_interval(first, second, (before.days, after.days), spread)
    return figures | with_interval(*interval, is_known=np.isfinite(change) & ~is_partial)


def _days_table(series: Series, days: Ints, grid: Grid, is_listed: Flags) -> pd.DataFrame:
    place, day = cells = np.nonzero(is_listed)
    table = series.places.frame[["ap", "name", "zone"]].take(place).reset_index(drop=True)
    return table.assign(
        day=days[day].astype("datetime64[D]").tolist(), coverage=grid.coverage[cells]
    )


def _days(series: Series, periods: tuple[Period, Period], where: Filter) -> list[Spans]:
    zone = series.zone
    if not (utc_to_wall_us(np.ravel(periods), zone) % DAY_US).any():
        days = [where.days(*period, zone) for period in periods]
    elif periods[0][1] - periods[0][0] == periods[1][1] - periods[1][0] <= DAY_US:
        days = [where.spans(*period, zone) for period in periods]
    else:
        raise UrmoveError(
            "Compare whole days, or two equally long periods of up to a day. For the same hours "
            "on several days, give whole days and filter by hours."
        )
    logged = []
    for name, spans in zip(["first", "second"], days, strict=True):
        is_logged = np.isin(utc_to_wall_us(spans.from_us, zone) // DAY_US, series.days)
        if not is_logged.any():
            raise UrmoveError(f"The log has no data for the {name} of the two periods.")
        logged.append(Spans(spans.from_us[is_logged], spans.to_us[is_logged]))
    return logged
