"""The declaration of the Explore page."""

from dataclasses import dataclass, replace

import pandas as pd
from dash.development.base_component import Component

from urmove.dashboard.pages.districts import loading, shading
from urmove.dashboard.pages.explore import overlays
from urmove.dashboard.pages.explore.estimates import EstimatingView, unit_fields, with_estimates
from urmove.dashboard.pages.questions import area, area_files, compare, unusual
from urmove.dashboard.pages.questions.controls import question_fields
from urmove.dashboard.pages.questions.downloads import DOWNLOADS, asks, of_window
from urmove.dashboard.pages.questions.view import overlays_of
from urmove.dashboard.ui.choices import PROFILES
from urmove.dashboard.ui.frames import Frame, Scene
from urmove.dashboard.ui.inputs import choice, places_field
from urmove.dashboard.ui.page import MAP_FORMATS, Download, Page, lacks_places
from urmove.dashboard.ui.parameters import Change
from urmove.dashboard.ui.widgets import field, hint
from urmove.workspace import Workspace

_ANSWERED_BY = {None: overlays, "compare": compare, "unusual": unusual, "area": area}


@dataclass(frozen=True)
class ExploreView(EstimatingView, shading.ShadingView):
    @property
    def shows_density(self) -> bool:
        return super().shows_density and self.draw != "districts"

    def after(self, city: Workspace, change: Change) -> Change:
        return super().after(city, change | area_files.chosen_area(city, self, change))


def _scene(city: Workspace, view: ExploreView) -> Scene:
    scene: Scene = (shading if view.is_shaded else _ANSWERED_BY[view.ask]).scene(city, view)
    outline = view.area if view.ask == "area" else None
    scene.under_list = [*scene.under_list, *unit_fields(city, view)]
    return replace(scene, subject=outline or "", is_drawing=view.ask == "area" and not outline)


def _frame(city: Workspace, view: ExploreView) -> Frame:
    frame: Frame = (shading if view.is_shaded else _ANSWERED_BY[view.ask]).frame(city, view)
    return frame


def _controls(city: Workspace, view: ExploreView) -> list[Component]:
    controls = question_fields(city, view)
    if view.ask == "area":
        controls.append(area_files.area_fields(city, view))
    controls += shading.fields(city, view)
    if view.draw == "districts":
        return controls
    if view.ask in (None, "area") and city.has_log:
        absent = [name for name in PROFILES if name not in city.profiles]
        off = {name: f"This log has no {name}." for name in absent}
        why_off = [hint(f"Not in this log: {', '.join(absent)}.")] if absent else []
        controls.append(
            field("Colour by", choice(view, "overlay", "Overlay", overlays_of(city), off), *why_off)
        )
    return [*controls, places_field(city, view)]


def _places(city: Workspace, view: ExploreView) -> pd.DataFrame:
    return with_estimates(city, view, of_window("stats")(city, view))


EXPLORE = Page[ExploreView](
    "explore",
    "Explore",
    ExploreView,
    _scene,
    _controls,
    lacks_places,
    frame=_frame,
    downloads=DOWNLOADS
    | shading.DOWNLOADS
    | {"places": Download("Places", MAP_FORMATS, _places, asks(None))},
    act=loading.act,
    upload=loading.load,
)
