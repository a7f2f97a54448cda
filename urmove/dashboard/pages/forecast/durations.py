"""The paper's preliminary study, over the whole log: its figures 5 to 7."""

from dataclasses import replace

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from urmove.common.clock import describe_span
from urmove.dashboard.pages.forecast.view import ForecastView
from urmove.dashboard.ui import charts, words
from urmove.dashboard.ui.frames import Frame, Row, Scene, dots, privacy_notice
from urmove.dashboard.ui.place_panel import timeout_hint
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.widgets import figures, heading, hint, key, keys, legend, section
from urmove.mobility.durations import PASS_MEDIAN_MINUTES, STAY_MEAN_MINUTES, Durations
from urmove.output import phrases
from urmove.output.colours import ARRIVING, FLOW, GREY, Scale
from urmove.privacy import WITHHELD
from urmove.workspace import Workspace

_KINDS = Scale(
    "How a place is used",
    [ARRIVING, "#f2b134", GREY],
    [
        f"Stay: a mean of {STAY_MEAN_MINUTES} min or more",
        f"Pass through: most leave within {PASS_MEDIAN_MINUTES} min",
        "Some of each",
    ],
)
_MOST_ROWS = 4


def scene(city: Workspace, view: ForecastView) -> Scene:
    places = city.places(view.by)
    study = _study(city, view.by)
    kinds, (first, last) = study.places, city.days
    kind = pd.Index(["stay", "pass", "mixed"]).get_indexer(kinds["kind"])
    place, people = places.labels.get_indexer(kinds["ap"]), kinds["people"].to_numpy(float)
    spans = list(
        map(phrases.visit_length, kinds["mean_duration_s"], kinds["timeout_share"], strict=True)
    )
    busiest = np.argsort(-people, kind="stable")
    most = people.max(initial=1)
    mean_s = kinds["mean_duration_s"].to_numpy()
    listed = np.concatenate([busiest[kind[busiest] == step][:_MOST_ROWS] for step in (0, 1)])
    listed = listed[np.lexsort([-mean_s[listed], kind[listed]])]
    frame = Frame(
        [
            (f"{(kind == 0).sum():,}", f"where {city.words.people} stay"),
            (f"{(kind == 1).sum():,}", "passed through"),
        ],
        "The busiest of each, by mean visit",
        [
            Row(
                places.names[place[row]],
                spans[row],
                mean_s[row] / mean_s[listed].max(initial=1),
                _KINDS.colours[kind[row]],
                {"place": kinds["ap"][row], "subject": "person"},
            )
            for row in listed
        ],
        dots(place, kind, people, most, [f"Mean visit {span}" for span in spans], _KINDS.colours),
        labels=place[busiest].tolist() if view.by == "zone" else [],
    )
    if withheld := kinds.attrs[WITHHELD]:
        text = f"No figures for {withheld:,} {places.noun}s, with {words.few_people(city)}."
        frame.notice = privacy_notice(city, view, text, urgent=kinds.empty)
    panel = [
        heading("How long visits last", [f"The whole log, {first:%d %b} to {last:%d %b %Y}"], None)
    ]
    if study.summary["visits"] > 0:
        panel += [*timeout_hint(city, kinds), *_panel(study)]
    return Scene(replace(view, place=None), [frame], legend(_KINDS), panel)


@remembered(4)
def _study(city: Workspace, by: str) -> Durations:
    return city.durations(by=by)


def _panel(study: Durations) -> list[Component]:
    summary, spread, course, hours = (
        study.summary,
        study.distribution,
        study.over_time,
        study.by_hour,
    )
    labels = [
        describe_span(seconds).replace(" min", "m").replace(" ", "") for seconds in spread["to_s"]
    ]
    distribution = charts.line("Visits", FLOW, labels, spread["visits"], ",", type="bar")
    by_hour = charts.line("Mean", FLOW, hours["hour"], hours["mean_s"] / 60, ".1f", type="bar")
    times = course["time"].dt.strftime("%Y-%m-%d %H:%M")
    over_time = [
        *charts.band("8 in 10", FLOW, times, course["p10_s"] / 60, course["p90_s"] / 60, ".2~f"),
        charts.line("Median", FLOW, times, course["median_s"] / 60, ".2~f"),
    ]
    log_axis = {"type": "log", "tickvals": [0.1, 1, 10, 100, 1000]}
    correlations = [
        (
            "–" if pd.isna(summary[name]) else f"{summary[name]:+.3f}",
            f"{name.capitalize()} correlation",
        )
        for name in ("pearson", "spearman")
    ]
    return [
        figures(
            [(describe_span(summary[f"{name}_s"]), f"{name} visit") for name in ("mean", "median")]
        ),
        section(
            f"{summary['visits']:,.0f} visits, by length, up to…",
            charts.chart(
                "distribution",
                [distribution],
                130,
                {"tickangle": 0, "tickfont": {"size": 9}},
                {"nticks": 4},
            ),
        ),
        section(
            "Length against time, in minutes",
            charts.chart(
                "over-time",
                over_time,
                130,
                {"tickformat": "%a %e", "hoverformat": "%a %e %b %H:%M", "dtick": _tick_ms(course)},
                log_axis,
            ),
            keys(key("line", FLOW, "Median"), key("line", FLOW + "44", "8 in 10 visits", 10)),
        ),
        section(
            "Mean length by the hour of its start, in minutes",
            charts.chart(
                "by-hour", [by_hour], 110, {"dtick": 3, "range": [-0.6, 23.6]}, {"nticks": 4}
            ),
        ),
        section(
            "Length and time of day",
            figures(correlations),
            hint("0 would mean that visits neither grow nor shrink through the day."),
        ),
    ]


def _tick_ms(course: pd.DataFrame) -> int:
    days = (course["time"].iloc[-1] - course["time"].iloc[0]).days
    return int(days // 7 + 1) * 86_400_000
