"""What was learnt from a log: its bases, and the composite routes between them."""

from dataclasses import replace

from dash import html

from urmove.dashboard.pages.cells.cell_map import CellMap
from urmove.dashboard.pages.cells.step import group_text
from urmove.dashboard.pages.cells.style import BASE_KEY, TRANSITION_KEY
from urmove.dashboard.pages.cells.view import CellsView
from urmove.dashboard.ui.frames import Frame, Line, Notice, Row, Scene, dots
from urmove.dashboard.ui.widgets import (
    bar,
    button,
    figures,
    heading,
    hint,
    key,
    keys,
    legend,
    section,
)
from urmove.output import phrases
from urmove.output.colours import FLOW, HEAT, LEAVING, Scale

_TIME = Scale.stepped("Share of the time spent there, %", HEAT, [0.5, 1, 3, 10, 25])
_NAMED_BASES = 12
_MOST_ROUTES = 40
_MOST_ROUTES_OF_A_BASE = 6
_MOST_CELLS = 60


def bases(cell_map: CellMap, view: CellsView) -> Scene:
    table = cell_map.bases
    base = cell_map.base_or_first(view.place)
    shares, chosen = table["share"].to_numpy(), table.loc[base]
    colours, texts = _TIME.classes(100 * shares), [*map(phrases.percent, shares)]
    tips = [f"{text} of the time" for text in texts]
    own = set(chosen["cells"])
    leaving = [(n, route) for n, route in enumerate(cell_map.routes, 1) if route.origin in own]
    leaving = leaving[:_MOST_ROUTES_OF_A_BASE]
    frame = Frame(
        [
            (f"{len(table):,}", "bases"),
            (f"{len(cell_map.code):,}", "cells"),
            (f"{len(cell_map.replay.clusters):,}", "clusters"),
        ],
        "Bases, by time spent",
        [
            Row(
                cell_map.name(each),
                text,
                float(share / (shares[0] or 1)),
                HEAT[colour],
                {"place": each},
                chosen=each == base,
            )
            for each, text, share, colour in zip(table.index, texts, shares, colours, strict=True)
        ],
        dots(cell_map.codes(table.index), colours, shares, 1.5 * shares[0] or 1, tips, HEAT),
        [
            Line(
                cell_map.path(route.groups),
                LEAVING,
                4,
                cell_map.between(base, route.destination),
                "route",
                change={"tab": "routes", "route": rank},
            )
            for rank, route in leaving
        ],
        cell_map.codes(table.index[:_NAMED_BASES]).tolist(),
    )
    given = (
        "Learnt from the time spent there"
        if cell_map.replay.log.bases is None
        else "Listed as a base"
    )
    facts = [
        (phrases.percent(chosen["share"]), "of the time"),
        (f"{chosen['time_s'] / 3600:,.0f} h", "in all"),
        (f"{chosen['arrivals']:,}", "arrivals"),
        (f"{len(chosen['cells']):,}", "cells" if len(chosen["cells"]) > 1 else "cell"),
    ]
    routes = [
        bar(
            f"To {cell_map.name(route.destination)}",
            f"{route.trips:,}",
            route.trips / leaving[0][1].trips,
            LEAVING,
            {"tab": "routes", "route": rank},
        )
        for rank, route in leaving
    ]
    cells = [html.Span(cell) for cell in chosen["cells"][:_MOST_CELLS]]
    details = [
        heading(cell_map.name(base), [given], None),
        figures(facts),
        section("Its cells", html.Div(cells, className="route-cells")),
        section("Most travelled routes from here, in trips", *routes or [hint("None was learnt.")]),
    ]
    entries = legend(_TIME, key("line", LEAVING, "Routes from this base", 4), TRANSITION_KEY)
    near = [cell for _, route in leaving for cell in route.positions]
    return Scene(
        replace(view, place=base), [frame], entries, details, focus=cell_map.bounds([base, *near])
    )


def routes(cell_map: CellMap, view: CellsView) -> Scene:
    if not cell_map.routes:
        notice = Notice("No trip has a cell of its own between its bases.", urgent=True)
        return Scene(view, [Frame([], notice=notice)], focus=cell_map.bounds([]))
    rank = min(view.route, len(cell_map.routes))
    chosen, most = cell_map.routes[rank - 1], cell_map.routes[0].trips
    listed = dict(enumerate(cell_map.routes[:_MOST_ROUTES], 1)) | {rank: chosen}
    frame = Frame(
        [(f"{len(cell_map.routes):,}", "routes"), (f"{len(cell_map.study.trips):,}", "trips")],
        "Most travelled routes, in trips",
    )
    for number, route in listed.items():
        label, change = cell_map.between(route.origin, route.destination), {"route": number}
        colour, about = LEAVING if route is chosen else FLOW, f"{len(route.positions):,} cells"
        frame.rows.append(
            Row(
                label,
                f"{route.trips:,}",
                route.trips / most,
                colour,
                change,
                about,
                str(number),
                route is chosen,
            )
        )
        width_px = 1.5 + 4 * route.trips / most
        frame.lines.append(
            Line(cell_map.path(route.groups), FLOW, width_px, label, opacity=0.45, change=change)
        )
    title = cell_map.between(chosen.origin, chosen.destination)
    frame.lines.append(Line(cell_map.path(chosen.groups), LEAVING, 8, title, "route"))
    first, last = cell_map.code[chosen.origin], cell_map.code[chosen.destination]
    frame.pins, frame.labels = [(last, "B", LEAVING), (first, "A", LEAVING)], [first, last]

    trips = cell_map.study.trips
    same = trips.index[
        (trips["origin"] == chosen.origin) & (trips["destination"] == chosen.destination)
    ]
    cells = [
        html.Span(group_text(cell_map, group), className="group" if len(group) > 1 else "")
        for group in chosen.groups
    ]
    replay = {"tab": "trip", "trip": int(same[-1])}
    details = [
        heading(title, ["A composite route, as it stands at the end of the log"], None),
        figures([(f"{chosen.trips:,}", "trips merged"), (f"{len(chosen.positions):,}", "cells")]),
        section(
            "Its cells, in order",
            html.Div(cells, className="route-cells"),
            hint("Cells in brackets come in any order."),
        ),
        html.Div(button("Replay the last trip between these bases", replay, className="chip")),
    ]
    entries = keys(
        key("line", LEAVING, "Chosen", 5), key("line", FLOW, "Others"), BASE_KEY, TRANSITION_KEY
    )
    view = replace(view, route=rank)
    return Scene(
        view,
        [frame],
        [html.H3("Learnt routes"), entries],
        details,
        focus=cell_map.bounds(chosen.positions),
    )
