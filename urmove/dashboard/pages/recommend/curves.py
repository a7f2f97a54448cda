"""How four policies learn, on simulated rewards."""

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.server.jobs import Job
from urmove.dashboard.ui import charts
from urmove.dashboard.ui.progress import job_progress
from urmove.dashboard.ui.widgets import heading, hint, key, section, table
from urmove.dashboard.ui.wording import as_field
from urmove.output.colours import DISTINCT, GREY
from urmove.recommend.simulation import SMOOTHING_ROUNDS, Simulated
from urmove.workspace import Workspace

_COLOURS = [GREY, DISTINCT[4], DISTINCT[3], DISTINCT[0]]
_MEASURES = {
    "accuracy": f"Accuracy: the share accepted, of the last {SMOOTHING_ROUNDS}",
    "diversity": "Diversity so far: 1 is every service equally often",
}


def curves_panel(city: Workspace, job: Job) -> list[Component]:
    warning = html.P(
        "The rewards are simulated, from tastes that we made up. This shows how the policies "
        "behave, and nothing about real people.",
        className="caution",
    )
    panel = [heading("Learning curves", [], None), warning]
    if job.error:
        return [*panel, html.P(job.error.worded(as_field))]
    if not isinstance(job.result, Simulated):
        return [*panel, job_progress(city, job, "Simulating")]
    curves, totals, _ = job.result
    colour = dict(zip(totals.index, _COLOURS, strict=True))
    rows = [
        [key("dot", colour[policy], policy), f"{accuracy:.2f}", f"{diversity:.2f}"]
        for policy, accuracy, diversity in totals.itertuples()
    ]
    panel.append(table(["All rounds", "Accuracy", "Diversity"], rows, "scores"))
    for measure, title in _MEASURES.items():
        lines = [
            charts.line(policy, colour[policy], own["round"], own[measure], ".2f")
            for policy, own in curves.groupby("policy", sort=False)
        ]
        x_axis, y_axis = {"title": {"text": "Recommendations"}}, {"range": [0, 1.02], "dtick": 0.25}
        panel.append(section(title, charts.chart(f"{measure}-curves", lines, 160, x_axis, y_axis)))
    return [
        *panel,
        hint(
            "One run, with the same visitors for every policy. Another can differ by 0.1, "
            "which is more than the forecast adds."
        ),
    ]
