"""One trip, as a frame for each step and one for the arrival."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice

import numpy as np

from urmove.cells import Aligned, Route
from urmove.cells.evaluation import is_near_miss
from urmove.dashboard.pages.cells.cell_map import CellMap
from urmove.dashboard.pages.cells.step import Said, Step, StepFrame, line_up
from urmove.dashboard.pages.cells.style import BASE_KEY, MODEL_NAMES, TRANSITION_KEY
from urmove.dashboard.pages.cells.verdicts import RIGHT, VERDICTS, WRONG, WRONG_CLOSE, Verdict
from urmove.dashboard.pages.cells.view import CellsView
from urmove.dashboard.ui.frames import Line, Row, Scene, dots, sizes
from urmove.dashboard.ui.widgets import key, legend
from urmove.output import phrases
from urmove.output.colours import FLOW, GREY, HEAT, LEAVING, Scale

_CHANCE = Scale.stepped("Chance of being the next base, %", HEAT, [5, 15, 30, 50, 75])
_NOW = "#1f66d6"
_MOST_BASES = 5
_LEAST_CHANCE = 0.005
_LARGEST_DOT_CHANCE = 1.5
# A trip may have thousands of steps, so each frame holds only what is near its own.
_TRAIL_CELLS = 60
_ROUTE_REACH = 40


def show(cell_map: CellMap, view: CellsView) -> Scene:
    trip = _Trip(cell_map, view)
    steps = [trip.step(index) for index in range(len(trip.cells))]
    steps.append(trip.arrival(steps[-1]))
    strips = [
        (name, [*(each.colour for each in trip.verdicts[model]), GREY])
        for model, name in MODEL_NAMES.items()
    ]
    entries = [
        key("line", FLOW, "History", 4),
        key("line", LEAVING, "Best route", 4),
        BASE_KEY,
        key("outline", GREY, "Base reached"),
        TRANSITION_KEY,
    ]
    chances = cell_map.replay.probabilities(view.predictor)[
        trip.first : trip.first + len(trip.cells)
    ]
    likely = [base for each in chances for base, p in islice(each.items(), 2) if p >= 0.25]
    focus = cell_map.bounds([trip.origin, *trip.cells, trip.actual, *likely])
    frames = [step.with_panel() for step in steps]
    return Scene(view, frames, legend(_CHANCE, *entries), focus=focus, strips=strips)


def day_name(time: datetime) -> str:
    return f"{time:%a} {time.day} {time:%b %Y}"


class _Trip:
    def __init__(self, cell_map: CellMap, view: CellsView) -> None:
        self.cell_map, self.view, row = cell_map, view, cell_map.study.trips.loc[view.trip]
        self.origin, self.actual, self.end = row["origin"], row["destination"], row["end"]
        self.first = int(row["first_step"])
        span = slice(self.first, self.first + int(row["steps"]))
        steps = cell_map.replay.steps.iloc[span]
        self.cells: list[str] = steps["cell"].tolist()
        self.times: list[datetime] = steps["time"].tolist()
        self.verdicts = {m: cell_map.study.verdicts(m, view.threshold)[span] for m in MODEL_NAMES}
        self.about = (
            f"{day_name(row['start'])} · {'a' if row['familiar'] else 'not a'} familiar trip"
        )

    def step(self, index: int) -> StepFrame:
        cell_map, cell, matched = (
            self.cell_map,
            self.cells[index],
            self.cell_map.replay.matches[self.first + index],
        )
        chances = self._chances(self.view.predictor, index)
        shown = {b: p for b, p in islice(chances.items(), _MOST_BASES) if p >= _LEAST_CHANCE}
        p, texts = np.array([*shown.values()]), [*map(phrases.percent, shown.values())]
        colours = _CHANCE.classes(100 * p)
        columns = matched.route.align(matched.history) if matched.route else []
        columns = columns or [Aligned((), (seen,)) for seen in matched.history]
        frame = StepFrame(
            [
                (cell_map.brief(cell), "current cell"),
                (texts[0] if texts else "–", "first choice"),
                (phrases.percent(matched.similarity) if matched.route else "–", "route match"),
            ],
            "Next base",
            [
                Row(
                    cell_map.name(base),
                    text,
                    shown[base],
                    HEAT[colour],
                    {"tab": "bases", "place": base},
                    chosen=base == self.actual,
                )
                for base, text, colour in zip(shown, texts, colours, strict=True)
            ],
            dots(cell_map.codes(shown), colours, p, _LARGEST_DOT_CHANCE, texts, HEAT),
            self._route_line(columns) + self._lines(index + 1),
            cell_map.codes(
                [cell, *islice(shown, 3), self.actual, self.origin, *shown, *cell_map.named]
            ).tolist(),
            self._pins(index + 1),
            [
                (
                    cell_map.code[self.actual],
                    0.2 + sizes(np.array([chances.get(self.actual, 0)]), _LARGEST_DOT_CHANCE)[0],
                )
            ],
        )
        if (rest := 1 - p.sum()) >= _LEAST_CHANCE and chances:
            frame.rows.append(Row("Other bases", phrases.percent(rest), float(rest), GREY))
        verdict = self.verdicts[self.view.predictor][index]
        frame.step = Step(
            cell_map.between(self.origin, self.actual),
            self.about,
            f"Step {index + 1:,} of {len(self.cells):,}",
            f"{self.times[index]:%H:%M:%S}",
            f"{MODEL_NAMES[self.view.predictor]}: {verdict.words}",
            verdict.colour,
            f"{self._why(chances, verdict)} The slides call this “{verdict.outcome}”.",
            "What each model said",
            [self._said(model, index) for model in MODEL_NAMES],
            "The history, over the best-matching route",
            line_up(cell_map, columns, cell),
            self._route_note(matched.route, matched.similarity),
        )
        return frame

    def arrival(self, last: StepFrame) -> StepFrame:
        """The last step's chances, with how each model did on the whole trip."""
        assert last.step
        steps, said = len(self.cells), []
        for model, name in MODEL_NAMES.items():
            firsts = [next(iter(self._chances(model, index)), None) for index in range(steps)]
            hits = firsts.count(self.actual)
            usual = max(VERDICTS, key=self.verdicts[model].count)
            right = f"{hits:,} of {steps:,} right"
            chosen = model == self.view.predictor
            said.append(
                Said(
                    name,
                    right,
                    phrases.percent(hits / steps),
                    usual.words,
                    usual.colour,
                    chosen,
                )
            )
        minutes = max((self.end - self.times[0]).total_seconds(), 0) / 60
        step = replace(
            last.step,
            count="Arrived",
            clock=f"{self.end:%H:%M:%S}",
            outcome=f"Arrived at {self.cell_map.name(self.actual)}",
            colour=GREY,
            why=f"After {minutes:,.0f} min. Only now do the models learn this trip.",
            said_title="First choices on this trip, and the usual outcome",
            said=said,
        )
        return replace(
            last,
            figures=[(self.cell_map.brief(self.actual), "base reached"), *last.figures[1:]],
            title="Next base, at the last step",
            lines=self._lines(steps + 1),
            labels=last.labels[1:],
            pins=[
                (self.cell_map.code[self.origin], "A", _NOW),
                (self.cell_map.code[self.actual], "B", _NOW),
            ],
            step=step,
        )

    def _chances(self, model: str, index: int) -> dict[str, float]:
        return self.cell_map.replay.probabilities(model)[self.first + index]

    def _said(self, model: str, index: int) -> Said:
        base, p = next(iter(self._chances(model, index).items()), (None, 0))
        what = (self.cell_map.name(base), phrases.percent(p)) if base else ("No prediction", "–")
        verdict, chosen = self.verdicts[model][index], model == self.view.predictor
        return Said(MODEL_NAMES[model], *what, verdict.words, verdict.colour, chosen)

    def _why(self, chances: dict[str, float], verdict: Verdict) -> str:
        if not chances:
            return "It has learnt nothing that applies here, so it makes no prediction."
        first, limit = next(iter(chances)), f"the threshold of {self.view.threshold:.0%}"
        said = f"{self.cell_map.name(first)} at {phrases.percent(chances[first])}"
        side = "above" if verdict in (RIGHT, WRONG) else "not above"
        if first == self.actual:
            return f"{said} is right, and {side} {limit}."
        if verdict == WRONG_CLOSE:
            actual = self.cell_map.name(self.actual)
            if is_near_miss(chances, self.actual, onward=()):
                return f"{said} is wrong, but {actual} is a close second."
            return f"{said} is wrong, but its route and that to {actual} have yet to part."
        return f"{said} is wrong, and {side} {limit}."

    def _lines(self, passed: int) -> list[Line]:
        way = [self.origin, *self.cells, self.actual][: passed + 1]
        trail, history = (
            self.cell_map.path(zip(way[-count:], strict=True))
            for count in (_TRAIL_CELLS, self.view.history + (passed <= self.view.history))
        )
        return [
            Line(trail, FLOW, 3, "Earlier on this trip", opacity=0.55),
            Line(history, FLOW, 5, "History", "route"),
        ]

    def _pins(self, passed: int) -> list[tuple[int, str, str]]:
        *before, now = self.cell_map.codes(
            self.cells[max(passed - self.view.history, 0) : passed]
        ).tolist()
        return [
            *((code, "", FLOW) for code in before),
            (self.cell_map.code[self.origin], "A", _NOW),
            (now, "●", _NOW),
        ]

    def _route_line(self, columns: Sequence[Aligned]) -> list[Line]:
        at = max(index for index, column in enumerate(columns) if column.history)
        near = columns[max(at - _ROUTE_REACH, 0) : at + _ROUTE_REACH]
        points = self.cell_map.path(column.group for column in near)
        return [Line(points, LEAVING, 5, "Best-matching route", "route", shift_px=6)]

    def _route_note(self, route: Route | None, similarity: float) -> str:
        if not route:
            return "No route learnt so far from this base has any of these cells."
        trips = f"{route.trips:,} earlier trip{'s' * (route.trips > 1)}"
        return (
            f"{self.cell_map.between(route.origin, route.destination)}, from {trips}, holds "
            f"{similarity:.0%} of the history in order. Cells in brackets come in any order."
        )
