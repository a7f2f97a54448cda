"""The parameters of the Routes page."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from urmove.dashboard.pages.closure.view import ClosureView
from urmove.dashboard.pages.journeys.view import JourneysView
from urmove.dashboard.ui.parameters import Change, one_of, within
from urmove.dashboard.ui.view import place_at_level
from urmove.workspace import Workspace

ROUTE_VIEWS = {
    "top": "Top routes",
    "streets": "Street load",
    "graph": "Graph",
    "between": "A to B",
    "journeys": "Journeys",
    "closure": "Close a street",
}


@dataclass(frozen=True)
class RoutesView(JourneysView, ClosureView):
    show: Annotated[str, one_of(ROUTE_VIEWS)] = "top"
    k: Annotated[int, within(1, 10)] = 5
    rank: Annotated[int, within(1, 10)] = 1
    origin: str | None = None
    destination: str | None = None
    has_ends: bool = False  # The viewer has had ends, so the page must not pick others.

    questions = ("compare",)

    @property
    def is_between(self) -> bool:
        return self.show == "between" and not self.ask

    def fitted(self, city: Workspace) -> Self:
        return replace(
            super().fitted(city),
            origin=place_at_level(self.origin, self.by, city),
            destination=place_at_level(self.destination, self.by, city),
            has_ends=self.has_ends or bool(self.origin or self.destination),
        )

    def after(self, city: Workspace, change: Change) -> Change:
        shown = self.fitted(city)
        if shown.is_between and "clicked" in change:
            place = change.pop("clicked")
            is_second = shown.origin and not shown.destination
            change |= (
                {"destination": place} if is_second else {"origin": place, "destination": None}
            )
        change = super().after(city, change)
        if change.keys() & {"origin", "destination"}:
            change["has_ends"] = True
        if change.keys() & {"show", "origin", "destination", "by"}:
            change.setdefault("rank", None)
        return change
