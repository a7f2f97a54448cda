"""Explore's density as estimated people, which holds only for one access point in one hour."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd
from dash.development.base_component import Component

from urmove.dashboard.pages.questions.view import QuestionView
from urmove.dashboard.ui import estimated_people
from urmove.dashboard.ui.choices import PROFILES
from urmove.dashboard.ui.estimated_people import UNITS, Unit, factor_of
from urmove.dashboard.ui.inputs import choice
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.widgets import field, hint
from urmove.trends.people_factor import PeopleFactor
from urmove.workspace import Workspace

_AS_FITTED: Change = {"minutes": 60, "by": "ap", "days": 1, **dict.fromkeys(PROFILES)}
_LIMIT = "Estimates are for one access point in one hour, with no filter."
_AS_LOGGED = "The total and a place’s details stay as logged."


@dataclass(frozen=True)
class EstimatingView(QuestionView):
    unit: Unit = None

    @property
    def shows_density(self) -> bool:
        return self.overlay == "density" and not (self.ask or self.live)

    def fitted(self, city: Workspace) -> Self:
        view = super().fitted(city)
        holds = view.shows_density and all(getattr(view, n) == to for n, to in _AS_FITTED.items())
        return view if view.unit and holds and factor_of(city) else replace(view, unit=None)

    def after(self, city: Workspace, change: Change) -> Change:
        return super().after(city, change | _AS_FITTED if change.get("unit") else change)


def factor_in_use(city: Workspace, view: QuestionView) -> PeopleFactor | None:
    """The view must have been fitted."""
    return factor_of(city) if isinstance(view, EstimatingView) and view.unit else None


def unit_fields(city: Workspace, view: EstimatingView) -> list[Component]:
    if not (view.shows_density and (factor := factor_of(city))):
        return []
    notes = [hint(_LIMIT)]
    if view.unit:
        notes = [estimated_people.basis(city, factor), hint(f"{_LIMIT} {_AS_LOGGED}")]
    return [field("Count", choice(view, "unit", "Unit", UNITS), *notes)]


def with_estimates(city: Workspace, view: QuestionView, stats: pd.DataFrame) -> pd.DataFrame:
    if not (factor := factor_in_use(city, view)):
        return stats
    estimates = (stats["people"] * factor.factor).round()
    return estimated_people.with_factor(stats.assign(estimated_people=estimates), factor)
