"""One window's journeys, as the map, the matrix and the downloads share them."""

from dataclasses import replace

from urmove.dashboard.pages.journeys.groups import groups_of
from urmove.dashboard.pages.journeys.view import JourneysView
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View
from urmove.output.journey_groups import Counted
from urmove.workspace import Workspace


def counted_for(city: Workspace, view: JourneysView) -> Counted:
    return counted_in(city, replace(view.question(), by="ap"), view.groups)


@remembered(6)
def counted_in(city: Workspace, window: View, kind: str | None) -> Counted:
    groups = groups_of(city, kind)
    span = window.span(city.timezone)
    return Counted(groups, city.journeys(*span, by=groups.grouping, where=window.where))
