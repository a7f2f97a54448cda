"""The parameters of the Routes page."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from urmove.dashboard.pages.closure.view import ClosureView
from urmove.dashboard.pages.journeys.view import JourneysView
from urmove.dashboard.ui.opening import opening_view
from urmove.dashboard.ui.parameters import Change, one_of, within
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.view import place_at_level
from urmove.privacy import WITHHELD_SHARE
from urmove.workspace import Workspace

ROUTE_VIEWS = {
    "flows": "Flow map",
    "top": "Top routes",
    "streets": "Street load",
    "between": "A to B",
    "journeys": "Journeys",
    "closure": "Close a street",
}
RANKINGS = {"score": "Score", "people": "People", "graph": "Heaviest paths"}
_OLD_FLOW_MAP = "graph"  # Addresses from before the flow map name it so.
_ENOUGH_ROUTES = 3
_MOST_WITHHELD_SHARE = 0.5


@dataclass(frozen=True)
class RoutesView(JourneysView, ClosureView):
    show: Annotated[str, one_of([*ROUTE_VIEWS, _OLD_FLOW_MAP])] = ""  # The data sets the default.
    clusters: Annotated[int, within(0, 1)] | None = None  # 0 for a flow map of the places as such
    closer: Annotated[int, within(-20, 20)] = 0  # zoom levels, from where the map opens
    arrows: Annotated[int, within(1, 500)] = 50
    ranking: Annotated[str, one_of(RANKINGS)] = "score"
    k: Annotated[int, within(1, 10)] = 5
    rank: Annotated[int, within(1, 10)] = 1
    origin: str | None = None
    destination: str | None = None
    has_ends: bool = False  # The viewer has had ends, so the page must not pick others.

    questions = ("compare",)

    @property
    def is_between(self) -> bool:
        return self.show == "between" and not self.ask

    @property
    def is_flow_map(self) -> bool:
        return self.show == "flows" and not self.ask

    def fitted(self, city: Workspace) -> Self:
        show = self.show or ("flows" if _has_thin_routes(city) else "top")
        clusters = self.clusters
        if clusters is None:
            clusters = int(not (show == _OLD_FLOW_MAP and self.by == "zone"))
        view = replace(
            super().fitted(city),
            show="flows" if show == _OLD_FLOW_MAP else show,
            clusters=clusters,
            ranking="graph" if city.manifest.has_trips else self.ranking,
            origin=place_at_level(self.origin, self.by, city),
            destination=place_at_level(self.destination, self.by, city),
            has_ends=self.has_ends or bool(self.origin or self.destination),
        )
        if view.is_flow_map and view.clusters:  # Clusters are made of access points, not of zones.
            return replace(view, by="ap", place=place_at_level(self.place, "ap", city))
        return view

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
        if change.keys() & {"show", "origin", "destination", "by", "ranking"}:
            change.setdefault("rank", None)
        return change


@remembered(4, coarse_version)
def _has_thin_routes(city: Workspace) -> bool:
    """Whether the travelled routes would show little of the movement, even at the busiest time."""
    if city.manifest.has_trips:
        return True
    window = replace(opening_view(city), by="ap").window(city)
    is_mostly_withheld: bool = window.flows().attrs[WITHHELD_SHARE] > _MOST_WITHHELD_SHARE
    return is_mostly_withheld or len(window.top_routes(_ENOUGH_ROUTES)) < _ENOUGH_ROUTES
