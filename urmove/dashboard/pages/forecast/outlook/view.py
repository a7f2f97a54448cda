"""The parameters of Days ahead: a first day, a count of days, and one place or an area."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Annotated, Self

from urmove.dashboard.pages.trends.selection import EVERYWHERE, SelectionView, sources_of
from urmove.dashboard.ui.parameters import Change, within
from urmove.errors import UrmoveError
from urmove.output import phrases
from urmove.trends.outlook.forecast import MOST_DAYS
from urmove.workspace import Workspace, stored_series

OUTLOOK = "outlook"
_DAY = timedelta(days=1)
_FURTHEST_PAST_THE_DATA = timedelta(days=366)


@dataclass(frozen=True)
class OutlookView(SelectionView):
    subject: str = OUTLOOK
    # Without it the outlook starts where the data ends, so a kept address follows each import.
    ahead_from: date | None = None
    ahead_days: Annotated[int, within(1, MOST_DAYS)] = 1
    scored: Annotated[int, within(0, 1)] | None = None  # It is 1 to show the backtest.

    @property
    def first_day(self) -> date:
        """The view must have been fitted."""
        assert self.ahead_from
        return self.ahead_from

    def newest_start(self, city: Workspace) -> date:
        """The day after the data, or the day that live rows are still filling."""
        if city.manifest.has_live_rows and self.source == "log":
            return city.newest.date()
        last: date = self.series(city).days[-1].astype("datetime64[D]").item()
        return last + _DAY

    def start_limits(self, city: Workspace) -> tuple[date, date]:
        first = self.series(city).days[0].astype("datetime64[D]").item()
        return first + _DAY, self.newest_start(city) + _FURTHEST_PAST_THE_DATA

    def has_limits(self, city: Workspace) -> bool:
        """Where counts stand beside a log, the limits are on the log's places."""
        return self.source == sources_of(city)[0]

    def fitted(self, city: Workspace) -> Self:
        view = super().fitted(city)
        if view.outline:
            view = replace(view, by="ap")
        if not stored_series(city, "ap", view.source).has_hours:
            view = replace(view, source=sources_of(city)[0])
        earliest, latest = view.start_limits(city)
        first_day = min(max(view.ahead_from or view.newest_start(city), earliest), latest)
        places = view.places and view.places.partition("|")[0]
        return replace(view, subject=OUTLOOK, ahead_from=first_day, places=places)

    def after(self, city: Workspace, change: Change) -> Change:
        if (typed := change.pop("ahead_from.day", None)) is not None:
            change["ahead_from"] = _day_within(str(typed), *self.fitted(city).start_limits(city))
        if "by" in change:
            change = {"outline": None, "drawing": None} | change
        if "subject" in change:
            change["drawing"] = None
        # A click replaces the chosen place here, where on Trends it adds one.
        return SelectionView.after(replace(self, **EVERYWHERE), city, change)


def _day_within(typed: str, earliest: date, latest: date) -> date:
    try:
        day = date.fromisoformat(typed)
    except ValueError:
        raise UrmoveError("That is not a whole date.") from None
    if not earliest <= day <= latest:
        raise UrmoveError(
            f"An outlook can start from {phrases.day(earliest)} to {phrases.day(latest)}."
        )
    return day
