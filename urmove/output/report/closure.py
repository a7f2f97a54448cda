"""The section on what closing a street would do."""

from itertools import repeat

import numpy as np
import shapely

from urmove.common.geometry import grow
from urmove.mobility.closure import ASSUMPTION, Closure
from urmove.output import phrases
from urmove.output.colours import FLOW
from urmove.output.detours import (
    GAIN_COLOUR,
    SHUT_COLOUR,
    closure_title,
    further,
    gaining_streets,
    longest_detours,
)
from urmove.output.report.blocks import Block, Finding, Map, Section, Table
from urmove.output.report.subject import MOST_ROWS, Subject
from urmove.output.report.svg_map import Dot, SvgMap

_WIDEST = 9
_MAP_HEIGHT = 430
_FRAMED_SHARE = 0.15  # The map holds each street that changes by this share of the largest change.


def closure(subject: Subject) -> Section:
    city, brief, moves = subject.city, subject.brief, subject.words.moves
    shape = shapely.from_wkt(subject.choices.closure or "")
    result = city.closure(shape, *brief.period, by=brief.by, where=brief.where)
    if not result.streets["shut"].any():
        finding = Finding("The closure touches no street, so nothing would change.", ASSUMPTION)
        return Section("Closing a street", finding, [])
    title = closure_title(result)
    sentence = f"{title} would send none of the {moves} shown another way"
    if result.rerouted_moves:
        sentence = (
            f"{title} would send {result.rerouted_moves:,} {moves} another way, adding "
            f"{result.mean_detour_m:,.0f} m on average and {result.longest_detour_m:,.0f} m at most"
        )
    sentence += "."
    if result.cut_off_moves:
        sentence += f" It would leave no way for {result.cut_off_moves:,} {moves}."
    left_out = phrases.left_out(result.flows, city.privacy, subject.words)
    gains = [
        (name, f"{before:,}", f"{after:,}", f"+{after - before:,}")
        for name, before, after in gaining_streets(result)[["name", "before", "after"]].to_numpy()
    ]
    detours = [
        (
            f"{flow.origin_name} and {flow.destination_name}",
            f"{flow.moves:,}",
            f"{flow.before_m:,.0f} m",
            further(flow.detour_m),
        )
        for flow in longest_detours(result).itertuples()
    ]
    cut_off = [(place.name, f"{place.moves:,}") for place in result.cut_off.itertuples()]
    blocks: list[Block] = [
        _map(subject, result),
        Table([f"Streets that gain, in {moves}", "Before", "After", "Change"], gains),
        Table(["The longest detours, between", moves.capitalize(), "Walk now", "Detour"], detours),
        Table(["Cut off", moves.capitalize()], cut_off[:MOST_ROWS]),
    ]
    doubts = f"{ASSUMPTION} {left_out or subject.who_is_counted}"
    return Section(title, Finding(sentence, doubts), blocks)


def _map(subject: Subject, result: Closure) -> Map:
    streets = result.streets.sort_values("change", key=abs)
    lines, change = streets["geometry"].to_numpy(), streets["change"].to_numpy()
    is_shut, most = streets["shut"].to_numpy(), max(np.abs(change).max(), 1)
    framed = lines[is_shut | (np.abs(change) >= _FRAMED_SHARE * most)]
    box = grow(tuple(shapely.total_bounds(framed)), 5)
    sheet = SvgMap(box, subject.city.streets, most_height=_MAP_HEIGHT)
    strokes = []
    for colour, is_drawn in [(FLOW, (change < 0) & ~is_shut), (GAIN_COLOUR, change > 0)]:
        widths = 1.2 + (_WIDEST - 1.2) * np.abs(change[is_drawn]) / most
        strokes += sheet.strokes(lines[is_drawn], repeat(colour), widths)
    strokes += sheet.strokes(lines[is_shut], repeat(SHUT_COLOUR), repeat(_WIDEST))
    stranded = sheet.project(shapely.get_coordinates(result.cut_off["geometry"].to_numpy()))
    dots = [Dot(at, 6, SHUT_COLOUR, "Cut off") for at in stranded if sheet.holds(at)]
    moves = subject.words.moves
    about = f"Wider lines change more, by up to {most:,} {moves}."
    about += " A dot is a place that is cut off." * bool(dots)
    # A short closure could be lost among the streets around it.
    middle = lines[is_shut][-1].interpolate(0.5, normalized=True)
    dots.append(
        Dot(sheet.project(shapely.get_coordinates(middle))[0], 2, SHUT_COLOUR, "Closed", "×")
    )
    keys = {"Closed": SHUT_COLOUR, f"More {moves}": GAIN_COLOUR, "Fewer": FLOW}
    return Map(sheet, about, dots, strokes, keys=keys)
