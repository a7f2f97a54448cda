"""The declaration of the Recommend page."""

from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.recommend import answering, trial
from urmove.dashboard.pages.recommend.view import LESSONS, WEATHERS, RecommendView
from urmove.dashboard.pages.recommend.visitors import VISITORS
from urmove.dashboard.ui.inputs import choice, places_field, select
from urmove.dashboard.ui.page import Page, lacks_wifi
from urmove.workspace import Workspace

_NO_SERVICES = (
    "This workspace has no services to recommend. Its owner can drop a table of them (name, "
    "category, lat, lon) on the Data page, or a street extract for its shops and cafés."
)


def _lacks(city: Workspace) -> str | None:
    return lacks_wifi(city) or (None if trial.services_of(city) else _NO_SERVICES)


def _controls(city: Workspace, view: RecommendView) -> list[Component]:
    visitors = {name: visitor.label for name, visitor in VISITORS.items()}
    parts = [
        choice(view, "lesson", "Show", LESSONS),
        select("visitor", "Visitor", visitors, view.visitor),
        select("weather", "Weather", WEATHERS, view.weather),
    ]
    return [html.Div(parts, className="panel"), places_field(city, view, levels=False)]


RECOMMEND = Page(
    "recommend",
    "Recommend",
    RecommendView,
    trial.scene,
    _controls,
    _lacks,
    trial.frame,
    act=answering.act,
)
