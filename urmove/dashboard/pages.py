"""Which module draws a view."""

from collections.abc import Callable
from typing import NamedTuple

from urmove.dashboard import explore, forecast, routes
from urmove.dashboard.frames import Frame, Scene
from urmove.dashboard.questions import area, compare, unusual
from urmove.dashboard.recommend import page as recommend
from urmove.dashboard.view import View
from urmove.workspace import Workspace


class Page(NamedTuple):
    scene: Callable[[Workspace, View], Scene]
    frame: Callable[[Workspace, View], Frame] | None = None  # if its window can be played


_PAGES = {
    "explore": Page(explore.scene, explore.frame),
    "routes": Page(routes.scene, routes.frame),
    "forecast": Page(forecast.scene),
    "recommend": Page(recommend.scene, recommend.frame),
    "compare": Page(compare.scene, compare.frame),
    "unusual": Page(unusual.scene, unusual.frame),
    "area": Page(area.scene, area.frame),
}


def page_of(view: View) -> Page:
    return _PAGES.get(view.ask or view.page, _PAGES["explore"])
