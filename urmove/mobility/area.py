"""Who uses an area, and how. Its access points count as one place. See docs/definitions.md."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import shapely

from urmove.common.arrays import (
    UNKNOWN,
    Flags,
    Ints,
    distinct_pairs,
    group_order,
    run_ends,
    run_starts,
)
from urmove.common.clock import (
    DAY_US,
    HOUR_US,
    MINUTE_US,
    Spans,
    hour_edges_us,
    local_days,
    utc_to_wall_us,
    weekday_of,
)
from urmove.common.ids import label_keys
from urmove.common.tasks import in_parallel
from urmove.mobility.extent import extent_us
from urmove.mobility.filters import WEEKDAYS, Filter
from urmove.mobility.stats import Portrait, as_series, portrait
from urmove.privacy import WITHHELD, Privacy, Users, joint_key
from urmove.store.snapshot import Snapshot
from urmove.store.visits import Visits

STAY_CLASSES = ["passing", "short", "long"]
STAY_LIMITS_MINUTES = 3, 15
HISTORY_DAYS = 28


class AreaUse:
    """Who uses an area. `aps` are the ids of its access points, and NaN is a withheld figure."""

    def __init__(
        self,
        snapshot: Snapshot,
        by: str,
        outline: shapely.Geometry,
        spans: Spans,
        where: Filter,
        privacy: Privacy,
    ) -> None:
        level = snapshot.level("ap")
        self._zone = snapshot.zone
        self._extent_us = extent_us(snapshot, privacy)
        self.outline = outline
        self._is_of_trips = snapshot.manifest.has_trips
        self._spans = spans
        inside = level.places.inside(outline)
        # The question names the places and not the outline, so redrawing it gives no new noise.
        self._key = level.places.keys[inside].sum(keepdims=True)
        self._privacy = privacy.about("area", int(self._key[0]), list(spans), where.who)
        self._bounce_us = snapshot.manifest.bounce_us
        self._inside = np.append(inside, False)  # for an origin that is UNKNOWN
        self._others = snapshot.level(by).places
        self._other_of_ap = snapshot.place_of_ap(by)
        self.aps: list[str] = level.places.labels[inside].tolist()
        from_us, to_us = spans.extent
        # Read past the window, to finish its last hour and to see which stays are long.
        until_us = to_us + HOUR_US + self._bounce_us
        self.history_days = int(np.clip((from_us - self._extent_us[0]) // DAY_US, 0, HISTORY_DAYS))

        def ours(visits: Visits) -> Visits:
            ends_here = self._inside[visits.place] | self._inside[visits.origin]
            return visits[np.flatnonzero(ends_here)]

        parts = level.parts(from_us - HISTORY_DAYS * DAY_US, until_us)
        everyone = Visits.join(in_parallel(ours, parts))
        self._heard = everyone[np.flatnonzero(self._inside[everyone.place])]
        self._around = where.people(everyone)

    @property
    def people(self) -> float:
        """The number of people, each counted once however many access points they used."""
        return self.portrait.people

    @cached_property
    def portrait(self) -> Portrait:
        """The gender, age and languages of the people who were there."""
        return portrait(self._visits, self._key, self._privacy, self._is_of_trips)

    @cached_property
    def stays(self) -> pd.Series:
        """The number of stays that are `passing` (under 3 min), `short` or `long` (from 15 min)."""
        users, start_us, end_us, in_window = self._stays
        limits_us = np.array(STAY_LIMITS_MINUTES) * MINUTE_US
        kind = np.searchsorted(limits_us, (end_us - start_us)[in_window], "right")
        stays = self._breakdown("stays", STAY_CLASSES, kind, users[in_window])
        # Trips do not say how long anyone stayed.
        return pd.Series(np.nan, stays.index, name="stays") if self._is_of_trips else stays

    @cached_property
    def visitors(self) -> pd.Series:
        """The number of people who are `new` or `returning`.

        Someone is returning if they were also here on an earlier day, looking back 28 days before
        the window.
        """
        users, start_us, _, in_window = self._stays
        user = users.code
        day = utc_to_wall_us(start_us, self._zone) // DAY_US
        again = day > day[run_starts(user)][user]
        came = np.unique(user[in_window])
        kind = np.isin(came, user[in_window & again]).astype(int)
        return self._breakdown("people", ["new", "returning"], kind, replace(users, code=came))

    @cached_property
    def week(self) -> pd.DataFrame:
        """The mean people in each hour (columns) of each weekday; NaN with no data."""
        first_us, last_us = self._extent_us
        visits = self._here
        day = local_days(*self._spans.within(first_us, last_us).extent, self._zone)
        edges_us = hour_edges_us(day, self._zone)
        hours = Spans(edges_us[:, :-1].ravel(), edges_us[:, 1:].ravel())
        counted = self._spans.within(first_us, last_us).overlaps(hours.from_us, hours.to_us)
        counted &= np.repeat(self._is_heard(edges_us), 24)
        cell = (weekday_of(day)[:, np.newaxis] * 24 + np.arange(24)).ravel()
        visit, hour = hours.touched(visits.start_us, visits.end_us)
        users = Users.of(visits.user)
        hour, user = distinct_pairs(hour[counted[hour]], users.code[visit[counted[hour]]])
        keys = joint_key(np.arange(7 * 24))
        groups = self._privacy.about("week").groups(cell[hour], replace(users, code=user), keys)
        mean = groups.rows(per=np.bincount(cell, counted, 7 * 24))
        table = pd.DataFrame(mean.reshape(7, 24), pd.Index(WEEKDAYS, name="weekday"))
        table.attrs[WITHHELD] = groups.withheld
        return table

    @cached_property
    def arrivals(self) -> pd.DataFrame:
        """The `moves` and `people` that came in, by the `ap` or zone that they came from."""
        return self._crossings("in", self._around.place, self._around.origin)

    @cached_property
    def departures(self) -> pd.DataFrame:
        """The `moves` and `people` that left, by the `ap` or zone that they went to."""
        return self._crossings("out", self._around.origin, self._around.place)

    @cached_property
    def _here(self) -> Visits:
        return self._around[np.flatnonzero(self._inside[self._around.place])]

    @cached_property
    def _visits(self) -> Visits:
        here = self._here
        return here[np.flatnonzero(self._spans.overlaps(here.start_us, here.end_us))]

    @cached_property
    def _stays(self) -> tuple[Users, Ints, Ints, Flags]:
        """Give each stay's user, start and end, and whether it overlaps the window.

        A walk across several of the area's access points is one stay.
        """
        users = Users.of(self._here.user)
        order = group_order(users.code)
        visits, users = self._here[order], users[order]
        begins = run_starts(users.code)
        gap_us = visits.start_us[1:] - visits.end_us[:-1]
        begins[1:] |= (gap_us > 0) & (gap_us >= self._bounce_us)
        in_window = self._spans.overlaps(visits.start_us, visits.end_us)
        counted = np.bincount(np.cumsum(begins) - 1, in_window) > 0
        return (
            users[begins],
            visits.start_us[begins],
            visits.end_us[run_ends(begins)],
            counted,
        )

    def _is_heard(self, edges_us: Ints) -> Flags:
        """Say on which days the area was heard from. A silent day is no data, and not empty."""
        day = Spans(edges_us[:, 0], edges_us[:, -1]).holding(self._heard.start_us)
        users = Users.of(self._heard.user[day != UNKNOWN])
        return self._privacy.groups(day[day != UNKNOWN], users, joint_key(edges_us[:, 0])).has_row

    def _breakdown(self, name: str, kinds: list[str], kind: Ints, users: Users) -> pd.Series:
        keys = self._key, label_keys(kinds)
        found = self._privacy.breakdown(kind, users, keys, is_of_people=name == "people")
        counts = as_series(found, kinds).rename(name).rename_axis("kind")
        return counts * np.nan if np.isnan(self.people) else counts

    def _crossings(self, way: str, inner: Ints, outer: Ints) -> pd.DataFrame:
        around = self._around
        others = self._others
        crosses = self._inside[inner] & ~self._inside[outer] & (outer != UNKNOWN)
        rows = np.flatnonzero(crosses & (self._spans.holding(around.start_us) != UNKNOWN))
        other = self._other_of_ap[outer[rows]]
        groups = self._privacy.about(way, others.noun).groups(
            other, Users.of(around.user[rows]), others.keys
        )
        table = others.frame[["ap", "name"]].assign(moves=groups.rows(), people=groups.people())
        table = groups.listed(table).astype({"moves": np.int64, "people": np.int64})
        return table.sort_values("moves", ascending=False, kind="stable", ignore_index=True)


def summary_table(uses: Iterable[AreaUse]) -> pd.DataFrame:
    """Give a row of figures for each area. They are missing if it has no access point."""
    columns = ["people", "new", "returning", *(f"{kind}_stays" for kind in STAY_CLASSES)]
    rows = [
        [
            len(use.aps),
            *([use.people, *use.visitors, *use.stays] if use.aps else [None] * len(columns)),
        ]
        for use in uses
    ]
    return pd.DataFrame(rows, columns=["access_points", *columns]).astype("Int64")
