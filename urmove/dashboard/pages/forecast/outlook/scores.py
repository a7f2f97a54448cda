"""The outlook's backtest, beside the simple forecasts that it has to beat."""

from functools import partial

import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.forecast.outlook.view import OutlookView
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.ui.progress import job_progress
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.widgets import bar, button, hint, section
from urmove.dashboard.ui.wording import as_field
from urmove.errors import UrmoveError
from urmove.output.colours import FLOW, GREY
from urmove.workspace import Workspace

_TITLE = "How good is it?"


def scores_section(city: Workspace, view: OutlookView) -> tuple[Component, bool]:
    """Also say whether its job is still running."""
    if not view.scored:
        start = button("Test it on the last eight weeks", {"scored": 1}, className="chip")
        return section(_TITLE, html.Div(start, className="chips")), False
    job = _job(city, view.by, view.source)
    if job.error:
        return section(_TITLE, hint(job.error.worded(as_field))), False
    if job.result is None:
        return job_progress(city, job, "Scoring past outlooks"), job.is_running
    scores = job.result
    if scores["error_percent"].isna().any():
        return section(_TITLE, hint("Nothing was counted in the hours that have figures.")), False
    worst = max(scores["error_percent"].max(), 1)
    rows = [
        bar(name.capitalize(), f"{error:.1f}%", error / worst, FLOW if name == "outlook" else GREY)
        for name, error in zip(scores["forecast"], scores["error_percent"], strict=True)
    ]
    about = (
        "The misses as a share of the counts, one day ahead, on every fifth day of the data’s "
        f"last eight weeks. Lower is better. The 80% interval held "
        f"{scores['interval_holds'][0]:.0%} of {scores['hours'][0]:,} hourly counts."
    )
    return section("The error of past outlooks", *rows, hint(about)), False


def scores_table(city: Workspace, view: OutlookView) -> pd.DataFrame:
    job = _job(city, view.by, view.source)
    if job.result is None:
        raise job.error or UrmoveError("The backtest has not ended yet.")
    return pd.DataFrame(job.result)


@remembered(8, coarse_version)
def _job(city: Workspace, by: str, of: str) -> Job:
    return Job(partial(city.outlook_backtest, by=by, of=of))
