"""The parameters of the pages on which questions are asked."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

from urmove.dashboard.ui.choices import MOST_DAYS, STEP_MINUTES, WHOLE_DAY_MINUTES
from urmove.dashboard.ui.parameters import Change, one_of, within
from urmove.dashboard.ui.view import View
from urmove.workspace import Workspace

OVERLAYS = {
    "density": "Density",
    "duration": "Duration",
    "departures": "Departures",
    "arrivals": "Arrivals",
    "language": "Language",
    "age": "Age",
    "gender": "Gender",
}
_ASKING_PAGES = ("explore", "routes")
_SHORT_MINUTES = 60  # too little to compare or to study, and most likely as the page opened


def overlays_of(city: Workspace) -> dict[str, str]:
    """Those that this kind of data may have."""
    names = ["density"]
    if city.has_wifi:
        names += ["duration", "language", "age", "gender"]
    elif city.has_log:
        names += ["departures", "arrivals", *city.profiles]
    return {name: label for name, label in OVERLAYS.items() if name in names}


@dataclass(frozen=True)
class QuestionView(View):
    overlay: Annotated[str, one_of(OVERLAYS)] = "density"
    # The window's width before a question widened it.
    narrow: Annotated[int, within(STEP_MINUTES, _SHORT_MINUTES)] | None = None

    questions: ClassVar[tuple[str, ...]] = ("compare", "unusual", "area")

    def fitted(self, city: Workspace) -> Self:
        if self.overlay not in overlays_of(city):
            return replace(self, overlay="density").fitted(city)
        view = super().fitted(city)
        if view.ask == "compare" and view.overlay != "duration":
            return replace(view, overlay="density")
        return view

    def most_days(self, city: Workspace) -> int:
        is_of_whole_days = self.minutes >= 24 * 60
        compares_counts = self.page == "explore" and self.overlay != "duration" and is_of_whole_days
        is_of_series = self.ask == "unusual" or (self.ask == "compare" and compares_counts)
        has_profile = self.language or self.age or self.gender
        return MOST_DAYS if is_of_series and not has_profile else super().most_days(city)

    def after(self, city: Workspace, change: Change) -> Change:
        page, ask = change.get("page", self.page), change.get("ask", self.ask)
        can_stay = page in _ASKING_PAGES and (page == "explore" or ask == "compare")
        if ask and (change.get("live") or not can_stay):
            change["ask"] = ask = None
        if "minutes" in change:
            change["narrow"] = None
        elif change.get("ask") in ("compare", "area") and self.minutes <= _SHORT_MINUTES:
            change |= {"minutes": WHOLE_DAY_MINUTES, "narrow": self.minutes}
        elif self.narrow and not ask:
            change |= {"minutes": self.narrow, "narrow": None}
        change = super().after(city, change)
        # The dates on the screen may be the page's own choice. They stay when one of them is set.
        shown = self.fitted(city)
        if shown.ask == "compare" and change.keys() & {"day", "base_day"}:
            periods = ("day", "days", "base_day", "base_days")
            change = {name: getattr(shown, name) for name in periods} | change
        return change
