"""The outlook's tables for a view. A model that is not yet fitted is left to a job."""

from dataclasses import replace
from datetime import date
from functools import partial

import pandas as pd

from urmove.common.clock import day_bounds_us
from urmove.common.progress import OnProgress
from urmove.dashboard.pages.forecast.outlook.view import OutlookView
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.ui.remembering import remembered
from urmove.output.outlook_hours import Hours, hours_in
from urmove.trends.capacity import hours_over
from urmove.trends.outlook.fitting import UnfittedError
from urmove.trends.outlook.forecast import make_outlook
from urmove.trends.outlook.history import Source
from urmove.workspace import Workspace, stored_series, stored_state


class AwaitedFitError(UnfittedError):
    """The outlook has to wait for this job."""

    def __init__(self, fit_name: str, job: Job) -> None:
        super().__init__(fit_name)
        self.job = job


def outlook_table(city: Workspace, view: OutlookView) -> pd.DataFrame:
    """Raises AwaitedFitError while its model is being fitted."""
    return _table(city, view.first_day, view.ahead_days, view.by, view.source)


def hours_of(city: Workspace, view: OutlookView) -> Hours:
    return hours_in(outlook_table(city, view), view.series(city).places)


def limits_of(city: Workspace, view: OutlookView) -> pd.DataFrame:
    limits = city.capacities()
    return limits if view.has_limits(city) else limits[:0]


def over_limits(city: Workspace, view: OutlookView) -> pd.DataFrame:
    """It is `city.over_capacity`, without a fit in the request."""
    return hours_over(limits_of(city, view), lambda by: outlook_table(city, replace(view, by=by)))


@remembered(4)
def _table(city: Workspace, first_day: date, days: int, by: str, of: str) -> pd.DataFrame:
    make = partial(_make, city, first_day, days, by, of)
    try:
        return make(may_fit=False)
    except UnfittedError as unfitted:
        job = _fitting(city, unfitted.fit_name, work=partial(_fit, city, first_day, by, of))
        if job.error:
            raise job.error from None
        if not job.result:
            raise AwaitedFitError(unfitted.fit_name, job) from None
    return make()  # The job found too little to learn from, or the disk would not keep its fit.


@remembered(32, lambda city: None)  # A fit's name already follows the data that it learns from.
def _fitting(city: Workspace, fit_name: str, *, work: partial[bool]) -> Job:
    return Job(work)


def _fit(city: Workspace, first_day: date, by: str, of: str, progress: OnProgress) -> bool:
    _make(city, first_day, 1, by, of, progress=progress)
    return True


def _make(
    city: Workspace,
    first_day: date,
    days: int,
    by: str,
    of: str,
    *,
    may_fit: bool = True,
    progress: OnProgress | None = None,
) -> pd.DataFrame:
    city = city.pinned()
    source = Source(stored_state(city), by, of, city.privacy, may_fit, progress)
    from_us, _ = day_bounds_us(first_day, city.timezone)
    return make_outlook(source, stored_series(city, by, of), from_us, days)
