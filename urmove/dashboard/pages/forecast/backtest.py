"""The backtest of the chosen day: every model beside `stay`, and a map of where it errs."""

from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.forecast.shared import MODEL_COLOURS, MODEL_NAMES
from urmove.dashboard.pages.forecast.view import MEASURES, ForecastView
from urmove.dashboard.server.jobs import Job
from urmove.dashboard.ui import charts, words
from urmove.dashboard.ui.frames import Frame, Notice, Row, Scene, dots, privacy_notice
from urmove.dashboard.ui.inputs import choice
from urmove.dashboard.ui.progress import job_progress
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import heading, hint, key, legend, section, table
from urmove.dashboard.ui.wording import as_field
from urmove.forecast.backtest import Backtest
from urmove.forecast.models import DEFAULT_MODEL
from urmove.forecast.verdict import verdict
from urmove.output import phrases
from urmove.output.colours import GREY, HEAT, Scale
from urmove.privacy import WITHHELD
from urmove.workspace import Workspace

_ERROR = Scale.stepped("Brier score of those who connect there", HEAT, [0.2, 0.35, 0.5, 0.65, 0.8])
_MOST_ROWS = 8
# The column, its d3 format, and what it means.
_MEASURES = {
    "brier": (
        "brier",
        ".3f",
        "Squared error of the chances: 0 is perfect, and 2 is sure and wrong.",
    ),
    "from_ap": (
        "from_ap_brier",
        ".3f",
        "The Brier score from the place alone, which is the forecast that the map draws.",
    ),
    "top_1": ("top_1", ".0%", "How often the first choice was right."),
    "top_3": ("top_3", ".0%", "How often one of the first three choices was right."),
    "movers": ("movers_top_1", ".0%", "Of those who moved, how often their place ranked first."),
    "crowd": ("crowd_error", ".2f", "The mean error in the size of the crowd at a place."),
}


def scene(city: Workspace, view: ForecastView) -> Scene:
    view = replace(view, place=None)
    job, people = _job(city, view.day, view.by), city.words.people
    day = f"{view.day:%a} {view.day.day} {view.day:%b %Y}"
    if isinstance(job.result, Backtest):
        result = job.result
        about = f"{day}, a forecast every {result.every_minutes} min from what was known then"
        panel = [heading("Backtest", [about], None), *_panel(city, result, view)]
        entries = [
            *legend(_ERROR),
            hint(f"Over all 15 minutes; lower is better. Larger dots hold more {people}."),
        ]
        return Scene(view, [_frame(city, view, result)], entries, panel)
    panel = [heading("Backtest", [day], None)]
    if job.error:
        notice = Notice(job.error.worded(as_field), urgent=True)
        return Scene(view, [Frame([], notice=notice)], details=panel)
    panel.append(job_progress(city, job, "Scoring every model"))
    return Scene(view, details=panel, unfinished=job.is_running)


@remembered(32, coarse_version)
def _job(city: Workspace, day: date, by: str) -> Job:
    return Job(partial(city.backtest, *View(day=day).whole_day().span(city.timezone), by=by))


def _frame(city: Workspace, view: ForecastView, result: Backtest) -> Frame:
    places, summary = city.places(view.by), result.summary().loc[view.model]
    errors = result.places[result.places["model"] == view.model].sort_values(
        "brier", ascending=False, kind="stable"
    )
    place, brier = places.labels.get_indexer(errors["ap"]), errors["brier"].to_numpy()
    people, colour = errors["people"].to_numpy(float), _ERROR.classes(brier)
    tips = [
        f"Brier score {score:.2f} over {city.words.of_people(count)}; "
        f"the crowd was off by {error:.1f}"
        for score, count, error in zip(brier, people, errors["crowd_error"], strict=True)
    ]
    busy = np.flatnonzero(errors["people"] >= errors["people"].median())
    frame = Frame(
        [
            (f"{summary['brier']:.3f}", "Brier score"),
            (f"{summary['from_ap_brier']:.3f}", "by place alone"),
            (phrases.percent(summary["top_1"]), "first choice right"),
        ],
        "Busy places where it errs most",
        [
            Row(
                places.names[place[row]],
                f"{brier[row]:.2f}",
                brier[row] / 2,
                HEAT[colour[row]],
                {"place": places.labels[place[row]], "subject": "person"},
            )
            for row in busy[:_MOST_ROWS]
        ],
        dots(place, colour, people, people.max(initial=10), tips, HEAT),
        labels=place.tolist() if view.by == "zone" else [],
    )
    if withheld := result.places.attrs[WITHHELD]:
        text = f"Not on this map: {withheld:,} {places.noun}s, with {words.few_people(city)}."
        frame.notice = privacy_notice(city, view, text, urgent=errors.empty)
    return frame


def _panel(city: Workspace, result: Backtest, view: ForecastView) -> list[Component]:
    people, person = city.words.people, city.words.person
    summary, (column, form, meaning) = result.summary(), _MEASURES[view.measure]
    rows = [
        [
            key("line", MODEL_COLOURS[model], MODEL_NAMES[model]),
            *(
                "–" if pd.isna(scores[c]) else format(scores[c], f)
                for c, f, _ in _MEASURES.values()
            ),
        ]
        for model, scores in summary.iterrows()
    ]
    note = f"{summary['cases'].iloc[0]:,} cases: {people} that had just connected, "
    note += "1, 5, 10 and 15 minutes on. By place is the Brier score of the forecast that "
    note += f"“One {person}” draws, which knows only the place; the others know the {person} too. "
    note += f"Crowd is the error in {people} at a place, 15 minutes on."
    if pd.notna(holds := summary["interval_holds"][DEFAULT_MODEL]):
        note += f" The 80% interval held {holds:.0%} of the larger crowds."
    by_minute = [
        charts.line(
            MODEL_NAMES[model], MODEL_COLOURS[model], scores["minute"], scores[column], form
        )
        for model, scores in result.scores.groupby("model", sort=False)
    ]
    calibration = [
        charts.line(
            "Ideal",
            GREY,
            [0, 1],
            [0, 1],
            ".0%",
            line={"color": GREY, "width": 1, "dash": "dot"},
            hoverinfo="skip",
            hovertemplate=None,
        ),
        *(
            charts.line(
                MODEL_NAMES[model],
                MODEL_COLOURS[model],
                bands["stated"],
                bands["came_true"],
                ".0%",
                mode="lines+markers",
            )
            for model, bands in result.calibration.groupby("model", sort=False)
        ),
    ]
    winner = html.P(verdict(summary.rename(MODEL_NAMES), person), id="verdict")
    shares = {"tickformat": ".0%", "range": [-0.02, 1.03], "dtick": 0.25}
    return [
        html.Section([winner, table(["", *MEASURES.values()], rows, "scores"), hint(note)]),
        section(
            "By minute ahead",
            choice(view, "measure", "Score", MEASURES),
            charts.chart(
                "by-minute",
                by_minute,
                160,
                charts.MINUTES_AHEAD,
                {"tickformat": form.replace(".3", ".1")},
            ),
            hint(meaning),
        ),
        section(
            "Calibration: how often a stated chance came true",
            charts.chart(
                "calibration",
                calibration,
                180,
                shares | {"title": {"text": "Stated chance"}},
                shares,
                hovermode="closest",
            ),
        ),
    ]
