"""The parameters of the Cells page."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import FiniteFloat

from urmove.cells import DEFAULT_MODEL, HISTORY_CELLS, MODELS, THRESHOLD
from urmove.dashboard.ui.parameters import Change, Parameters, one_of, within
from urmove.workspace import Workspace

TABS = {"trip": "Trip", "bases": "Bases", "routes": "Learnt routes", "scores": "Scores"}
HISTORY_RANGE = 1, 30


@dataclass(frozen=True)
class CellsView(Parameters):
    log: str = ""
    tab: Annotated[str, one_of(TABS)] = "trip"
    trip: Annotated[int, within(1, math.inf)] | None = None  # None leaves it to the page.
    route: Annotated[int, within(1, math.inf)] = 1  # by rank
    place: str | None = None  # a base
    predictor: Annotated[str, one_of(MODELS)] = DEFAULT_MODEL
    threshold: Annotated[FiniteFloat, within(0, 1)] = THRESHOLD
    history: Annotated[int, within(*HISTORY_RANGE)] = HISTORY_CELLS

    def fitted(self, city: Workspace) -> Self:
        logs = city.manifest.cell_logs
        return self if self.log in logs else replace(self, log=next(iter(logs)))

    def after(self, city: Workspace, change: Change) -> Change:
        if "log" in change:
            return change | {"trip": None, "place": None, "route": None}
        if "clicked" in change:
            return {"tab": "bases", "place": change["clicked"]}
        return change
