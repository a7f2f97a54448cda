"""The parameters of a closure, and what a click or a drawing does to them."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
import shapely
from pydantic import AfterValidator

from urmove.common.geometry import metres_per_degree
from urmove.dashboard.pages.questions.view import QuestionView
from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.parameters import Change, one_of, within
from urmove.errors import UrmoveError
from urmove.output.detours import MOST_DETOURS
from urmove.workspace import Workspace

LOADS = {"before": "Before", "after": "After", "change": "Change"}
_MOST_CHARACTERS = 4000
_REACH_M = 4, 60  # the least and the most by which a click may miss


def shapes_of(closed: str | None) -> list[shapely.Geometry]:
    """Shapes are lon_lat_lon_lat…, joined by *. Two points are a line, and more are an area."""
    return [_shape(text) for text in closed.split("*")] if closed else []


def _shape(text: str) -> shapely.Geometry:
    points = np.array(text.split("_"), float).reshape(-1, 2)
    if len(points) == 2 and (np.abs(points) <= [180, 90]).all():
        return shapely.LineString(points)
    return outlines.from_text(text)


def _checked(closed: str | None) -> str | None:
    return closed if closed and len(closed) <= _MOST_CHARACTERS and shapes_of(closed) else None


@dataclass(frozen=True)
class ClosureView(QuestionView):
    """The Routes page's view builds on it, and chooses it with `show`."""

    show: str = "closure"
    closed: Annotated[str | None, AfterValidator(_checked)] = None
    load: Annotated[str, one_of(LOADS)] = "change"
    detour: Annotated[int, within(1, MOST_DETOURS)] | None = None  # the one drawn, by its rank
    fencing: Annotated[int, within(0, 1)] | None = None  # 1 while an area is being drawn

    @property
    def is_closure(self) -> bool:
        return self.show == "closure" and not self.ask

    def fitted(self, city: Workspace) -> Self:
        view = super().fitted(city)
        return replace(view, place=None) if view.is_closure else view

    def after(self, city: Workspace, change: Change) -> Change:
        if self.fitted(city).is_closure:
            change = self._edited(city, change)
        return super().after(city, change)

    def _edited(self, city: Workspace, change: Change) -> Change:
        texts = self.closed.split("*") if self.closed else []
        if self.fencing and "area" in change:
            change |= _closing([*texts, str(change.pop("area"))])
        elif "point" in change:
            change |= _closing(_clicked(city, texts, change.pop("point")))
        if change.keys() & {"closed", "show", "page", "ask"}:
            change = {"fencing": None} | change
        if change.keys() & {"closed", "by", "day", "minute", "minutes"}:
            change = {"detour": None} | change
        return change


def _closing(texts: list[str]) -> Change:
    if len(closed := "*".join(texts)) > _MOST_CHARACTERS:
        raise UrmoveError("That is more than an address can hold. Draw one area round them all.")
    try:
        return {"closed": _checked(closed)}
    except ValueError:
        raise UrmoveError("Those corners enclose no area. Draw it again.") from None


def _clicked(city: Workspace, texts: list[str], point: list[float]) -> list[str]:
    """A click opens the closure that it is on, or else shuts the street from side to side."""
    try:
        lon, lat, reach_m = map(float, point)
    except TypeError, ValueError:
        return texts
    if not (city.streets and abs(lon) <= 180 and abs(lat) <= 90 and reach_m >= 0):
        return texts
    reach_m, scale = float(np.clip(reach_m, *_REACH_M)), metres_per_degree(lat)
    shapes_m = shapely.transform(
        [shapely.Point(lon, lat), *map(_shape, texts)], lambda xy: xy * scale
    )
    gaps_m = shapely.distance(shapes_m[0], shapes_m[1:])
    if (gaps_m <= reach_m).any():
        return [text for row, text in enumerate(texts) if row != gaps_m.argmin()]
    if (line := city.streets.line_across(lon, lat, reach_m)) is None:
        raise UrmoveError("There is no street there. Click on one, or zoom in.")
    return [*texts, "_".join(f"{value:.6f}" for value in shapely.get_coordinates(line).ravel())]
