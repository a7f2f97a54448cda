"""Two periods side by side, per day. See docs/definitions.md."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from urmove.common.arrays import (
    UNKNOWN,
    Flags,
    Floats,
    Ints,
    distinct_pairs,
    factorize,
    pair_key,
    ratio,
    split_pair_key,
)
from urmove.common.clock import DAY_US, HOUR_US, SECOND_US, Spans, utc_to_wall_us
from urmove.common.tasks import in_parallel
from urmove.errors import UrmoveError
from urmove.mobility.filters import Filter
from urmove.mobility.outages import find_outages
from urmove.mobility.shapes import Shapes, located
from urmove.privacy import WITHHELD, Groups, Privacy, Users, joint_key
from urmove.store.snapshot import Snapshot
from urmove.store.visits import Visits

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

Period = tuple[int, int]

_ENOUGH_DAYS = 5
_MOST_UNHEARD = 0.05  # as a share of a street's moves


class _Side(NamedTuple):
    """One period's figures for each place or flow."""

    days: Ints  # those with data
    per_day: Floats  # NaN with no data, or if it is withheld
    groups: Groups


class Comparison:
    """Each table has the largest changes first, and a `status` for each row.

    That is "ok", "no data" if an access point was silent, or "withheld" if one period has too
    few people. Its `change` is then the least that it can have been, taking that figure as
    `min_people` − 1, or else NaN. A street that sums such figures is "rough".
    """

    def __init__(
        self,
        snapshot: Snapshot,
        by: str,
        periods: tuple[Period, Period],
        where: Filter,
        privacy: Privacy,
        shapes: Shapes,
    ) -> None:
        level = snapshot.level(by)
        self._places = level.places
        self._privacy = privacy.about("per day", level.places.noun, where.who)
        self._shapes = shapes
        before, after = _days(snapshot, periods, where)
        self.days = len(before), len(after)
        self._periods = range(len(before)), range(len(before), len(before) + len(after))
        days = [*before, *after]
        self._spans = days
        self._from_us = [from_us for from_us, _ in days]
        everyone = in_parallel(lambda day: level.visits(*day), days)
        heard = [np.bincount(visits.place, minlength=len(level.places)) > 0 for visits in everyone]
        self._has_data = np.array(heard) & ~_was_out(snapshot, by, days)
        self._visits = in_parallel(where.people, everyone)

    @cached_property
    def places(self) -> "GeoDataFrame":
        """People per day, and the mean length of their visits."""
        sides, durations_s = zip(*in_parallel(self._people, self._periods), strict=True)
        table = self._places.frame.assign(
            **self._changes(*sides),
            duration_before_s=durations_s[0],
            duration_after_s=durations_s[1],
            duration_change_s=durations_s[1] - durations_s[0],
            days_before=sides[0].days,
            days_after=sides[1].days,
        )
        table = _largest_first(table[sides[0].groups.has_row | sides[1].groups.has_row])
        table.attrs[WITHHELD] = self._privacy.admitted(int((table["status"] == "withheld").sum()))
        return located(table, self._shapes.points(table["ap"]))

    @cached_property
    def flows(self) -> "GeoDataFrame":
        """Moves per day."""
        table = self.flow_table
        return located(table, self._shapes.lines(table["origin"], table["destination"]))

    @cached_property
    def streets(self) -> "GeoDataFrame":
        """The flows summed on each street segment."""
        table = _street_changes(self.flow_table, self._shapes)
        return located(table, table["geometry"].to_numpy())

    @cached_property
    def flow_table(self) -> pd.DataFrame:
        """`flows` without geometry."""
        moves = in_parallel(self._moves, range(len(self._visits)))
        flow, pairs = factorize(np.concatenate([pair for pair, _ in moves]))
        flows = np.split(flow, np.cumsum([len(pair) for pair, _ in moves])[:-1])
        origin, destination = split_pair_key(pairs)
        has_data = self._has_data[:, origin] & self._has_data[:, destination]

        keys = joint_key(self._places.keys[origin], self._places.keys[destination])

        def side(days: range) -> _Side:
            flow = np.concatenate([flows[day] for day in days])
            user = np.concatenate([moves[day][1] for day in days])
            count = has_data[days].sum(axis=0)
            groups = self._about(days).groups(flow, Users.of(user), keys)
            return _Side(count, groups.rows(per=count), groups)

        sides = in_parallel(side, self._periods)
        labels = self._places.labels
        ends = {"origin": labels[origin], "destination": labels[destination]}
        table = pd.DataFrame(ends | self._changes(*sides)).iloc[np.argsort(pairs)]
        shown = table["change"].notna() | (
            (table["status"] == "no data") & table[["before", "after"]].notna().any(axis=1)
        )
        table = _largest_first(table[shown])
        table.attrs[WITHHELD] = self._privacy.admitted(int((~shown).sum()))
        return table

    def _people(self, days: range) -> tuple[_Side, Floats]:
        each_day = [self._visits[day][self._has_data[day][self._visits[day].place]] for day in days]
        visits = Visits.join(each_day)
        users = Users.of(visits.user)
        day = np.repeat(np.arange(len(days)), [len(of_day) for of_day in each_day])
        cell, user = distinct_pairs(visits.place.astype(np.int64) * len(days) + day, users.code)
        privacy, keys = self._about(days), self._places.keys
        groups = privacy.groups(cell // len(days), replace(users, code=user), keys)
        lengths_s = (visits.end_us - visits.start_us).clip(max=DAY_US) / SECOND_US
        duration_s = privacy.groups(visits.place, users, keys).mean(lengths_s)
        count = self._has_data[days].sum(axis=0)
        return _Side(count, groups.rows(per=count), groups), duration_s

    def _about(self, days: range) -> Privacy:
        return self._privacy.about([self._spans[day] for day in days])

    def _moves(self, day: int) -> tuple[Ints, Ints]:
        visits = self._visits[day]
        has_data = self._has_data[day]
        moved = (visits.origin != UNKNOWN) & (visits.start_us >= self._from_us[day])
        rows = np.flatnonzero(moved & has_data[visits.origin] & has_data[visits.place])
        return pair_key(visits.origin[rows], visits.place[rows]), visits.user[rows]

    def _changes(self, before: _Side, after: _Side) -> dict[str, object]:
        hidden = [~side.groups.is_shown for side in (before, after)]
        most = [side.groups.most_rows(per=side.days) for side in (before, after)]
        shown = [side.per_day for side in (before, after)]
        change = np.where(hidden[1], most[1], shown[1]) - np.where(hidden[0], most[0], shown[0])
        change[(hidden[0] & ~(change > 0)) | (hidden[1] & ~(change < 0))] = np.nan
        silent = (before.days == 0) | (after.days == 0)
        return {
            "status": np.select([silent, hidden[0] | hidden[1]], ["no data", "withheld"], "ok"),
            "before": shown[0],
            "after": shown[1],
            "change": change,
            "change_percent": 100 * ratio(shown[1] - shown[0], shown[0]),
        }


def _street_changes(flows: pd.DataFrame, shapes: Shapes) -> pd.DataFrame:
    """Sum the flows' changes on each street segment.

    A flow with no data in one period counts in neither, so that a silent access point never looks
    like a drop.
    """
    known = flows["change"].notna()
    before = flows["before"].fillna(flows["after"] - flows["change"])
    summed = {
        "before": before.where(known, 0),
        "after": (before + flows["change"]).where(known, 0),
        "guessed_before": before.where(known & flows["before"].isna(), 0),
        "guessed_after": (before + flows["change"]).where(known & flows["after"].isna(), 0),
        "unheard": flows["before"].fillna(flows["after"]).mask(known, 0),
    }
    load = shapes.street_load(flows.assign(**summed), list(summed))
    # Those who pass a silent access point join other flows, so its streets tell nothing either.
    silent = load.pop("unheard") > _MOST_UNHEARD * np.maximum(load["before"], load["after"])
    rough = load.pop("guessed_before") > _MOST_UNHEARD * load["before"]
    rough |= load.pop("guessed_after") > _MOST_UNHEARD * load["after"]
    load[["before", "after"]] = load[["before", "after"]].mask(silent)
    load.insert(1, "status", np.select([silent, rough], ["no data", "rough"], "ok"))
    load.insert(4, "change", load["after"] - load["before"])
    load.insert(5, "change_percent", 100 * ratio(load["change"].mask(rough), load["before"]))
    return _largest_first(load)


def _was_out(snapshot: Snapshot, by: str, days: list[Period]) -> Flags:
    """Say, by day and place, whether the place had an outage."""
    edges_us = np.array([[*(a + np.arange(24) * HOUR_US).clip(max=b), b] for a, b in days])
    out = find_outages(snapshot, by, edges_us).days(len(days))
    if out.any() and len(days) < _ENOUGH_DAYS:
        # With so few days, an event on one would make the calm of the others look like an outage.
        # So look again with some nearby days added.
        totals = snapshot.manifest.totals
        near = (edges_us[0] + shift * DAY_US for away in range(1, 8) for shift in (-away, away))
        logged = [e for e in near if totals.first_us < e[-1] and e[0] < totals.last_us]
        more = [edges for edges in logged if edges[0] not in edges_us[:, 0]]
        wider = np.vstack([edges_us, *more])[:_ENOUGH_DAYS]
        out = find_outages(snapshot, by, wider).days(len(days))
    return out.T


def _days(snapshot: Snapshot, periods: tuple[Period, Period], where: Filter) -> list[Spans]:
    zone = snapshot.zone
    totals = snapshot.manifest.totals
    if not (utc_to_wall_us(np.ravel(periods), zone) % DAY_US).any():
        days = [where.days(*period, zone) for period in periods]
    elif periods[0][1] - periods[0][0] == periods[1][1] - periods[1][0] <= DAY_US:
        days = [where.spans(*period, zone) for period in periods]
    else:
        raise UrmoveError(
            "Compare whole days, or two equally long periods of up to a day. For the same hours "
            "on several days, give whole days and filter by hours."
        )
    days = [spans.overlapping(totals.first_us, totals.last_us) for spans in days]
    for name, spans in zip(["first", "second"], days, strict=True):
        if not len(spans):
            raise UrmoveError(f"The log has no data for the {name} of the two periods.")
    return days


def _largest_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("change", key=lambda c: -c.abs(), kind="stable", ignore_index=True)
