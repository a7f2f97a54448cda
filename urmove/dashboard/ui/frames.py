"""A frame is one picture for the browser to draw: the map's dots and lines, and the readout."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import shapely
from dash.development.base_component import Component

from urmove.common.arrays import Floats, Ints
from urmove.dashboard.ui import offers, words
from urmove.dashboard.ui.choices import PROFILES, WIDTHS
from urmove.dashboard.ui.levels import Level
from urmove.dashboard.ui.opening import opening_view
from urmove.dashboard.ui.parameters import Change, Parameters
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import key
from urmove.output.colours import GREY
from urmove.store.places import Places
from urmove.workspace import Workspace

UNKNOWN_COLOUR, WITHHELD_COLOUR, SILENT_COLOUR = -1, -2, -3  # in place of an index into a palette
_NOBODY = {
    "wifi": "Nobody was connected at this time.",
    "trips": "No trip began or ended at this time.",
    "counts": "No counter has data for this time.",
}


@dataclass
class Dots:
    place: list[int] = field(default_factory=list)
    colour: list[int] = field(default_factory=list)
    size: list[float] = field(default_factory=list)  # 0 to 1, by radius
    tip: list[str] = field(default_factory=list)
    palette: list[str] = field(default_factory=list)


@dataclass
class Line:
    points: list[float]  # lon, lat, lon, lat…
    colour: str
    width_px: float
    tip: str = ""
    style: str = (
        "street"  # "street", "dashed", "route" (cased, with chevrons) or "arc" (with a head)
    )
    opacity: float = 1
    change: Change | None = None
    shift_px: float = 0  # to its right, to lie beside other lines on the same street


@dataclass
class Spot:
    """Something on the map that is not one of the workspace's places."""

    point: list[float]  # lon, lat
    name: str
    tip: str
    badge: str = ""


@dataclass
class Disc:
    """A place or a cluster of places on a flow map."""

    place: str  # the id that a click on it chooses
    point: list[float]  # lon, lat
    name: str
    tip: str
    size: float  # 0 to 1, by radius
    arriving_share: float | None  # of its moves in and out, if it has any
    is_chosen: bool = False
    is_faded: bool = False


@dataclass
class Arrow:
    origin: int  # an index into the discs
    destination: int
    width_px: float
    strength: float  # 0 to 1; a weak one fades
    colour: str
    tip: str


@dataclass
class FlowMap:
    """It is drawn in place of the dots. Later ones lie on top, and the first discs are named."""

    discs: list[Disc]
    arrows: list[Arrow]
    arriving_colour: str
    leaving_colour: str
    radius_m: float | None = None  # of the clusters, which sets the size of the discs


@dataclass
class Shade:
    """How one of the level's districts is drawn."""

    colour: str | None  # With None it has no figure, and its outline is dashed.
    tip: str = ""
    label: str = ""
    change: Change | None = None


@dataclass
class Row:
    label: str
    value: str
    share: float  # the length of its bar
    colour: str
    change: Change | None = None
    note: str = ""
    badge: str = ""
    chosen: bool = False
    actual: str = ""  # what then happened, beside a forecast value


@dataclass
class Notice:
    text: str
    actions: list[tuple[str, Change]] = field(default_factory=list)
    urgent: bool = False  # the map is nearly blank, so it goes on the map


@dataclass
class Frame:
    figures: list[tuple[str, str]]  # each a value and what it is
    title: str = ""
    rows: list[Row] = field(default_factory=list)
    dots: Dots = field(default_factory=Dots)
    lines: list[Line] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)  # places to name, first where they collide
    pins: list[tuple[int, str, str]] = field(default_factory=list)  # place, text and colour
    rings: list[tuple[int, float]] = field(default_factory=list)  # what happened: place and size
    spots: list[Spot] = field(default_factory=list)
    outline: list[list[float]] = field(default_factory=list)  # the rings of an area
    flow_map: FlowMap | None = None
    shades: list[Shade] = field(default_factory=list)  # one for each district of the level
    notice: Notice | None = None
    panel: list[Any] = field(default_factory=list)  # Dash components that follow the playback
    label: str = ""  # its name on the timeline, if the scene holds every frame
    clock: str = ""


@dataclass
class Scene:
    """A page's answer to a view.

    Attributes:
        view: The view, with any choices that the page made for the viewer.
        frames: The map's pictures: one, or one for each minute or step.
        legend: What lies over the map's corner.
        details: The panel beside the map.
        marks: The places where people "stay" or "pass".
        unfinished: The browser should ask again soon.
        kept: The page's own choices that should stay, as if the viewer had made them.
        playback: What the timeline moves: a "window" or a "moment" through the day, the minutes
            "ahead", or "steps". With "day" it only chooses the day, and with None it is hidden.
        subject: Changes when the map shows another thing, such as a route or a trip. The map
            then moves to it, and its frames play from the start.
        camera: How the map moves: to "reveal" the chosen place, or the "route" too, "close" in
            on the pins, or "fit" the box `focus`.
        focus: South-west and north-east.
        strips: Named rows of colours under the steps, one colour for each frame.
        level: The places and the ground, if they are not those of the workspace.
        bar: Controls for the timeline.
        under_list: Controls below the ranked list.
        sheet: What is shown in place of the map.
        is_drawing: Clicks on the map are the corners of an area.
        takes_points: A click on the map arrives as `point`: longitude, latitude, and the metres
            that a finger covers there.
        details_width: How much room the details need.
        caption: What a picture of the map says under its title, if the view is not of a window.
        zoom_parameter: The parameter that follows the map's zoom. It is set to the whole levels by
            which the map is closer than where it opens.
    """

    view: Parameters
    frames: Sequence[Frame] = field(default_factory=lambda: [Frame([])])
    legend: list[Component] = field(default_factory=list)
    details: list[Component] = field(default_factory=list)
    marks: dict[int, str] = field(default_factory=dict)
    unfinished: bool = False
    kept: Change = field(default_factory=dict)
    playback: Literal["window", "moment", "ahead", "steps", "day"] | None = "window"
    subject: str = ""
    camera: Literal["reveal", "route", "close", "fit"] = "reveal"
    focus: list[list[float]] | None = None
    strips: list[tuple[str, list[str]]] = field(default_factory=list)
    level: Level | None = None
    bar: list[Component] = field(default_factory=list)
    under_list: list[Component] = field(default_factory=list)
    sheet: list[Component] = field(default_factory=list)
    is_drawing: bool = False
    takes_points: bool = False
    details_width: Literal["narrow", "wide", "widest"] = "narrow"
    caption: str = ""
    zoom_parameter: str = ""


def saying(view: Parameters, text: str, *actions: tuple[str, Change]) -> Scene:
    """A scene with nothing to show but a message on the map."""
    return Scene(view, [Frame([], notice=Notice(text, list(actions), urgent=True))], playback=None)


def dots(
    place: Ints, colour: Ints, amount: Floats, most: float, tips: Sequence[str], palette: list[str]
) -> Dots:
    """Area follows `amount`; where that is NaN, the dot is drawn as withheld."""
    return Dots(
        place.tolist(),
        np.where(np.isnan(amount), WITHHELD_COLOUR, colour).tolist(),
        sizes(amount, most),
        list(tips),
        palette,
    )


def sizes(amount: Floats, most: float) -> list[float]:
    return list(np.sqrt(np.nan_to_num(amount) / most).clip(max=1.4).round(3).tolist())


def points_of(geometries: np.ndarray) -> list[list[float]]:
    """Empty for what is not on the map."""
    flat = shapely.get_coordinates(geometries).round(6).ravel().tolist()
    ends = (2 * np.cumsum(shapely.get_num_coordinates(geometries))).tolist()
    return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def arc_points(places: Places, origin: int, destination: int) -> list[float]:
    ends = places.fanned_lon_lat[[origin, destination]]
    return [] if np.isnan(ends).any() else list(ends.round(6).ravel().tolist())


def privacy_notice(city: Workspace, view: View, text: str, *, urgent: bool) -> Notice:
    """Says what is hidden, and offers the coarser views that may show it."""
    actions: list[tuple[str, Change]] = []
    if view.by == "ap" and len(city.places("zone")) < len(city.places()):
        actions.append(("Show zones", {"by": "zone"}))
    wider = [minutes for minutes in offers.widths(city) if minutes >= 1.5 * view.minutes]
    if wider and view.has_width:
        label = WIDTHS[wider[0]].replace("Day", "the day")
        change = {"minute": view.widened(wider[0]).minute, "minutes": wider[0]}
        actions.append((f"Widen to {label}", change))
    is_thin = view.where.profiles or city.manifest.has_trips
    if is_thin and (weeks := view.four_weeks(city)).days > view.days:
        actions.append((f"Use {weeks.days} days", {"day": weeks.day, "days": weeks.days}))
    is_exact = not city.privacy.blurs
    if is_exact and city.manifest.totals.people < city.min_people:  # then no view would show more
        actions = []
    if urgent and not actions and is_exact and city.privacy.withholds:
        text += " The limit is set on the Data page."
    return Notice(text, actions, urgent)


def nobody_notice(city: Workspace, view: View) -> Notice:
    """For a map with nothing on it."""
    if (until := city.shown_until) and view.span(city.timezone)[0] >= until:
        text = (
            f"The figures go up to {until:%H:%M}. Each quarter of an hour appears when it is over."
        )
        return Notice(text, [("Follow live", {"live": 1})], True)
    busiest = opening_view(city)
    change = {"day": busiest.day, "minute": busiest.minute, "weekdays": None}
    if city.privacy.blurs:
        notice = privacy_notice(
            city, view, f"Each place has {words.few_people(city)}.", urgent=True
        )
        notice.actions.append(("Go to the busiest time", change))
        return notice
    if view.where.profiles:
        everyone = dict.fromkeys(PROFILES)
        return Notice("Nobody here matches the filter.", [("Show everyone", everyone)], True)
    return Notice(_NOBODY[city.words.kind], [("Go to the busiest time", change)], True)


def withheld_keys(city: Workspace) -> list[Component]:
    """The legend's entry for the ring around a place with no figures, if there can be one."""
    privacy = city.privacy
    has_rings = city.has_log and privacy.withholds and not privacy.blurs
    return [key("ring", GREY, words.few_people(city).capitalize())] if has_rings else []
