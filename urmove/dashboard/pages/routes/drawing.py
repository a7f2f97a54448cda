"""Routes: the top k, the load on each street, and routes from A to B."""

from collections.abc import Callable
from dataclasses import replace
from itertools import cycle

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from urmove.dashboard.pages.routes.notices import flows_notice
from urmove.dashboard.pages.routes.view import RoutesView
from urmove.dashboard.ui.frames import (
    Frame,
    Line,
    Notice,
    Row,
    Scene,
    dots,
    points_of,
    privacy_notice,
)
from urmove.dashboard.ui.place_panel import FLOW_KEYS, place_lines, place_panel
from urmove.dashboard.ui.scales import scales_for
from urmove.dashboard.ui.widgets import hint, key, keys
from urmove.mobility.window import Window
from urmove.output import phrases
from urmove.output.colours import FLOW, ROUTE_COLOURS
from urmove.store.places import Places
from urmove.workspace import Workspace

_MOST_ROWS = 8
_MOST_DOTS = 1000
_MOST_LINKS = 500
_MOST_TRIP_LINKS = 120
_WIDEST_PX = 11


def scene(city: Workspace, view: RoutesView) -> Scene:
    picture = frame(city, view)
    return Scene(view, [picture], _legend(city, view), place_panel(city, view))


def frame(city: Workspace, view: RoutesView) -> Frame:
    window = view.window(city)
    flows, places = window.flows(), window.places
    ends = places.labels.get_indexer(pd.concat([flows["origin"], flows["destination"]]))
    moves = np.bincount(ends, np.tile(flows["moves"], 2), len(places))
    used = np.argsort(-moves, kind="stable")[: min(np.count_nonzero(moves), _MOST_DOTS)]
    tips = [f"{count:,.0f} {city.words.moves} in and out" for count in moves[used]]
    most = scales_for(city, view).most_flow * 600
    picture = Frame(
        [(f"{flows['moves'].sum():,}", f"{city.words.moves} shown"), (f"{len(flows):,}", "flows")],
        dots=dots(used, np.zeros_like(used), moves[used].astype(float), most, tips, ["#b9c6da"]),
        notice=flows_notice(city, view, flows),
    )
    if _has_load(city, view):
        _add_load(picture, city, view, flows, opacity=0.9 if view.show == "streets" else 0.4)
    if view.place:
        picture.lines += place_lines(city, view, flows)
    if view.show in ("top", "between"):
        add = _add_top_routes if view.show == "top" else _add_routes_between
        add(picture, city, view, window)
    if view.by == "zone":
        picture.labels += used.tolist()
    return picture


def _has_load(city: Workspace, view: RoutesView) -> bool:
    """Straight lines for trips would bury the routes that lie over them."""
    return view.show == "streets" or bool(city.streets) or not city.manifest.has_trips


def _add_load(
    picture: Frame, city: Workspace, view: RoutesView, flows: pd.DataFrame, *, opacity: float
) -> None:
    # Straight lines hide each other, above all those of trips, which join almost any two stations.
    most_links = _MOST_TRIP_LINKS if city.manifest.has_trips else _MOST_LINKS
    load = city.shapes(view.by, fanned=True).street_load(flows)
    if not city.streets and len(load) > most_links:
        load = load.head(most_links)
        picture.figures[1] = f"{len(flows):,}", f"flows, the busiest {most_links} links drawn"
    most = scales_for(city, view).most_load
    names = load["name"].fillna("Path")
    segments = zip(points_of(load["geometry"].to_numpy()), names, load["moves"], strict=True)
    picture.lines += [
        Line(
            points,
            FLOW,
            _width_px(moves / most),
            f"{name}: {moves:,} {city.words.moves}",
            opacity=opacity,
        )
        for points, name, moves in segments
    ]
    if view.show == "streets":
        busiest = load.dropna(subset="name").drop_duplicates("name").head(_MOST_ROWS)
        picture.title = f"Busiest {'streets' if city.streets else 'links'}, in {city.words.moves}"
        picture.rows = [
            Row(name, f"{moves:,}", moves / busiest["moves"].max(), FLOW)
            for name, moves in zip(busiest["name"], busiest["moves"].tolist(), strict=True)
        ]


def ranked_routes(view: RoutesView, window: Window) -> tuple[pd.DataFrame, str]:
    """The top routes and their ranking, which is the graph's if nobody's route can be shown."""
    if view.ranking != "graph":
        travelled = window.top_routes(view.k, rank_by=view.ranking)
        if len(travelled):
            return travelled, view.ranking
    return window.top_routes(view.k, "graph"), "graph"


def _add_top_routes(picture: Frame, city: Workspace, view: RoutesView, window: Window) -> None:
    routes, ranking = ranked_routes(view, window)
    merits = routes["people" if ranking == "people" else "score"]
    if ranking == "graph":
        picture.title, notes = "Heaviest paths, by score", [""] * len(routes)
    elif ranking == "people":
        picture.title = f"Top routes, by {city.words.people} who went all the way"
        notes = [f"score {score:,}" for score in routes["score"]]
    else:
        picture.title = "Top routes, by score"
        notes = [f"{city.words.of_people(people)} went all the way" for people in routes["people"]]
    _add_routes(picture, city, view, routes["route"], merits, "{:,}".format, notes)
    if ranking == "graph" and len(routes):
        text = "These paths chain the flows shown: nobody need have gone all the way."
        if view.ranking != "graph":
            text = f"No route was travelled by enough {city.words.people}. {text}"
        notice = picture.notice or Notice("")
        picture.notice = replace(notice, text=f"{text} {notice.text}".strip())


def _add_routes_between(picture: Frame, city: Workspace, view: RoutesView, window: Window) -> None:
    places, ends = window.places, {"A": view.origin, "B": view.destination}
    picture.pins = [(places.code(ap), end, ROUTE_COLOURS[0]) for end, ap in ends.items() if ap]
    if not view.origin or not view.destination or view.origin == view.destination:
        picture.notice = Notice(f"Choose two {places.noun}s, by name or on the map.", [], True)
        return
    routes = window.routes_between(view.origin, view.destination, view.k)
    picture.title, notes = "Likeliest routes, by chance", [""] * len(routes)
    _add_routes(picture, city, view, routes["route"], routes["probability"], phrases.percent, notes)
    if routes.empty:
        text = "No chain of the flows shown leads from A to B."
        picture.notice = privacy_notice(city, view, text, urgent=True)


def _add_routes(
    picture: Frame,
    city: Workspace,
    view: RoutesView,
    routes: pd.Series,
    merits: pd.Series,
    write: Callable[[float], str],
    notes: list[str],
) -> None:
    """A ranked list, and its lines side by side on the map, with the chosen one on top."""
    places = city.places(view.by)
    lines: list[Line] = []
    paths = points_of(city.shapes(view.by, fanned=True).routes(routes))
    listed = zip(routes, merits, notes, paths, cycle(ROUTE_COLOURS), strict=False)
    for rank, (route, merit, note, points, colour) in enumerate(listed, 1):
        stops = places.labels.get_indexer(route).tolist()
        first, *between, last = (places.names[stop] for stop in stops)
        via, chosen = " › ".join(between), rank == min(view.rank, len(routes))
        label, about = (
            f"{first} → {last}",
            f"via {via}" if chosen and via else f"{len(stops)} stops",
        )
        if city.manifest.has_trips and not between:
            about = ""
        if view.show == "between":  # the ends are the same for all
            label = _detour(places, route, routes.iloc[0] if rank > 1 else ())
        about, change = " · ".join(filter(None, [about, note])), {"rank": rank}
        share = merit / merits.iloc[0]
        picture.rows.append(
            Row(label, write(merit), share, colour, change, about, str(rank), chosen)
        )
        width_px, shift_px = (8, 0) if chosen else (4, 6 + 4 * (rank % 2))
        lines.insert(
            0, Line(points, colour, width_px, f"{rank}. {label}", "route", 1, change, shift_px)
        )
        if chosen:
            picture.labels = [stops[0], stops[-1], *stops[1:-1]]
            marks = ["A", *[""] * len(between), "B"]
            picture.pins = [(stop, mark, colour) for stop, mark in zip(stops, marks, strict=True)]
    picture.lines += sorted(lines, key=lambda line: line.width_px)


def _detour(places: Places, route: tuple[str, ...], best: tuple[str, ...]) -> str:
    """Names a route from A to B by its first stops that the likeliest one does not have."""
    own = [stop for stop in route[1:-1] if stop not in best] or route[1:-1]
    names = " and ".join(map(places.name_of, own[:2]))
    return f"By {names}" if own else "Direct"


def _width_px(share: float) -> float:
    return round(1 + (_WIDEST_PX - 1) * min(share, 1.3), 1)


def _legend(city: Workspace, view: RoutesView) -> list[Component]:
    most = scales_for(city, view).most_load
    samples = sorted({max(float(f"{most * part:.1g}"), 1) for part in (0.1, 0.4, 0.9)})
    widths = [key("line", FLOW, f"{count:,.0f}", _width_px(count / most)) for count in samples]
    moves, way = city.words.moves, "street" if city.streets else "link"
    title = f"{moves.capitalize()} on each {way}, both ways"
    notes = {
        "top": f"A route's score is the sum of its flows' {moves}. Arrows show the direction.",
        "between": f"A route's chance multiplies each step's share of the {moves} from its place.",
        "streets": "Each flow takes the shortest walk, or a direct line if there is none.",
    }
    if not city.streets:
        notes["streets"] = "Straight lines, as there is no street extract."
    if not _has_load(city, view):
        return [keys(*(FLOW_KEYS if view.place else [])), hint(notes[view.show])]
    return [
        html.H3(title),
        keys(*widths, *(FLOW_KEYS if view.place else [])),
        hint(notes[view.show]),
    ]
