"""The parameters of the pages on which questions are asked."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

from urmove.dashboard.ui.choices import STEP_MINUTES, WHOLE_DAY_MINUTES
from urmove.dashboard.ui.parameters import Change, one_of, within
from urmove.dashboard.ui.view import View
from urmove.workspace import Workspace

OVERLAYS = {
    "density": "Density",
    "duration": "Duration",
    "language": "Language",
    "age": "Age",
    "gender": "Gender",
}
_ASKING_PAGES = ("explore", "routes")
_SHORT_MINUTES = 60  # too little to compare or to study, and most likely as the page opened


@dataclass(frozen=True)
class QuestionView(View):
    overlay: Annotated[str, one_of(OVERLAYS)] = "density"
    # The window's width before a question widened it.
    narrow: Annotated[int, within(STEP_MINUTES, _SHORT_MINUTES)] | None = None

    questions: ClassVar[tuple[str, ...]] = ("compare", "unusual", "area")

    def fitted(self, city: Workspace) -> Self:
        view = super().fitted(city)
        if view.ask == "compare" and view.overlay != "duration":
            return replace(view, overlay="density")
        return view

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
