"""The parameters of the Cells page."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import FiniteFloat

from urmove.cells import DEFAULT_MODEL, HISTORY_CELLS, MODELS, THRESHOLD
from urmove.cells.kept_replays import KeptReplays
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.ui.parameters import Change, Parameters, one_of, within
from urmove.workspace import Workspace

TABS = {"trip": "Trip", "bases": "Bases", "routes": "Learnt routes", "scores": "Scores"}
HISTORY_RANGE = 1, 30
_MOST_TRIPS = 10**9


@dataclass(frozen=True)
class CellsView(Parameters):
    log: str = ""
    tab: Annotated[str, one_of(TABS)] = "trip"
    trip: Annotated[int, within(1, _MOST_TRIPS)] | None = None  # None leaves it to the page.
    route: Annotated[int, within(1, _MOST_TRIPS)] = 1  # by rank
    place: str | None = None  # the base that is shown
    base: str | None = None  # The viewer's choice is kept apart from the other pages' `place`.
    predictor: Annotated[str, one_of(MODELS)] = DEFAULT_MODEL
    threshold: Annotated[FiniteFloat, within(0, 1)] = THRESHOLD
    history: Annotated[int, within(*HISTORY_RANGE)] = HISTORY_CELLS

    def fitted(self, city: Workspace) -> Self:
        logs = city.manifest.cell_logs
        log = self.log if self.log in logs else next(iter(logs))
        history = self.history
        # The read-only link may see another length that the owner has replayed, but starts none.
        kept = KeptReplays(city.path, city.cell_logs.version(log))
        if isinstance(city, Audience) and not kept.has(history):
            history = HISTORY_CELLS
        return replace(self, log=log, place=self.base or self.place, history=history)

    def after(self, city: Workspace, change: Change) -> Change:
        if "log" in change:
            return change | {"trip": None, "base": None, "route": None}
        if "clicked" in change:
            return {"tab": "bases", "base": change["clicked"]}
        if "place" in change:
            change["base"] = change.pop("place")
        return change
