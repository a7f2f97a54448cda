"""The parameters of the Trends page: a selection of places, a span of days and a step."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Annotated, Self

import numpy as np
import pandas as pd

from urmove.dashboard.pages.trends.selection import SelectionView
from urmove.dashboard.ui.choices import PROFILES, WHOLE_DAY_MINUTES
from urmove.dashboard.ui.estimated_people import Unit, factor_of
from urmove.dashboard.ui.parameters import Change, one_of, within
from urmove.dashboard.ui.typed_in import day_of_log
from urmove.output.months import last_month
from urmove.output.sentences import suited_step
from urmove.trends.effect import DAYS_ALLOWED
from urmove.workspace import Workspace

STUDIES = {None: "How is it going?", "effect": "Did it work?"}
SPANS = {"month": "Last month", "quarter": "3 months", "year": "12 months", "all": "All"}
STEPS = {"day": "Day", "week": "Week", "month": "Month"}
_SPAN_MONTHS = {"quarter": 3, "year": 12}
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class TrendsView(SelectionView):
    # A quick span ends with the data, so a kept address follows each new import.
    span: Annotated[str | None, one_of(SPANS)] = "year"
    since: date | None = None
    until: date | None = None  # It is the last day shown.
    every: Annotated[str | None, one_of(STEPS)] = None
    unit: Unit = None  # It is that of the typical week.
    study: Annotated[str | None, one_of(("effect",))] = None
    changed: date | None = None  # It is the first day of the change.
    study_days: Annotated[int, within(DAYS_ALLOWED[0], DAYS_ALLOWED[-1])] = 28

    @property
    def is_of_one_access_point(self) -> bool:
        return (self.source, self.by, len(self.chosen)) == ("log", "ap", 1)

    @property
    def days(self) -> tuple[date, date]:
        """The first and the last day of a fitted view."""
        assert self.since and self.until
        return self.since, self.until

    @property
    def day_count(self) -> int:
        first, last = self.days
        return (last - first).days + 1

    @property
    def limits(self) -> tuple[str, str]:
        """The `start` and the `end` of the workspace's calls."""
        first, last = self.days
        return str(first), str(last + _DAY)

    def extent(self, city: Workspace) -> tuple[date, date]:
        first, last = self.series(city).days[[0, -1]].astype("datetime64[D]").tolist()
        return first, last

    def fitted(self, city: Workspace) -> Self:
        view = super().fitted(city)
        first, last = view.extent(city)
        if view.changed and not first <= view.changed <= last:
            view = replace(view, changed=None)
        if view.unit and not (view.is_of_one_access_point and factor_of(city)):
            view = replace(view, unit=None)
        span = None if view.since or view.until else view.span or "year"
        asked = _quick_days(span, first, last) if span else (view.since, view.until)
        days = np.array([asked[0] or first, asked[1] or last], "datetime64[D]").astype(int)
        covered = view.series(city).days
        start = min(int(np.searchsorted(covered, days.min())), len(covered) - 1)
        end = max(int(np.searchsorted(covered, days.max(), "right")) - 1, start)
        since, until = covered[[start, end]].astype("datetime64[D]").tolist()
        view = replace(view, span=span, since=since, until=until)
        return replace(view, every=view.every or suited_step(view.day_count))

    def after(self, city: Workspace, change: Change) -> Change:
        shown = self.fitted(city)
        first, last = shown.days
        if "span" in change:
            change |= {"since": None, "until": None, "every": None}
        if "since.day" in change:
            first = day_of_log(str(change.pop("since.day")), shown.extent(city))
            change |= {"span": None, "since": first, "until": max(first, last)}
        if "until.day" in change:
            last = day_of_log(str(change.pop("until.day")), shown.extent(city))
            change |= {"span": None, "since": min(first, last), "until": last}
        if "changed.day" in change:
            typed = change.pop("changed.day")
            change["changed"] = day_of_log(str(typed), shown.extent(city)) if typed else None
        if "open_day" in change:
            change |= _on_explore(shown, change.pop("open_day"))
        return super().after(city, change)


def _on_explore(view: TrendsView, day: object) -> Change:
    """It shows that whole day for everyone, whatever Explore was asked before."""
    place = view.chosen[0] if len(view.chosen) == 1 else None
    cleared = dict.fromkeys(["days", "weekdays", "ask", "live", *PROFILES])
    whole_day = {"day": day, "minute": 0, "minutes": WHOLE_DAY_MINUTES}
    return cleared | whole_day | {"page": "explore", "by": view.by, "place": place}


def _quick_days(span: str, first: date, last: date) -> tuple[date, date]:
    if span == "month":
        return last_month(first, last)
    if span in _SPAN_MONTHS:
        start = pd.Timestamp(last + _DAY) - pd.DateOffset(months=_SPAN_MONTHS[span])
        return start.date(), last
    return first, last
