"""What a page is. Its tab, its address, its playback and its downloads follow from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from dash.development.base_component import Component

from urmove.dashboard.ui.frames import Frame, Scene
from urmove.dashboard.ui.parameters import Change, Parameters
from urmove.output.export import save
from urmove.workspace import Workspace

TABLE_FORMATS = {"csv": "CSV", "xlsx": "Excel"}
MAP_FORMATS = TABLE_FORMATS | {"geojson": "GeoJSON", "gpkg": "GeoPackage"}

_NO_DATA = (
    "This page needs {}, and this workspace has none yet. Its owner can drop a file on the "
    "Data page, or send it live rows."
)


def lacks_places(city: Workspace) -> str | None:
    return None if city.has_places else _NO_DATA.format("a Wi-Fi log, trips or counts")


def lacks_log(city: Workspace) -> str | None:
    if city.has_log:
        return None
    if city.has_places:
        return "This page needs a Wi-Fi log or trips. Counters only count, and follow nobody."
    return _NO_DATA.format("a Wi-Fi log or trips")


def lacks_wifi(city: Workspace) -> str | None:
    if city.has_wifi:
        return None
    if city.has_places:
        return (
            "This page needs a Wi-Fi log, which says where each device is from minute to minute. "
            f"{city.words.kind.capitalize()} do not."
        )
    return _NO_DATA.format("a Wi-Fi log")


@dataclass(frozen=True)
class Download[View: Parameters]:
    label: str
    formats: Mapping[str, str]  # the label of each extension
    make: Callable[[Workspace, View], Any]
    applies: Callable[[View], bool] = lambda view: True
    write: Callable[[Any, Path], object] = save
    needs_exact: bool = False  # It is not offered where the figures are published ones anyway.
    needs_log: bool = False  # It is not offered for counts alone.
    more_chips: Callable[[Workspace], Sequence[Component]] = lambda city: []


@dataclass(frozen=True, eq=False)
class Page[View: Parameters]:
    """One page of the dashboard.

    Attributes:
        name: Its path in the address.
        title: The text of its tab.
        view: The dataclass of its parameters.
        scene: Gives what the map and the panels show for a view.
        controls: Gives the sidebar's controls, as Dash components.
        lacks: Says what data it needs and the workspace has not. It then has no tab. By default
            it needs a Wi-Fi log or trips.
        frame: Gives only the map's picture, so that the day can be played.
        downloads: The files that it offers, by name.
        act: Does what a widget with an action asks. It gets the action's name and value.
        upload: Takes the name and the content of a file that the owner drops on the page.
        most_upload_bytes: The size of the largest such file.
        is_owners: The read-only link is refused it.
        has_tab: If it has none, only another page's button leads to it.
    """

    name: str
    title: str
    view: type[View]
    scene: Callable[[Workspace, View], Scene]
    controls: Callable[[Workspace, View], Sequence[Component]] = lambda city, view: []
    lacks: Callable[[Workspace], str | None] = lacks_log
    frame: Callable[[Workspace, View], Frame] | None = None
    downloads: Mapping[str, Download[View]] = field(default_factory=dict)
    act: Callable[[Workspace, View, str, str], Change | None] | None = None
    upload: Callable[[Workspace, str, IO[bytes]], Change | None] | None = None
    most_upload_bytes: int = 100 << 20
    is_owners: bool = False
    has_tab: bool = True
