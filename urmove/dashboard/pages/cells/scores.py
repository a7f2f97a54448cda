"""How well each model predicts a log: strict accuracy, the slides' figures 3 and 4, and weeks."""

from typing import Any

import pandas as pd
from dash.development.base_component import Component

from urmove.dashboard.pages.cells.cell_map import CellMap
from urmove.dashboard.pages.cells.study import Study
from urmove.dashboard.pages.cells.style import (
    MODEL_COLOURS,
    MODEL_NAMES,
    TRANSITION_KEY,
)
from urmove.dashboard.pages.cells.verdicts import VERDICTS, models_explained, verdicts_explained
from urmove.dashboard.pages.cells.view import CellsView
from urmove.dashboard.ui import charts
from urmove.dashboard.ui.frames import Frame, Row, Scene, dots
from urmove.dashboard.ui.widgets import heading, hint, key, keys, legend, section, table
from urmove.output import phrases
from urmove.output.colours import GREY, SEA, Scale

_ACCURACY = Scale.stepped("Accuracy on trips to this base, %", SEA, [15, 30, 45, 60, 75])
_MOST_ROWS = 8
_SHARES = {"tickformat": ".0%", "range": [0, 1.03], "dtick": 0.25}
_MODELS_DOWN = {
    "autorange": "reversed",
    "showgrid": False,
    "ticklabelstandoff": 8,
    "automargin": True,
}


def show(cell_map: CellMap, view: CellsView) -> Scene:
    study, scores = cell_map.study, cell_map.study.scores.set_index("model").loc[list(MODEL_NAMES)]
    hits = (
        cell_map.replay.predictions(view.predictor).groupby("actual")["hit"].agg(["mean", "size"])
    )
    hits = hits.sort_values("size", ascending=False, kind="stable")
    accuracy, steps = hits["mean"].to_numpy(float), hits["size"].to_numpy(float)
    colours, own = _ACCURACY.classes(100 * accuracy), scores.loc[view.predictor]
    tips = [
        f"{share:.0%} right, over {n:,.0f} steps" for share, n in zip(accuracy, steps, strict=True)
    ]
    frame = Frame(
        [
            (_percent(own["accuracy"]), "right overall"),
            (_percent(own["familiar_accuracy"]), "on familiar trips"),
        ],
        "Accuracy on the way to the busiest bases",
        [
            Row(
                cell_map.name(base),
                f"{share:.0%}",
                float(share),
                SEA[colour],
                {"tab": "bases", "place": base},
            )
            for base, share, colour in zip(hits.index[:_MOST_ROWS], accuracy, colours, strict=False)
        ],
        dots(cell_map.codes(hits.index), colours, steps, 1.5 * steps[0], tips, SEA),
        labels=cell_map.codes(hits.index[:_MOST_ROWS]).tolist(),
    )
    about = f"{own['cells']:,.0f} steps between bases, "
    about += f"{own['familiar_cells']:,.0f} of them on familiar trips"
    details = [
        heading("Scores", [about], None),
        _strict(scores),
        models_explained(),
        _outcomes(study, view.threshold),
        _weeks(study.weeks),
        _memory(scores),
    ]
    often = cell_map.bases["arrivals"].nlargest(_MOST_ROWS).index
    entries = [
        *legend(_ACCURACY, TRANSITION_KEY),
        hint("A larger dot has more steps on the way to it."),
    ]
    return Scene(view, [frame], entries, details, focus=cell_map.bounds(often))


def _percent(share: float) -> str:
    return "–" if pd.isna(share) else f"{share:.1%}"


def _strict(scores: pd.DataFrame) -> Component:
    rows: list[list[object]] = []
    for model, score in scores.iterrows():
        rows.append([key("line", MODEL_COLOURS[model], MODEL_NAMES[model])])
        for part in ("", "familiar_"):
            low, high = 100 * score[f"{part}low"], 100 * score[f"{part}high"]
            interval = "–" if pd.isna(low) else f"{low:.0f}–{high:.0f}%"
            rows[-1] += [_percent(score[f"{part}accuracy"]), interval]
    return section(
        "Strict accuracy: the first choice was the base then reached",
        table(["", "All", "Interval", "Familiar", "Interval"], rows, "scores"),
        hint(
            "95% intervals, from resampling whole trips. A trip is familiar when its two bases "
            "differ and the pair was travelled three times before."
        ),
    )


def _outcomes(study: Study, threshold: float) -> Component:
    by_model = [study.verdicts(model, threshold) for model in MODEL_NAMES]
    traces = [
        _bars(each.words, [own.count(each) / len(own) for own in by_model], each.colour, ".0%")
        | {"textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
        for each in VERDICTS
    ]
    layout: dict[str, Any] = {
        "barmode": "stack",
        "hovermode": "y unified",
        "uniformtext": {"mode": "hide", "minsize": 10},
    }
    return section(
        f"First choices at a threshold of {phrases.percent(threshold)} (Laasonen's figure 3)",
        charts.chart("outcomes", traces, 150, _SHARES, _MODELS_DOWN, **layout),
        verdicts_explained(),
    )


def _memory(scores: pd.DataFrame) -> Component:
    trace = _bars("Memory", scores["memory"].tolist(), [*MODEL_COLOURS.values()], ",")
    return section(
        "Memory, in ids and numbers stored (Laasonen's figure 4)",
        charts.chart(
            "memory",
            [trace | {"textposition": "auto", "outsidetextfont": {"color": GREY}}],
            130,
            {"visible": False},
            _MODELS_DOWN,
            hovermode="y",
        ),
    )


def _weeks(weeks: pd.DataFrame) -> Component:
    traces = [
        charts.line(
            MODEL_NAMES[model],
            MODEL_COLOURS[model],
            each["week"].dt.strftime("%Y-%m-%d"),
            each["accuracy"],
            ".0%",
            mode="lines+markers" if len(each) < 3 else "lines",
        )
        for model, each in weeks.groupby("model", sort=False)
    ]
    return section(
        "Strict accuracy as the weeks pass",
        charts.chart("weeks", traces, 170, {"type": "date", "tickformat": "%-d %b"}, _SHARES),
        keys(*(key("line", MODEL_COLOURS[model], name) for model, name in MODEL_NAMES.items())),
    )


def _bars(name: str, values: list[float], colour: str | list[str], form: str) -> dict[str, Any]:
    """One for each model; `form` is the d3 format of the values."""
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "x": values,
        "y": list(MODEL_NAMES.values()),
        "marker": {"color": colour, "line": {"width": 0}},
        "texttemplate": f"%{{x:{form}}}",
        "hovertemplate": f"%{{x:{form}}}",
    }
