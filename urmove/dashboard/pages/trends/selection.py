"""Which places a question over months is about: all, some that were chosen, or an area's."""

from dataclasses import dataclass, replace
from typing import Annotated, Self
from urllib.parse import unquote

import numpy as np
from pydantic import AfterValidator

from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.parameters import Change, Parameters, one_of, within
from urmove.dashboard.ui.typed_in import place_named
from urmove.errors import UrmoveError
from urmove.output.selection import Selection, named_selection
from urmove.store.places import LEVELS, Places
from urmove.store.words import Words, words_for
from urmove.trends.series import Series
from urmove.workspace import Workspace
from urmove.workspace.folder import stored_series

EVERYWHERE: Change = {"places": None, "outline": None, "drawing": None}
_MOST_CHOSEN = 100  # They must fit in an address.


def _checked_outline(text: str | None) -> str | None:
    return text if text and outlines.from_text(text) else None


@dataclass(frozen=True)
class SelectionView(Parameters):
    # It is the `of` of the workspace's calls. In an address, `of` names the workspace.
    source: Annotated[str, one_of(("log", "counts"))] = "log"
    by: Annotated[str, one_of(LEVELS)] = "ap"
    places: str | None = None  # The ids are joined by "|".
    outline: Annotated[str | None, AfterValidator(_checked_outline)] = None
    drawing: Annotated[int, within(0, 1)] | None = None

    @property
    def chosen(self) -> list[str]:
        return [unquote(part) for part in self.places.split("|")] if self.places else []

    def series(self, city: Workspace) -> Series:
        return stored_series(city, self.by, self.source)

    def fitted(self, city: Workspace) -> Self:
        offered = sources_of(city)
        view = self if self.source in offered else replace(self, source=offered[0])
        if not has_zones(city, view):
            view = replace(view, by="ap")
        if not city.scope.has_areas:
            view = replace(view, outline=None, drawing=None)
        chosen = [] if view.outline else _at_level(city, view)
        return replace(view, places=_joined(chosen[:_MOST_CHOSEN]))

    def after(self, city: Workspace, change: Change) -> Change:
        shown = self.fitted(city)
        chosen = shown.chosen
        if typed := str(change.pop("add.name", None) or "").strip():
            place = place_named(typed, shown.series(city).places)
            change |= _choosing(list(dict.fromkeys([*chosen, place])))
        if (clicked := change.pop("clicked", None)) is not None:
            others = [place for place in chosen if place != str(clicked)]
            change |= _choosing(others if others != chosen else [*chosen, str(clicked)])
        # The map reports a finished drawing as `area`, and a cancelled one as an end to `ask`.
        if area := change.pop("area", None):
            is_area = "outline" in self.valid({"outline": area})
            change |= EVERYWHERE | {"outline": area} if is_area else {}
        if change.keys() & {"ask", "page"}:
            change.setdefault("drawing", None)
        return change


def selection_of(city: Workspace, view: SelectionView) -> Selection:
    """The view must have been fitted."""
    places, words = view.series(city).places, words_of(city, view)
    noun = noun_of(city, view)
    if view.outline:
        codes = np.flatnonzero(places.inside(outlines.from_text(view.outline)))
        name = f"The {noun}{'s' * (len(codes) != 1)} in this area"
        return Selection(codes, places.labels[codes].tolist(), name, words)
    return named_selection(places, view.chosen, noun, words)


def sources_of(city: Workspace) -> list[str]:
    return ["log"] * city.manifest.has_log_series + ["counts"] * bool(city.manifest.counters)


def words_of(city: Workspace, view: SelectionView) -> Words:
    return words_for(city.manifest, view.source)


def noun_of(city: Workspace, view: SelectionView) -> str:
    return "zone" if view.by == "zone" else words_of(city, view).place


def has_zones(city: Workspace, view: SelectionView) -> bool:
    return _single_places(city, view).has_zones


def _single_places(city: Workspace, view: SelectionView) -> Places:
    return stored_series(city, "ap", view.source).places


def _at_level(city: Workspace, view: SelectionView) -> list[str]:
    """A place that was chosen becomes its zone when the view turns to zones."""
    if not view.places:
        return []
    labels = view.series(city).places.labels
    zones = _single_places(city, view).frame.set_index("ap")["zone"]
    found = (place if place in labels else zones.get(place) for place in view.chosen)
    return [place for place in dict.fromkeys(found) if isinstance(place, str) and place in labels]


def _choosing(chosen: list[str]) -> Change:
    if len(chosen) > _MOST_CHOSEN:
        raise UrmoveError(f"Up to {_MOST_CHOSEN} places can be chosen one by one.")
    return EVERYWHERE | {"places": _joined(chosen)}


def _joined(chosen: list[str]) -> str | None:
    return "|".join(place.replace("%", "%25").replace("|", "%7C") for place in chosen) or None
