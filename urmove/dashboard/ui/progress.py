"""How a page shows a background job that has no result yet."""

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.server.audience import Audience
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.ui.inputs import action
from urmove.dashboard.ui.widgets import hint, section
from urmove.workspace import Workspace

CANCEL_JOB, RESTART_JOB = "cancel_job", "restart_job"  # The shell takes these on every page.


def job_progress(city: Workspace, job: Job, doing: str) -> Component:
    if job.is_cancelled:
        title, parts = f"{doing}: cancelled", []
        control = action("Start again", RESTART_JOB, job.id, className="chip")
    else:
        share_done = job.share_done or 0
        title = f"{doing}: {share_done:.0%}"
        parts = [
            html.Progress(value=str(share_done), max=1),
            hint("It goes on while you use the other pages."),
        ]
        control = action("Cancel", CANCEL_JOB, job.id, className="chip")
    if not isinstance(city, Audience):
        parts.append(html.Div(control, className="chips"))
    return section(title, *parts)
