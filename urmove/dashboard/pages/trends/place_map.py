"""The map and the ranked list: each place's mean per day, and its change on the year before."""

import zlib
from dataclasses import replace

import numpy as np
import pandas as pd
from dash.development.base_component import Component

from urmove.dashboard.pages.trends.selection import SelectionView, noun_of
from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.frames import Frame, Notice, Row, Scene, dots
from urmove.dashboard.ui.levels import Bounds, Level, street_ground
from urmove.dashboard.ui.opening import usual_gap_m
from urmove.dashboard.ui.remembering import coarse_version, remembered
from urmove.dashboard.ui.widgets import hint, key, legend
from urmove.output import sentences
from urmove.output.colours import DIVERGING, FLOW, GREY, Scale, people_scale
from urmove.output.selection import Selection
from urmove.store.places import Places
from urmove.workspace import Workspace

_CHANGE = Scale.stepped("Change on the year before, %", DIVERGING, [-30, -15, -5, 5, 15, 30])
_LEGEND_SHARE = 0.2  # This much room is left in the south, where the legend lies.
_MOST_ROWS = 8
_MOST_LABELS = 12


def draw(
    city: Workspace, view: SelectionView, selection: Selection, table: pd.DataFrame
) -> tuple[Frame, list[Component]]:
    """`table` has a row for every place, in the order of their codes."""
    count, change = table["count"].to_numpy(), table["change_percent"].to_numpy()
    privacy, counted = view.series(city).privacy, selection.words.counted
    is_shown = np.isfinite(count)
    # Published figures must not tell a place with few people from one with none.
    has_ring = ~is_shown & (table["coverage"].to_numpy() > 0) & (not privacy.blurs)
    most = float(np.nanmax(count, initial=1))
    if has_changes := bool(np.isfinite(change).any()):
        scale, colour = _CHANGE, _CHANGE.classes(change)
    else:
        scale = people_scale(f"{counted.capitalize()} a day", count, privacy.min_people)
        colour = scale.classes(count)
    codes = np.flatnonzero(is_shown | has_ring)
    tips = [
        _tip(*figures, counted) if np.isfinite(figures[0]) else privacy.few_people.capitalize()
        for figures in zip(count[codes].tolist(), change[codes].tolist(), strict=True)
    ]
    frame = Frame([], dots=dots(codes, colour[codes], count[codes], most, tips, scale.colours))

    # The list stays while places are chosen one by one, so that the keyboard can add others.
    listed = selection.codes if view.outline else np.arange(len(table))
    listed = listed[is_shown[listed]]
    listed = listed[np.argsort(-count[listed], kind="stable")][:_MOST_ROWS].tolist()
    frame.title = f"Busiest {noun_of(city, view)}s, a day" + " (on the year before)" * has_changes
    for code in listed:
        place, value = table["ap"][code], sentences.amount(count[code])
        if np.isfinite(change[code]):
            value += f" ({sentences.signed_percent(change[code])})"
        shade = scale.colours[colour[code]] if colour[code] >= 0 else GREY
        row = Row(table["name"][code], value, count[code] / most, shade, {"clicked": place})
        frame.rows.append(replace(row, chosen=place in view.chosen))
    chosen = selection.codes.tolist() if view.places else []
    frame.pins = [(code, "", FLOW) for code in chosen]
    frame.labels = chosen[:_MOST_LABELS] or listed[:3]
    if view.outline:
        frame.outline = outlines.rings_of(outlines.from_text(view.outline))
    if not view.series(city).places.bounds:
        frame.notice = Notice(f"No {noun_of(city, view)} has a position.", urgent=True)

    entries = [key("ring", GREY, privacy.few_people.capitalize())] * bool(has_ring.any())
    sizes = [hint(f"Larger dots have more {counted} a day.")] * has_changes
    return frame, [*legend(scale, *entries), *sizes] if len(codes) else []


def _tip(count: float, change_percent: float, counted: str) -> str:
    tip = f"{sentences.amount(count)} {counted} a day"
    if np.isnan(change_percent):
        return tip
    return f"{tip}, {sentences.signed_percent(change_percent)} on the year before"


def level_of(city: Workspace, view: SelectionView) -> Level:
    return _level(city, SelectionView(source=view.source, by=view.by))


@remembered(8, lambda city: (coarse_version(city), city.manifest.counters and city.version))
def _level(city: Workspace, view: SelectionView) -> Level:
    """The map is narrower here than on the other pages, so it keeps a position of its own."""
    series = view.series(city)
    places = series.places
    latest = series.daily(series.days[-28:])
    shown = series.privacy.figures(np.nansum(latest.count, axis=1), latest.people.max(axis=1))
    home = _home(places, np.nan_to_num(shown))
    ground_key = f"months-{view.source}-{zlib.crc32(bytes(city.path)):x}"
    ground = replace(street_ground(city, ground_key, is_mapped=home is not None), home=home)
    ids, points = places.labels.tolist(), places.fanned_lon_lat.round(7).ravel()
    version = zlib.crc32(repr((ground, ids, places.names)).encode() + points.tobytes())
    return Level(f"{version:x}", ground, ids, places.names, points, usual_gap_m(places))


def _home(places: Places, counts: np.ndarray) -> Bounds | None:
    """It holds the busy middle and whatever is in use near it, but no far-off site."""
    box = places.busy_bounds(pd.DataFrame({"ap": places.labels, "people": counts + 0.01}))
    if box is None:
        return None
    corners, lon_lat = np.reshape(box, (2, 2)), places.fanned_lon_lat
    reach = np.ptp(corners, axis=0).max()
    is_near = ((lon_lat >= corners[0] - reach) & (lon_lat <= corners[1] + reach)).all(axis=1)
    held = np.vstack([corners, lon_lat[is_near & (counts > 0)]])[:, ::-1]
    (south, west), (north, east) = held.min(axis=0).tolist(), held.max(axis=0).tolist()
    return [[south - _LEGEND_SHARE * (north - south), west], [north, east]]


def beside(
    city: Workspace,
    view: SelectionView,
    frame: Frame,
    legend: list[Component],
    details: list[Component],
    caption: str,
) -> Scene:
    """Put an answer beside the map of the view's places."""
    return Scene(
        view,
        [frame],
        legend,
        details,
        playback=None,
        subject=view.outline or view.places or "",
        level=level_of(city, view),
        under_list=[hint(sentences.PUBLISHED)] if view.series(city).privacy.blurs else [],
        is_drawing=bool(view.drawing),
        details_width="widest",
        caption=caption,
    )
