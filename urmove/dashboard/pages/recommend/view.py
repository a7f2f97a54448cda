"""The parameters of the Recommend page."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import Field

from urmove.dashboard.pages.recommend.visitors import VISITORS
from urmove.dashboard.server.audience import Audience
from urmove.dashboard.ui.parameters import Change, one_of
from urmove.dashboard.ui.view import View
from urmove.recommend.trial_answers import AnswerFile, joined, parse_answers
from urmove.workspace import Workspace

WEATHERS = {"sun": "Sun", "cloud": "Cloud", "rain": "Rain", "snow": "Snow"}
LESSONS = {"try": "Try it", "curves": "Learning curves"}
MOST_IN_ADDRESS = 30  # answers


@dataclass(frozen=True)
class RecommendView(View):
    visitor: Annotated[str, one_of(VISITORS)] = "tourist"
    weather: Annotated[str, one_of(WEATHERS)] = "sun"
    lesson: Annotated[str, one_of(LESSONS)] = "try"
    # The read-only link may not write to the disk, so its viewers' answers are in their address.
    taught: Annotated[str, Field(max_length=2000)] | None = None
    kept_answers: str = ""  # The owner's are read from the workspace, whatever the address says.

    has_width = False

    def fitted(self, city: Workspace) -> Self:
        if self.by != "ap":  # Services are near an access point, not a zone.
            return replace(self, by="ap").fitted(city)
        kept = "" if isinstance(city, Audience) else AnswerFile(city.path).read()
        return replace(super().fitted(city), kept_answers=kept)

    def after(self, city: Workspace, change: Change) -> Change:
        if "answer" in change:
            answers = parse_answers(f"{self.taught}.{change.pop('answer')}")
            change["taught"] = joined(answers[:MOST_IN_ADDRESS])
        return super().after(city, change)
