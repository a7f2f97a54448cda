"""Journeys on the map: a line from each origin to each destination, and a dot for each group."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.districts.outlines import at_busiest_time, districts_version, occupied
from urmove.dashboard.pages.journeys.counted import counted_for, counted_in
from urmove.dashboard.pages.journeys.view import JourneysView
from urmove.dashboard.ui import words
from urmove.dashboard.ui.frames import Dots, Frame, Line, Notice, Row, Shade, dots, privacy_notice
from urmove.dashboard.ui.remembering import remembered
from urmove.dashboard.ui.view import View
from urmove.dashboard.ui.widgets import hint, key, keys
from urmove.output import phrases
from urmove.output.colours import ARRIVING, FLOW, GREY, LEAVING
from urmove.output.journey_groups import Counted, journey_noun, of_journeys
from urmove.privacy import WITHHELD_SHARE
from urmove.workspace import Workspace

_MARKED = "#f07a22"
_MOST_LINES = 30
_MOST_ROWS = 6
_ROW_LETTERS = 36  # A longer label is cut short, which would hide the destination.
_MOST_LABELS = {"districts": 16, "zone": 10, "clusters": 4}  # A cluster's name is long.
_WIDEST_PX = 10
_DOT_AREA = 0.25  # of the largest that the map draws, so that the lines have room
_EVEN_SHARE = 0.05  # A net flow under this share of the journeys in and out is about even.
_BALANCE = {"Net out": LEAVING, "Even": GREY, "Net in": ARRIVING}


class JourneyScale(NamedTuple):
    """It is taken from the busiest time, so that the map keeps still while the day plays."""

    line: float  # the journeys of the widest
    dot: float  # the journeys of the largest
    used: list[str]  # the groups that have journeys


def frame(city: Workspace, view: JourneysView) -> Frame:
    counted, noun = counted_for(city, view), journey_noun(city)
    groups, totals, largest = counted.groups, counted.totals, scale_for(city, view)
    shown = int(counted.pairs["journeys"].sum())
    figures = [(f"{shown:,}", f"{noun} shown")]
    if shown:
        figures.append(
            (phrases.percent(totals["within"].sum() / shown), f"of them within a {groups.noun}")
        )
    named = [*view.chosen_groups, *totals.index[: _MOST_LABELS[groups.kind]]]
    picture = Frame(
        figures,
        *_ranking(view, counted, noun),
        _dots(counted, largest.dot, noun),
        _lines(city, view, counted, largest.line),
        [groups.codes[group] for group in named],
        [(groups.codes[group], "", _MARKED) for group in view.chosen_groups],
        notice=_notice(city, view, counted),
    )
    if groups.kind == "districts":
        picture.shades = [
            Shade(
                f"{_MARKED}30" if name in view.chosen_groups else f"{GREY}14",
                change=view.choosing(name, None),
            )
            for name in occupied(city)["name"]
        ]
    return picture


def legend(city: Workspace, view: JourneysView) -> list[Component]:
    counted, most = counted_for(city, view), scale_for(city, view).line
    samples = sorted({max(float(f"{most * part:.1g}"), 1) for part in (0.1, 0.4, 0.9)})
    widths = [key("line", FLOW, f"{count:,.0f}", _width_px(count / most)) for count in samples]
    note = f"The {_MOST_LINES} largest are drawn" if len(counted.between) > _MOST_LINES else ""
    if note and view.chosen_groups:
        note += ", and the largest of those chosen"
    return [
        html.H3(f"{journey_noun(city).capitalize()} between {counted.groups.noun}s"),
        keys(*widths),
        keys(*(key("dot", colour, label) for label, colour in _BALANCE.items())),
        *([hint(f"{note}.")] if note else []),
    ]


def scale_for(city: Workspace, view: JourneysView) -> JourneyScale:
    return _scale(city, at_busiest_time(city, view), view.groups)


@remembered(16, districts_version)
def _scale(city: Workspace, busiest: View, kind: str | None) -> JourneyScale:
    counted = counted_in(city, busiest, kind)
    line = counted.between["journeys"].to_numpy().max(initial=10)
    dot = _touching(counted.totals).max(initial=10)
    return JourneyScale(float(line), float(dot), counted.totals.index.tolist())


def _touching(totals: pd.DataFrame) -> np.ndarray:
    return np.asarray(totals[["out", "in", "within"]].sum(axis=1), float)


def _width_px(share: float) -> float:
    return round(1 + (_WIDEST_PX - 1) * min(share, 1.5), 1)


def _marked(view: JourneysView, pairs: pd.DataFrame) -> pd.DataFrame:
    ends = zip(pairs["origin"], pairs["destination"], strict=True)
    return pairs[np.array([view.marks(*pair) for pair in ends], bool)]


def _dots(counted: Counted, most: float, noun: str) -> Dots:
    totals = counted.totals
    net, crossing = totals["net"].to_numpy(), (totals["in"] + totals["out"]).to_numpy()
    balance = 1 + np.sign(net) * (np.abs(net) >= _EVEN_SHARE * crossing)
    tips = [
        f"{noun.capitalize()}: {out:,} out · {into:,} in · {within:,} within"
        for out, into, within in totals[["out", "in", "within"]].to_numpy().tolist()
    ]
    codes = np.array([counted.groups.codes[group] for group in totals.index], np.int64)
    return dots(codes, balance, _touching(totals), most / _DOT_AREA, tips, list(_BALANCE.values()))


def _lines(city: Workspace, view: JourneysView, counted: Counted, most: float) -> list[Line]:
    """The largest lie on top, and those that are chosen lie on top of all."""
    groups, between = counted.groups, counted.between
    drawn = pd.concat([_marked(view, between).head(_MOST_LINES), between.head(_MOST_LINES)])
    lines = []
    for origin, destination, journeys, people in drawn.drop_duplicates().itertuples(index=False):
        colour, opacity = FLOW, 0.35 + 0.6 * min(journeys / most, 1)
        if view.chosen_groups:
            colour, opacity = (_MARKED, 0.95) if view.marks(origin, destination) else (FLOW, 0.18)
        label = f"{groups.names[origin]} → {groups.names[destination]}"
        tip = f"{label}: {of_journeys(city, journeys)}, by {city.words.of_people(people)}"
        width_px, change = _width_px(journeys / most), view.choosing(origin, destination)
        if points := groups.line(origin, destination):
            lines.append(Line(points, colour, width_px, tip, "arc", round(opacity, 2), change))
    return lines[::-1]


def _ranking(view: JourneysView, counted: Counted, noun: str) -> tuple[str, list[Row]]:
    names, pairs = counted.groups.names, counted.between
    title = f"Most {noun} between {counted.groups.noun}s"
    is_one_end = len(view.chosen_groups) == 1
    if is_one_end:
        way = "to" if view.from_group is None else "from"
        title = f"{noun.capitalize()} {way} {names[view.chosen_groups[0]]}"
        pairs = _marked(view, counted.pairs)
    rows = []
    for origin, destination, journeys, _ in pairs.head(_MOST_ROWS).itertuples(index=False):
        label, note = f"{names[origin]} → {names[destination]}", ""
        if is_one_end:
            label = (
                f"From {names[origin]}" if view.from_group is None else f"To {names[destination]}"
            )
        elif len(label) > _ROW_LETTERS:
            label, note = names[origin], f"→ {phrases.shortened(names[destination], _ROW_LETTERS)}"
        is_marked = view.marks(origin, destination)
        rows.append(
            Row(
                "Within it" if origin == destination else label,
                f"{journeys:,}",
                journeys / pairs["journeys"].max(),
                _MARKED if is_marked else FLOW,
                view.choosing(origin, destination),
                note,
                chosen=is_marked and not is_one_end,
            )
        )
    return title, rows


def _notice(city: Workspace, view: JourneysView, counted: Counted) -> Notice | None:
    share, noun = counted.table.attrs[WITHHELD_SHARE], journey_noun(city)
    few = words.few_people(city)
    if counted.pairs.empty and (share or city.privacy.blurs):
        text = f"Each pair of {counted.groups.noun}s has {few}."
    elif counted.pairs.empty:
        text = f"No {noun} ended in this window."
    elif share:
        text = f"{phrases.percent(share)} of the {noun} are in pairs with {few}."
    else:
        return None
    # The notice would otherwise offer zones, which are chosen another way here.
    return privacy_notice(city, replace(view, by="zone"), text, urgent=counted.pairs.empty)
