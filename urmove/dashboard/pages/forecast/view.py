"""The parameters of the Forecast page."""

from dataclasses import dataclass, fields, replace
from typing import Annotated, Any

from urmove.dashboard.pages.forecast.outlook.view import OUTLOOK, OutlookView
from urmove.dashboard.ui.parameters import Change, one_of, within
from urmove.dashboard.ui.view import View
from urmove.forecast.models import DEFAULT_MODEL, MODELS
from urmove.workspace import Workspace

SUBJECTS = {
    "person": "One person",
    "crowd": "Crowd",
    OUTLOOK: "Days ahead",
    "backtest": "Backtest",
    "durations": "Durations",
}
MEASURES = {
    "brier": "Brier",
    "from_ap": "By place",
    "top_1": "Top 1",
    "top_3": "Top 3",
    "movers": "Movers",
    "crowd": "Crowd",
}


@dataclass(frozen=True)
class ForecastView(View, OutlookView):
    """Days ahead is of no window, so once it is fitted it is a plain OutlookView."""

    subject: Annotated[str, one_of(SUBJECTS)] = "person"
    model: Annotated[str, one_of(MODELS)] = DEFAULT_MODEL
    measure: Annotated[str, one_of(MEASURES)] = "brier"
    step: Annotated[int, within(1, 15)] = 1  # the minutes that the transition matrix spans

    has_width = False

    @property
    def looks_ahead(self) -> bool:
        return self.subject in ("person", "crowd")

    def can_follow(self, city: Workspace) -> bool:
        return self.looks_ahead and city.scope.has_single_minutes

    def can_replay(self, city: Workspace) -> bool:
        return city.scope.has_single_minutes and not (self.live or self.subject == "backtest")

    def as_outlook(self) -> OutlookView:
        return OutlookView(**{each.name: getattr(self, each.name) for each in fields(OutlookView)})

    def fitted(self, city: Workspace) -> Any:
        if self.subject == OUTLOOK or not city.has_wifi:
            return self.as_outlook().fitted(city)
        view = super().fitted(city)
        if MODELS[view.model].is_replay and not view.can_replay(city):
            return replace(view, model=DEFAULT_MODEL)
        return view

    def after(self, city: Workspace, change: Change) -> Change:
        if OUTLOOK in (self.subject, change.get("subject")) or not city.has_wifi:
            if self.subject != OUTLOOK and self.place and city.has_wifi:
                change |= {"clicked": self.place}
            return self.as_outlook().after(city, change)
        change = super().after(city, change)
        if change.get("place") and not self.looks_ahead:
            change.setdefault("subject", "person")
        return change
