"""One window's journeys, as the map, the matrix and the downloads share them."""

from dataclasses import replace

import pandas as pd

from urmove.dashboard.pages.journeys.groups import Groups, groups_of
from urmove.dashboard.pages.journeys.view import JourneysView
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View
from urmove.mobility.grouping import OTHER
from urmove.mobility.journeys import journey_totals
from urmove.workspace import Workspace


class Counted:
    """`table` is as `Workspace.journeys` gives it, and `pairs` lacks its last row, of the rest."""

    def __init__(self, groups: Groups, table: pd.DataFrame) -> None:
        self.groups = groups
        self.table = table
        is_other = table["origin"] == OTHER
        self.pairs = table[~is_other]
        self.between = self.pairs[self.pairs["origin"] != self.pairs["destination"]]
        self.other = int(table["journeys"][is_other].sum())
        self.totals = journey_totals(table)


def counted_for(city: Workspace, view: JourneysView) -> Counted:
    return counted_in(city, replace(view.question(), by="ap"), view.groups)


@remembered(6)
def counted_in(city: Workspace, window: View, kind: str | None) -> Counted:
    groups = groups_of(city, kind)
    span = window.span(city.timezone)
    return Counted(groups, city.journeys(*span, by=groups.grouping, where=window.where))


def journey_noun(city: Workspace) -> str:
    return "trips" if city.manifest.has_trips else "journeys"


def of_journeys(city: Workspace, count: int) -> str:
    noun = journey_noun(city)
    return f"{count:,} {noun.removesuffix('s') if count == 1 else noun}"
