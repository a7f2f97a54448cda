"""The sections on the top routes, and on the ways from A to B."""

from functools import cache

import numpy as np
import pandas as pd
import shapely

from urmove.mobility.clustered_flows import ClusteredFlows, opening_radius_m
from urmove.output import phrases
from urmove.output.report.blocks import BEYOND, Block, Finding, Map, Section, Table, Text, note
from urmove.output.report.route_maps import RouteMaps
from urmove.output.report.subject import Subject
from urmove.output.report.svg_map import Dot, SvgMap

_CHAINED = "These paths chain the flows shown: nobody need have gone all the way."


def top_routes(subject: Subject) -> Section:
    city, words, window, brief = subject.city, subject.words, subject.window, subject.brief
    is_chained = brief.ranking == "graph"
    how = {"method": "graph"} if is_chained else {"rank_by": brief.ranking or "score"}
    routes = window.top_routes(brief.route_count, **how)
    blocks, is_beyond, colours = _maps(subject, routes["route"])
    stops = [" › ".join(map(subject.places.name_of, route)) for route in routes["route"]]
    columns = {
        "Route": [text + BEYOND * bool(far) for text, far in zip(stops, is_beyond, strict=True)],
        "Score": list(map(subject.count, routes["score"])),
    }
    about = f"The score is the sum of the {words.moves} on a route's steps. "
    if is_chained:
        about += _CHAINED
    else:
        columns[words.people.capitalize()] = list(map(subject.count, routes["people"]))
        about += f"The {words.people} are those who went all the way."
    left_out = phrases.left_out(window.flows(), city.privacy, words)
    finding = None
    if stops:
        rows = list(zip(*columns.values(), strict=True))
        blocks += [Table(list(columns), rows, is_numbered=True, colours=colours), note(about)]
        merit = words.people if brief.ranking == "people" else words.moves
        sentence = f"The heaviest path was {stops[0]}"
        if not is_chained:
            takers = words.of_people(routes["people"][0])
            sentence = f"The route with the most {merit} was {stops[0]}, taken in full by {takers}"
        doubts = [_CHAINED * is_chained, left_out, subject.blur or subject.who_is_counted]
        finding = Finding(f"{sentence}.", " ".join(filter(None, doubts)))
    else:
        none = f"No route was travelled by enough {words.people} to show it."
        blocks += [Text(f"{none} Zones, or a longer period, may show some."), note(left_out)]
    return Section("The routes that they took", finding, blocks)


def _maps(subject: Subject, routes: pd.Series) -> tuple[list[Block | None], np.ndarray, list[str]]:
    """Also say which routes are on no map, and give their colours."""
    city, words = subject.city, subject.words
    shapes = city.shapes(subject.brief.by, fanned=True)
    lines = shapes.routes(routes)
    maps, is_beyond = RouteMaps(subject.places, routes, lines), ~subject.in_sight(lines)
    if elsewhere := maps.sheet_around(is_beyond, city.streets):
        is_beyond &= ~elsewhere.meets(lines)
    load: pd.DataFrame | ClusteredFlows
    if city.streets:
        load = shapes.street_load(subject.window.flows())
        about = f"Pale blue is the {words.moves} on each street, up to {{}}."
    else:
        # With no streets to follow, a straight line for each flow would make a mesh.
        radius_m, load = _clustered_flows(subject)
        about = (
            f"Blue arrows are the largest flows, of up to {{}} {words.moves}, between clusters of "
            f"{words.place}s within about {phrases.distance(radius_m)}. The flows that can be "
            f"shown between and within clusters hold {phrases.percent(load.shown_share)} of all "
            f"{words.moves}."
        )
    blocks: list[Block | None] = []
    for site, sheet in [("", subject.sheet), ("At another site.", elsewhere)]:
        if sheet:
            drawn, most = maps.over(sheet, load)
            starts = "A number marks a route's start." * any(dot.badge for dot in drawn.dots)
            drawn.note = " ".join(
                filter(None, [site, about.format(f"{most:,}") * bool(most), starts])
            )
            blocks.append(drawn if drawn.strokes or drawn.arrows else None)
    return blocks, is_beyond, maps.colours


def _clustered_flows(subject: Subject) -> tuple[int, ClusteredFlows]:
    city, brief = subject.city, subject.brief
    window = subject.window if brief.by == "ap" else city.window(*brief.period, where=brief.where)

    @cache
    def flows_at(radius_m: int) -> ClusteredFlows:
        groups = city.grouping(radius_m=radius_m)
        return ClusteredFlows(groups, window.flows_between(groups))

    radius_m = opening_radius_m(flows_at, subject.places.busy_bounds(subject.stats))
    return radius_m, flows_at(radius_m)


def between(subject: Subject) -> Section:
    city, brief, words, ends = subject.city, subject.brief, subject.words, subject.choices.between
    assert ends
    window = city.window(*brief.period, by=ends.by, where=brief.where)
    routes = window.routes_between(ends.origin, ends.destination, brief.route_count)
    places, flows = window.places, window.flows()
    codes = [places.code(ends.origin), places.code(ends.destination)]
    origin, destination = (places.names[code] for code in codes)
    title = f"From {origin} to {destination}"
    left_out = phrases.left_out(flows, city.privacy, words)
    if routes.empty:
        finding = Finding(
            f"No chain of the flows shown leads from {origin} to {destination}.",
            left_out or subject.who_is_counted,
        )
        return Section(title, finding, [])

    lines = city.shapes(ends.by, fanned=True).routes(routes["route"])
    maps, ends_at = RouteMaps(places, routes["route"], lines), places.fanned_lon_lat[codes]
    drawn = None
    if sheet := SvgMap.around(np.vstack([shapely.get_coordinates(lines), ends_at]), city.streets):
        pins = zip(sheet.project(ends_at), (origin, destination), "AB", strict=True)
        dots = [
            Dot(at, 4, "#18202c", name, mark, True) for at, name, mark in pins if sheet.holds(at)
        ]
        dots += [dot for dot in maps.landmarks(sheet) if dot.tip not in (origin, destination)]
        drawn = Map(sheet, "The likeliest way is the widest line.", dots, maps.routes(sheet))
    vias = [" › ".join(map(places.name_of, route[1:-1])) for route in routes["route"]]
    chances = list(map(phrases.percent, routes["probability"]))
    rows = [
        (f"By {via}" if via else "Direct", chance)
        for via, chance in zip(vias, chances, strict=True)
    ]
    way = f"goes by {vias[0]}" if vias[0] else "is the direct one"
    finding = Finding(
        f"The likeliest way from {origin} to {destination} {way}, with a chance of {chances[0]}.",
        f"A route's chance multiplies each step's share of the {words.moves} from its place. "
        f"{_CHAINED} {left_out}",
    )
    table = Table(["Way", "Chance"], rows, is_numbered=True, colours=maps.colours)
    return Section(title, finding, [drawn, table])
