"""The parameters of the Recommend page."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import Field

from urmove.dashboard.pages.recommend.visitors import VISITORS
from urmove.dashboard.ui.parameters import one_of
from urmove.dashboard.ui.view import View
from urmove.workspace import Workspace

WEATHERS = {"sun": "Sun", "cloud": "Cloud", "rain": "Rain", "snow": "Snow"}
LESSONS = {"try": "Try it", "curves": "Learning curves"}


@dataclass(frozen=True)
class RecommendView(View):
    visitor: Annotated[str, one_of(VISITORS)] = "tourist"
    weather: Annotated[str, one_of(WEATHERS)] = "sun"
    lesson: Annotated[str, one_of(LESSONS)] = "try"
    taught: Annotated[str, Field(max_length=1000)] | None = None  # the viewer's answers

    has_width = False

    def fitted(self, city: Workspace) -> Self:
        if self.by != "ap":  # Services are near an access point, not a zone.
            return replace(self, by="ap").fitted(city)
        return super().fitted(city)
