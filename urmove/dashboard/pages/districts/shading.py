"""Explore, with each district shaded by the people in it."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.common.arrays import Floats
from urmove.dashboard.pages.districts import loading
from urmove.dashboard.pages.districts.outlines import (
    at_busiest_time,
    districts_version,
    near_bounds,
    occupied,
    with_districts,
)
from urmove.dashboard.pages.explore import overlays
from urmove.dashboard.pages.questions.view import QuestionView
from urmove.dashboard.ui import words
from urmove.dashboard.ui.frames import (
    Frame,
    Notice,
    Row,
    Scene,
    Shade,
    nobody_notice,
    privacy_notice,
)
from urmove.dashboard.ui.inputs import choice
from urmove.dashboard.ui.levels import wifi_level
from urmove.dashboard.ui.page import MAP_FORMATS, Download
from urmove.dashboard.ui.parameters import Change, one_of
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import field, hint, key, legend
from urmove.output import phrases
from urmove.output.colours import FLOW, GREY, Scale, people_scale
from urmove.privacy import WITHHELD
from urmove.trends.series import WHOLE
from urmove.workspace import Workspace

_DRAWINGS = {"dots": "Dots", "districts": "Districts", "both": "Both"}
# One colour grows more opaque, so that more is stronger on a light map and on a dark one.
_RAMP = [f"{FLOW}{opacity:02x}" for opacity in (34, 64, 98, 134, 174, 220)]
_NO_FILL = f"{FLOW}00"
_MOST_ROWS = 8


@dataclass(frozen=True)
class ShadingView(QuestionView):
    draw: Annotated[str, one_of(_DRAWINGS)] = "dots"

    @property
    def is_shaded(self) -> bool:
        return self.draw != "dots"

    def fitted(self, city: Workspace) -> Self:
        view = super().fitted(city)
        if view.ask or not (view.is_shaded and _can_shade(city)):
            return replace(view, draw="dots")
        return replace(view, place=None) if view.draw == "districts" else view

    def after(self, city: Workspace, change: Change) -> Change:
        if change.get(loading.LOADED) and self.ask != "area" and not self.is_shaded:
            change |= {"draw": "districts", "ask": None}
        if change.get("clicked") and self.fitted(city).draw == "districts":
            change["draw"] = "both"  # A place's details go with its dot.
        return super().after(city, change)


def fields(city: Workspace, view: ShadingView) -> list[Component]:
    if view.ask:
        return []
    if not city.has_districts:
        # With a log they are offered under Area and Journeys, and the sidebar has no room to spare.
        chips = [] if city.has_log else loading.chips(city)
        return [html.Div(chips, className="chips")] if chips else []
    parts = [choice(view, "draw", "Draw", _DRAWINGS)] if _can_shade(city) else []
    if view.draw == "districts" or not parts:
        parts.append(html.Div(loading.chips(city), className="chips"))
    return [field("Draw", *parts)]


def scene(city: Workspace, view: ShadingView) -> Scene:
    if not _can_shade(city):  # The demo's live copy may have been made before they were loaded.
        return overlays.scene(city, view)
    if view.draw == "both":
        drawn = overlays.scene(city, view)
        drawn.frames[0].shades = _shades(city, view)
    else:
        drawn = Scene(view, [frame(city, view)], camera="fit", focus=near_bounds(city))
    drawn.legend = [*_legend(city, view), *drawn.legend]
    drawn.level = with_districts(wifi_level(city, view.by), city)
    return drawn


def frame(city: Workspace, view: ShadingView) -> Frame:
    if not _can_shade(city):
        return overlays.frame(city, view)
    if view.draw == "both":
        return replace(overlays.frame(city, view), shades=_shades(city, view))
    table, everyone = _counted(city, _question(view)), view.window(city).people()
    ranked = table.assign(gap=_gaps(table)).dropna(subset="people").query("people > 0")
    ranked = ranked.sort_values("people", ascending=False, kind="stable")
    most = ranked["people"].max()
    return Frame(
        [
            (
                words.count(everyone, city),
                city.words.people + (" in all" if city.has_log else ", summed"),
            ),
            (f"{len(ranked):,} of {len(table):,}", "districts shown"),
        ],
        f"Most {city.words.people}",
        [
            Row(row.name, f"{row.people:,}", float(row.people / most), FLOW, note=row.gap)
            for row in ranked.head(_MOST_ROWS).itertuples()
        ],
        shades=_shades(city, view),
        notice=_notice(city, view, table, everyone),
    )


def _can_shade(city: Workspace) -> bool:
    return city.has_districts and not occupied(city).empty


def _question(view: View) -> View:
    return replace(view.question(), by="ap")


@remembered(4)
def _counted(city: Workspace, view: View) -> pd.DataFrame:
    return city.people_by_district(*view.span(city.timezone), where=view.where)


def _people(table: pd.DataFrame) -> Floats:
    return np.asarray(table["people"].to_numpy(float, na_value=np.nan))


@remembered(16, districts_version)
def _scale(city: Workspace, busiest: View) -> Scale:
    title = f"{city.words.people.capitalize()} in each district"
    scale = people_scale(title, _people(_counted(city, busiest)), city.min_people)
    return replace(scale, colours=_RAMP)


def _no_figure(city: Workspace) -> str:
    return words.few_people(city).capitalize() if city.has_log else "No data"


def _gaps(table: pd.DataFrame) -> list[str]:
    """A sum is too low if some of the district's counters lack data."""
    return [
        f"{min(share, 0.99):.0%} of its counters’ time has data" if 0 < share < WHOLE else ""
        for share in table.get("coverage", [1] * len(table))
    ]


def _shades(city: Workspace, view: ShadingView) -> list[Shade]:
    table, scale = _counted(city, _question(view)), _scale(city, at_busiest_time(city, view))
    people = _people(table)
    shades = []
    for name, count, step, gap in zip(
        table["name"], people.tolist(), scale.classes(people), _gaps(table), strict=True
    ):
        if np.isnan(count):
            shades.append(Shade(None, _no_figure(city), name))
        else:
            tip = " · ".join(filter(None, [city.words.of_people(count), gap]))
            shades.append(Shade(scale.colours[step] if count else _NO_FILL, tip, name))
    return shades


def _legend(city: Workspace, view: ShadingView) -> list[Component]:
    can_lack_figures = city.privacy.withholds or not city.has_log
    blank = [key("dashed", GREY, _no_figure(city), 1.5)] if can_lack_figures else []
    entries = legend(_scale(city, at_busiest_time(city, view)), *blank)
    if view.draw == "both":
        return entries
    if not city.has_log:
        return [*entries, hint(phrases.SUM_OF_COUNTERS)]
    return [*entries, hint(f"A {city.words.person} counts once in each district that they used.")]


def _notice(city: Workspace, view: View, table: pd.DataFrame, everyone: float) -> Notice | None:
    is_blank = not (_people(table) > 0).any()
    if is_blank and (everyone == 0 or (city.privacy.blurs and np.isnan(everyone))):
        return nobody_notice(city, view)
    if not (withheld := table.attrs[WITHHELD]):
        return None
    text = (
        f"No figures for {withheld:,} of {len(table):,} districts, with {words.few_people(city)}."
    )
    return privacy_notice(city, replace(view, by="zone"), text, urgent=is_blank)


def _download(city: Workspace, view: ShadingView) -> Any:
    counted = _counted(city, _question(view))
    return occupied(city)[["name", "geometry"]].merge(counted, on="name")


DOWNLOADS: dict[str, Download[Any]] = {
    "districts": Download("Districts", MAP_FORMATS, _download, lambda view: view.is_shaded)
}
