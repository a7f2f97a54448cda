"""The parameters of the Journeys view."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from urmove.dashboard.pages.districts.loading import LOADED
from urmove.dashboard.pages.journeys.groups import groups_of
from urmove.dashboard.pages.questions.view import QuestionView
from urmove.dashboard.ui.parameters import Change, one_of
from urmove.output.journey_groups import NOUNS
from urmove.workspace import Workspace

NOTHING_CHOSEN: Change = {"from_group": None, "to_group": None}


@dataclass(frozen=True)
class JourneysView(QuestionView):
    """One end alone chooses a row or a column of the matrix, and both choose a cell."""

    show: str = "journeys"
    groups: Annotated[str | None, one_of(NOUNS)] = None
    from_group: str | None = None
    to_group: str | None = None

    @property
    def is_of_journeys(self) -> bool:
        return self.show == "journeys" and not self.ask

    @property
    def chosen_groups(self) -> list[str]:
        return [group for group in (self.from_group, self.to_group) if group is not None]

    def marks(self, origin: str | None, destination: str | None) -> bool:
        """Whether the journeys between these two are among those chosen."""
        is_from = self.from_group in (None, origin)
        return bool(self.chosen_groups) and is_from and self.to_group in (None, destination)

    def choosing(self, origin: str | None, destination: str | None) -> Change:
        """The change for a click on a row, a column, a cell or a line. A second click undoes it."""
        if (origin, destination) == (self.from_group, self.to_group):
            return NOTHING_CHOSEN
        return {"from_group": origin, "to_group": destination}

    def fitted(self, city: Workspace) -> Self:
        view = super().fitted(city)
        return view.with_groups_of(city) if view.is_of_journeys else view

    def with_groups_of(self, city: Workspace) -> Self:
        groups = groups_of(city, self.groups)
        view = replace(self, groups=groups.kind, place=None)
        if groups.codes.keys() >= set(view.chosen_groups):
            return view
        return replace(view, **NOTHING_CHOSEN)

    def after(self, city: Workspace, change: Change) -> Change:
        if change.get(LOADED):
            change |= {"show": "journeys", "groups": "districts", "ask": None}
        if "groups" in change:
            change = NOTHING_CHOSEN | change
        if "clicked" in change and (shown := self.fitted(city)).is_of_journeys:
            change |= shown.choosing(change.pop("clicked"), None)
        return super().after(city, change)
