"""Which place had data when. However many places there are, it has only a few rows."""

import numpy as np
from dash.development.base_component import Component

from urmove.common.arrays import Floats
from urmove.dashboard.pages.trends.figures import Figures
from urmove.dashboard.ui.grids import Cell, grid
from urmove.dashboard.ui.widgets import hint, section
from urmove.output import sentences

_MOST_ROWS = 12
_TICKS = 4
_TITLE = "When there was data"


def coverage_section(figures: Figures, noun: str) -> Component:
    shares, step = figures.coverage.to_numpy(), figures.coverage_step
    names = figures.places["name"].tolist()
    order = np.argsort(shares.mean(axis=1), kind="stable")
    notes = []
    if len(names) <= _MOST_ROWS:
        rows = [(names[place], shares[place]) for place in order]
    else:
        rows = _summed_up(shares[order], [names[place] for place in order], noun)
        if len(rows) > 1:
            notes.append(hint("Only those with the longest gaps are named."))
    starts = [start.date() for start in figures.coverage.columns]
    step_names = [sentences.step_name(start, step) for start in starts]
    cells = [
        Cell(row, column, round(share, 2) or None, f"{name} · {step_names[column]}: {share:.0%}")
        for row, (name, of_steps) in enumerate(rows)
        for column, share in enumerate(of_steps.tolist())
    ]
    ticks = [
        (
            column,
            f"{starts[column]:%b %Y}" if step != "day" else sentences.short_day(starts[column]),
        )
        for column in sorted({tick * len(starts) // _TICKS for tick in range(_TICKS)})
    ]
    drawn = grid(
        "trend-coverage",
        _TITLE,
        [name for name, _ in rows],
        [(column, text[:-5] if step == "day" else text) for column, text in ticks],
        cells,
        columns=len(starts),
        style="strips",
        prompt=f"Grey is a {step} with data throughout. A gap is one with none.",
    )
    return section(_TITLE, drawn, *notes)


def _summed_up(shares: Floats, names: list[str], noun: str) -> list[tuple[str, Floats]]:
    """The places come in order of their coverage, the least first."""
    never = int((~shares.any(axis=1)).sum())
    has_gaps = (shares < shares.max(axis=0)).any(axis=1)
    named = [place for place in range(never, len(names)) if has_gaps[place]][:_MOST_ROWS]
    rows = [(names[place], shares[place]) for place in named]
    others = np.setdiff1d(np.arange(never, len(names)), named)
    if len(others):
        label = f"{len(others):,} {'other ' * bool(named)}{noun}{'s' * (len(others) != 1)}"
        rows.append((label, shares[others].mean(axis=0)))
    if never:
        rows.append((f"{never:,} with no data", shares[0]))
    return rows
