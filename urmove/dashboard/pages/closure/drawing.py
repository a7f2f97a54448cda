"""A closure on the map: the load before and after, and the streets that gain."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.closure import panels
from urmove.dashboard.pages.closure.panels import DETOUR_COLOUR
from urmove.dashboard.pages.closure.result import closure_of
from urmove.dashboard.pages.closure.view import ClosureView, shapes_of
from urmove.dashboard.ui import outlines
from urmove.dashboard.ui.frames import (
    Frame,
    Line,
    Notice,
    Row,
    Scene,
    nobody_notice,
    points_of,
    privacy_notice,
)
from urmove.dashboard.ui.inputs import places_field
from urmove.dashboard.ui.levels import wifi_level
from urmove.dashboard.ui.scales import scales_for
from urmove.dashboard.ui.widgets import hint, key, keys
from urmove.mobility.closure import ASSUMPTION, NEEDS_STREETS, Closure
from urmove.output import phrases
from urmove.output.colours import FLOW, GREY
from urmove.output.detours import GAIN_COLOUR, SHUT_COLOUR, gaining_streets, longest_detours
from urmove.workspace import Workspace

_WIDEST_PX = 11
_SHUT_PX = 5
_TITLES = {
    "before": "{} on each street, before",
    "after": "{} on each street, after",
    "change": "Change in {} on each street",
}


def scene(city: Workspace, view: ClosureView) -> Scene:
    if not city.streets:
        return Scene(view, [frame(city, view)])
    level = wifi_level(city, view.by)
    closure = closure_of(city, view) if view.closed else None
    return Scene(
        view,
        [frame(city, view)],
        _legend(city, view, closure),
        panels.details(city, view, closure) if closure else [],
        subject=repr((view.closed, view.detour)),
        # A click is for the street, also where a place lies on it.
        level=replace(level, version=f"{level.version}-streets", only_marks_choose=True),
        under_list=[places_field(city, view, search=False)],
        is_drawing=bool(view.fencing),
        takes_points=not view.fencing,
    )


def frame(city: Workspace, view: ClosureView) -> Frame:
    if not city.streets:
        text = f"{NEEDS_STREETS} Its owner can add one on the Data page."
        return Frame([], notice=Notice(text, [("Show the load", {"show": "streets"})], True))
    flows, moves = view.window(city).flows(), city.words.moves
    picture = Frame([(f"{flows['moves'].sum():,}", f"{moves} shown")])
    picture.notice = _notice(city, view, flows)
    if not view.closed:
        load = city.shapes(view.by).street_load(flows).query("not direct")
        tips = [f"{name}: {n:,} {moves}. Click to close it." for name, n in _named(load, "moves")]
        picture.lines = _lines(load, load["moves"] / scales_for(city, view).most_load, FLOW, tips)
        return picture

    closure = closure_of(city, view)
    picture.figures = [
        (f"{closure.rerouted_moves:,}", f"{moves} rerouted"),
        (f"{closure.cut_off_moves:,}", f"{moves} cut off"),
    ]
    picture.lines = _load_lines(city, view, closure)
    for shape in shapes_of(view.closed):
        line = shapely.get_coordinates(shape).ravel().tolist()
        picture.outline += outlines.rings_of(shape) or [line]
    _add_gains(picture, closure, moves)
    stranded = city.places(view.by).labels.get_indexer(closure.cut_off["ap"]).tolist()
    picture.pins, picture.labels = [(code, "×", SHUT_COLOUR) for code in stranded], stranded
    _add_detour(picture, city, view, closure)
    if not closure.streets["shut"].any():
        picture.notice = Notice("That touches no street.", [("Clear", {"closed": None})], True)
    return picture


def _notice(city: Workspace, view: ClosureView, flows: pd.DataFrame) -> Notice | None:
    if text := phrases.left_out(flows, city.privacy, city.words):
        return privacy_notice(city, view, text, urgent=flows.empty and not view.fencing)
    if not flows.empty or view.fencing:
        return None
    if view.window(city).stats().empty:
        return nobody_notice(city, view)
    return privacy_notice(city, view, "No flow is shown in this window.", urgent=True)


def _load_lines(city: Workspace, view: ClosureView, closure: Closure) -> list[Line]:
    streets, most = closure.streets, scales_for(city, view).most_load
    counts = zip(_named(streets, "before"), streets["after"].tolist(), strict=True)
    streets = streets.assign(
        tip=[
            f"{name}: {was:,} {city.words.moves} before, {now:,} after"
            for (name, was), now in counts
        ]
    )
    if view.load != "change":
        used = streets[streets[view.load] > 0].sort_values(view.load)
        lines = _lines(used, used[view.load] / most, FLOW, used["tip"].tolist())
    else:
        same = streets[(streets["change"] == 0) & ~streets["shut"]]
        lines = _lines(same, same["change"], GREY, same["tip"].tolist(), opacity=0.7)
        for sign, colour in (-1, FLOW), (1, GAIN_COLOUR):
            moved = streets[sign * streets["change"] > 0].sort_values("change", key=abs)
            lines += _lines(moved, moved["change"].abs() / most, colour, moved["tip"].tolist())
    if view.load == "before":
        return lines
    shut = streets[streets["shut"]]
    drawn = zip(points_of(shut["geometry"].to_numpy()), shut["tip"], shut["before"], strict=True)
    return lines + [
        Line(
            points,
            SHUT_COLOUR,
            max(_width_px(was / most), _SHUT_PX) if was else 2,
            f"Closed. {tip}",
        )
        for points, tip, was in drawn
    ]


def _add_gains(picture: Frame, closure: Closure, moves: str) -> None:
    gains = gaining_streets(closure)
    picture.title = f"Streets that gain, in {moves}" if len(gains) else ""
    picture.rows = [
        Row(
            street.name,
            f"+{street.change:,}",
            street.change / gains["change"].max(),
            GAIN_COLOUR,
            note=f"{street.before:,} before, {street.after:,} after",
        )
        for street in gains.itertuples()
    ]


def _add_detour(picture: Frame, city: Workspace, view: ClosureView, closure: Closure) -> None:
    if not view.detour or view.detour > len(flows := longest_detours(closure)):
        return
    flow = flows.iloc[view.detour - 1]
    before = city.shapes(view.by).lines([flow["origin"]], [flow["destination"]])[0]
    was, now = points_of(np.array([before, flow["geometry"]]))
    picture.lines += [
        Line(was, GREY, 3, f"Before: {flow['before_m']:,.0f} m", "route"),
        Line(now, DETOUR_COLOUR, 7, f"After: {flow['after_m']:,.0f} m", "route"),
    ]
    ends = [city.places(view.by).code(flow[end]) for end in ("origin", "destination")]
    picture.pins += [(code, mark, DETOUR_COLOUR) for code, mark in zip(ends, "AB", strict=True)]
    picture.labels = [*ends, *picture.labels]


def _named(streets: pd.DataFrame, column: str) -> list[tuple[str, int]]:
    return list(zip(streets["name"].fillna("Path"), streets[column].tolist(), strict=True))


def _lines(
    streets: pd.DataFrame, shares: pd.Series, colour: str, tips: list[str], opacity: float = 0.95
) -> list[Line]:
    drawn = zip(points_of(streets["geometry"].to_numpy()), shares.tolist(), tips, strict=True)
    return [
        Line(line, colour, _width_px(share), tip, opacity=opacity) for line, share, tip in drawn
    ]


def _width_px(share: float) -> float:
    return round(1.2 + (_WIDEST_PX - 1.2) * min(share, 1.3), 1)


def _legend(city: Workspace, view: ClosureView, closure: Closure | None) -> list[Component]:
    most, moves = scales_for(city, view).most_load, city.words.moves
    is_change = closure is not None and view.load == "change"
    samples = sorted({max(float(f"{most * part:.1g}"), 1) for part in (0.1, 0.4, 0.9)})
    colour, sign = (GAIN_COLOUR, "+") if is_change else (FLOW, "")
    widths = [key("line", colour, f"{sign}{n:,.0f}", _width_px(n / most)) for n in samples]
    if not closure:
        title = f"{moves.capitalize()} on each street, both ways"
        return [html.H3(title), keys(*widths), hint("Click a street to close it.")]
    others = [key("line", FLOW, "Fewer", 4), key("line", GREY, "Same", 1.2)] if is_change else []
    if view.load != "before":
        others.append(key("line", SHUT_COLOUR, "Closed", _SHUT_PX))
    if len(closure.cut_off):
        others.append(key("dot", SHUT_COLOUR, "Cut off"))
    title = _TITLES[view.load].format(moves).capitalize()
    return [html.H3(title), keys(*widths, *others), hint(ASSUMPTION)]
